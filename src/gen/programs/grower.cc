#include "gen/programs/grower.h"

#include <algorithm>
#include <array>
#include <set>

#include "gen/programs/inputs.h"
#include "gen/programs/mutants.h"
#include "gen/programs/near_misses.h"
#include "gen/programs/numbers.h"

namespace tensorhound {
namespace {

constexpr int kTriesPerCall = 12;
constexpr int kTriesPerWish = 40;
// Up to so many targets may be one sequence that the user has in mind.
constexpr size_t kFewTargets = 8;
constexpr double kShareOfPatterns = 0.12;
// Where one pattern has nearly the same APIs as the targets.
constexpr double kShareOfWantedPatterns = 0.3;
constexpr double kShareOfSharedInputs = 0.1;
// Of a pattern that gives only its APIs. The arguments of a longer one never all fit by chance.
constexpr size_t kLongestChain = 7;
constexpr double kShareOfMutants = 0.6;
constexpr size_t kMostCallsOfAParent = 10;
constexpr size_t kMostInTheCorpus = 200;
constexpr size_t kProgramsBeforeVariantsPerTarget = 6;
constexpr size_t kMostProgramsBeforeVariants = 24;
constexpr int kTriesForAnOption = 24;
constexpr double kShareOfSingleCalls = 0.7;
constexpr double kShareOfAxesOfOne = 0.2;
constexpr double kShareOfConstants = 0.15;
constexpr double kShareOfSweptOperands = 0.3;

// Calls that work along the same axis meet more often in real code, and in a compiler's rewrites.
void repeat_earlier_options(Call& call, const Program& program) {
  for (const Statement& earlier : program.statements) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const Parameter& parameter = call.signature->parameters[index];
      const std::optional<size_t> same = earlier.call.signature->index_of(parameter.name);
      if (!same || parameter.type.has_tensors()) continue;
      const Value& option = earlier.call.effective(*same);
      if (option.kind == Kind::kInt && parameter.type.admits(option))
        call.arguments[index] = option;
    }
  }
}

bool omits_all_options(const Call& call) {
  bool has_options = false;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    if (!call.signature->parameters[index].is_optional) continue;
    if (call.arguments[index].is_given() && call.arguments[index].kind != Kind::kNone) return false;
    has_options = true;
  }
  return has_options;
}

ValueLimits with_long_tensors(const GrowthOptions& options) {
  ValueLimits limits = options.limits;
  limits.max_elements = std::max(limits.max_elements, options.most_long_elements);
  return limits;
}

}  // namespace

Grower::Grower(OperationPool& pool, const Tracer& tracer, const GrowthOptions& options,
               uint64_t seed)
    : pool_(pool),
      tracer_(tracer),
      length_(options.length),
      tries_per_wish_(options.is_choosy ? kTriesPerWish : 0),
      is_for_a_converter_(options.is_for_a_converter),
      drawer_(seed, options.limits),
      sweep_(tracer, with_long_tensors(options), options.is_for_a_converter, seed + 1),
      variants_per_program_(options.variants) {}

void Grower::use_patterns(std::vector<Pattern> patterns) {
  for (Pattern& pattern : patterns) {
    const std::set<std::string> apis(pattern.apis.begin(), pattern.apis.end());
    const auto shared = static_cast<double>(
        std::ranges::count_if(pool_.in_role(Role::kTarget),
                              [&](const Operation* each) { return apis.contains(each->api); }));
    const double share = shared / static_cast<double>(apis.size());
    const bool is_allowed =
        !pattern.calls.empty() || (pattern.apis.size() <= kLongestChain &&
                                   std::ranges::all_of(apis, [&](const std::string& api) {
                                     return pool_.named(api) != nullptr;
                                   }));
    if (share < 0.5 || !is_allowed) continue;
    pattern_weights_.push_back(shared * share * share * share);
    is_a_pattern_wanted_ |=
        share >= 0.75 && shared >= 0.75 * static_cast<double>(pool_.in_role(Role::kTarget).size());
    patterns_.push_back(std::move(pattern));
    pattern_uses_.push_back(random_.below(1 << 16));
  }
}

