// A small library whose coverage the tests compare with gcov's.

#include <cstdint>
#include <thread>

namespace shapes {

template <typename Number>
Number clip(Number value) {
  if (value > 3) {
    return 3;
  }
  return value;
}

int64_t on_thread(int64_t value) { return value + 1; }

int64_t never_called(int64_t value) { return value * 7; }

int64_t classify(int64_t code) {
  int64_t result = 0;
  switch (code) {
    case 0: result = 10; break;
    case 1: result = clip<int64_t>(code); break;
    case 2: result = static_cast<int64_t>(clip<double>(5)); break;
    case 3: std::thread([&] { result = on_thread(code); }).join(); break;
    case 4: result = never_called(code); break;
    case 5: result = 15; break;
    default: result = -1; break;
  }
  for (int64_t step = 0; step < code; ++step) {
    if (step == 1) {
      result += 2;
    } else if (step == 50) {
      result += 3;
    }
  }
  return result;
}

}  // namespace shapes

extern "C" int64_t branches_classify(int64_t code) { return shapes::classify(code); }
