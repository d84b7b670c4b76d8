// An extension whose fault lies in a function that has returned by the time of the wrong result.

#include <cstdint>

namespace lookup {

int64_t magnitude(int64_t value) { return value < 0 ? -value : value; }

template <typename Number>
Number wrap(Number index, Number size) {
  if (index < 0) {
    return index + size + 1;  // the fault
  }
  return index;
}

int64_t entry(int64_t index) { return 10 * magnitude(index); }

}  // namespace lookup

extern "C" int64_t lookup_at(int64_t index) {
  return lookup::entry(lookup::wrap<int64_t>(index, 5));
}
