#include "triage/spelled_program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ir/program_text.h"
#include "support/text.h"
#include "triage/script_parts.h"

namespace tensorhound {

SpelledProgram::SpelledProgram(const Finding& finding, const ApiDescription& api,
                               const Idioms& idioms, std::string own_text)
    : finding_(finding),
      program_(finding.test->program),
      api_(api),
      idioms_(idioms),
      own_text_(std::move(own_text)),
      names_(input_names_of(program_, api.library.dialect)) {}

SpelledMode SpelledProgram::spell(const Mode& mode, size_t result) {
  modes_.push_back(mode);
  return spelled_.emplace_back(spelled_mode(mode, result, program_, names_, idioms_));
}

std::string SpelledProgram::definitions() const {
  std::vector<std::string> ways;
  if (idioms_.program.empty()) ways = ways_called_by(program_, api_.library);
  std::set<std::string> imports(idioms_.imports.begin(), idioms_.imports.end());
  std::set<std::string> helpers;
  if (!idioms_.built.empty() && !names_.empty() &&
      !traits(program_.inputs.front().tensor.dtype).holds_whole_numbers() &&
      std::erase(ways, "built") > 0)
    helpers.insert(as_lines(idioms_.built));
  const auto suits_default_weights = [](const Input& input) {
    return input.tensor.dtype == DType::kFloat32 ||
           traits(input.tensor.dtype).holds_whole_numbers();
  };
  if (!idioms_.layer_of.empty() && std::ranges::all_of(program_.inputs, suits_default_weights) &&
      std::erase(ways, "layer_of") > 0)
    helpers.insert(as_lines(idioms_.layer_of));
  for (const SpelledMode& mode : spelled_) {
    imports.insert(mode.imports.begin(), mode.imports.end());
    helpers.insert(mode.definitions.begin(), mode.definitions.end());
    std::ranges::copy(mode.ways, std::back_inserter(ways));
  }
  ApiDescription shortened = api_;
  for (const auto& [name, function] : idioms_.stand_ins)
    shortened.library.ways[name] = {fmt::format("{} = {}", name, function)};
  const WaySources sources = sources_of_ways(ways, shortened);
  for (const std::string& line : split(sources.imports + as_lines(api_.setup_lines), '\n'))
    imports.erase(line);
  return fmt::format(
      "{}{}{}\n{}\n{}", sources.imports, as_lines(api_.setup_lines),
      as_lines({imports.begin(), imports.end()}),
      replaced(fmt::format("{}{}{}", sources.functions, fmt::join(helpers, ""), functions()),
               "\n\n\n", "\n"),
      input_assignments(program_, api_.library.dialect));
}

std::string SpelledProgram::fresh_inputs() const {
  const auto writes = [](const Statement& each) {
    return each.call.signature->api.ends_with('_') || each.call.signature->index_of("inplace");
  };
  const std::optional<Mode>& trusted = finding_.test->trusted;
  return std::ranges::any_of(program_.statements, writes) ||
                 (trusted && trusted->substitute.ends_with('_'))
             ? input_assignments(program_, api_.library.dialect)
             : "";
}

std::string SpelledProgram::functions() const {
  if (!idioms_.program.empty()) return replaced(as_lines(idioms_.program), "{text}", own_text_);
  const std::string text = python_functions(program_, modes_, api_.library);
  const bool may_pass_options = std::ranges::any_of(spelled_, [](const SpelledMode& mode) {
    return !mode.ways.empty() || contains(mode.expression, "out=");
  });
  return may_pass_options ? text : replaced(text, ", **options", "");
}

}  // namespace tensorhound
