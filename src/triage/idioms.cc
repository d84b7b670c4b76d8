#include "triage/idioms.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "exec/manifest.h"
#include "ir/call_json.h"
#include "ir/python_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_defaults.h"
#include "support/text.h"

namespace tensorhound {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Idiom, imports, definition, before, real, complex,
                                                input, options, up, down, result, wrapper, appends,
                                                is_by_input, is_counted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Idioms, imports, assertion, element, built,
                                                layer_of, ways, stand_ins, words, printer, program)

namespace {

using Texts = std::vector<std::string>;
using Placeholders = std::map<std::string, std::string>;

// Any other text would be pasted into the script as code.
bool has_only_plain_words(const Step& step) {
  return std::ranges::all_of(step.arguments, [](const Value& argument) {
    return argument.text.empty() || is_identifier(replaced(argument.text, " ", "_"));
  });
}

const Idiom* idiom_for(const Step& step, const Idioms& idioms) {
  std::string key = step.way;
  auto found = idioms.ways.find(key);
  for (const Value& argument : step.arguments) {
    key += " " + argument.text;
    if (idioms.ways.contains(key)) found = idioms.ways.find(key);
  }
  return found != idioms.ways.end() && has_only_plain_words(step) ? &found->second : nullptr;
}

class ModeSpeller {
 public:
  ModeSpeller(const Mode& mode, const Program& program, const Texts& names, const Idioms& idioms)
      : mode_(mode), program_(program), names_(names), words_(idioms.words) {
    for (const Step& step : mode.steps) idioms_.push_back(idiom_for(step, idioms));
  }

  SpelledMode spell(size_t result) {
    spelled_.result = result;
    if (!choose_input()) std::ranges::fill(idioms_, nullptr);
    size_t depth = idioms_.size();
    if (depth > 0 && idioms_.back() != nullptr && idioms_.back()->appends &&
        result < program_.outputs.size())
      --depth;
    for (size_t at = 0; at < depth; ++at) {
      const Idiom* idiom = idioms_[at];
      if (idiom == nullptr) {
        spelled_.ways.push_back(mode_.steps[at].way);
        continue;
      }
      std::ranges::copy(idiom->imports, std::back_inserter(spelled_.imports));
      if (!idiom->definition.empty())
        spelled_.definitions.push_back(fmt::format("{}\n", fmt::join(idiom->definition, "\n")));
      for (const std::string& pattern : idiom->before)
        spelled_.statements += filled(pattern, mode_.steps[at], {{"x", varied_of(names_)}}) + "\n";
    }
    spelled_.expression = applied(depth, names_, "");
    return spelled_;
  }

 private:
  std::string filled(const std::string& pattern, const Step& step,
                     const Placeholders& named) const {
    fmt::dynamic_format_arg_store<fmt::format_context> values;
    for (const Value& argument : step.arguments) {
      const auto word = words_.find(argument.text);
      values.push_back(argument.kind != Kind::kString ? to_python(argument, {})
                       : word != words_.end()         ? word->second
                                                      : argument.text);
    }
    for (const auto& [name, text] : named) values.push_back(fmt::arg(name.c_str(), text));
    return fmt::vformat(pattern, values);
  }

  const DTypeTraits& type_of(size_t input) const {
    return traits(program_.inputs[input].tensor.dtype);
  }
  bool is_real(size_t input) const { return type_of(input).category == Category::kFloating; }
  std::string varied_of(const Texts& inputs) const { return inputs.empty() ? "" : inputs[varied_]; }

  // A second derivative sums over the first ones of all inputs, and only one of those is spelled.
  bool choose_input() {
    const auto order = std::ranges::count_if(
        idioms_, [](const Idiom* idiom) { return idiom != nullptr && idiom->is_by_input; });
    if (order == 0) return true;
    std::vector<size_t> reals;
    for (size_t input = 0; input < names_.size(); ++input) {
      if (is_real(input)) reals.push_back(input);
    }
    if (spelled_.result >= reals.size() || (order > 1 && reals.size() > 1)) return false;
    varied_ = reals[std::exchange(spelled_.result, 0)];
    return true;
  }

