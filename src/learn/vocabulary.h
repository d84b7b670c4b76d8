// The candidate tests that rules are made of. They come from templates over the types of a
// signature; no template knows any API.
#pragma once

#include <string>
#include <vector>

#include "ir/call.h"
#include "spec/rules/compiled.h"

namespace tensorhound {

// The part of a signature that a set of calls uses. Templates are filled in only for that.
struct Usage {
  Signature signature;  // with its types narrowed to the values seen
  std::vector<size_t> lowest_rank;
  std::vector<size_t> highest_rank;
  // Tests that no template gives: from error messages, docs or a language model.
  std::vector<std::string> suggestions{};

  bool operator==(const Usage&) const = default;
};

Usage usage_of(const Signature& declared, const std::vector<Call>& calls);

struct Term {
  std::string text;
  CompiledRule program;
  double cost = 0;  // how contrived it is; the cheaper of two equal explanations wins
};

enum class Relation : uint8_t { kHolds, kEqual, kLess, kAtMost, kMultiple };

// `left` and `right` index terms.
struct Atom {
  Relation relation;
  size_t left;
  size_t right;
  double cost;
};

// Atom n gives literal 2n, which says that it is true, and 2n + 1, which says that it is false.
// Neither holds where the atom has no value.
using Literal = uint32_t;
inline Literal negated(Literal literal) { return literal ^ 1U; }

struct Vocabulary {
  std::vector<Term> terms;
  std::vector<Atom> atoms;
  // For each term that gives a dtype, the first of kDTypeCount atoms that compare it with each one.
  std::vector<size_t> dtype_families;

  size_t literal_count() const { return 2 * atoms.size(); }
  const Atom& atom_of(Literal literal) const { return atoms[literal / 2]; }
  uint64_t parameters_of(Literal literal) const;
  std::string text_of(Literal literal) const;
};

}  // namespace tensorhound
