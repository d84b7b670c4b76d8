#include "learn/templates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "spec/rules/compiler.h"
#include "spec/rules/parser.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using fmt::format;

// Templates over pairs grow with the square of these, so the later parameters of a long signature
// get only the tests of one value.
constexpr size_t kMostRelatedTensors = 7;
constexpr size_t kMostRelatedIntegers = 8;
constexpr size_t kMostAtoms = 14'000;
// Just above the plainest templates, which say the same more simply where they say it.
constexpr double kSuggestionCost = 1.05;

bool mentions(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(name, part); });
}

class Builder {
 public:
  explicit Builder(const Usage& usage) : usage_(usage) {}

  Vocabulary build() {
    for (const std::string& suggestion : usage_.suggestions) {
      // Narrower types than those that it was written for can make it meaningless.
      if (is_rule_over(suggestion, usage_.signature)) test(suggestion, kSuggestionCost);
    }
    for (size_t index = 0; index < usage_.signature.parameters.size(); ++index) describe(index);
    for (const std::string& tensor : tensors_) {
      for (const std::string& other : tensors_) relate_tensors(tensor, other);
      for (const std::string& integer : integers_) relate_to_integer(tensor, integer);
      for (const std::string& list : integer_lists_) relate_to_list(tensor, list);
    }
    for (const std::string& list : tensor_lists_) {
      for (const std::string& integer : integers_) relate_items_along(list, integer);
      if (!tensors_.empty()) relate_items_as_indices(list, tensors_[0]);
    }
    relate_integer_lists();
    relate_dtypes();
    add_windows();
    compare_pairs(ranks_, [&](size_t left, size_t right) { order(left, right); });
    compare_pairs(reals_, [&](size_t left, size_t right) { order(left, right); });
    relate_elements();
    relate_sizes();
    return std::move(vocabulary_);
  }

 private:
  // In a template, $ is the loop variable, whose name must hide no parameter.
  size_t term(std::string text, double cost = 0, Sort sort = Sort::kNumber) {
    if (sort != Sort::kText && contains(text, "$")) {
      std::string variable = "i";
      while (usage_.signature.index_of(variable)) variable += 'i';
      text = fmt::to_string(fmt::join(split(text, '$'), variable));
    }
    const auto [entry, is_new] = term_indexes_.try_emplace({text, sort}, vocabulary_.terms.size());
    if (is_new) {
      vocabulary_.terms.push_back(
          {text, compile(parse_expression(text), usage_.signature, sort), cost});
    }
    return entry->second;
  }
  size_t dtype_term(const std::string& text) { return term(text, 0, Sort::kDType); }

  void spelled(const std::string& subject, const std::string& text, double cost) {
    atom(Relation::kEqual, term(subject, 0, Sort::kText), term(text, 0, Sort::kText), cost);
  }

  void atom(Relation relation, size_t left, size_t right, double cost) {
    cost += vocabulary_.terms[left].cost + (left == right ? 0 : vocabulary_.terms[right].cost);
    vocabulary_.atoms.push_back({relation, left, right, cost});
  }

  void test(const std::string& text, double cost = 1) {
    const size_t index = term(text, 0, Sort::kTruth);
    atom(Relation::kHolds, index, index, cost);
  }

  void order(size_t left, size_t right) {
    atom(Relation::kEqual, left, right, 1);
    atom(Relation::kLess, left, right, 1.3);
    atom(Relation::kAtMost, left, right, 1.3);
  }

  void against(size_t subject, Relation relation, std::initializer_list<double> constants,
               double cost = 1) {
    for (const double constant : constants) {
      atom(relation, subject,
           term(std::abs(constant) < 1e19 ? format("{:.0f}", constant) : format("{}", constant)),
           cost + (std::abs(constant) > 2 ? 0.3 : 0));
    }
  }

