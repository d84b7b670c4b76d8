#include "campaign/programs/compilers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "exec/outcome_kind.h"
#include "oracle/oracles.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/identity.h"

namespace tensorhound {
namespace {

constexpr double kSecondsOfTheFirstCompile = 300;

std::string known_compilers() {
  std::vector<std::string> names;
  for (const Manifest& library : manifests()) {
    for (const Compiler& compiler : library.compilers) {
      if (is_identifier(compiler.name) && std::ranges::count(names, compiler.name) == 0)
        names.push_back(compiler.name);
    }
  }
  return fmt::format(
      "Name one of {}, another back end of torch.compile, or your own as module:function.",
      fmt::join(names, ", "));
}

const Manifest& library_of(const std::vector<Target>& targets) {
  const std::string root = targets.empty() ? "" : split(targets.front().pattern, '.').front();
  const auto found = std::ranges::find_if(manifests(), [&](const Manifest& library) {
    return !root.empty() && !library.compilers.empty() &&
           (library.name == root || library.alias == root);
  });
  return found == manifests().end() ? manifests().front() : *found;
}

// As Relu does.
bool names_an_operator(const Target& target) {
  return !contains(target.pattern, ".") && target.pattern != lowercase(target.pattern);
}

Program doubling(const std::string& addition) {
  const Parameter operand{.name = "operand", .passing = Passing::kPositionalOnly};
  Call call(std::make_shared<const Signature>(Signature{addition, {operand, operand}}));
  Program program{.inputs = {{Tensor{.shape = {2}}}}, .outputs = {0}, .is_for_compilers = true};
  call.arguments = {Value::of_reference(id_of_input(0)), Value::of_reference(id_of_input(0))};
  program.add(std::move(call));
  return program;
}

}  // namespace

ChosenCompiler ChosenCompiler::in(const Library& described) const {
  return {library, compiler_named(backend, *library, described.converters), backend};
}

ChosenCompiler choose_compiler(const std::string& name, const std::vector<Target>& targets) {
  if (name.empty()) {
    const Manifest& library = library_of(targets);
    return {&library, &library.compilers.front(), library.compilers.front().name};
  }
  const std::vector<std::string> parts = split(name, ':');
  const bool is_well_formed = parts.size() <= 2 && std::ranges::all_of(parts, is_dotted_name) &&
                              !parts.front().ends_with(".py");
  std::vector<const Manifest*> libraries = {&library_of(targets)};
  const bool has_operators = !targets.empty() && names_an_operator(targets.front());
  for (const Manifest& library : manifests())
    libraries.insert(has_operators && library.names_operators ? libraries.begin() : libraries.end(),
                     &library);
  for (const std::string_view wanted : {std::string_view(name), kAnyCompiler}) {
    for (const Manifest* library : libraries) {
      const Compiler* found = compiler_named(name, *library);
      if (is_well_formed && found != nullptr && found->name == wanted)
        return {library, found, name};
    }
  }
  throw UserError(fmt::format("--compiler: '{}' is not a compiler's name. {}", printable(name, 80),
                              known_compilers()));
}

Compiler check_compiler(const ChosenCompiler& chosen, const std::string& device,
                        const ApiDescription& set_up, Executor& executor) {
  const Program program = doubling(chosen.library->joints.arithmetic.front());
  const auto problem_in = [&](const Mode& mode) -> std::string {
    const Outcome outcome =
        executor
            .observe(program, {&mode, 1}, set_up, {.seconds_per_call = kSecondsOfTheFirstCompile})
            .front();
    if (Deadline::interrupted()) throw Interrupted();
    if (returned(outcome)) return "";
    if (outcome.status == Status::kTimedOut) return "it hangs";
    if (ended_the_process(outcome)) return "it ends with " + describe_death(outcome);
    std::string message = outcome.message;
    std::ranges::replace(message, '\n', ' ');
    return printable(outcome.error_type + ": " + message, 200);
  };
  const Check check = compiler_check(*chosen.compiler, {chosen.backend, device}, set_up.library);
  if (const std::string problem = device.empty() ? "" : problem_in(*check.trusted);
      !problem.empty())
    throw UserError(fmt::format("--device cannot be used ({}). Name a device that {} has.", problem,
                                set_up.library.name));
  const std::string problem = problem_in(check.tested);
  if (problem.empty()) {
    const Stopwatch clock;
    problem_in(compiler_check(*chosen.compiler, {chosen.backend, device, "", Shapes::kSymbolic},
                              set_up.library)
                   .tested);
    Compiler measured = *chosen.compiler;
    measured.seconds = std::max(measured.seconds, clock.seconds() / 2);
    return measured;
  }
  if (problem.starts_with("ModuleNotFoundError") && !chosen.compiler->packages.empty())
    throw UserError(fmt::format("--compiler {} is not installed ({}). {}", chosen.backend, problem,
                                chosen.compiler->how_to_install(executor.options().python)));
  const std::string advice =
      mentions_any(problem, {"cxx", "c++"})
          ? "It needs a C++ compiler: install g++, or name one in the variable CXX."
      : chosen.compiler->name == kAnyCompiler && !contains(chosen.backend, ":")
          ? known_compilers()
          : "Check that it works outside tensorhound, and that no setting turns it off.";
  throw UserError(fmt::format("the compiler {} cannot compile x + x ({}). {}", chosen.backend,
                              problem, advice));
}

}  // namespace tensorhound