Operation* Grower::some_joint() {
  constexpr std::array kRoles = {Role::kView, Role::kWrite, Role::kCast, Role::kArithmetic,
                                 Role::kConstant};
  return pool_.draw(kRoles[random_.weighted(std::array{4., 2., 1.2, 2.5, 0.3})], random_);
}

std::vector<Operation*> Grower::planned_targets() {
  std::vector<Operation*> plan = pool_.in_role(Role::kTarget);
  const size_t count = plan.size();
  if (count > 1 && count <= kFewTargets && random_.chance(0.72)) {
    // One of them is often needed twice, and now and then one is in the way.
    if (random_.chance(0.25))
      plan.insert(plan.begin() + random_.between(0, std::ssize(plan)), random_.pick(plan));
    if (count > 2 && random_.chance(0.15))
      plan.erase(plan.begin() + random_.between(0, std::ssize(plan) - 1));
    return plan;
  }
  plan.resize(static_cast<size_t>(count == 1 ? random_.between(1, 2) : random_.between(2, 4)));
  for (Operation*& operation : plan) operation = pool_.draw(Role::kTarget, random_);
  return plan;
}

// Mostly the newest value, so that calls form chains. An older one makes a value fan out.
std::vector<Operand> Grower::some_operand(bool is_last_resort) {
  const std::vector<Operand> tensors = draft_.tensors();
  // Without one, the call keeps the shapes that are known to suit it.
  if (is_last_resort) return {};
  if (tensors.empty()) {
    Tensor input = draw_program_input(drawer_);
    for (int64_t& size : input.shape)
      size = is_for_a_converter_ && random_.chance(kShareOfAxesOfOne) ? 1 : size;
    return {{std::nullopt, input}};
  }
  const bool is_spent = tensors.back().tensor.shape.elements() == 1;
  return {random_.chance(is_spent ? 0.3 : 0.8) ? tensors.back() : random_.pick(tensors)};
}

// The same call as that view's, either moved a little or on a new input.
std::optional<Operand> Grower::sibling_of(ValueId view, bool of_a_new_input) {
  for (int attempt = 0; attempt < 12 && !is_input(view); ++attempt) {
    Call call = draft_.program().statements[index_of(view)].call;
    Value& argument = of_a_new_input ? call.arguments.front() : random_.pick(call.arguments);
    if (of_a_new_input && argument.kind == Kind::kReference &&
        draft_.value(argument.integer).is_tensor()) {
      argument = Value::of_tensor(*draft_.value(argument.integer).tensor);
      argument.tensor.seed = static_cast<uint32_t>(random_.next());
    } else if (argument.kind == Kind::kInt) {
      argument.integer += random_.pick(std::array{-1, 1, 1, 2});
    } else {
      continue;
    }
    const Draft before = draft_;
    const std::optional<ValueId> id = draft_.add(std::move(call));
    if (id && draft_.value(*id).is_tensor() &&
        operand(*id).tensor.shape == operand(view).tensor.shape)
      return operand(*id);
    draft_ = before;
  }
  return std::nullopt;
}

// The place to write to, and perhaps what to write. A write shows a bug where its place is read
// too: by its own source, or by an earlier or a later call.
std::vector<Operand> Grower::operands_of_a_write() {
  std::vector<Operand> tensors = draft_.tensors();
  if (tensors.empty()) return some_operand(false);
  const Operand source = tensors.back();
  // What the last call has read must not change for it, whatever order the compiler chooses.
  const std::vector<ValueId> read = operands_of(draft_.program().statements.back());
  const ValueId last_read = read.empty() ? *source.id : read.back();
  if (draft_.value(last_read).is_tensor() &&
      random_.chance(draft_.value(std::ssize(draft_.program().statements) - 1).written != 0 ? 0.5
                                                                                            : 0.15))
    return {operand(last_read)};
  const size_t kind = random_.weighted(std::array{4., 3., 2.5});
  if (kind == 1) {
    Tensor fresh = source.tensor;
    fresh.layout = draw_program_layout(drawer_);
    const auto view = draft_.is_a_view(*source.id) && random_.chance(0.6)
                          ? sibling_of(*source.id, true)
                          : std::nullopt;
    return {view.value_or(Operand{std::nullopt, fresh}), source};
  }
  std::vector<Operand> alike(tensors.begin(), tensors.end() - 1);
  std::erase_if(alike,
                [&](const Operand& each) { return each.tensor.shape != source.tensor.shape; });
  if (kind == 2 || alike.empty()) return {random_.pick(tensors)};
  const Operand place = random_.pick(alike);
  const auto moved = draft_.is_a_view(*place.id) && random_.chance(0.8)
                         ? sibling_of(*place.id, false)
                         : std::nullopt;
  return {moved.value_or(place), source};
}

