#include "learn/unused_types.h"

#include <algorithm>
#include <list>

#include "learn/error_guided_search.h"

namespace tensorhound {
namespace {

constexpr size_t kBatch = 12;
constexpr size_t kMostCallsPerType = 600;
constexpr size_t kMostCalls = 4000;
// Calls without a new error message after which to give up, for each message met so far.
constexpr size_t kPatiencePerCheck = 40;
constexpr double kEndsAtShareOfTime = 0.45;

// Each admits one kind, and one kind of item, one form or one string.
std::vector<Type> parts_of(const Type& type) {
  std::vector<Type> parts;
  for (const Kind kind : type.kinds.members()) {
    const Type part{.kinds = {kind}, .is_tuple = type.is_tuple, .forms = type.forms};
    if (kind == Kind::kList) {
      for (const Kind item : type.item_kinds.members()) {
        parts.emplace_back(part).item_kinds = {item};
        if (item == Kind::kString) parts.back().strings = type.strings;
      }
    } else if (kind == Kind::kTensor) {
      for (const Form form : type.forms) parts.emplace_back(part).forms = {form};
    } else if (kind == Kind::kString) {
      for (const std::string& text : type.strings) parts.emplace_back(part).strings = {text};
    } else if (kind == Kind::kConstant) {
      for (const std::string& name : type.constants) parts.emplace_back(part).constants = {name};
    } else {
      parts.push_back(part);
    }
  }
  return parts;
}

// An error-guided search in which one parameter keeps one part of its type.
class Attempt {
 public:
  Attempt(Experiments& experiments, size_t index, const Type& part)
      : experiments_(experiments),
        index_(index),
        narrow_(narrowed(*experiments.declared(), index, part)) {}

  bool is_over() const {
    const size_t patience = checks_.empty() ? kBatch : kPatiencePerCheck * checks_.size();
    return has_passed_ || calls_ >= kMostCallsPerType ||
           (calls_ > 0 && calls_ - calls_at_progress_ >= patience);
  }

  void propose(std::vector<Call>& calls) {
    for (size_t count = 0; count < kBatch; ++count) {
      Call call =
          calls_ == 0 || experiments_.random().chance(0.3) ? from_accepted() : search_.propose();
      call.signature = experiments_.declared();
      Mutator(drawer_).finish(call);
      calls.push_back(std::move(call));
    }
  }

  void observe(const Call& call, const Outcome& outcome) {
    has_passed_ = has_passed_ || (outcome.status == Status::kReturned && is_ordinary(call));
    if (outcome.status == Status::kRaised) {
      search_.observe_rejection(call, outcome);
      // A refusal of the type itself is no step on the way.
      if (!is_type_error(outcome) && checks_.insert(check_behind(outcome)).second)
        calls_at_progress_ = calls_;
    }
    ++calls_;
  }

 private:
  static SignaturePtr narrowed(Signature signature, size_t index, const Type& part) {
    signature.parameters[index].type = part;
    signature.parameters[index].is_optional = false;
    return std::make_shared<const Signature>(std::move(signature));
  }

  Call from_accepted() {
    Call call = experiments_.random().pick(experiments_.evidence().accepted());
    for (int tries = 0; tries < 8 && !experiments_.evidence().is_core(call); ++tries)
      call = experiments_.random().pick(experiments_.evidence().accepted());
    call.arguments[index_] = drawer_.value(narrow_->parameters[index_].type, call);
    return call;
  }

  Experiments& experiments_;
  Drawer& drawer_ = experiments_.drawer(/*is_plain=*/true);
  size_t index_;
  SignaturePtr narrow_;
  ErrorGuidedSearch search_{narrow_, drawer_};
  std::set<std::string> checks_;
  size_t calls_ = 0;
  size_t calls_at_progress_ = 0;
  bool has_passed_ = false;
};

}  // namespace

void try_unused_types(Experiments& experiments) {
  std::list<Attempt> attempts;
  const Signature& declared = *experiments.declared();
  for (size_t index = 0; index < declared.parameters.size(); ++index) {
    for (const Type& part : parts_of(declared.parameters[index].type)) {
      const auto uses_it = [&](const Call& call) {
        const Value& argument = call.effective(index);
        return part.admits(argument) && (argument.kind != Kind::kList || !argument.items.empty()) &&
               experiments.evidence().is_core(call);
      };
      if (std::ranges::none_of(experiments.evidence().accepted(), uses_it))
        attempts.emplace_back(experiments, index, part);
    }
  }
  // All in step, so that the budget is shared fairly.
  for (size_t spent = 0;
       !attempts.empty() && spent < kMostCalls && !experiments.is_past(kEndsAtShareOfTime);) {
    std::vector<Call> calls;
    for (Attempt& attempt : attempts) attempt.propose(calls);
    calls.resize(experiments.affordable(calls.size(), 0.1));
    const std::vector<Outcome> outcomes = experiments.observe(calls);
    auto attempt = attempts.begin();
    for (size_t index = 0; index < outcomes.size(); ++index) {
      attempt->observe(calls[index], outcomes[index]);
      if ((index + 1) % kBatch == 0) ++attempt;
    }
    attempts.remove_if([](const Attempt& each) { return each.is_over(); });
    spent += calls.size();
  }
}

}  // namespace tensorhound
