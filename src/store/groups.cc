#include "store/groups.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "ir/python_text.h"
#include "store/fingerprint.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kHugeNumber = 1e4;
constexpr size_t kTellingDigits = 5;

// What is still odd about a shrunk argument is needed for the failure. The likeliest culprit first.
enum class Oddity : uint8_t { kEmpty, kNotFinite, kIndices, kNumber, kValues, kLayout, kNone };

Oddity oddity_of(const Value& leaf) {
  if (leaf.kind == Kind::kInt || leaf.kind == Kind::kFloat)
    return leaf.number() == 1 ? Oddity::kNone : Oddity::kNumber;
  if (leaf.kind != Kind::kTensor) return Oddity::kNone;
  const Tensor& tensor = leaf.tensor;
  if (tensor.shape.elements() == 0) return Oddity::kEmpty;
  if (!tensor.is_finite()) return Oddity::kNotFinite;
  if (tensor.low != 1 || tensor.high != 1)
    return traits(tensor.dtype).holds_whole_numbers() ? Oddity::kIndices : Oddity::kValues;
  return tensor.layout == Layout::kContiguous && tensor.form == Form::kPlain ? Oddity::kNone
                                                                             : Oddity::kLayout;
}

std::string class_of_number(double number) {
  return number < 0 ? "negative" : number < kHugeNumber ? fmt::format("{}", number) : "huge";
}

// The arguments that the library has likely failed to check, and in what way.
std::pair<Oddity, std::string> culprit_in(const Call& call) {
  std::map<Oddity, std::string> found = {{Oddity::kNone, ""}};
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      const Oddity oddity = oddity_of(leaf);
      found[oddity] += call.signature->parameters[index].name;
      if (oddity == Oddity::kNumber) found[oddity] += class_of_number(leaf.number());
      if (oddity == Oddity::kNone && leaf.kind == Kind::kTensor)
        found[oddity] += fmt::format("{}[{}]", traits(leaf.tensor.dtype).name,
                                     fmt::join(leaf.tensor.shape, ","));
    });
  }
  return *found.begin();
}

// Without the names of parameters, in which a kernel's wrappers differ.
std::string kinds_of_tensors_in(const Call& call) {
  std::set<std::string_view> kinds;
  for_each_tensor(call, [&](const Tensor& tensor) {
    const DTypeTraits& type = traits(tensor.dtype);
    if (type.parts() == 2) kinds.insert("complex");
    if (type.category == Category::kFloating && type.bytes <= 2) kinds.insert("narrow");
    if (!type.holds_whole_numbers()) kinds.insert("inexact");
    if (tensor.shape.elements() == 0) kinds.insert("empty");
    // Beside a NaN, a view is only one way to reach the scalar code.
    if (tensor.layout != Layout::kContiguous && tensor.is_finite()) kinds.insert("view");
  });
  return fmt::to_string(fmt::join(kinds, " "));
}

// Findings that own the same mark are one group. One that only mentions marks joins the owners of
// the first that has any, since a wrapper of two faulty kernels does not make them one.
struct Marks {
  std::vector<std::string> owned;
  std::vector<std::string> mentioned;
};

// Shrinking tries float32, so a narrower dtype that is left is needed.
bool needs_a_narrow_dtype(const Call& call, const std::string& subject) {
  return subject == "float8" || contains(kinds_of_tensors_in(call), "narrow");
}

// One loss of precision shows in several dtypes and to several oracles, as lost digits or as NaN.
bool is_a_loss_of_precision(const Finding& finding, const std::string& trigger) {
  return finding.severity == "imprecise" ||
         (trigger == "ordinary" && (contains(finding.got, "inf") || contains(finding.got, "nan")));
}

// What is off, whichever check has seen it. The first is the likeliest.
std::vector<std::string> symptoms_of(const Finding& finding, const Call& call, std::string subject,
                                     const std::string& trigger) {
  const bool is_narrow = needs_a_narrow_dtype(call, subject);
  if (subject == "decomposition" || subject == "batch" || subject == "overflow" ||
      subject == "float8")
    subject = "result";
  if (subject == "forward gradient") subject = "gradient";
  // A batch also takes the vector code, which rounds and treats NaN in its own way.
  if (subject.starts_with("vmap") && (trigger == "not finite" || finding.severity == "imprecise"))
    subject = subject == "vmap" ? "result" : "gradient";
  if (trigger == "type") return {finding.title.substr(finding.title.rfind(' ') + 1)};
  // Its words depend on the sizes and dtypes that happened to meet.
  if (finding.kind == "exception") return {subject + "|raised"};
  if (finding.fingerprint.ends_with("running total")) return {subject + "|total"};
  if (is_a_loss_of_precision(finding, trigger)) return {subject + "|loss"};
  const std::string exact = fmt::format("{}|{}|{}", subject, trigger, kinds_of_tensors_in(call));
  if (is_narrow) return {exact, subject + "|loss", subject + "|total"};
  return {exact};
}