std::optional<ValueId> Grower::constant_like(const Tensor& tensor) {
  Operation* maker = pool_.draw(Role::kConstant, random_);
  const std::array wanted = {Operand{std::nullopt, tensor}};
  std::optional<FittedCall> fitted =
      maker == nullptr ? std::nullopt : fitter_.fit(*maker, wanted, {});
  if (!fitted) return std::nullopt;
  Call& call = fitted->call;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Type& type = call.signature->parameters[index].type;
    Value& argument = call.arguments[index];
    if (index == 0 && type.item_kinds.has(Kind::kInt)) {
      argument = Value::of_list({});
      for (const int64_t size : tensor.shape) argument.items.push_back(Value::of_int(size));
    } else if (index == 0 && argument.is_number() && tensor.shape.size() > 0) {
      argument = Value::of_int(tensor.shape.end()[-1]);
    } else if (type.kinds.has(Kind::kDType) && !type.has_tensors()) {
      argument = Value::of_dtype(tensor.dtype);
    }
  }
  return draft_.add(std::move(call));
}

std::optional<ValueId> Grower::try_adding(Operation& operation, const std::vector<Operand>& wanted,
                                          bool is_outside, Wish wish) {
  std::optional<FittedCall> fitted =
      fitter_.fit(operation, wanted, is_outside ? std::vector<Operand>() : draft_.tensors(),
                  wish == Wish::kUnlikeOperands);
  if (!fitted) return std::nullopt;
  Call& call = fitted->call;
  if (random_.chance(0.45)) repeat_earlier_options(call, draft_.program());
  if (takes_numbers_ && !is_outside) pass_scalars_as_arguments(call, draft_, random_);
  // Where no other call makes a constant, a library needs many of these, for its weights.
  const double share = pool_.in_role(Role::kConstant).size() == 1 ? 0.6 : kShareOfConstants;
  for (size_t index = 1; index < call.arguments.size() && !is_outside; ++index) {
    Value& argument = call.arguments[index];
    if (argument.kind != Kind::kTensor || !random_.chance(share)) continue;
    if (const std::optional<ValueId> id = constant_like(argument.tensor))
      argument = Value::of_reference(*id);
  }
  const std::optional<ValueId> id = draft_.add(std::move(call), is_outside);
  if (!id) return std::nullopt;
  operation.note_accepted(std::move(fitted->by_itself), random_);
  operation.is_known_to_write |=
      draft_.value(*id).written != 0 &&
      !draft_.program().statements.back().call.signature->index_of("inplace");
  return id;
}

// A wish that does not apply to the call is fulfilled.
bool Grower::fulfils(Wish wish, ValueId id) const {
  std::vector<Shape> shapes;
  for (const ValueId read : operands_of(draft_.program().statements[index_of(id)])) {
    if (draft_.value(read).is_tensor()) shapes.push_back(operand(read).tensor.shape);
  }
  if (wish == Wish::kWholeView)
    return !draft_.is_a_view(id) || shapes.front() == operand(id).tensor.shape;
  return wish == Wish::kNone || shapes.size() < 2 || shapes[0] != shapes[1];
}

