// Native bugs for the end-to-end tests to find. planted_ops.py loads this.

#include <cstdint>

namespace kernels {

// NOLINTBEGIN: wrong on purpose
int64_t read_row(const int64_t* rows, int64_t index) { return rows[index]; }

int64_t spin(int64_t steps) {
  for (volatile int64_t left = steps; left != 0;) left = left - 2;
  return 0;
}
// NOLINTEND

}  // namespace kernels

extern "C" int64_t planted_read_null() { return kernels::read_row(nullptr, 1); }
extern "C" int64_t planted_spin(int64_t steps) { return kernels::spin(steps); }
