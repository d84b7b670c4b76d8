#include "triage/shrinker.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gen/mutator.h"
#include "gen/sizes.h"
#include "ir/elements.h"
#include "ir/given_elements.h"
#include "ir/slot.h"
#include "ir/tier.h"
#include "triage/mildness.h"
#include "triage/statement_shrinker.h"

namespace tensorhound {
namespace {

constexpr double kFewListedElements = 12;
constexpr int kDrawsOfText = 16;
// So that any milder input counts as simpler than any smaller one.
constexpr double kCostOfRarity = 1e9;

double cost_of_digits(double number) {
  int digits = 1;
  while (digits < 5 && rounded_to(digits, number) != number) ++digits;
  return 0.1 * (digits - 1);
}

// How many of them a script has to write out.
double listed_elements(const Tensor& tensor) {
  if (tensor.grid == Grid::kCounting || tensor.grid == Grid::kSpikes) return 1;
  return tensor.is_periodic() ? tensor.period : tensor.shape.elements();
}

double complexity(const Tensor& tensor) {
  double score = 1000;
  for (const int64_t size : tensor.shape) score += size == 0 ? 2.5 : 1 + static_cast<double>(size);
  score += tensor.layout == Layout::kContiguous ? 0 : 2;
  score += tensor.form == Form::kPlain ? 0 : 2;
  score += has_given_elements(tensor) ? 1 : 0;
  score += (tensor.quantization.scale == 1 ? 0 : 1) + (tensor.quantization.zero_point == 0 ? 0 : 1);
  score += tensor.dtype == DType::kFloat32 ? 0 : tensor.dtype == DType::kInt64 ? 0.5 : 1;
  score += tensor.fill == Fill::kRandom ? 0 : tensor.fill == Fill::kSomeNonFinite ? 4 : 1;
  if (tensor.low == tensor.high)
    return score + (tensor.low == 1 ? 0 : tensor.low == 0 ? 0.5 : 1 + cost_of_digits(tensor.low));
  score += tensor.grid == Grid::kNone ? 5 : tensor.grid == Grid::kRound ? 4.5 : 4;
  if (tensor.grid != Grid::kCounting)
    score += cost_of_digits(tensor.low) + cost_of_digits(tensor.high);
  return score +
         std::log(std::max(kFewListedElements, listed_elements(tensor)) / kFewListedElements);
}

// What "simpler" means, in one place. Every step must lower it, so shrinking ends.
double complexity(const Value& value) {
  double score = value.is_given() ? 4 : 0;
  for (const Value& item : value.items) score += complexity(item);
  if (value.is_number() && value.number() != 1) {
    score += std::isfinite(value.number()) ? 0.5 + std::log1p(std::abs(value.number())) : 1000;
    score += value.number() == std::round(value.number()) ? 0 : 2 + cost_of_digits(value.number());
  }
  if (value.kind == Kind::kComplex) score += value == Value::of_complex(0, 1) ? 2000 : 2001;
  return value.kind == Kind::kTensor ? score + complexity(value.tensor) : score;
}

double complexity(const Call& call) {
  double score = kCostOfRarity * rarity_of(call);
  for (const Value& argument : call.arguments) score += complexity(argument);
  return score;
}

void draw_in_place_of_given(Tensor& tensor) {
  if (!has_given_elements(tensor)) return;
  tensor.given = nullptr;
  make_periodic(tensor);
}

// The simplifications of one call, boldest first.
class Simplifier {
 public:
  Simplifier(const Call& call, Polish polish)
      : call_(call), polish_(polish), to_beat_(complexity(call)) {}

  std::vector<Call> candidates() {
    for (const Call& milder : milder_calls(call_)) offer([&](Call& call) { call = milder; });
    offer_for_all_tensors(draw_in_place_of_given);
    drop_options();
    shorten_lists();
    simplify_all_tensors();
    for (const Slot slot : slots_of(call_)) simplify(slot);
    for (const Slot slot : slots_of(call_)) {
      if (polish_ == Polish::kNumbers) round_off(slot);
    }
    return std::move(candidates_);
  }

