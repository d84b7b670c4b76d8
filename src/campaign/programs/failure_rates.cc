#include "campaign/programs/failure_rates.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tensorhound {
namespace {

std::set<std::string> traits_of(const Program& program) {
  std::set<std::string> found;
  for (const Statement& statement : program.statements) {
    const Signature& signature = *statement.call.signature;
    const auto add = [&](std::string_view what) {
      found.insert(fmt::format("{} {}", signature.api, what));
    };
    std::set<DType> dtypes;
    std::set<ValueId> read;
    for (const ValueId id : operands_of(statement)) {
      const Statement* maker = is_input(id) ? nullptr : &program.statements[index_of(id)];
      if (maker != nullptr) add("after " + maker->call.signature->api);
      if (maker != nullptr && (!maker->seen || is_of_python(*maker))) continue;
      const Tensor& tensor = maker != nullptr ? *maker->seen : program.inputs[index_of(id)].tensor;
      add(traits(tensor.dtype).name);
      add(fmt::format("rank {}", tensor.shape.size()));
      add(fmt::format("layout {}", static_cast<int>(tensor.layout)));
      if (!read.insert(id).second) add("one operand twice");
      dtypes.insert(tensor.dtype);
    }
    if (dtypes.size() > 1) add("mixed dtypes");
    for (size_t index = 0; index < statement.call.arguments.size(); ++index) {
      const Value& argument = statement.call.arguments[index];
      const bool is_neutral =
          argument.is_number() && (argument.number() == 0 || argument.number() == 1);
      if (argument.is_given())
        add(fmt::format("{} {} {}", signature.parameters[index].name,
                        static_cast<int>(argument.kind), is_neutral));
    }
  }
  return found;
}

}  // namespace

void FailureRates::note_run(const Program& program) {
  for (const std::string& trait : traits_of(program)) ++counts_[trait].runs;
}

void FailureRates::note_failure(const Program& program) {
  for (const std::string& trait : traits_of(program)) ++counts_[trait].failures;
}

double FailureRates::of(const Program& program) const {
  double highest = 0;
  for (const std::string& trait : traits_of(program)) {
    const auto found = counts_.find(trait);
    if (found == counts_.end() || found->second.failures < 2) continue;
    const auto [runs, failures] = found->second;
    highest = std::max(highest, failures / (1 + std::max(runs, failures)));
  }
  return highest;
}

}  // namespace tensorhound
