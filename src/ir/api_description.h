// What introspection reports about an API.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/contract.h"
#include "ir/library.h"
#include "ir/signature.h"

namespace tensorhound {

struct ParameterDescription {
  Parameter parameter;        // all but its type
  std::string declared_type;  // as an annotation or a schema spells it; may be empty
};

// Where an overload's types are to be taken from.
enum class Typing : uint8_t {
  kAnnotations,  // nothing enforces them, and the doc often allows more
  kSchema,
  kProse,  // of the doc, where no type is declared
};

struct OverloadDescription {
  std::vector<ParameterDescription> parameters;
  std::optional<size_t> constructor_arity;
  Typing typing = Typing::kAnnotations;
};

// Other names of the operation, where it has them, and what its schema promises.
struct Variants {
  std::string method{};
  std::string in_place{};
  bool never_mutates = false;
  bool never_aliases = false;
  bool is_operator = false;  // it is registered with the library, and has a schema
  // Where it takes only sparse or quantised tensors, the API that does the same to ordinary ones.
  std::string dense_twin{};
};

// What can be done with the objects of a class. Each text is an expression, in which {x} is the
// object. In a step, {count} counts from 1, and {factor} is another number each time.
struct ObjectDescription {
  std::string step{};  // it gives a list of results; empty for an API that has no history
  size_t steps = 0;
  std::string precise_step{};          // one that must agree with float64, or "{step}"
  std::vector<std::string> readers{};  // like steps, and taken after them
  // By name, what gives an object that must behave as {x}: midway, or from the start.
  std::map<std::string, std::string> restorers{};
  std::map<std::string, std::string> wrappers{};
  std::map<std::string, std::string> loaders{};  // by restorer, the method that does its work
  std::vector<std::string> switches{};           // parameters that choose another implementation
  std::string plain{};                           // {x}, with those turned off
  std::string compiled{};
  double compile_seconds = 0;
  bool is_member = false;
  bool is_attribute = false;
  bool is_only_built = false;  // the API's own result is the object, and so cannot be compared
  bool is_distribution = false;
  std::string in_scipy{};             // the same distribution
  std::vector<std::string> dtypes{};  // that it is meant for; empty for all
};

struct ApiDescription {
  std::string name;
  std::string version;  // of its library, or else a digest of its source
  std::string doc;
  std::vector<OverloadDescription> overloads;
  std::vector<std::string> setup_lines;  // what a script runs before it can name the API
  Library library;
  Variants variants{};
  std::vector<std::string> folders{};          // that a script searches for those modules
  std::string operation{};                     // the name that it shares with its aliases
  std::vector<std::string> references{};       // functions of other packages that have its name
  std::vector<std::string> other_libraries{};  // that are installed, and may have such a function
  bool has_weights = false;                    // it is a layer, or the class of one
  bool is_of_the_library = true;               // and not of a package that uses it
  // The user's own module, checkout or editable install, and no third party's distribution.
  bool is_own_code = false;
  Contracts contracts{};  // shipped, learned or the user's
  // It is part of an array library that is no reference itself, and so sets no conventions.
  bool answers_to_references = false;
  ObjectDescription object{};
  std::string package{};  // that holds its code
  std::string package_version{};
};

}  // namespace tensorhound