  template <typename Relate>
  void compare_pairs(const std::vector<size_t>& terms, const Relate& relate) {
    for (size_t second = 1; second < terms.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        if (terms[first] != terms[second] && vocabulary_.atoms.size() < kMostAtoms)
          relate(terms[first], terms[second]);
      }
    }
  }

  void bound_extremes(size_t least, size_t most) {
    against(least, Relation::kLess, {0, 1, -1, 2, -128, -2147483648., -0x1p62});
    against(least, Relation::kAtMost, {0, -1});
    against(most, Relation::kAtMost,
            {0, 1, 2, 3, 4, 8, 64, 127, 255, 65504, 2147483646, 2147483647, 0x1p62, 3.4e38});
    against(most, Relation::kLess, {1});
  }

  size_t add_count(const std::string& text) {
    const size_t count = term(text);
    against(count, Relation::kEqual, {0, 1, 2, 3, 4, 5, 6});
    against(count, Relation::kLess, {2, 3, 4, 5, 6});
    ranks_.push_back(count);
    return count;
  }

  void add_size(const std::string& text, double cost, bool is_related = true) {
    const size_t size = term(text, cost);
    against(size, Relation::kEqual, {0, 1, 2, 3, 4});
    against(size, Relation::kLess, {2, 3});
    against(size, Relation::kMultiple, {2, 3, 4}, 1.5);
    if (is_related) sizes_.push_back(size);
  }

  void add_dtype(const std::string& text) {
    const size_t dtype = dtype_term(text);
    dtypes_.push_back(text);
    vocabulary_.dtype_families.push_back(vocabulary_.atoms.size());
    for (const std::string& name : dtype_names()) {
      // A parameter called "bool" would hide the dtype of that name.
      atom(Relation::kEqual, dtype, usage_.signature.index_of(name) ? dtype : dtype_term(name), 1);
    }
    for (const char* group : {"integer", "floating", "complex", "quantized"}) {
      test(format("is_{}({})", group, text));
    }
    against(term(format("category({})", text)), Relation::kLess, {2}, 1.2);
  }

  void describe(size_t index) {
    const Parameter& parameter = usage_.signature.parameters[index];
    const std::string& name = parameter.name;
    const Type& type = parameter.type;
    if (!is_usable_name(name)) return;
    const bool may_be_absent = parameter.is_optional && !parameter.default_value.is_given();
    if (parameter.is_optional) test(format("given({})", name), may_be_absent ? 1 : 2.5);
    if (type.kinds.size() > 1 || parameter.is_optional) {
      for (const Kind kind : type.kinds.members()) test(format("is_{}({})", name_of(kind), name));
    }
    for (const std::string& text : type.strings) {
      if (type.kinds.has(Kind::kString)) spelled(name, quote(text), 1);
    }
    if (type.item_kinds == KindSet{Kind::kString}) add_count(format("len({})", name));
    for (const std::string& text : type.constants) spelled(name, text, 1);
    if (type.kinds.has(Kind::kDType)) add_dtype(name);
    if (type.kinds.has(Kind::kTensor)) describe_tensor(name, index);
    if (type.item_kinds.has(Kind::kTensor)) describe_tensor_list(name);
    if (type.item_kinds.overlaps(kNumberKinds)) {
      describe_number_list(name, type);
    } else if (type.kinds.overlaps({Kind::kInt, Kind::kFloat})) {
      describe_number(name, type);
    } else if (type.kinds.has(Kind::kBool)) {
      test(name);
    }
  }

  static bool is_usable_name(const std::string& name) {
    try {
      return parse_expression(name).form == Syntax::kName;
    } catch (const RuleError&) {
      return false;  // a word of the rule language
    }
  }

  void describe_number(const std::string& name, const Type& type) {
    const size_t number = term(name);
    bound_extremes(number, number);
    against(number, Relation::kEqual, {0, 1, -1, 2});
    if (type.kinds.has(Kind::kFloat)) {
      test(format("finite({})", name));
      reals_.push_back(number);
    } else if (integers_.size() < kMostRelatedIntegers) {
      against(number, Relation::kMultiple, {2}, 1.5);
      integers_.push_back(name);
      sizes_.push_back(number);
      ranks_.push_back(number);
    }
  }

  void describe_number_list(const std::string& name, const Type& type) {
    against(add_count(format("len({})", name)), Relation::kMultiple, {2}, 1.5);
    bound_extremes(term(format("min({})", name)), term(format("max({})", name)));
    test(format("0 in {}", name), 1.3);
    test(format("distinct({})", name), 1.3);
    test(format("ascending({})", name), 1.5);
    test(format("max({0}) < len({0})", name), 1.6);
    if (type.item_kinds.has(Kind::kFloat)) test(format("finite({})", name));
    if (!type.item_kinds.has(Kind::kInt) || integer_lists_.size() == kMostRelatedIntegers) return;
    integer_lists_.push_back(name);
    const size_t wildcards = term(format("count({}, -1)", name), 0.3);
    against(wildcards, Relation::kAtMost, {0, 1});
    for (const char* pattern : {"{}[0]", "{}[-1]", "product({})", "sum({})", "max({})"}) {
      add_size(format(fmt::runtime(pattern), name), 0.4);
    }
    against(term(format("product({})", name)), Relation::kAtMost, {65504, 2147483647, 0x1p62});
  }

  void describe_tensor(const std::string& name, size_t index) {
    const bool is_related = tensors_.size() < kMostRelatedTensors;
    if (is_related) tensors_.push_back(name);
    add_dtype(format("dtype({})", name));
    add_count(format("rank({})", name));
    add_size(format("numel({})", name), 0, is_related);
    const size_t highest = usage_.highest_rank[index];
    const bool has_one_rank = usage_.lowest_rank[index] == highest;
    for (size_t axis = 0; axis < std::min<size_t>(highest, has_one_rank ? 5 : 3); ++axis) {
      add_size(format("shape({}, {})", name, axis), 0.2, is_related);
      if (!has_one_rank) add_size(format("shape({}, -{})", name, axis + 1), 0.2, is_related);
    }
    if (highest > 1) {
      for (const char* axes : {"1..rank({0}) - 1", "2..rank({0}) - 1", "-2..-1", "-3..-1"}) {
        test(format("forall $ in {}: shape({}, $) > 0", format(fmt::runtime(axes), name), name),
             1.5);
      }
      against(term(format("max(shape({}))", name), 0.3), Relation::kAtMost, {1, 2147483647});
    }
    const size_t least = term(format("min({})", name), 0.3);
    const size_t most = term(format("max({})", name), 0.3);
    bound_extremes(least, most);
    atom(Relation::kLess, least, most, 1.3);
    test(format("min({0}) <= 0 and max({0}) >= 0", name), 1.5);
    if (is_related) elements_.insert(elements_.end(), {least, most});
    test(format("finite({})", name), 1.3);
    for (const char* layout : {"contiguous", "expanded", "strided", "transposed", "offset"}) {
      spelled(format("layout({})", name), quote(layout), 1.6);
    }
    if (usage_.signature.parameters[index].type.may_be_sparse) {
      test(format("is_sparse({})", name), 1.1);
      for (const char* layout : {"sparse_coo", "sparse_csr"})
        spelled(format("layout({})", name), quote(layout), 1.3);
    }
    for (const char* fill : {"random", "sorted", "definite", "edges", "distinct"}) {
      spelled(format("fill({})", name), quote(fill), 1.8);
    }
  }

  void for_all_items(const std::string& list, const std::string& body, double cost = 1.3) {
    test(format("forall $ in indices({}): {}", list,
                format(fmt::runtime(body), list + "[$]", list + "[0]")),
         cost);
  }

  // In the bodies, {0} is each item and {1} the first.
  void describe_tensor_list(const std::string& name) {
    tensor_lists_.push_back(name);
    add_count(format("len({})", name));
    add_dtype(format("dtype({}[0])", name));
    if (usage_.signature.parameters.size() > 1) add_dtype(format("dtype({}[-1])", name));
    add_count(format("rank({}[0])", name));
    for (const char* extreme : {"min", "max"}) {
      add_count(format("{1}([rank({0}[$]) for $ in indices({0})])", name, extreme));
    }
    if (tensors_.size() < kMostRelatedTensors) tensors_.push_back(name + "[0]");
    for (const char* body :
         {"dtype({0}) == dtype({1})", "rank({0}) == rank({1})", "same(shape({0}), shape({1}))",
          "numel({0}) > 0", "broadcastable(shape({0}), shape({1}))", "is_floating(dtype({0}))",
          "not is_quantized(dtype({0}))", "not is_sparse({0})", "min({0}) >= 0",
          "is_integer(dtype({0}))", "dtype({0}) in [int32, int64]", "not is_complex(dtype({0}))",
          "layout({0}) != \"expanded\"", "shape({0}, 0) == shape({1}, 0)",
          "shape({0}, -1) == shape({1}, -1)", "same_except({0}, {1}, 0)",
          "same_except({0}, {1}, 1)", "same_except({0}, {1}, 2)"}) {
      for_all_items(name, body);
    }
    test(format("forall $ in 1..len({0}) - 1: shape({0}[$ - 1], -1) == shape({0}[$], 0)", name),
         1.5);
  }

  void relate_items_along(const std::string& list, const std::string& axis) {
    for_all_items(list, "same_except({0}, {1}, " + axis + ")");
    for_all_items(list, "is_axis(" + axis + ", {0})");
  }

  void relate_items_as_indices(const std::string& list, const std::string& tensor) {
    for_all_items(list, "max({0}) < shape(" + tensor + ", $)");
    for_all_items(list, "min({0}) >= -shape(" + tensor + ", $)");
  }

  void relate_tensors(const std::string& first, const std::string& second) {
    if (first == second) return;
    test(format("expandable(shape({}), shape({}))", first, second), 1.3);
    atom(Relation::kEqual, term(format("rank({})", first)), term(format("rank({}) + 1", second)),
         1.5);
    const bool is_leading_pair =
        first == tensors_[0] || second == tensors_[0] || tensors_.size() <= 4;
    if (is_leading_pair) {
      for (const std::string& axis : integers_) {
        if (!mentions(axis, {"dim", "axis"})) continue;
        test(format("within_except({}, {}, {})", first, second, axis), 1.4);
        test(format("same_except({}, {}, {})", first, second, axis), 1.4);
      }
      test(format("forall $ in axes({0}): shape({0}, $) <= shape({1}, $)", first, second), 1.6);
      test(format("forall $ in 0..rank({0}) - 2: shape({0}, $) == shape({1}, $)", first, second),
           1.6);
      test(
          format("forall $ in 1..rank({0}) - 1: shape({0}, $) == shape({1}, $ + 1)", first, second),
          1.8);
    }
    for (const std::string& third :
         is_leading_pair&& tensors_.size() <= 4 ? tensors_ : std::vector<std::string>()) {
      if (third == first || third == second) continue;
      // A term added to a product of matrices or vectors.
      for (const char* sizes :
           {"shape({1}, -2), shape({2}, -1)", "shape({1}, 0), shape({1}, 1), shape({2}, -1)",
            "shape({1}, 0), shape({2}, 0)"}) {
        test(format(fmt::runtime(format("expandable(shape({{0}}), [{}])", sizes)), first, second,
                    third),
             1.5);
      }
    }
    test(format("expandable(shape({}), [shape({}, 0)])", first, second), 1.6);
    if (first > second) return;
    test(format("same(shape({}), shape({}))", first, second));
    test(format("broadcastable(shape({}), shape({}))", first, second));
    test(format("broadcastable(batch({}), batch({}))", first, second), 1.4);
  }

  void relate_to_integer(const std::string& tensor, const std::string& integer) {
    test(format("is_axis({}, {})", integer, tensor));
    test(format("-rank({1}) - 1 <= {0} and {0} <= rank({1})", integer, tensor), 1.4);
    if (!mentions(integer, {"dim", "axis"})) return;
    add_size(format("shape({}, {})", tensor, integer), 0.1);
    for (const std::string& other : integers_) {
      if (other < integer && mentions(other, {"dim", "axis"})) {
        order(term(format("axis({}, {})", other, tensor)),
              term(format("axis({}, {})", integer, tensor)));
      } else if (other != integer) {
        test(format("-shape({0}, {1}) <= {2}", tensor, integer, other), 1.5);
        // A start that may count from the end, and a length.
        for (const std::string& length :
             integers_.size() <= 4 ? integers_ : std::vector<std::string>()) {
          if (length == other || length == integer) continue;
          test(format("{2} + {3} <= (if {2} < 0 then 0 else shape({0}, {1}))", tensor, integer,
                      other, length),
               1.6);
        }
      }
    }
  }

  void relate_to_list(const std::string& tensor, const std::string& list) {
    if (tensor != tensors_[0] && tensors_.size() > 3) return;
    const auto add = [&](const char* pattern, double cost) {
      test(format(fmt::runtime(pattern), tensor, list), cost);
    };
    add("forall $ in {1}: is_axis($, {0})", 1);
    add("distinct([axis($, {0}) for $ in {1}])", 1.2);
    add("forall $ in {1}: shape({0}, $) > 0", 1.4);
    add("same(last(shape({0}), len({1})), {1})", 1.2);
    add("expandable(shape({0}), {1})", 1.3);
    add("forall $ in -rank({0})..-1: shape({0}, $) == 1 or {1}[$] in [-1, shape({0}, $)]", 1.6);
    add("forall $ in -len({1})..-1: {1}[$] <= shape({0}, $)", 1.6);
    add("len({1}) <= 2 * rank({0})", 1.5);
    add("forall $ in indices({1}): {1}[$] <= shape({0}, $)", 1.6);
    add("forall $ in indices({1}): {1}[$] < shape({0}, $)", 1.7);
    for (const char* axes : {"-2..-1", "-3..-1"}) {
      test(format("forall $ in {2}: per_axis({1}, $) <= shape({0}, $)", tensor, list, axes), 1.6);
    }
    add("forall $ in indices({1}): {1}[$] < shape({0}, -1 - $ // 2)", 1.8);
    for (const int extra : {1, 2}) {
      atom(Relation::kEqual, term(format("rank({})", tensor)),
           term(format("len({}) + {}", list, extra)), 1.5);
    }
  }

  void relate_integer_lists() {
    for (const std::string& first : integer_lists_) {
      for (const std::string& second : integer_lists_) {
        if (first == second) continue;
        for (const char* pattern : {"forall $ in -3..-1: per_axis({}, $) <= per_axis({}, $)",
                                    "forall $ in -3..-1: per_axis({}, $) < per_axis({}, $)",
                                    "forall $ in -3..-1: 2 * per_axis({}, $) <= per_axis({}, $)"}) {
          test(format(fmt::runtime(pattern), first, second), 1.5);
        }
      }
    }
  }

  void relate_dtypes() {
    for (const std::string& first : dtypes_) {
      for (const std::string& second : dtypes_) {
        if (first == second) continue;
        if (first < second) atom(Relation::kEqual, dtype_term(first), dtype_term(second), 0.8);
        atom(Relation::kLess, term(format("category({})", first)),
             term(format("category({})", second)), 1.4);
        atom(Relation::kEqual, dtype_term(first), dtype_term(format("real_part({})", second)), 1.6);
      }
    }
  }

  // A sliding window must fit its padded input. Trying every parameter in every role would cost
  // more than all other templates together, so the roles go by the field's usual words.
  void add_windows() {
    if (tensors_.empty()) return;
    std::vector<std::string> kernels;
    std::vector<std::string> paddings = {"0"};
    std::vector<std::string> dilations = {"1"};
    if (tensors_.size() > 1) kernels.push_back(format("shape({})", tensors_[1]));
    for (const auto* names : {&integers_, &integer_lists_}) {
      for (const std::string& name : *names) {
        if (mentions(name, {"kernel", "ksize", "window", "win_"})) kernels.push_back(name);
        if (mentions(name, {"pad"})) paddings.push_back(name);
        if (mentions(name, {"dilat", "rate"})) dilations.push_back(name);
      }
    }
    if (paddings.size() + dilations.size() == 2) return;
    for (const std::string& kernel : kernels) {
      for (const std::string& padding : paddings) {
        for (const std::string& dilation : dilations) {
          for (const int axes : {1, 2, 3}) {
            test(format("window_fits({}, {}, {}, {}, {})", tensors_[0], axes, kernel, padding,
                        dilation),
                 1.3);
          }
        }
      }
    }
  }

  // Indices lie below a size.
  void relate_elements() {
    for (size_t index = 0; index < elements_.size(); index += 2) {
      for (const size_t size : sizes_) {
        const uint64_t own = vocabulary_.terms[elements_[index]].program.parameters;
        if (vocabulary_.terms[size].program.parameters == own) continue;
        atom(Relation::kLess, elements_[index + 1], size, 1.1);
        atom(Relation::kAtMost, elements_[index + 1], size, 1.4);
        atom(Relation::kLess, elements_[index], term("-" + vocabulary_.terms[size].text, 0.3), 1.4);
      }
    }
  }

  void relate_sizes() {
    compare_pairs(sizes_, [&](size_t left, size_t right) { order(left, right); });
    compare_pairs(sizes_, [&](size_t left, size_t right) {
      atom(Relation::kMultiple, left, right, 1.5);
      atom(Relation::kMultiple, right, left, 1.5);
    });
    std::vector<size_t> derived;
    for (const std::string& integer : integers_) {
      const size_t square = term(format("{0} * {0}", integer), 0.5);
      for (const size_t size : sizes_) atom(Relation::kMultiple, size, square, 1.5);
      for (const std::string& other : integers_) {
        if (other < integer) derived.push_back(term(format("{} + {}", other, integer), 0.6));
      }
    }
    for (const size_t sum : derived) {
      for (const size_t size : sizes_) atom(Relation::kAtMost, sum, size, 1.3);
    }
    std::vector<std::string> factors = {"{} + 1", "2 * {}", "3 * {}", "4 * {}"};
    for (const std::string& integer : integers_) factors.insert(factors.begin(), "{} * " + integer);
    for (const std::string& factor : factors) relate_multiples(factor);
  }

  void relate_multiples(const std::string& pattern) {
    for (const size_t size : sizes_) {
      const Term base = vocabulary_.terms[size];
      if (vocabulary_.atoms.size() > kMostAtoms) return;
      const bool is_one_size = base.text.starts_with("shape(") || is_identifier(base.text);
      if (!is_one_size) continue;
      const size_t product = term(format(fmt::runtime(pattern), base.text), base.cost + 0.5);
      for (const size_t other : sizes_) {
        if (vocabulary_.terms[other].text.starts_with("shape(") &&
            vocabulary_.terms[other].program.parameters != base.program.parameters) {
          atom(Relation::kEqual, other, product, 1);
        }
      }
    }
  }

  const Usage& usage_;
  Vocabulary vocabulary_;
  std::map<std::pair<std::string, Sort>, size_t> term_indexes_;
  std::vector<std::string> tensors_, tensor_lists_, integers_, integer_lists_, dtypes_;
  std::vector<size_t> sizes_, ranks_, reals_;
  std::vector<size_t> elements_;  // each tensor's least, then its greatest
};

}  // namespace

Vocabulary build_vocabulary(const Usage& usage) { return Builder(usage).build(); }

}  // namespace tensorhound
