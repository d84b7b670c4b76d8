// Calls and programs in the form that python/tensorhound/worker/decoding.py builds real arguments
// from.
#pragma once

#include <span>

#include "exec/executor.h"

namespace tensorhound {

struct WrittenBatch {
  size_t calls = 0;
  std::string lines;  // each after a line end
  size_t element_bytes = 0;
};

// Writes a batch's worth of the calls, from the first: none if that is too large by itself.
WrittenBatch write_batch(std::span<const Call> calls, std::span<std::byte> elements);

// Likewise. Each has a line with its functions and its modes, and one that builds its inputs.
WrittenBatch write_batch(std::span<const Observation> observations, const Library& library,
                         std::span<std::byte> elements);

}  // namespace tensorhound