  // The call under its first `depth` steps as a function, if it can be named without a lambda.
  std::optional<std::string> wrapped(size_t depth) const {
    if (depth == 0) return mode_.is_variant() ? "variant" : "call";
    const Idiom* idiom = idioms_[depth - 1];
    const Step& step = mode_.steps[depth - 1];
    if (idiom == nullptr) return to_python(step, function(depth - 1, ""));
    if (idiom->wrapper.empty()) return std::nullopt;
    if (depth > 1 || std::ranges::none_of(program_.statements, &Statement::is_outside))
      return filled(idiom->wrapper, step, {{"function", function(depth - 1, "")}});
    return fmt::format("(lambda *xs, part={}: call(*xs, part=part))",
                       filled(idiom->wrapper, step, {{"function", "compiled_part"}}));
  }

  std::string function(size_t depth, const std::string& options) const {
    if (const auto named = wrapped(depth); named && options.empty()) return *named;
    return fmt::format("(lambda {}: {})", fmt::join(names_, ", "), applied(depth, names_, options));
  }

  // The call under its first `depth` steps.
  std::string applied(size_t depth, Texts inputs, const std::string& options) const {
    if (const auto callee = wrapped(depth)) {
      if (!options.empty()) inputs.push_back(options);
      return fmt::format("{}({})", *callee, fmt::join(inputs, ", "));
    }
    const Idiom& idiom = *idioms_[depth - 1];
    const Step& step = mode_.steps[depth - 1];
    const size_t changed_inputs =
        idiom.is_counted ? static_cast<size_t>(step.arguments.back().integer) : inputs.size();
    for (size_t at = 0; at < std::min(changed_inputs, inputs.size()); ++at) {
      const std::string& own = is_real(at) ? idiom.real : idiom.complex;
      const bool has_own = !own.empty() && (is_real(at) || type_of(at).parts() == 2);
      if (const std::string& pattern = has_own ? own : idiom.input; !pattern.empty())
        inputs[at] = filled(pattern, step, {{"x", inputs[at]}});
    }
    Placeholders named = {{"x", varied_of(inputs)},
                          {"inputs", fmt::to_string(fmt::join(inputs, ", "))}};
    if (!step.arguments.empty()) {
      const int64_t index = step.arguments[0].integer;
      const auto chosen = static_cast<size_t>(index < 0 ? index + std::ssize(inputs) : index);
      if (chosen < inputs.size()) named["chosen"] = inputs[chosen];
    }
    const std::string passed = idiom.options.empty() ? options : filled(idiom.options, step, named);
    const auto with_varied = [&](const std::string& text) {
      Texts changed = inputs;
      if (!changed.empty()) changed[varied_] = text;
      return applied(depth - 1, changed, passed);
    };
    named["up"] = with_varied(filled(idiom.up, step, named));
    named["down"] = with_varied(filled(idiom.down, step, named));
    named["call"] = applied(depth - 1, inputs, passed);
    named["of_x"] = fmt::format("lambda {}: {}", varied_of(names_), with_varied(varied_of(names_)));
    named["function"] = function(depth - 1, passed);
    return filled(idiom.result, step, named);
  }

  const Mode& mode_;
  const Program& program_;
  const Texts& names_;
  const Placeholders& words_;
  std::vector<const Idiom*> idioms_;  // null where the way itself is called
  size_t varied_ = 0;
  SpelledMode spelled_;
};

}  // namespace

Idioms Idioms::of(const Library& library) {
  const std::filesystem::path path = std::filesystem::path(library.folder) / "idioms.json";
  if (library.folder.empty() || !std::filesystem::exists(path)) return {};
  try {
    Idioms idioms = parse_json(read_user_text(path, "file of idioms"));
    for (const Manifest& manifest : manifests()) {
      for (const Compiler& compiler : manifest.compilers) {
        if (manifest.name == path.parent_path().filename() && !compiler.idiom.empty())
          idioms.ways[compiler.way] = parse_json(compiler.idiom);
      }
    }
    return idioms;
  } catch (const nlohmann::json::exception& error) {
    throw UserError(fmt::format("{} cannot be read ({}). Correct it, or delete it.", path.string(),
                                error.what()));
  }
}

SpelledMode spelled_mode(const Mode& mode, size_t result, const Program& program,
                         const std::vector<std::string>& names, const Idioms& idioms) {
  return ModeSpeller(mode, program, names, idioms).spell(result);
}

}  // namespace tensorhound
