// A case with all the runs that its judge asked for, as one line of JSON. It can then be judged
// again without Python, by the judge and the shipped contracts of today.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "exec/executor.h"
#include "oracle/check.h"

namespace tensorhound {

// Without any runs yet.
nlohmann::json record_of(const Check& check, const Case& test, const ApiDescription& api,
                         const ApiTraits& known, const OracleOptions& options);

// "agree", "failure", or the reason for no verdict. Nothing if the judge wants a run that the
// record lacks.
std::optional<std::string> verdict_on(const nlohmann::json& record);

// Makes the runs that the record lacks, and notes the verdict in it.
void complete(nlohmann::json& record, const ApiDescription& api, Executor& executor);

std::string name_of(const Verdict& verdict);

}  // namespace tensorhound
