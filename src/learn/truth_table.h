// Which literals hold of which calls, as bits, so that a candidate rule is scored on thousands of
// calls by a few hundred popcounts.
#pragma once

#include <bit>
#include <memory>
#include <span>

#include "learn/vocabulary.h"

namespace tensorhound {

// A set of rows of a TruthTable.
class Rows {
 public:
  struct Word {
    size_t block;
    uint64_t bits;
  };

  // Rows must be listed and added in rising order.
  Rows() = default;
  explicit Rows(const std::vector<size_t>& rows);
  void add(size_t row);
  void add(Word word);

  const std::vector<Word>& words() const { return words_; }
  size_t size() const { return size_; }
  std::vector<size_t> list() const;
  void remove_from(std::vector<size_t>& rows) const;

 private:
  std::vector<Word> words_;  // only those with a bit set
  size_t size_ = 0;
};

class TruthTable {
 public:
  explicit TruthTable(std::shared_ptr<const Vocabulary> vocabulary)
      : vocabulary_(std::move(vocabulary)) {}

  const Vocabulary& vocabulary() const { return *vocabulary_; }
  const std::shared_ptr<const Vocabulary>& shared_vocabulary() const { return vocabulary_; }

  // Row n is calls[n]. Between uses the list may only grow.
  void extend_to(std::span<const Call> calls);

  // For each literal, which of the 64 rows of this block it holds of.
  const std::vector<uint64_t>& block(size_t index) const { return blocks_[index]; }

 private:
  std::vector<uint64_t> evaluate_block(std::span<const Call> calls) const;

  std::shared_ptr<const Vocabulary> vocabulary_;
  std::vector<std::vector<uint64_t>> blocks_;
  size_t rows_ = 0;
};

}  // namespace tensorhound
