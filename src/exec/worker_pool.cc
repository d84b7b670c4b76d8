#include "exec/worker_pool.h"

#include "exec/introspection.h"

#include <cstdint>

namespace tensorhound {
namespace {

constexpr uint64_t kBytesForLateImports = uint64_t{4} << 30;

}  // namespace

std::vector<Outcome> WorkerPool::observe_all(std::span<const Observation> observations,
                                             const ApiDescription& api, const RunLimits& limits) {
  return at(host_of(observations), api.library).observe_all(observations, api, limits);
}

std::string WorkerPool::why_against_itself(const ApiDescription& api) {
  return why_the_same_copy(origin_of(inner(), api.name),
                           origin_of(at(Host::kOtherInstall, api.library), api.name), "--against",
                           other_install_.python);
}

Executor& WorkerPool::at(Host host, const Library& library) {
  if (host == Host::kMain) return inner();
  std::unique_ptr<Executor>& worker = others_[{host, library.name}];
  if (worker) return *worker;
  WorkerOptions own = options();
  own.covering = Covering::kOff;
  own.purpose = host == Host::kCompiler ? "compiling" : "";
  if (host == Host::kDevice) own.device = device_;
  if (host == Host::kCompiler || host == Host::kOtherLibrary)
    own.memory_bytes += kBytesForLateImports;
  if (host == Host::kOtherInstall) own = other_install_.in_place_of(own);
  if (host == Host::kPortableCpu) own.environment.push_back(library.plain_cpu);
  worker = make_worker(own);
  return *worker;
}

}  // namespace tensorhound