std::optional<ValueId> Grower::add(Operation* operation, std::vector<Operand> wanted,
                                   bool is_outside) {
  if (operation == nullptr) return std::nullopt;
  const Draft before = draft_;
  const bool chooses = wanted.empty();
  const auto wish = static_cast<Wish>(random_.weighted(std::array{1.6, 1., 1.4}));
  std::optional<std::pair<ValueId, Draft>> found;
  for (int attempt = 0; attempt < (found ? tries_per_wish_ : kTriesPerCall); ++attempt) {
    // The same operands get a few tries, or those that are easiest to fit would always win.
    if (chooses && operation->is_known_to_write) {
      wanted = operands_of_a_write();
    } else if (chooses && attempt % 3 == 0) {
      wanted = some_operand(!found && attempt >= kTriesPerCall - 3);
    }
    const std::optional<ValueId> id = try_adding(*operation, wanted, is_outside, wish);
    const bool is_done = id && fulfils(wish, *id);
    if (is_done || (id && !found)) found.emplace(*id, std::move(draft_));
    draft_ = before;
    if (is_done) break;
  }
  ++(found ? operation->added : operation->misses);
  if (!found) return std::nullopt;
  draft_ = std::move(found->second);
  return found->first;
}

void Grower::add_shared_inputs() {
  Tensor tensor = draw_program_input(drawer_);
  if (tensor.layout == Layout::kExpanded) tensor.layout = Layout::kContiguous;
  add(pool_.draw(Role::kView, random_), {{std::nullopt, tensor}}, true);
}

std::vector<Operand> Grower::operands_of_kind(Operands kind) {
  const Operand latest = some_operand(false).front();
  const auto made_from = [&](Role role, const Operand& source) {
    const std::optional<ValueId> id = add(pool_.draw(role, random_), {source});
    return id && draft_.value(*id).is_tensor() ? operand(*id) : source;
  };
  if (kind == Operands::kSameTwice) {
    const Operand twice =
        latest.id ? latest : Operand{draft_.add_input(latest.tensor), latest.tensor};
    return {twice, twice};
  }
  if (kind == Operands::kViewFirst) return {made_from(Role::kView, latest)};
  if (kind == Operands::kViewSecond)
    return {latest, made_from(Role::kView, {std::nullopt, latest.tensor})};
  if (kind == Operands::kCastTwice) return {made_from(Role::kCast, made_from(Role::kCast, latest))};
  const std::optional<ValueId> constant = constant_like(latest.tensor);
  if (!constant || !draft_.value(*constant).is_tensor()) return {latest};
  return kind == Operands::kConstantFirst ? std::vector{operand(*constant), latest}
                                          : std::vector{latest, operand(*constant)};
}

void Grower::add_target(Operation* operation) {
  // A write has operands of its own kinds, and a fixed length leaves no room for more calls.
  if (operation != nullptr && !operation->is_known_to_write && length_ == 0 &&
      random_.chance(kShareOfSweptOperands)) {
    const Draft before = draft_;
    if (add(operation, operands_of_kind(
                           static_cast<Operands>(operation->swept_operands++ % kKindsOfOperands))))
      return;
    draft_ = before;
  }
  add(operation);
}

void Grower::add_all(const std::vector<Operation*>& operations, double share_of_joints) {
  for (Operation* operation : operations) {
    if (length_ > 0 && draft_.length() >= length_) return;
    if (random_.chance(share_of_joints)) add(some_joint());
    add_target(operation);
  }
  if (random_.chance(share_of_joints)) add(some_joint());
}

bool Grower::add_some_near_miss() {
  const size_t chosen = random_.weighted(pattern_weights_);
  const Pattern& pattern = patterns_[chosen];
  const auto detour = [&](ValueId id) {
    const auto other =
        draft_.value(id).is_tensor() ? add(some_joint(), {operand(id)}) : std::nullopt;
    return other && draft_.value(*other).is_tensor() ? *other : id;
  };
  if (!add_near_miss(pattern, pattern_uses_[chosen]++, draft_, drawer_, detour)) return false;
  std::vector<Operation*> chain;
  for (size_t at = 0; at < pattern.apis.size() && pattern.calls.empty(); ++at)
    chain.push_back(pool_.named(pattern.apis[at]));
  add_all(chain, 0.15);
  return true;
}

