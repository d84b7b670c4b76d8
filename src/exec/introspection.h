// Questions about the installed library, answered by a worker.
#pragma once

#include <string>
#include <vector>

#include "exec/executor.h"
#include "ir/api_description.h"
#include "ir/call.h"

namespace tensorhound {

// What a dotted name is or, where it is missing, the longest prefix of it that exists.
struct Survey {
  std::string name;
  bool is_missing = false;
  bool is_api = false;
  std::vector<std::string> members;
  std::vector<std::string> apis;   // the members that can be called and belong to the package
  std::vector<std::string> parts;  // of a class that is used through its members, their whole names
};

// For a script: each as seen from every root that it lies in, so that it moves with its checkout.
std::vector<std::string> portable_folders(const std::vector<std::string>& absolute,
                                          const WorkerOptions& options);

Library read_library(const nlohmann::json& facts);

// Also where its module cannot be imported.
bool is_missing(const std::string& api, Executor& worker);

// The copy of the code that an interpreter loads for a dotted name.
struct Origin {
  std::string package{};
  std::string version{};  // empty where it has none
  std::string location{};
  std::string digest{};
  bool is_own_code = false;    // as in ApiDescription
  std::string problem{};       // why it cannot be loaded; all else is then empty
  std::string distribution{};  // the name that pip knows; empty where pip has not installed it

  bool is_same_copy(const Origin& other) const {
    return location == other.location && version == other.version;
  }
};
Origin origin_of(Executor& worker, const std::string& name);
// Empty if `other`, whose interpreter the flag names, has loaded another copy; else the cause and
// the next step. Throws UserError if it has loaded none.
std::string why_the_same_copy(const Origin& own, const Origin& other, std::string_view flag,
                              const std::filesystem::path& python);

// Where the library fails to answer, these throw UserError and Untestable.
Survey survey(Executor& worker, const std::string& name);
ApiDescription describe(Executor& worker, const std::string& api);
// Only its name, its library and its set-up are filled in.
ApiDescription describe_framework(Executor& worker, const std::string& adapter);

// A library as one whose compilers are to be tested.
struct CompilingLibrary {
  ApiDescription set_up;  // as above
  // Its operators, if those are no objects of Python.
  std::vector<ApiDescription> operators{};
};
CompilingLibrary describe_for_compilers(Executor& worker, const std::string& adapter);

// What a compiler looks for in order to rewrite it: either a program that matches, whose arguments
// may be references, or only the APIs of one.
struct Pattern {
  std::vector<std::string> apis{};
  std::vector<Tensor> inputs{};
  std::vector<WrittenCall> calls{};
};
// Empty where the compiler does not tell.
std::vector<Pattern> rewrite_patterns(Executor& worker, const std::string& adapter);

// The calls of the API that its docs make, or the library's own tests. Failures only end the list.
std::vector<WrittenCall> calls_in_docs(Executor& worker, const std::string& api,
                                       const Deadline& deadline);
std::vector<WrittenCall> calls_in_samples(Executor& worker, const std::string& api,
                                          const Deadline& deadline);
// With the call that fails, if it is one of them.
std::vector<WrittenCall> calls_in_failing_script(Executor& worker, const std::string& api,
                                                 const std::string& path, const std::string& source,
                                                 const Deadline& deadline);
// Throws UserError where the script raises.
std::vector<WrittenCall> calls_in_script(Executor& worker, const std::string& api,
                                         const std::string& path, const std::string& source,
                                         const Deadline& deadline);

}  // namespace tensorhound
