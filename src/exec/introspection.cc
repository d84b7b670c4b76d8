#include "exec/introspection.h"

#include <fmt/format.h>
#include "exec/outcome_kind.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ir/call_json.h"
#include "ir/python_text.h"
#include "support/error.h"
#include "support/json_defaults.h"
#include "support/text.h"

namespace tensorhound {

NLOHMANN_JSON_SERIALIZE_ENUM(Typing, {{Typing::kAnnotations, "annotations"},
                                      {Typing::kSchema, "schema"},
                                      {Typing::kProse, "prose"}})

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BackEnd, name, is_in_use, has_gradients, compiles_each_shape,
                                   seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ObjectDescription, step, steps, precise_step,
                                                readers, restorers, wrappers, switches, plain,
                                                compiled, compile_seconds, is_member, is_attribute,
                                                is_only_built, is_distribution, loaders, dtypes,
                                                in_scipy)

namespace {

using nlohmann::json;

ParameterDescription read_parameter(const json& facts) {
  static const std::map<std::string, Passing> passings = {{"positional", Passing::kPositionalOnly},
                                                          {"either", Passing::kEither},
                                                          {"variadic", Passing::kVariadic},
                                                          {"keyword", Passing::kKeywordOnly}};
  return {
      {.name = facts.at("name"),
       .passing = passings.at(facts.at("passing")),
       .is_optional = facts.at("optional"),
       .default_value = facts.contains("default") ? value_from_json(facts["default"]) : Value()},
      facts.at("type")};
}

std::vector<std::string> setup_lines(const json& reply, const Dialect& dialect,
                                     std::vector<std::string> modules) {
  std::vector<std::string> lines = split(dialect.import_line, '\n');
  modules.push_back(reply.value("module", ""));
  std::erase_if(modules, std::not_fn(is_dotted_name));
  for (const std::string& module : modules) {
    for (const std::string& line : import_lines(module, dialect)) {
      if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
  }
  return lines;
}

void read_set_up(const json& reply, const WorkerOptions& options, ApiDescription& description) {
  description.setup_lines = setup_lines(reply, description.library.dialect, options.imports);
  if (!options.device.empty()) description.setup_lines.emplace_back(kDeviceComment);
  description.folders = portable_folders(reply.at("folders"), options);
  if (options.is_for_inference)
    description.library.dialect.after_constructor =
        reply.at("library").at("dialect").value("for_inference", "");
}

std::vector<OverloadDescription> read_overloads(const json& listed) {
  std::vector<OverloadDescription> overloads;
  for (const json& facts : listed) {
    OverloadDescription& overload = overloads.emplace_back();
    overload.typing = facts.at("typing");
    for (const json& parameter : facts.at("parameters"))
      overload.parameters.push_back(read_parameter(parameter));
    if (facts.contains("constructor_arity"))
      overload.constructor_arity = facts["constructor_arity"].get<size_t>();
  }
  return overloads;
}

void read_object(const json& facts, ApiDescription& api) {
  if (facts.empty()) return;
  api.object = facts;
  Library& library = api.library;
  if (api.object.is_member) library.dialect.members[api.name] = api.object.is_attribute;
  facts.at("expressions").get_to(library.dialect.objects);
  library.constants.merge(facts.at("constants").get<decltype(Library::constants)>());
}

json set_up_of(Executor& worker, const json& question, const std::string& adapter) {
  json reply = worker.ask(question);
  if (!reply.contains("error")) return reply;
  throw UserError(fmt::format(
      "{} cannot run {} ({}). Install what is missing there, or choose another interpreter with "
      "--python.",
      worker.options().python.string(), adapter, printable(reply.value("error", ""), 300)));
}

ApiDescription read_adapter(const json& reply, const std::string& adapter,
                            const WorkerOptions& options) {
  ApiDescription description{adapter, "", "", {}, {}, read_library(reply.at("library"))};
  read_set_up(reply, options, description);
  return description;
}

Value read_operand(const json& operand) {
  return operand.contains("value") ? Value::of_reference(operand["value"])
                                   : value_from_json(operand);
}

Pattern read_pattern(const json& facts) {
  Pattern pattern{facts.at("apis")};
  for (const json& input : facts.value("inputs", json::array()))
    pattern.inputs.push_back(value_from_json(input).tensor);
  for (const json& call : facts.value("calls", json::array())) {
    WrittenCall& written = pattern.calls.emplace_back(WrittenCall{call.at("api")});
    for (const json& operand : call.at("args"))
      written.invoke.positional.push_back(read_operand(operand));
    for (const auto& [name, operand] : call.at("kwargs").items())
      written.invoke.keywords.emplace_back(name, read_operand(operand));
  }
  return pattern;
}

std::vector<WrittenCall> calls_among(const std::vector<json>& replies) {
  std::vector<WrittenCall> calls;
  for (const json& reply : replies) {
    if (reply.contains("api") && reply.value("accepted", json()) != false)
      calls.push_back(call_from_json(reply));
  }
  return calls;
}

}  // namespace

std::vector<std::string> portable_folders(const std::vector<std::string>& absolute,
                                          const WorkerOptions& options) {
  std::vector<std::string> folders;
  for (const std::string& text : absolute) {
    const std::filesystem::path folder = text;
    const std::string from_here = folder.lexically_relative(std::filesystem::current_path());
    if (from_here.starts_with("..")) {
      folders.push_back(folder);
      continue;
    }
    folders.push_back(from_here);
    for (const std::filesystem::path& root : options.roots) {
      if (const std::string way = folder.lexically_relative(root);
          std::ranges::count(folders, way) == 0)
        folders.push_back(way);
    }
  }
  return folders;
}

Library read_library(const json& facts) {
  const json& dialect = facts.at("dialect");
  Library library{
      .name = facts.at("name"),
      .version = facts.at("version"),
      .dtypes = {},
      .dialect = {dialect.at("import_line"), dialect.at("dtype"), dialect.at("literal"),
                  dialect.at("constant"), dialect.value("view", ""), dialect.value("quantized", ""),
                  dialect.value("sparse_coo", ""),
                  dialect.value("sparse_csr", dialect.value("sparse_coo", "")),
                  dialect.value("empty", ""), dialect.value("tiled", ""), facts.at("taken_names"),
                  dialect.value("layers", std::map<std::string, std::string>()),
                  dialect.value("named_operator", ""), dialect.value("wait", ""),
                  dialect.value("forms", std::map<std::string, std::string>()),
                  dialect.value("ordinary_literal", "")},
      .assert_markers = facts.value("assert_markers", std::vector<std::string>()),
      .memory_markers = facts.value("memory_markers", std::vector<std::string>()),
      .plumbing = facts.value("plumbing", std::vector<std::string>()),
      .over_readers = facts.value("over_readers", std::vector<std::string>()),
      .plain_cpu = facts.value("plain_cpu", ""),
      .compiler_errors = facts.value("compiler_errors", std::vector<std::string>()),
      .compile_seconds = facts.value("compile_seconds", 0.0),
      .converts_to_tensors = facts.value("converts_to_tensors", false),
      .constants = facts.value("constants", decltype(Library::constants)()),
      .devices = facts.at("devices"),
      .converters = facts.value("converters", std::set<std::string>()),
      .adapter = facts.at("adapter"),
      .folder = facts.at("folder"),
      .prefers_devices = facts.value("prefers_devices", false),
      .trusts_indices = facts.value("trusts_indices", false),
      .compiles_each_shape = facts.value("compiles_each_shape", false),
      .weighs_all_results = facts.value("weighs_all_results", false),
      .back_ends = facts.value("back_ends", std::vector<BackEnd>())};
  library.dialect.evaluated = dialect.value("evaluated", library.dialect.evaluated);
  library.dialect.dtype_names = dialect.value("dtype_names", library.dialect.dtype_names);
  for (const auto& [name, way] : facts.at("ways").items())
    library.ways[name] = {way.at("source"), way.at("needs"), way.at("is_import")};
  for (const std::string name : facts.at("dtypes")) {
    if (const auto dtype = dtype_named(name)) library.dtypes.push_back(*dtype);
  }
  std::ranges::sort(library.dtypes);
  return library;
}

std::vector<WrittenCall> calls_in_failing_script(Executor& worker, const std::string& api,
                                                 const std::string& path, const std::string& source,
                                                 const Deadline& deadline) {
  return calls_among(worker.gather(
      {{"examples", api}, {"from", "failing script"}, {"path", path}, {"source", source}},
      deadline));
}

std::vector<WrittenCall> calls_in_docs(Executor& worker, const std::string& api,
                                       const Deadline& deadline) {
  return calls_among(worker.gather({{"examples", api}, {"from", "docs"}}, deadline));
}

std::vector<WrittenCall> calls_in_samples(Executor& worker, const std::string& api,
                                          const Deadline& deadline) {
  return calls_among(worker.gather({{"examples", api}, {"from", "samples"}}, deadline));
}

std::vector<WrittenCall> calls_in_script(Executor& worker, const std::string& api,
                                         const std::string& path, const std::string& source,
                                         const Deadline& deadline) {
  const std::vector<json> replies = worker.gather(
      {{"examples", api}, {"from", "script"}, {"path", path}, {"source", source}}, deadline);
  if (!replies.empty() && replies.back().contains("error")) {
    throw UserError(fmt::format(
        "--examples: {} fails with {}. Make it run under plain Python, from any folder.", path,
        printable(replies.back().value("error", ""), 300)));
  }
  return calls_among(replies);
}

Survey survey(Executor& worker, const std::string& name) {
  const json reply = worker.ask({{"survey", name}});
  if (reply.contains("error")) {
    const std::string error = printable(reply.value("error", ""), 300);
    throw UserError(fmt::format("{} cannot import {} ({}). {}", worker.options().python.string(),
                                name, error, advice_on_import(error)));
  }
  return {reply.at("name"),    reply.at("is_missing"), reply.at("is_api"),
          reply.at("members"), reply.at("apis"),       reply.at("parts")};
}

bool is_missing(const std::string& api, Executor& worker) {
  return worker.ask({{"survey", api}}).value("is_missing", true);
}

Origin origin_of(Executor& worker, const std::string& name) {
  const json reply = worker.ask({{"origin_of", name}});
  if (reply.contains("error")) return {.problem = printable(reply.value("error", ""), 300)};
  return {reply.at("package"),     reply.at("version"),     reply.at("location"),
          reply.at("digest"),      reply.at("is_own_code"), "",
          reply.at("distribution")};
}

std::string why_the_same_copy(const Origin& own, const Origin& other, std::string_view flag,
                              const std::filesystem::path& python) {
  if (!other.problem.empty()) {
    throw UserError(
        fmt::format("{}: {} cannot import {} ({}). Install the release to compare with there.",
                    flag, python.string(), own.package, other.problem));
  }
  if (!own.is_same_copy(other)) return "";
  return fmt::format(
      "{}: {} loads the very copy of {} that is under test ({}), so it is compared with "
      "itself. Install the release to compare with there, and see that PYTHONPATH does not lead "
      "to this copy",
      flag, python.string(), own.package, printable(own.location, 300));
}

ApiDescription describe_framework(Executor& worker, const std::string& adapter) {
  return read_adapter(set_up_of(worker, {{"framework", adapter}}, adapter), adapter,
                      worker.options());
}

CompilingLibrary describe_for_compilers(Executor& worker, const std::string& adapter) {
  const json reply = set_up_of(worker, {{"compiling", adapter}}, adapter);
  CompilingLibrary library{read_adapter(reply, adapter, worker.options())};
  for (const auto& [name, facts] : reply.at("operators").items())
    library.operators.push_back(
        {name, "", facts.at("doc"), read_overloads(facts.at("overloads")), {}, {}});
  return library;
}

std::vector<Pattern> rewrite_patterns(Executor& worker, const std::string& adapter) {
  std::vector<Pattern> patterns;
  const json reply = worker.ask({{"patterns", adapter}});
  if (reply.contains("error"))
    throw Untestable("the compiler's patterns cannot be listed, so no program aims at one: " +
                     printable(reply.value("error", ""), 300));
  for (const json& facts : reply.at("patterns")) patterns.push_back(read_pattern(facts));
  return patterns;
}

ApiDescription describe(Executor& worker, const std::string& api) {
  const json reply = worker.ask({{"describe", api}, {"reference", worker.options().reference}});
  if (reply.contains("error")) {
    throw Untestable("it cannot be inspected: " + printable(reply.value("error", ""), 300));
  }
  ApiDescription description{.name = api,
                             .version = reply.at("origin").at("digest"),
                             .doc = reply.at("doc"),
                             .overloads = {},
                             .setup_lines = {},
                             .library = read_library(reply.at("library"))};
  description.operation = reply.at("operation");
  description.package = reply.at("origin").at("package");
  description.package_version = reply.at("origin").at("version");
  description.is_own_code = reply.at("origin").at("is_own_code");
  const json& variants = reply.at("variants");
  description.variants = {
      variants.value("method", ""),           variants.value("in_place", ""),
      variants.value("never_mutates", false), variants.value("never_aliases", false),
      variants.value("is_operator", false),   variants.value("dense_twin", "")};
  reply.at("references").get_to(description.references);
  reply.at("other_libraries").get_to(description.other_libraries);
  description.has_weights = reply.at("has_weights");
  description.is_of_the_library = reply.at("is_of_the_library");
  description.answers_to_references = reply.at("answers_to_references");
  read_set_up(reply, worker.options(), description);
  reply.at("callees").get_to(description.library.dialect.callees);
  for (const std::string lines : reply.at("lines_for_callees")) {
    if (std::ranges::count(description.setup_lines, lines) == 0)
      description.setup_lines.push_back(lines);
  }
  description.overloads = read_overloads(reply.at("overloads"));
  read_object(reply.at("object"), description);
  return description;
}

}  // namespace tensorhound