 private:
  template <typename Change>
  void offer(const Change& change) {
    Call candidate = call_;
    change(candidate);
    for_each_tensor(candidate, [](Tensor& tensor) { tensor.fit_to_dtype(); });
    if (complexity(candidate) < to_beat_ - 1e-9) candidates_.push_back(std::move(candidate));
  }

  template <typename Change>
  void offer_for_all_tensors(const Change& change) {
    offer([&](Call& call) { for_each_tensor(call, change); });
  }

  template <typename Change>
  void offer_at(Slot slot, const Change& change) {
    offer([&](Call& call) { change(leaf_at(call.arguments[slot.parameter], slot)); });
  }

  static void make_constant(Tensor& tensor, double element) {
    tensor.fill = std::isnan(element)   ? Fill::kNan
                  : std::isinf(element) ? Fill::kInfinity
                                        : Fill::kRandom;
    tensor.low = tensor.high = std::isfinite(element) ? element : 1;
    tensor.grid = Grid::kNone;
    tensor.period = 0;
  }

  void drop_options() {
    const std::vector<Parameter>& parameters = call_.signature->parameters;
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].is_optional) offer([&](Call& call) { call.arguments[index] = {}; });
    }
  }

  // Lists of one length must often keep the same.
  void shorten_lists() {
    for (const Value& list : call_.arguments) {
      const size_t length = list.items.size();
      if (length <= kMaxLength) continue;
      for (const int64_t shorter : smaller_sizes(std::ssize(list.items))) {
        offer([&](Call& call) {
          for (Value& each : call.arguments) {
            if (each.items.size() == length) each.items.resize(static_cast<size_t>(shorter));
          }
        });
      }
    }
  }

  // Arguments must often change together to stay consistent with each other.
  void simplify_all_tensors() {
    offer_for_all_tensors([](Tensor& tensor) { tensor.layout = Layout::kContiguous; });
    offer_for_all_tensors([](Tensor& tensor) { make_constant(tensor, 1); });
    offer_for_all_tensors([](Tensor& tensor) {
      std::ranges::replace_if(tensor.shape, [](int64_t size) { return size > 1; }, 1);
    });
    for_each_tensor(call_, [&](const Tensor& model) {
      offer_for_all_tensors([&](Tensor& tensor) {
        if (tensor.dtype == model.dtype) tensor.dtype = DType::kFloat32;
      });
      for (size_t axis = 0; axis < model.shape.size(); ++axis) {
        offer_for_all_tensors([&](Tensor& tensor) {
          if (tensor.shape.size() == model.shape.size()) tensor.shape.erase(axis);
        });
        for (const int64_t smaller : smaller_sizes(model.shape[axis])) {
          offer([&](Call& call) { replace_size(call, model.shape[axis], smaller); });
        }
      }
    });
  }

  static std::vector<int64_t> smaller_sizes(int64_t size) {
    if (size <= 2) return {1};
    // One past a block is often where a kernel first goes wrong.
    const auto past_a_block =
        static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 2))) + 1;
    return size > 16 ? std::vector<int64_t>{1, 2, (size / 16) + 1, size / 2, past_a_block}
                     : std::vector<int64_t>{1, 2, size / 2, size - 1};
  }

  void simplify_elements(Slot slot, const Tensor& tensor) {
    std::vector<double> constants = {1, 0, -1, tensor.low, tensor.high};
    if (!tensor.is_finite()) constants.insert(constants.end(), {NAN, INFINITY});
    const std::vector<double> parts = build_storage(tensor).parts;
    constants.insert(constants.end(), parts.begin(),
                     parts.begin() + std::min<ptrdiff_t>(4, std::ssize(parts)));
    for (const double element : constants)
      offer_at(slot, [&](Value& leaf) { make_constant(leaf.tensor, element); });
    offer_at(slot, [](Value& leaf) { leaf.tensor.fill = Fill::kRandom; });
    offer_at(slot, [](Value& leaf) { draw_in_place_of_given(leaf.tensor); });
    if (!traits(tensor.dtype).holds_whole_numbers())
      offer_at(slot, [](Value& leaf) { leaf.tensor.grid = Grid::kWhole; });
    if (polish_ == Polish::kNumbers && listed_elements(tensor) > kFewListedElements)
      find_recipe(slot, tensor);
  }

  void find_recipe(Slot slot, const Tensor& tensor) {
    for (const uint32_t period : {2, 3, 7, 11, 61}) {
      if (tensor.fill != Fill::kDefinite && !tensor.is_in_order())
        offer_at(slot, [&](Value& leaf) { leaf.tensor.period = period; });
    }
    const DTypeTraits& type = traits(tensor.dtype);
    if (type.parts() > 1 || tensor.shape.elements() > type.highest) return;
    for (const auto& [grid, fill] : {std::pair(Grid::kSpikes, Fill::kRandom),
                                     {Grid::kCounting, Fill::kSorted},
                                     {Grid::kCounting, Fill::kRandom}}) {
      offer_at(slot, [grid, fill](Value& leaf) {
        leaf.tensor.grid = grid;
        leaf.tensor.fill = fill;
        leaf.tensor.period = 0;
      });
    }
  }

  void round_off(Slot slot) {
    const Value& current = leaf_at(call_.arguments[slot.parameter], slot);
    const bool is_real = slot.field == Field::kNumber && current.kind == Kind::kFloat;
    if (!is_real && slot.field != Field::kFill) return;
    for (const int digits : {1, 2, 4}) {
      offer_at(slot, [&](Value& leaf) {
        for (double* number : {&leaf.real, &leaf.tensor.low, &leaf.tensor.high})
          *number = rounded_to(digits, *number);
      });
    }
    if (!is_real && !traits(current.tensor.dtype).holds_whole_numbers())
      offer_at(slot, [](Value& leaf) { leaf.tensor.grid = Grid::kRound; });
  }

  // A huge number is not bisected. The smallest index that is far enough out of bounds to crash in
  // this process would often be too small in the next.
  void simplify_number(Slot slot, const Value& number) {
    for (const int simple : {1, 0, -1, 2, 3, 4}) {
      if (number.kind == Kind::kBool) return;
      offer_at(slot, [&](Value& leaf) {
        leaf = leaf.kind == Kind::kInt ? Value::of_int(simple) : Value::of_float(simple);
      });
    }
    if (number.kind == Kind::kInt && number.integer > 4 && number.integer <= 1024) {
      for (const int64_t smaller : smaller_sizes(number.integer))
        offer_at(slot, [&](Value& leaf) { leaf.integer = smaller; });
    }
  }

  void simplify(Slot slot) {
    const Value& argument = call_.arguments[slot.parameter];
    const Value& current = leaf_at(argument, slot);
    switch (slot.field) {
      case Field::kKind:
        for (const Value& simple : {Value::of_float(argument.real), Value::of_complex(0, 1)}) {
          if (argument.kind == Kind::kComplex)
            offer([&](Call& call) { call.arguments[slot.parameter] = simple; });
        }
        break;
      case Field::kLength:
        for (ptrdiff_t item = 0; item < std::ssize(argument.items); ++item) {
          offer([&](Call& call) {
            std::vector<Value>& items = call.arguments[slot.parameter].items;
            items.erase(items.begin() + item);
          });
        }
        break;
      case Field::kNumber: simplify_number(slot, current); break;
      case Field::kDType:
        for (const DType usual : {DType::kFloat32, DType::kInt64}) {
          if (current.kind == Kind::kTensor)
            offer_at(slot, [&](Value& leaf) { leaf.tensor.dtype = usual; });
        }
        break;
      case Field::kSize:
        offer_at(slot, [&](Value& leaf) { leaf.tensor.shape.erase(slot.axis); });
        for (const int64_t smaller : smaller_sizes(current.tensor.shape[slot.axis])) {
          // Fewer strings are other strings, which no constant stands for, so they are redrawn.
          for (int draw = 0; draw < (is_text(current.tensor.form) ? kDrawsOfText : 1); ++draw) {
            offer_at(slot, [&](Value& leaf) {
              leaf.tensor.shape[slot.axis] = smaller;
              leaf.tensor.seed += draw;
            });
          }
        }
        break;
      case Field::kLayout:
        offer_at(slot, [](Value& leaf) { leaf.tensor.layout = Layout::kContiguous; });
        offer_at(slot, [](Value& leaf) { leaf.tensor.form = Form::kPlain; });
        offer_at(slot, [](Value& leaf) { leaf.tensor.quantization.scale = 1; });
        offer_at(slot, [](Value& leaf) { leaf.tensor.quantization.zero_point = 0; });
        break;
      case Field::kFill: simplify_elements(slot, current.tensor); break;
      default: break;
    }
  }

  const Call& call_;
  Polish polish_;
  double to_beat_;
  std::vector<Call> candidates_;
};

