// The workers of one job: its main one, and one for each other host that a mode names. Those start
// on first use, and outlast an API's turn, since starting takes longer than one.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "exec/forwarding_executor.h"

namespace tensorhound {

class WorkerPool : public ForwardingExecutor {
 public:
  WorkerPool(Executor& main, Install other_install, std::string device = "")
      : ForwardingExecutor(main),
        other_install_(std::move(other_install)),
        device_(std::move(device)) {}

  std::vector<Outcome> observe_all(std::span<const Observation> observations,
                                   const ApiDescription& api, const RunLimits& limits) override;

  // As why_the_same_copy(), for the other install.
  std::string why_against_itself(const ApiDescription& api);

  Executor& at(Host host, const Library& library);

 private:
  Install other_install_;
  std::string device_;
  std::map<std::pair<Host, std::string>, std::unique_ptr<Executor>> others_;
};

}  // namespace tensorhound
