// Calls in the form that python/tensorhound/worker/decoding.py builds real arguments from.
#pragma once

#include <span>

#include "ir/call.h"

namespace tensorhound {

struct WrittenBatch {
  size_t calls = 0;
  std::string lines;  // each after a line end
  size_t element_bytes = 0;
};

// Writes a batch's worth of the calls, from the first: none if that is too large by itself.
WrittenBatch write_batch(std::span<const Call> calls, std::span<std::byte> elements);

// One line that builds a list of these tensors; empty if they do not fit.
std::string write_tensors(std::span<const Tensor> tensors, std::span<std::byte> elements);

}  // namespace tensorhound
