// How a library's own users would write a comparison and the ways that lead to it. A script in
// these idioms is a quarter as long as one that holds the ways. docs/extending.md describes the
// file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/library.h"
#include "ir/mode.h"
#include "ir/program.h"

namespace tensorhound {

// Of one way. Its texts are patterns, in which {0} and {1} are the way's arguments.
struct Idiom {
  std::vector<std::string> imports;
  std::vector<std::string> definition;  // of a function that it uses
  std::vector<std::string> before;      // statements
  std::string real;                     // what an input {x} becomes, by its kind
  std::string complex;
  std::string input;  // of any other kind
  std::string options;
  std::string up;  // the input {x} in the calls {up} and {down}
  std::string down;
  std::string result = "{call}";
  std::string wrapper;       // in place of a result: what it makes of the {function}
  bool appends = false;      // it only adds results after the call's own
  bool is_by_input = false;  // it has a result for each real input, and spells only that of {x}
  bool is_counted = false;   // its last argument says how many of the first inputs it changes
};

struct Idioms {
  std::vector<std::string> imports;
  std::string assertion;              // {got}, {want}, {tolerance}; it says `message`
  std::string element;                // {y}, {index}
  std::vector<std::string> built;     // in place of the way, where the first input is inexact
  std::vector<std::string> layer_of;  // in place of the way, where all real inputs are float32
  std::map<std::string, Idiom> ways;  // by name, or by name and first arguments
  // By the name of a way that others call, a function of the library that does nearly the same.
  std::map<std::string, std::string> stand_ins;
  std::map<std::string, std::string> words;  // how a way's argument is spelled, if not as it is
  // Where programs have a language of their own: the way that gives the lines of one, and what
  // defines `call` from that {text}.
  std::string printer;
  std::vector<std::string> program;

  // From idioms.json in its adapter's folder.
  static Idioms of(const Library& library);
};

struct SpelledMode {
  std::vector<std::string> imports;
  std::vector<std::string> definitions;
  std::vector<std::string> ways;  // of the steps that no idiom fits
  std::string statements;
  std::string expression;
  size_t result = 0;  // which of the expression's results is the one that was asked for
};

// `names` are those of the program's inputs.
SpelledMode spelled_mode(const Mode& mode, size_t result, const Program& program,
                         const std::vector<std::string>& names, const Idioms& idioms);

}  // namespace tensorhound
