// A PyTorch extension with a missing check. The tests build it against the installed headers.

#include <ATen/core/Tensor.h>
#include <torch/library.h>

namespace {

int64_t count_chunks(const at::Tensor& x, int64_t chunk) {
  TORCH_CHECK(x.dim() == 1, "x must be a vector");
  return x.size(0) / chunk;
}

}  // namespace

TORCH_LIBRARY(native, library) {
  library.def("count_chunks(Tensor x, int chunk) -> int", count_chunks);
}
