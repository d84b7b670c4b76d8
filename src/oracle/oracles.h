// The oracles. Each function here is defined in the file of its oracle.
#pragma once

#include <string>
#include <vector>

#include "oracle/check.h"

namespace tensorhound {

// With "crash", which is always on.
std::vector<std::string> oracle_names();
// The checks that the options ask for, as far as the API and its library allow them.
Checks checks_for(const ApiDescription& api, const OracleOptions& options);

#define TENSORHOUND_ORACLE(name) Checks name##_checks(const ApiDescription&, const OracleOptions&);
#include "oracle/oracles.inc"
#undef TENSORHOUND_ORACLE

// Has the check let pass what the user's reference refuses, and what it does just as the API does.
void defer_to_reference(Check& check, const std::string& reference);

inline constexpr std::string_view kMarginsSubject = "margins";  // of a check of memory
// Subjects of the reference's checks. That of history is for a call among other calls.
inline constexpr std::string_view kPlainSubject = "reference";
inline constexpr std::string_view kHistorySubject = "history";
inline constexpr std::string_view kUnwrittenSubject = "unwritten";
// The plain one, but that this call is made first, in a new process.
Check check_after(const Call& earlier, const ApiDescription& api, const OracleOptions& options);
// The API must not hand its inputs to the reference as they are.
Check own_work_check(const OracleOptions& options);

// The program must not crash, hang or fail an internal assert in this mode.
Check crash_check(Mode mode);
// The mode that runs on this device; a library may lack its way.
Mode on_device(const Library& library, const std::string& device);

}  // namespace tensorhound
