// APIs by name, for those who meet them one call at a time. What the workspace lacks is learned on
// first use.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "campaign/calls/campaign.h"

namespace tensorhound {

class Catalogue {
 public:
  struct Needs {
    bool rules = true;
    bool classifier = false;
  };

  Catalogue(CampaignOptions options, Workspace& workspace, EventStream& events, Needs needs)
      : options_(std::move(options)), workspace_(workspace), events_(events), needs_(needs) {}

  // Good until the next use. Throws UserError.
  const Subject& subject_named(const std::string& api);

 private:
  Subject prepare(const std::string& api);
  Executor& worker_importing(const std::string& api);

  CampaignOptions options_;
  Workspace& workspace_;
  EventStream& events_;
  Needs needs_;
  RuleSupply supply_{options_.learning, workspace_, events_};
  std::unique_ptr<Executor> worker_;
  std::map<std::string, Subject> subjects_;
};

}  // namespace tensorhound