bool has_many_digits(std::string_view numbers) {
  const size_t point = numbers.find('.');
  const size_t end = std::min(numbers.find_first_not_of("0123456789", point + 1), numbers.size());
  return point != std::string_view::npos && end - point > kTellingDigits;
}

bool needs_an_option(const Call& call) {
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Value& argument = call.arguments[index];
    if (call.signature->parameters[index].is_optional && argument.is_given() &&
        argument.kind != Kind::kTensor)
      return true;
  }
  return false;
}

// Alone it takes the dtype of the others, which it no longer does as a batch.
bool has_scalar_of_another_dtype(const Call& call) {
  std::set<DType> of_scalars;
  std::set<DType> of_others;
  for_each_tensor(call, [&](const Tensor& tensor) {
    (tensor.shape.size() == 0 ? of_scalars : of_others).insert(tensor.dtype);
  });
  return !of_others.empty() && !std::ranges::includes(of_others, of_scalars);
}

void mark_comparison(const Finding& finding, const std::vector<std::string>& places, Marks& marks) {
  const Disagreement what = disagreement_in(finding);
  const Call call = finding.test->program.call_at(0);
  const std::vector<std::string> symptoms = symptoms_of(finding, call, what.subject, what.trigger);
  const std::string symptom = "|" + symptoms.front();
  for (const std::string& place : places) marks.owned.push_back(place + symptom);
  for (const std::string& other : std::span(symptoms).subspan(1))
    marks.mentioned.push_back(places.front() + "|" + other);
  const std::vector<std::string>& kernels = finding.test->kernels;
  // A batching rule, or the formula of a derivative, belongs to the outer operator alone.
  const bool is_of_the_outer = finding.oracle == "vmap" || finding.kind == "exception";
  for (const std::string& kernel :
       is_of_the_outer && !kernels.empty() ? split(kernels.front(), ' ') : kernels)
    marks.mentioned.push_back(kernel + symptom);
  // Siblings such as argmin and argmax are one template, and so need the same option to go wrong.
  if (needs_an_option(call)) {
    const std::string summary = summary_of(call);
    marks.owned.push_back(summary.substr(summary.find('(')) + finding.got + finding.want + symptom);
  }
  // Whether no axes means all of them is one question, wherever it comes up.
  if (std::ranges::count(call.arguments, Value::of_list({})) > 0)
    marks.owned.push_back("an empty list" + symptom);
  // Maintainers want one fix for all operators that lack this check.
  if (finding.oracle == "variants" && what.subject == "overlap")
    marks.owned.push_back(what.subject);
  if (finding.oracle == "vmap" && symptoms.front() == "dtype" && has_scalar_of_another_dtype(call))
    marks.owned.emplace_back("vmap of a scalar");
  // Only the same code errs alike to the last digit.
  if (!finding.severity.empty() && has_many_digits(finding.got))
    marks.owned.push_back(finding.got + finding.want + symptom);
}

// Asserts on neighbouring lines are one list of preconditions, which one fix turns into errors.
void mark_line_of_assert(const Finding& finding, Marks& marks) {
  for (const std::string& word : split(finding.title, ' ')) {
    const std::vector<std::string> parts = split(word, ':');
    if (parts.size() != 2 || !contains(parts[0], ".")) continue;
    const int64_t line = std::strtoll(parts[1].c_str(), nullptr, 10);
    for (const int64_t near : {line, line + 1})
      marks.owned.push_back(fmt::format("{}:{}", parts[0], near));
    return;
  }
}

void mark_failure(const Finding& finding, const std::vector<std::string>& places, Marks& marks) {
  // A stray access ends in whatever it happens to hit, but never in a division or in a loop.
  const std::string ending =
      finding.symptom == "SIGFPE" || finding.kind == "hang" ? finding.symptom : "";
  const auto [oddity, arguments] = culprit_in(finding.test->program.call_at(0));
  for (const std::string& place : places)
    marks.owned.push_back(
        fmt::format("{}|{}|{}|{}", place, ending, static_cast<int>(oddity), arguments));
  // Each trial takes so long that shrinking leaves much that is not needed.
  if (is_heap_corruption(finding)) marks.owned.push_back(places.front() + "|heap");
  if (finding.kind == "assert") mark_line_of_assert(finding, marks);
  const std::string function = place_of_failure(finding);
  const bool goes_by_title =
      finding.symptom == "SystemError" || finding.title.starts_with("hang in ");
  const bool names_a_function = finding.kind != "assert" && function != finding.api;
  if ((goes_by_title || names_a_function) && oddity != Oddity::kNone && finding.got.empty())
    marks.owned.push_back(fmt::format("{}|{}|{}", goes_by_title ? finding.title : function, ending,
                                      static_cast<int>(oddity)));
}