void Grower::remember(Program program) {
  corpus_.push_front(std::move(program));
  if (corpus_.size() > kMostInTheCorpus) corpus_.pop_back();
}

// What was found last lies deepest, so the newest programs are the likeliest parents.
bool Grower::add_some_mutant() {
  const Program& parent =
      corpus_[random_.below(1 + random_.below(1 + random_.below(corpus_.size())))];
  Regrowth regrowth{
      [&](const std::string& api, const Operand& first) { return add(pool_.named(api), {first}); },
      nullptr};
  if (length_ == 0 && parent.statements.size() < kMostCallsOfAParent)
    regrowth.any_call = [&](const Operand& first) {
      return add(random_.chance(0.25) ? some_joint() : pool_.draw(Role::kTarget, random_), {first});
    };
  return add_mutant(parent, draft_, drawer_, regrowth);
}

void Grower::add_targets() {
  const bool are_few = pool_.in_role(Role::kTarget).size() <= kFewTargets;
  if (!pool_.in_role(Role::kWrite).empty() &&
      random_.chance(kShareOfSharedInputs * (are_few ? 0.5 : 1)))
    add_shared_inputs();
  const std::vector<Operation*> plan = planned_targets();
  add_all(plan, !are_few || plan.size() == 1 ? 0.55 : random_.chance(0.6) ? 0 : 0.3);
}

std::optional<Program> Grower::grow(bool takes_numbers) {
  if (!takes_numbers && variants_due_ >= 1) {
    --variants_due_;
    if (std::optional<Program> variant = sweep_.of(last_new_program_)) return variant;
    variants_due_ = 0;
  }
  std::optional<Program> program = new_program(takes_numbers);
  if (program && !takes_numbers) {
    last_new_program_ = *program;
    // In a short run, each target must first get its turn.
    const size_t first =
        std::min(kMostProgramsBeforeVariants,
                 kProgramsBeforeVariantsPerTarget * pool_.in_role(Role::kTarget).size());
    variants_due_ += ++new_programs_ > first ? variants_per_program_ : 0;
  }
  return program;
}

// A call that leaves out its options is by far the easiest to fit, so half must have one.
std::optional<Program> Grower::single_call(Operation* operation) {
  const bool wants_an_option = random_.chance(0.5);
  std::optional<Program> program;
  for (int tries = 0; tries < kTriesForAnOption && operation != nullptr; ++tries) {
    draft_ = Draft(tracer_, drawer_);
    add_target(operation);
    if (std::ranges::count(draft_.program().apis(), operation->api) == 0) continue;
    const bool is_done =
        !wants_an_option || !omits_all_options(draft_.program().statements.back().call);
    program = draft_.finish();
    if (is_done) break;
  }
  return program;
}

std::optional<Program> Grower::new_program(bool takes_numbers) {
  draft_ = Draft(tracer_, drawer_);
  takes_numbers_ = takes_numbers;
  if (is_for_a_converter_ && length_ == 0 && random_.chance(kShareOfSingleCalls))
    return single_call(pool_.draw(Role::kTarget, random_));
  if (!patterns_.empty() &&
      random_.chance(is_a_pattern_wanted_ ? kShareOfWantedPatterns : kShareOfPatterns)) {
    if (!add_some_near_miss()) return std::nullopt;
  } else if (!corpus_.empty() && !takes_numbers && random_.chance(kShareOfMutants)) {
    if (!add_some_mutant()) return std::nullopt;
  } else {
    add_targets();
  }
  const size_t least = std::max<size_t>(length_, 2);
  for (size_t attempt = 0; attempt < 2 * least && draft_.length() < least; ++attempt)
    add(random_.chance(0.5) ? some_joint() : pool_.draw(Role::kTarget, random_));
  return draft_.finish();
}

}  // namespace tensorhound
