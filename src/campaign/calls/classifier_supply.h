// An API's classifiers, from the workspace or from training.
#pragma once

#include <cstdint>
#include <vector>

#include "campaign/events.h"
#include "campaign/subject.h"
#include "store/workspace.h"

namespace tensorhound {

// Empty where none are stored for this setting.
std::vector<Classifier> stored_classifiers(const Subject& subject, const Workspace& workspace);

struct TrainingRun {
  TrainingOptions options;
  uint64_t seed;
  Deadline deadline;
  Workspace& workspace;
  EventStream& events;
};

// Stores them too, unless time ran out; then there are none.
std::vector<Classifier> new_classifiers(const Subject& subject, Executor& executor,
                                        const TrainingRun& run);

}  // namespace tensorhound