// Its fields are the version, the kind, the library, the oracle, the mode and the cause.
void mark_model(const Finding& finding, Marks& marks) {
  std::vector<std::string> fields = split(finding.fingerprint, '|');
  if (fields.size() < 6 || !fields[2].ends_with(" model")) return;
  fields.erase(fields.begin() + 4);
  marks.owned.push_back(fmt::to_string(fmt::join(fields, "|")));
}

// Its title names the calls, as aliases and methods share them, then the stage, and then the
// symptom. A call that goes wrong alone explains the longer programs around it that name no cause.
void mark_program(const Finding& finding, Marks& marks) {
  const std::string& title = finding.title;
  const std::string calls = title.substr(0, title.find(" under "));
  const std::string symptom = title.substr(std::min(title.find(": "), title.size()));
  marks.owned.push_back(calls + symptom);
  if (contains(title, ", by its ")) return;
  for (const std::string& call : split(calls, ','))
    marks.mentioned.push_back(std::string(trim(call)) + symptom);
}

Marks marks_of(const Finding& finding) {
  Marks marks;
  if (finding.is_of_a_model()) mark_model(finding, marks);
  if (finding.is_of_a_compiled_program()) mark_program(finding, marks);
  if (!finding.is_of_one_call()) return marks;
  const Case& test = *finding.test;
  const std::string operation = test.operation.empty() ? finding.api : test.operation;
  std::vector<std::string> places = {operation};
  if (!test.kernels.empty()) places.push_back(test.kernels.front());
  if (!finding.suspects.empty()) places.push_back(finding.suspects.front());
  if (!test.broken_rule.empty()) marks.owned.push_back(operation + "|" + test.broken_rule);
  const bool is_a_comparison = !finding.got.empty() && finding.kind != "memory" &&
                               std::ranges::count(finding.fingerprint, '|') >= 5;
  (is_a_comparison ? mark_comparison : mark_failure)(finding, places, marks);
  return marks;
}

}  // namespace

Groups::Groups(std::span<const Finding> all) {
  std::map<std::string, std::string> owners;
  std::vector<std::pair<std::string, std::vector<std::string>>> mentions;
  for (const Finding& finding : all) {
    if (!finding.is_open()) continue;
    const std::string library = split(finding.library, ' ').front() + "|";
    const std::string id = group_of(finding);
    auto [owned, mentioned] = marks_of(finding);
    for (const std::string& mark : owned)
      join(id, owners.try_emplace(library + mark, id).first->second);
    // Its own kernel is among those that it uses.
    std::erase_if(mentioned, [&own = owned](const std::string& mark) {
      return std::ranges::count(own, mark) > 0;
    });
    for (std::string& mark : mentioned) mark.insert(0, library);
    mentions.emplace_back(id, std::move(mentioned));
  }
  for (const auto& [id, marks] : mentions) {
    const auto mark =
        std::ranges::find_if(marks, [&](const std::string& each) { return owners.contains(each); });
    if (mark != marks.end()) join(id, owners[*mark]);
  }
}

void Groups::join(const std::string& id, const std::string& other_id) {
  const std::string one = root_of(id);
  const std::string other = root_of(other_id);
  if (one != other) parents_[std::max(one, other)] = std::min(one, other);
}

std::string Groups::root_of(std::string id) const {
  while (parents_.contains(id)) id = parents_.at(id);
  return id;
}

std::string Groups::id_of(const Finding& finding) const { return root_of(group_of(finding)); }

std::vector<std::vector<Finding>> Groups::sorted(std::span<const Finding> ranked) const {
  std::vector<std::vector<Finding>> groups;
  std::map<std::string, size_t> places;
  for (const Finding& finding : ranked) {
    const auto [place, is_new] = places.try_emplace(id_of(finding), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(finding);
  }
  for (std::vector<Finding>& group : groups)
    std::ranges::stable_partition(group, [](const Finding& each) { return !each.is_known; });
  return groups;
}

}  // namespace tensorhound