double complexity(const Program& program) {
  double score = 0;
  for (size_t index = 0; index < program.statements.size(); ++index)
    score += complexity(program.call_at(index));
  return score;
}

// Filling an empty axis must not turn a huge empty tensor into a huge full one.
std::vector<Call> simpler_calls(const Call& call, Polish polish = Polish::kNone) {
  std::vector<Call> calls = Simplifier(call, polish).candidates();
  std::erase_if(calls, [most = std::max(call.largest_tensor(), 4096.0)](const Call& each) {
    return each.largest_tensor() > most;
  });
  return calls;
}

// Inputs of different statements must often change together.
void add_simpler_inputs(const Program& program, std::vector<Program>& candidates) {
  const size_t count = std::min(program.inputs.size(), kMaxParameters);
  Call all(std::make_shared<const Signature>(Signature{"", std::vector<Parameter>(count)}));
  for (size_t index = 0; index < count; ++index)
    all.arguments[index] = Value::of_tensor(program.inputs[index].tensor);
  for (const Call& simpler : simpler_calls(all)) {
    Program& candidate = candidates.emplace_back(program);
    for (size_t index = 0; index < count; ++index)
      candidate.inputs[index].tensor = simpler.arguments[index].tensor;
  }
}

std::vector<Program> with_simpler_arguments(const Program& program, Polish polish) {
  std::vector<Program> candidates;
  if (!program.is_one_call()) add_simpler_inputs(program, candidates);
  for (size_t index = 0; index < program.statements.size(); ++index) {
    for (Call& simpler : simpler_calls(program.call_at(index), polish)) {
      candidates.emplace_back(program).set_call(index, std::move(simpler));
      candidates.back().tidy();
    }
  }
  if (program.is_one_call()) return candidates;
  std::erase_if(candidates, [most = complexity(program) - 1e-9](const Program& each) {
    return complexity(each) >= most;
  });
  return candidates;
}

}  // namespace

Program shrink(Program program, const FirstFailing& first_failing, const Deadline& deadline,
               Polish polish) {
  program = shrink_statements(std::move(program), first_failing, deadline);
  // A model's sizes follow from each other, and only its generator knows how.
  for (size_t tried = 0; !program.is_model() && !deadline.passed();) {
    std::vector<Program> candidates = with_simpler_arguments(program, polish);
    // Where each costs a compile, those that have just been in vain come last.
    tried = program.is_for_compilers && tried < candidates.size() ? tried : 0;
    std::ranges::rotate(candidates, candidates.begin() + static_cast<ptrdiff_t>(tried));
    const std::optional<size_t> index =
        candidates.empty() ? std::nullopt : first_failing(candidates);
    if (!index) break;
    tried = (tried + *index) % candidates.size();
    program = std::move(candidates[*index]);
  }
  return program;
}

std::vector<Call> calls_of(std::span<const Program> programs) {
  std::vector<Call> calls(programs.size());
  std::ranges::transform(programs, calls.begin(),
                         [](const Program& program) { return program.call_at(0); });
  return calls;
}

}  // namespace tensorhound
