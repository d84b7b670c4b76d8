#include "learn/truth_table.h"

#include <algorithm>
#include <cmath>

#include "spec/rules/evaluator.h"

namespace tensorhound {
namespace {

constexpr size_t kBlockRows = 64;
using Column = std::array<double, kBlockRows>;

template <typename Test>
uint64_t rows_where(const Column& left, const Column& right, const Test& test) {
  uint64_t bits = 0;
  for (size_t row = 0; row < kBlockRows; ++row) {
    bits |= static_cast<uint64_t>(test(left[row], right[row])) << row;
  }
  return bits;
}

uint64_t rows_holding(Relation relation, const Column& left, const Column& right) {
  switch (relation) {
    case Relation::kHolds: return rows_where(left, right, [](double a, double) { return a == 1; });
    case Relation::kEqual: return rows_where(left, right, std::equal_to());
    case Relation::kLess: return rows_where(left, right, std::less());
    case Relation::kAtMost: return rows_where(left, right, std::less_equal());
    case Relation::kMultiple: break;
  }
  return rows_where(left, right, [](double a, double b) { return a == b * std::floor(a / b); });
}

}  // namespace

Rows::Rows(const std::vector<size_t>& rows) {
  for (const size_t row : rows) add(row);
}

void Rows::remove_from(std::vector<size_t>& rows) const {
  const std::vector<size_t> own = list();
  std::erase_if(rows, [&](size_t row) { return std::ranges::binary_search(own, row); });
}

void Rows::add(size_t row) { add({row / kBlockRows, uint64_t{1} << (row % kBlockRows)}); }

void Rows::add(Word word) {
  if (word.bits == 0) return;
  if (words_.empty() || words_.back().block != word.block) words_.push_back({word.block, 0});
  words_.back().bits |= word.bits;
  size_ += static_cast<size_t>(std::popcount(word.bits));
}

std::vector<size_t> Rows::list() const {
  std::vector<size_t> rows;
  for (auto [block, bits] : words_) {
    for (; bits != 0; bits &= bits - 1) {
      rows.push_back((block * kBlockRows) + static_cast<size_t>(std::countr_zero(bits)));
    }
  }
  return rows;
}

void TruthTable::extend_to(std::span<const Call> calls) {
  if (calls.size() == rows_) return;
  blocks_.resize(rows_ / kBlockRows);  // a partial block is done again
  for (size_t first = blocks_.size() * kBlockRows; first < calls.size(); first += kBlockRows) {
    blocks_.push_back(
        evaluate_block(calls.subspan(first, std::min(kBlockRows, calls.size() - first))));
  }
  rows_ = calls.size();
}

std::vector<uint64_t> TruthTable::evaluate_block(std::span<const Call> calls) const {
  const std::vector<Term>& terms = vocabulary_->terms;
  std::vector<Column> columns(terms.size());
  std::vector<uint64_t> has_value(terms.size());
  std::vector<uint64_t> is_nonzero(terms.size());
  for (size_t term = 0; term < terms.size(); ++term) {
    for (size_t row = 0; row < calls.size(); ++row) {
      const double value = columns[term][row] = evaluate(terms[term].program, calls[row]);
      has_value[term] |= static_cast<uint64_t>(!std::isnan(value)) << row;
      is_nonzero[term] |= static_cast<uint64_t>(value != 0) << row;
    }
  }
  std::vector<uint64_t> literals;
  literals.reserve(vocabulary_->literal_count());
  for (const Atom& atom : vocabulary_->atoms) {
    uint64_t decided = has_value[atom.left] & has_value[atom.right];
    if (atom.relation == Relation::kMultiple) decided &= is_nonzero[atom.right];
    const uint64_t holds =
        decided == 0 ? 0 : rows_holding(atom.relation, columns[atom.left], columns[atom.right]);
    literals.push_back(holds & decided);
    literals.push_back(~holds & decided);
  }
  return literals;
}

}  // namespace tensorhound
