// `fuzz --since`: picks the APIs that a change touches, and lets pass what its base has too.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "campaign/tally.h"
#include "cli/base_revision.h"
#include "cli/settings.h"

namespace tensorhound {

class Since {
 public:
  // Narrows the targets to those APIs, which may be none, and makes the base the other install.
  // What choosing has taken comes off the time.
  Since(const Settings& settings, CampaignOptions& options);

  const std::string& commit() const { return base_.commit(); }

  // Of the modules that the change touches, and that cannot be imported.
  const std::vector<Gap>& import_gaps() const { return import_gaps_; }

  // Marks the findings that the base has too, and settles which gaps count. `reached` is the
  // coverage of the run.
  void weigh(Results& results, const Tally& tally, std::span<const Place> reached,
             Workspace& workspace);

  nlohmann::ordered_json to_json() const;
  std::string in_words() const;

 private:
  std::vector<std::string> candidates(const CampaignOptions& options);
  std::vector<std::string> those_that_meet_it(const std::vector<std::string>& apis, size_t most,
                                              const Settings& settings, CampaignOptions options);
  void try_imports(const CampaignOptions& options);
  void pick(const Settings& settings, const CampaignOptions& options);
  bool has_changed_itself(const std::string& api);
  bool is_changed(const Place& place) const;
  void mark_old_findings(Results& results, Workspace& workspace);
  void settle_gaps(std::vector<Gap>& gaps, const Tally& tally, std::span<const Place> reached);

  std::unique_ptr<Executor> tested_;
  BaseRevision base_;
  Change change_ = base_.change();
  std::unique_ptr<Executor> base_worker_;
  std::set<std::string> edited_;  // the APIs whose own definition has changed
  std::vector<Gap> import_gaps_;
  std::vector<std::string> picked_;
  std::vector<std::string> left_out_;  // that lead to the change too
};

}  // namespace tensorhound
