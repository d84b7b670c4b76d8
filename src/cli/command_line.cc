#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/config_flags.h"
#include "cli/flags.h"
#include "cli/recording.h"
#include "exec/manifest.h"
#include "gen/models/policy.h"
#include "gen/models/seeds.h"
#include "localize/formula.h"
#include "oracle/oracles.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// All that were given, but for those that the engine sets for each node.
std::vector<std::string> flags_for_nodes(const CLI::App& command) {
  constexpr std::array kOwn = {"ray",  "config", "workspace", "json",    "time",   "calls",
                               "jobs", "seed",   "baseline",  "exclude", "strict", "fail-on"};
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->nonpositional() || std::ranges::count(kOwn, option->get_single_name()) > 0)
      continue;
    for (const std::string& value : option->results())
      flags.push_back(fmt::format("--{}={}", option->get_single_name(), value));
  }
  return flags;
}

using Command = ExitStatus (*)(const Settings&);

class Interface {
 public:
  Interface() {
    app_.set_version_flag("--version", "tensorhound " TENSORHOUND_VERSION);
    app_.footer(
        "Exit status: 0 no findings, 1 findings, 2 wrong usage, a broken set-up or nothing tested, "
        "3 tensorhound itself failed.");
    app_.require_subcommand(0, 1);
    settings_.llm_keys = take_llm_keys();
    define_fuzz();
    define_record();
    define_check();
    define_programs();
    define_rule_commands();
    define_filter();
    define_models();
    define_compare();
    define_finding_commands();
    define_localize();
    define_bisect();
    add("doctor", doctor_command,
        "Check the interpreter, the libraries, coverage, the sandbox and the compiler",
        "tensorhound doctor --python .venv/bin/python");
  }

