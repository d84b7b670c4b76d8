// Results on standard output, as text for people and as JSON for scripts.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "campaign/tally.h"
#include "store/gap.h"
#include "store/workspace.h"

namespace tensorhound {

inline constexpr int kJsonFormatVersion = 1;

// Adds the format's version.
void print_json(const nlohmann::ordered_json& fields);
std::string to_json_line(const nlohmann::ordered_json& value);

// Throws UserError if anything that was printed could not be written.
void flush_output();

nlohmann::ordered_json findings_to_json(const std::vector<Finding>& findings,
                                        const Workspace& workspace);
nlohmann::ordered_json tally_to_json(const Tally& tally);

void write_coverage(const std::string& path, std::span<const Place> places);

// Folded, a group that needs rare input gets one line, if some other group needs none.
enum class Listing : uint8_t { kFolded, kInFull };
void print_findings(const std::vector<Finding>& findings, const Workspace& workspace,
                    Listing listing = Listing::kFolded);
nlohmann::ordered_json sweep_to_json(const SweepSummary& sweep);
nlohmann::ordered_json canaries_to_json(const Canaries& canaries);
void print_gaps(const std::vector<Gap>& gaps);
void print_what_was_covered(const Tally& tally);
void print_fuzz_summary(const Tally& tally, std::vector<Gap> gaps, const Workspace& workspace,
                        double seconds);
void print_learn_summary(const Tally& tally);

nlohmann::ordered_json coverage_to_json(const CoverageCount& count);

// To each entry of "apis", what all runs in the workspace add up to.
void add_totals(nlohmann::ordered_json& apis, const Workspace& workspace);

}  // namespace tensorhound
