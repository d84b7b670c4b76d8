// Notes in the workspace what a device's or a converter's check shows of one API, for the table of
// operators by dtype.
#pragma once

#include <set>

#include "oracle/check.h"
#include "store/workspace.h"

namespace tensorhound {

class SupportLog {
 public:
  // The API gets its row at once. Without a device, nothing is noted.
  SupportLog(Workspace& workspace, std::string device, std::string api);

  void note(const Case& test, const Verdict& verdict, const Recording& recording);

 private:
  void add(DType dtype, Support support);

  Workspace& workspace_;
  std::string device_;
  std::string api_;
  std::set<std::pair<DType, Support>> seen_;
};

}  // namespace tensorhound
