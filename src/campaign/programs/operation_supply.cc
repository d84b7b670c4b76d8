#include "campaign/programs/operation_supply.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "campaign/calls/user_rules.h"
#include "spec/rules/rule_file.h"
#include "spec/signatures.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// Programs need only the usual calls, and find those that the rules miss by trying.
constexpr double kMostSecondsOfLearning = 6;
constexpr double kLeastSecondsOfLearning = 0.5;

std::vector<RuleSet> without_rules(const ApiDescription& api) {
  std::vector<RuleSet> sets;
  for (Signature& signature : signatures_of(api))
    sets.push_back({std::make_shared<const Signature>(std::move(signature))});
  return sets;
}

void add_missing(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

ValueLimits limits_of_programs(const Library& library, const SubjectOptions& options) {
  ValueLimits limits =
      plain_part({library.dtypes, options.max_elements, library.dialect.has_layouts()});
  if (options.dtypes.empty()) return limits;
  limits.dtypes = library.dtypes;
  std::erase_if(limits.dtypes,
                [&](DType dtype) { return std::ranges::count(options.dtypes, dtype) == 0; });
  if (limits.dtypes.empty())
    throw UserError(fmt::format("{} has none of the --dtypes. Name others.", library.name));
  return limits;
}

class OperationSupply {
 public:
  OperationSupply(const Manifest& manifest, const CampaignOptions& options, Executor& worker,
                  Workspace& workspace, EventStream& events)
      : manifest_(manifest),
        options_(options),
        worker_(worker),
        workspace_(workspace),
        events_(events),
        described_(describe_for_compilers(worker, manifest.name)),
        supplied_{described_.set_up} {
    supplied_.limits = limits_of_programs(library(), options.subject);
    Contracts& contracts = supplied_.set_up.contracts = shipped_contracts(library());
    std::ranges::copy(options.subject.user_contracts, std::back_inserter(contracts));
    if (options.learning.uses_shipped) {
      for (const std::string& api : shipped_->apis_of(library())) have_rules_.insert(api);
    }
  }

  SuppliedOperations supply(const Deadline& deadline) {
    if (!described_.operators.empty()) {
      add_named_operators();
    } else if (options_.targets.empty()) {
      add_all_with_rules();
    } else {
      add_targets(deadline);
    }
    const Joints& joints = manifest_.joints;
    for (const auto& [role, apis] : {std::pair(Role::kView, &joints.views),
                                     {Role::kWrite, &joints.writes},
                                     {Role::kConstant, &joints.constants},
                                     {Role::kCast, &joints.casts},
                                     {Role::kArithmetic, &joints.arithmetic}}) {
      for (const std::string& api : *apis) add(api, role);
    }
    for (const std::string& api : have_rules_) add(api, Role::kOther);
    return std::move(supplied_);
  }

 private:
  const Library& library() const { return described_.set_up.library; }

  void add(const std::string& api, Role role, std::vector<RuleSet> rules = {}) try {
    if (any_names(options_.exclusions, api)) return;
    if (rules.empty())
      std::ranges::copy_if(options_.subject.user_rules, std::back_inserter(rules),
                           [&](const RuleSet& set) { return set.signature->api == api; });
    if (rules.empty() && have_rules_.contains(api)) {
      // Parsing all of them would take seconds, and a short run uses few.
      supplied_.sources.push_back({api, role, [api, shipped = shipped_, library = shared_library_] {
                                     return shipped->find(*library, api).rules;
                                   }});
      return;
    }
    if (rules.empty()) rules = without_rules(description_of(api));
    if (!rules.empty()) supplied_.sources.push_back({api, role, [rules] { return rules; }});
  } catch (const Untestable&) {
    return;  // an older release lacks it
  }

  ApiDescription description_of(const std::string& api) {
    const auto named = std::ranges::find(described_.operators, api, &ApiDescription::name);
    return named != described_.operators.end()
               ? *named
               : make_subject(worker_, api, options_.subject).description;
  }

  void add_named_operators() {
    std::vector<std::string> names;
    for (const ApiDescription& api : described_.operators) {
      if (!signatures_of(api).empty()) names.push_back(api.name);
    }
    for (const Target& target : options_.targets) {
      std::vector<std::string> matches;
      std::ranges::copy_if(names, std::back_inserter(matches), [&](const std::string& name) {
        return any_names({target}, name) && !any_names(options_.exclusions, name);
      });
      add_missing(supplied_.targets, matches);
      if (std::ranges::any_of(names,
                              [&](const std::string& name) { return any_names({target}, name); }))
        continue;
      const std::string complaint =
          fmt::format("{} has no operator {} that can be called.{}", library().name, target.pattern,
                      did_you_mean(target.pattern, names));
      if (!target.is_from_list) throw UserError(complaint + " Targets are names such as Relu.");
      events_.emit(ApiSkipped{.api = target.pattern, .reason = complaint, .is_missing = true});
    }
    for (const std::string& name : options_.targets.empty() ? names : supplied_.targets)
      add(name, Role::kTarget);
  }

  void add_all_with_rules() {
    std::set<std::string> apis = have_rules_;
    for (const RuleSet& set : options_.subject.user_rules) apis.insert(set.signature->api);
    for (const std::string& api : workspace_.apis_with_rules()) {
      if (!apis.contains(api) && is_imported(api))
        add(api, Role::kTarget,
            parse_rule_file(workspace_.latest_rules(api), "the stored rules of " + api));
    }
    for (const std::string& api : apis) add(api, Role::kTarget);
  }

  bool is_imported(const std::string& api) const {
    const std::string root = split(api, '.').front();
    return root == manifest_.name || root == manifest_.alias ||
           std::ranges::any_of(options_.worker.imports, [&](const std::string& module) {
             return api.starts_with(module + ".");
           });
  }

  void add_targets(const Deadline& deadline) {
    const std::vector<std::string> apis =
        expand_targets(options_.targets, worker_, events_, options_.exclusions);
    refuse_mistyped_rules(options_.subject.user_rules, apis, worker_);
    RuleSupply rules(options_.learning, workspace_, events_);
    for (size_t index = 0; index < apis.size() && !Deadline::interrupted(); ++index) {
      try {
        add_target(apis[index], rules,
                   deadline.seconds_left() / static_cast<double>(apis.size() - index));
      } catch (const Untestable& reason) {
        events_.emit(ApiSkipped{.api = apis[index],
                                .reason = reason.what(),
                                .is_own_code = origin_of(worker_, apis[index]).is_own_code});
      }
    }
  }

  void add_target(const std::string& api, RuleSupply& rules, double seconds) {
    Subject subject = make_subject(worker_, api, options_.subject);
    const ApiDescription& description = subject.description;
    if (description.library.name != library().name)
      throw UserError(
          fmt::format("{} works on {}, and the compiler on {}. Choose another with --compiler.",
                      api, description.library.name, library().name));
    if (description.is_own_code) supplied_.own_targets.push_back(api);
    add_missing(supplied_.set_up.setup_lines, description.setup_lines);
    add_missing(supplied_.set_up.folders, description.folders);
    if (!have_rules_.contains(api) && seconds >= kLeastSecondsOfLearning)
      rules.obtain(
          subject, worker_,
          Deadline(options_.seconds ? std::min(seconds, kMostSecondsOfLearning) : HUGE_VAL));
    add(api, Role::kTarget, subject.rules);
    supplied_.targets.push_back(api);
  }

  const Manifest& manifest_;
  const CampaignOptions& options_;
  Executor& worker_;
  Workspace& workspace_;
  EventStream& events_;
  CompilingLibrary described_;
  SuppliedOperations supplied_;
  std::shared_ptr<ShippedRules> shipped_ = std::make_shared<ShippedRules>();
  std::shared_ptr<const Library> shared_library_ = std::make_shared<const Library>(library());
  std::set<std::string> have_rules_;
};

}  // namespace

SuppliedOperations supply_operations(const Manifest& library, const CampaignOptions& options,
                                     Executor& worker, Workspace& workspace, EventStream& events,
                                     const Deadline& deadline) {
  return OperationSupply(library, options, worker, workspace, events).supply(deadline);
}

}  // namespace tensorhound