  ExitStatus run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return ExitStatus::kClean;
    } catch (const CLI::ParseError& error) {
      throw UserError(explain(error));
    }
    if (chosen_ != nullptr) {
      CLI::App& command = *app_.get_subcommands().front();
      settings_.command = command.get_name();
      const bool has_targets = !settings_.subjects.empty();
      if (config_.empty() && std::filesystem::exists(kConfigName)) config_ = kConfigName;
      if (!config_.empty()) apply_config(read_config(config_), command);
      if (settings_.is_recorded) {
        // Those of the file are for the hunts without a recording.
        if (!has_targets) settings_.subjects.clear();
        settings_ = with_recorded_targets(std::move(settings_));
      }
      if (command.get_option_no_throw("targets") != nullptr && settings_.subjects.empty() &&
          chosen_ != programs_command)
        throw UserError(fmt::format(
            "name a target, as in `tensorhound {} torch.gather`, or list `targets` in {}.",
            command.get_name(), kConfigName));
      if (settings_.ray.empty()) return chosen_(settings_);
      settings_.forwarded = flags_for_nodes(command);
      return cluster_command(command.get_name(), settings_);
    }
    fmt::print(stderr, "{}", app_.help());
    return ExitStatus::kUsage;
  }

 private:
  CLI::App& add(const std::string& name, Command command, const std::string& summary,
                const std::string& example) {
    CLI::App& added = *app_.add_subcommand(name, summary);
    added.footer("Example: " + example)->callback([this, command] { chosen_ = command; });
    add_common_flags(added, settings_);
    added
        .add_option(
            "--config", config_,
            fmt::format("Defaults for the other flags (default: {}, if it is there)", kConfigName))
        ->type_name("FILE");
    return added;
  }

  void add_targets(CLI::App& command) {
    command.add_option("targets", settings_.subjects,
                       "Dotted names, globs, modules, or @FILE with one name a line");
    add_repeatable(command, "--exclude", settings_.exclusions,
                   "Leave these out, written as targets are")
        ->type_name("TARGET");
    add_ray_flag(command, settings_);
    add_generation_flags(command, settings_);
  }

  void add_hunt_flags(CLI::App& command) {
    add_targets(command);
    add_rules_flag(command, settings_);
    add_baseline_flag(command, settings_);
    add_status_flags(command, settings_);
    command
        .add_option("--calls", settings_.calls, "A repeatable budget of calls, in place of --time")
        ->check(from_to(1, 1e15))
        ->excludes("--time");
    command
        .add_option("--coverage", settings_.coverage_file,
                    "Write the functions and lines that were reached to this file, as JSON")
        ->type_name("FILE");
    command.add_flag("--no-coverage", settings_.no_coverage, "Set no breakpoints")
        ->excludes("--coverage");
    command.add_flag("--localize", settings_.localizes,
                     "Afterwards, rank the functions behind each finding, in up to 30 s each");
    command
        .add_option("--trace", settings_.trace,
                    "Write every fuzzed call, or every judged program, to this file, as JSON lines")
        ->type_name("FILE");
  }

  void define_programs() {
    CLI::App& command =
        add("programs", programs_command, "Hunt for compiler bugs, with programs of several calls",
            "tensorhound programs torch.narrow torch.Tensor.copy_ --time 10m");
    add_hunt_flags(command);
    command
        .add_option("--compiler", settings_.compiler,
                    "inductor, another back end of torch.compile, your own as module:function, "
                    "xla, grappler, jit, onnxruntime, onnx, openvino, tvm, aoti or executorch "
                    "(default: that of the first target's "
                    "library, or inductor)")
        ->type_name("NAME");
    command
        .add_option("--device", settings_.device,
                    "Compile for this device, and compare with eager mode there")
        ->type_name("NAME");
    command
        .add_option("--length", settings_.length, "Calls in a program (default: from 2 to about 8)")
        ->check(from_to(2, 24));
    command.add_flag("--python-features", settings_.python_features,
                     "Wrap each program's calls in Python control flow and state, and change that "
                     "state between calls (default compiler: eager)");
  }

  void add_kernel_flags(CLI::App& command, std::string_view usual_oracles) {
    add_repeatable(command, "--oracles", settings_.oracles,
                   fmt::format("What to check (default: {}): {}", usual_oracles,
                               fmt::join(oracle_names(), ", ")))
        ->delimiter(',')
        ->type_name("LIST");
    command
        .add_option("--inputs-on", settings_.inputs_on,
                    "Make all tensors on this device, for a kernel that only runs there")
        ->type_name("DEVICE");
    command
        .add_option("--call-timeout", settings_.call_timeout,
                    "The time after which a call may be a hang (default: 1s, and more for your own "
                    "code where that is slow)")
        ->type_name("DURATION");
    add_repeatable(command, "--weights", settings_.paired_weights,
                   "Pair a weight of your layer with one of its reference, as in gamma=norm.weight")
        ->delimiter(',')
        ->type_name("YOURS=REFERENCE");
    command.add_flag("--stop-when-swept,!--no-stop-when-swept", settings_.stops_when_swept,
                     "Leave an API once its sweep is done, as `check` does unless told not to");
  }

  void define_check() {
    CLI::App& command =
        add("check", check_command, "Check kernels in KernelBench's form against their reference",
            "tensorhound check task.py candidates/");
    command.preparse_callback([this](size_t) { settings_.stops_when_swept = true; });
    command
        .add_option("files", settings_.subjects,
                    "A file with Model, get_inputs and get_init_inputs, and then files with "
                    "ModelNew or folders of those")
        ->required();
    add_kernel_flags(command, "reference, layout and memory");
    add_generation_flags(command, settings_);
    add_rules_flag(command, settings_);
    add_baseline_flag(command, settings_);
    add_status_flags(command, settings_);
    command
        .add_option("--load-time", settings_.load_time,
                    "Most time for importing one candidate, which may compile it")
        ->type_name("DURATION")
        ->capture_default_str();
  }

  void define_fuzz() {
    CLI::App& fuzz =
        add("fuzz", fuzz_command, "Hunt for bugs: learn, generate, run, shrink, report",
            "tensorhound fuzz torch.gather 'torch.linalg.*' --time 10m");
    add_hunt_flags(fuzz);
    add_kernel_flags(fuzz, "all that apply");
    fuzz.add_option("--device", settings_.device, "Compare the CPU with this device, such as cuda")
        ->type_name("NAME")
        ->excludes("--inputs-on");
    fuzz.add_option("--compiler", settings_.compiler,
                    "Send each call through this compiler or converter, such as onnx, openvino or "
                    "tvm, and compare with eager mode")
        ->type_name("NAME")
        ->excludes("--device");
    fuzz.add_flag("--own-work", settings_.demands_own_work,
                  "Report a function that always hands its inputs to its --reference");
    fuzz.add_flag("--fail-fast", settings_.fails_fast,
                  "Stop at the first new finding that is confirmed");
    fuzz.add_option("--against", settings_.against,
                    "Compare with the library in this other interpreter")
        ->type_name("PYTHON");
    fuzz.add_flag("--recorded", settings_.is_recorded,
                  "Judge the calls that `record` has kept, and then hunt near them");
    fuzz.add_option(
            "--since", settings_.since,
            "Test what has changed since this git revision, and fail only for what is worse")
        ->type_name("REF")
        ->check([](const std::string& revision) {
          return revision.empty() ? "the revision is empty; name one such as origin/main" : "";
        })
        ->excludes("--ray", "--recorded", "--no-coverage");
    fuzz.add_option("--reference", settings_.reference,
                    "Compare with your own function of the same arguments")
        ->type_name("MODULE:FUNCTION");
    fuzz.add_option("--invalid-share", settings_.invalid_share,
                    "Share of calls that are not meant to be valid (default 0.4)")
        ->check(from_to(0, 1));
    fuzz.add_option("--search", settings_.search,
                    "How calls are made (default: guided by coverage, but unguided with --calls)")
        ->check(CLI::IsMember(std::vector<std::string>(kSearchNames.begin(), kSearchNames.end())));
  }

  void define_record() {
    CLI::App& command =
        add("record", record_command, "Run a script or a test suite, and keep its tensor calls",
            "tensorhound record -- python train.py --steps 10");
    command.add_option("command", settings_.subjects, "What to run, after --")->required();
    command.add_flag("--elements", settings_.keeps_elements,
                     "Keep the tensors' very elements, and not only their ranges");
    command
        .add_option("-o,--output", settings_.output, "Also write the calls there, as JSON lines")
        ->type_name("FILE");
  }

  void define_bisect() {
    CLI::App& command = add("bisect", bisect_command, "Find the first release that has a failure",
                            "tensorhound bisect 3fa1");
    command.add_option("failure", settings_.subjects, "A finding's id, or any script that fails")
        ->required()
        ->expected(1);
    add_repeatable(command, "--also", settings_.also,
                   "An interpreter with another release; nothing is then installed")
        ->type_name("PYTHON");
    add_repeatable(command, "--releases", settings_.releases,
                   "The versions that pip may install (default: all older ones)")
        ->delimiter(',')
        ->type_name("LIST");
    command
        .add_option("--package", settings_.package,
                    "Whose releases to try, as it is imported (default: the one that fails)")
        ->type_name("NAME");
    command
        .add_option("--cache", settings_.cache,
                    "Where they are installed (default: ~/.cache/tensorhound/releases)")
        ->type_name("DIR");
  }

  void define_rule_commands() {
    CLI::App& learn = add("learn", learn_command, "Learn input rules afresh and store them",
                          "tensorhound learn torch.nn.functional --time 20m");
    add_targets(learn);
    learn.add_flag("--resume", settings_.resume, "Keep the rules that the workspace already has");

    CLI::Option* classifier =
        learn.add_flag("--classifier", settings_.trains_classifier,
                       "Also train a classifier that predicts validity, and test it");
    learn.add_option("--training", settings_.training, "How its first calls are made")
        ->check(CLI::IsMember({"random", "pairwise"}))
        ->capture_default_str()
        ->needs(classifier);
    learn
        .add_option("--features", settings_.features,
                    "What it sees: shapes and their relations, or shapes alone")
        ->check(CLI::IsMember({"relational", "plain"}))
        ->capture_default_str()
        ->needs(classifier);

    CLI::App& rules = add("rules", rules_command, "Show an API's rules, or check a rule file",
                          "tensorhound rules torch.gather > gather.rules");
    rules.add_option("api", settings_.subjects, "The API; its rules are learned first if need be");
    rules.add_option("--check", settings_.check, "Check this rule file instead")->type_name("FILE");
    rules.add_flag("--compact", settings_.compact,
                   "Leave out the library's errors, and all examples but one");
    add_generation_flags(rules, settings_);
    add_rules_flag(rules, settings_);

    CLI::App& sample = add("sample", sample_command, "Print generated calls as JSON lines",
                           "tensorhound sample torch.matmul --count 100");
    sample.add_option("api", settings_.subjects, "The API; its rules are learned first if need be")
        ->required();
    sample.add_option("-n,--count,--calls", settings_.count, "How many calls")
        ->check(from_to(0, 1e15))
        ->capture_default_str();
    sample
        .add_option("--invalid-share", settings_.invalid_share,
                    "Share of calls that are not meant to be valid (default 0)")
        ->check(from_to(0, 1));
    add_generation_flags(sample, settings_);
    add_rules_flag(sample, settings_);

    // Not listed: it is private to the Python module.
    add_rules_flag(*add("module-server", module_server_command, "", "").group(""), settings_);
  }

  void define_filter() {
    CLI::App& filter =
        add("filter", filter_command, "Copy the JSON-line calls that are predicted to be valid",
            "my-generator | tensorhound filter --threshold 0.2 > valid.jsonl");
    filter.add_option("--using", settings_.judges, "What a call must pass")
        ->check(CLI::IsMember({"rules", "classifier", "both"}))
        ->capture_default_str();
    filter
        .add_option("--threshold", settings_.threshold,
                    "Least probability of a call that is kept; lower keeps more")
        ->check(from_to(0, 1))
        ->capture_default_str();
    add_generation_flags(filter, settings_);
    add_rules_flag(filter, settings_);
  }

  void define_models() {
    CLI::App& command = add("models", models_command,
                            "Test whole models through changes that must not change their results",
                            "tensorhound models resnet50 my.onnx --framework onnx --time 10m");
    command.add_option(
        "models", settings_.subjects,
        fmt::format("An .onnx file, file.py:factory, or any of these (default: all): {}",
                    fmt::join(models::seed_names(), ", ")));
    add_baseline_flag(command, settings_);
    add_status_flags(command, settings_);
    add_ray_flag(command, settings_);
    std::vector<std::string> modes;
    for (const std::string& name : framework_names()) {
      for (const ModelMode& mode : framework_named(name).model_modes) {
        if (std::ranges::count(modes, mode.name) == 0) modes.push_back(mode.name);
      }
    }
    std::vector<std::string> as_is_modes;
    for (const AsIsMode& mode : manifests().front().as_is_modes) {
      if (mode.kind != "device" && mode.name != "all") as_is_modes.push_back(mode.name);
    }
    command
        .add_option(
            "--framework", settings_.framework,
            fmt::format("What runs them (default: {}, unless it lacks an operator of your model)",
                        framework_names().front()))
        ->check(CLI::IsMember(framework_names()));
    add_repeatable(
        command, "--modes", settings_.modes,
        fmt::format("Run every mutant in these (default: all of the framework's, with "
                    "only the changed part compiled): {}. With --as-is: {}; onnx for each level of "
                    "ONNX Runtime, onnx-all for its highest, and all for every mode",
                    fmt::join(modes, ", "), fmt::join(as_is_modes, ", ")))
        ->delimiter(',')
        ->type_name("LIST");
    command.add_option("--device", settings_.device, "Run there, and compare with the CPU")
        ->type_name("NAME");
    command
        .add_option("--size", settings_.size,
                    "Of the built-in models; 16 gives their published widths")
        ->check(from_to(1, models::kFullSize))
        ->capture_default_str();
    command
        .add_option("--mutants", settings_.mutants,
                    "A repeatable budget for each model, in place of --time")
        ->check(from_to(1, 1e9))
        ->excludes("--time");
    command
        .add_option(
            "--steps", settings_.steps,
            "Train each model for so many steps, and compare the losses, the gradients, the "
            "optimiser's state and memory (default: 3, and none with --as-is)")
        ->check(from_to(3, 1000));
    command.add_option("--policy", settings_.policy, "What chooses the mutations")
        ->check(CLI::IsMember(
            std::vector<std::string>(models::kPolicyNames.begin(), models::kPolicyNames.end())))
        ->capture_default_str();
    command
        .add_option(
            "--coverage", settings_.coverage_file,
            "Write the framework's functions and lines that were reached to this file, as JSON")
        ->type_name("FILE");
    CLI::Option* as_is = command.add_flag(
        "--as-is", settings_.is_as_is,
        "Do not mutate: compare your own model, layer by layer, in the modes compiled, exported, "
        "ONNX Runtime's levels, bfloat16 and float16");
    for (const char* other :
         {"--ray", "--framework", "--size", "--mutants", "--policy", "--coverage"})
      as_is->excludes(other);
    command
        .add_option("--compiler", settings_.compiler,
                    "With --as-is: the back end of torch.compile, or your own as module:function "
                    "(default: inductor)")
        ->type_name("NAME")
        ->needs(as_is);
    command
        .add_option("--inputs", settings_.inputs_file,
                    "With --as-is: the inputs of an .onnx file, by name in an .npz file, or the "
                    "only one in an .npy file")
        ->type_name("FILE")
        ->needs(as_is);
    for (CLI::Option* limit : add_limit_flags(command, settings_)) limit->needs(as_is);
  }

  void define_compare() {
    CLI::App& command =
        add("compare", compare_command, "Compare two models, and say where they part",
            "tensorhound compare nets.py:build model.onnx");
    command
        .add_option("files", settings_.subjects,
                    "The trusted model and the tested one. Each is FILE.py:FACTORY, or an .onnx, "
                    ".xml or .pt2 file")
        ->expected(2)
        ->required();
    command
        .add_option("--inputs", settings_.inputs_file,
                    "The inputs, by name in an .npz file, or the only one in an .npy file "
                    "(default: those of a factory, or drawn ones)")
        ->type_name("FILE");
    add_limit_flags(command, settings_);
    add_baseline_flag(command, settings_);
    add_status_flags(command, settings_);
  }

  void define_finding_commands() {
    CLI::App& findings = add("findings", findings_command, "List the findings in the workspace",
                             "tensorhound findings --write-baseline known.txt");
    findings.add_flag("--all", settings_.all,
                      "Include fixed findings, and failures that did not reproduce");
    findings
        .add_option("--write-baseline", settings_.baseline_to_write,
                    "Add the open findings and the gaps to this file of known ones")
        ->type_name("FILE");
    findings
        .add_option("--upgrade-baseline", settings_.baseline_to_upgrade,
                    "Rewrite this baseline so that each line holds one bug only")
        ->type_name("FILE");
    add_repeatable(findings, "--mark-fixed", settings_.fixed_ids,
                   "Close a finding whose script cannot tell, as when its API was removed")
        ->type_name("ID");
    CLI::App& replay = add("replay", replay_command, "Run findings' scripts again, confined",
                           "tensorhound replay 3fa1 --python nightly/bin/python");
    replay.add_option("ids", settings_.subjects,
                      "Ids, or their first letters (default: all open findings)");
    CLI::App& report = add("report", report_command,
                           "Write an HTML report, JUnit XML, regression tests and issue drafts",
                           "tensorhound report --output out");
    report
        .add_option("-o,--output", settings_.output,
                    "The folder for them (default: report, in the workspace)")
        ->type_name("DIR");
    for (CLI::App* command : {&findings, &report}) add_status_flags(*command, settings_);
    for (CLI::App* command : {&replay, &report})
      command
          ->add_option(
              "--also", settings_.also,
              "Run each script under this interpreter too, to tell a regression from an old bug")
          ->type_name("PYTHON")
          ->allow_extra_args(false);
    for (CLI::App* command : {&findings, &replay, &report}) add_baseline_flag(*command, settings_);
  }

  void define_localize() {
    CLI::App& command =
        add("localize", localize_command, "Rank the functions and files behind a failure",
            "tensorhound localize bug.py --python old/bin/python");
    command.add_option("failure", settings_.subjects, "A finding's id, or any script that fails")
        ->required()
        ->expected(1);
    add_repeatable(command, "--sources", settings_.sources,
                   "Where passing tests come from (default: hybrid, which is all)")
        ->delimiter(',')
        ->check(CLI::IsMember({"human", "fuzzer", "rules", "llm", "hybrid"}))
        ->type_name("LIST");
    add_repeatable(command, "--tests", settings_.test_suites, "Your own tests, to run under pytest")
        ->type_name("PATH");
    command
        .add_option("--against", settings_.against,
                    "An interpreter with a good release, to judge variations of a wrong result")
        ->type_name("PYTHON");
    command.add_option("--formula", settings_.formula, "Of suspiciousness")
        ->transform(CLI::IsMember(
            std::vector<std::string>(kFormulaNames.begin(), kFormulaNames.end()), CLI::ignore_case))
        ->capture_default_str();
    command.add_flag("--alternatives", settings_.all,
                     "Add to the JSON the ranking by each source and by each formula");
    add_model_flags(command, settings_);
  }

  std::string explain(const CLI::ParseError& error) const {
    const std::vector<CLI::App*> parsed = app_.get_subcommands();
    const CLI::App& scope = parsed.empty() ? app_ : *parsed.front();
    const std::string help =
        fmt::format("See `tensorhound {}--help`.", parsed.empty() ? "" : scope.get_name() + " ");
    const std::vector<std::string> unknown = app_.remaining(true);
    if (unknown.empty()) return fmt::format("{}. {}", printable(error.what(), 300), help);
    std::vector<std::string> known;
    for (const CLI::Option* option : scope.get_options()) known.push_back(option->get_name());
    for (const CLI::App* command : scope.get_subcommands({})) known.push_back(command->get_name());
    return fmt::format("'{}' is not known here.{} {}", printable(unknown.front(), 80),
                       did_you_mean(unknown.front(), known), help);
  }

  CLI::App app_{"A bug hunter for deep-learning libraries.", "tensorhound"};
  Settings settings_;
  std::string config_;
  Command chosen_ = nullptr;
};

}  // namespace

ExitStatus run_command_line(int count, char** arguments) {
  return Interface().run(count, arguments);
}

}  // namespace tensorhound
