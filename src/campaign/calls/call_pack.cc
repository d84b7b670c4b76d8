#include "campaign/calls/call_pack.h"

namespace tensorhound {

void CallPack::add(const Program& call, const Outcome& alone) {
  members_.push_back({call, alone.results.size()});
}

bool CallPack::replace(size_t member, const Program& call, const Outcome& alone) {
  if (!returned(alone) || alone.results.size() != members_[member].results) return false;
  members_[member].program = call;
  return true;
}

std::vector<Outcome> CallPack::run(const Mode& mode, const TestContext& context,
                                   const RunLimits& limits) const {
  Program pack;
  size_t results = 0;
  for (const Member& member : members_) {
    pack.append(member.program);
    results += member.results;
  }
  Outcome all = std::move(context.executor.observe(pack, {&mode, 1}, context.api, limits).front());
  if (!returned(all) || all.results.size() != results) return {};
  std::vector<Outcome> outcomes(members_.size());
  auto next = all.results.begin();
  for (size_t index = 0; index < members_.size(); ++index) {
    for (size_t left = members_[index].results; left > 0; --left)
      outcomes[index].results.push_back(std::move(*next++));
  }
  return outcomes;
}

}  // namespace tensorhound
