// The folder where findings and learned rules outlive a run: one SQLite database, and a script for
// each finding. Every write is durable when it returns. Threads and processes may share it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "ir/sweep_record.h"
#include "store/finding.h"
#include "store/gap.h"
#include "store/model_review.h"
#include "store/run_record.h"

namespace SQLite {
class Database;
}

namespace tensorhound {

struct StoredRules {
  std::string text;
  std::string leads{};      // a digest of the user's examples and model, where there were any
  double cut_short_at = 0;  // the seconds that learning had, where it could have used more
};

// Of one API, or of a seed model, whose mutants count as its calls.
struct ApiTotal {
  std::string api;
  int64_t calls = 0;
  int64_t valid_calls = 0;
  double seconds = 0;
  std::string skipped{};   // why, if it was in its last run
  std::string untested{};  // why no call was accepted, if none was in its last run
  int64_t verdicts = 0;
  std::map<std::string, uint64_t> inconclusive{};  // the other checks, by reason
};

// Of one operator and dtype on a device. Where several are seen, the last one counts.
enum class Support : uint8_t { kUntested, kNotImplemented, kAgrees, kWrong, kCrashes };

inline constexpr std::array<std::string_view, 5> kSupportNames = {"untested", "not implemented",
                                                                  "agrees", "wrong", "crashes"};

inline std::string_view name_of(Support support) {
  return kSupportNames[static_cast<size_t>(support)];
}

struct SeenSupport {
  std::string device;
  std::string api;
  DType dtype;
  Support support;
};

struct Moment {
  double seconds;  // over all runs
  int64_t places;  // that the run of the time had reached
  int64_t findings;
};

class Workspace {
 public:
  // Writing could spread damage, so it is looked for first. A reader gets whatever is still whole,
  // and migrates only a copy of the database, in memory.
  enum class Purpose : uint8_t { kWriting, kReading };

  // Creates it where it is missing. Throws UserError if it is damaged or from a newer release.
  explicit Workspace(const std::filesystem::path& folder, Purpose purpose = Purpose::kWriting);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // Also if only its scripts are left.
  static bool exists(const std::filesystem::path& folder);

  // Replaces the finding with the same fingerprint, and writes its script. A confirmed one stays
  // unless this is confirmed too, or fixed. Returns what is stored, whose id may differ.
  Finding save(Finding finding);
  // Takes back a pending finding, with its script.
  void withdraw(const std::string& fingerprint);
  void add_sighting(const std::string& fingerprint, const std::string& api);

  std::optional<Finding> finding(const std::string& fingerprint) const;
  std::vector<Finding> findings() const;
  std::vector<Finding> findings_reached_through(const std::string& api) const;

  // Writes the script again if it was deleted.
  std::filesystem::path reproducer(const Finding& finding) const;

  // `setting` says what the rules were learned from; rules from another setting are not returned.
  void save_rules(const std::string& api, const std::string& setting, const StoredRules& rules);
  std::optional<StoredRules> rules(const std::string& api, const std::string& setting) const;

  void forget_rules(const std::string& api, const std::string& setting);
  // The newest of any setting; empty where there are none.
  std::string latest_rules(const std::string& api) const;
  std::vector<std::string> apis_with_rules() const;

  void save_classifiers(const std::string& api, const std::string& setting,
                        const std::string& text);
  std::optional<std::string> classifiers(const std::string& api, const std::string& setting) const;

  // Calls that reached new code, as JSON lines. Only the newest few thousand of an API are kept.
  void add_to_corpus(const std::string& api, const std::vector<std::string>& calls);
  std::vector<std::string> corpus(const std::string& api) const;

  // Cells that were swept on another release are not returned, and the next update drops them.
  SweptCells swept_cells(const std::string& api, const std::string& release) const;
  // Gives the stored cells to the function, and stores what it returns, with no other write
  // between.
  using SweepUpdate = std::function<std::pair<SweptCells, SweepSummary>(const SweptCells&)>;
  void update_sweep(const std::string& api, const std::string& release, const SweepUpdate& update);
  std::map<std::string, SweepSummary> sweeps() const;

  // Adds to the totals of all runs, and lets so many seconds pass on the timeline.
  void add_progress(const std::vector<ApiTotal>& added, double seconds, int64_t places);
  std::vector<ApiTotal> totals() const;
  // Each run replaces the gaps of its own targets.
  void replace_gaps(const std::function<bool(const std::string& target)>& is_of_the_run,
                    const std::vector<Gap>& gaps);
  std::vector<Gap> gaps() const;

  void add_support(const SeenSupport& seen);
  // By device, and then by API.
  std::vector<SeenSupport> seen_support() const;
  // Replaces the model's last one.
  void save_review(const ModelReview& review);
  std::vector<ModelReview> reviews() const;
  // Of all earlier runs. A timed run adds it to its seed, or each night would try the same calls.
  uint64_t total_calls() const;
  std::vector<Moment> timeline() const;

  // What is saved from now on is this run's news. All calls with one `process` are one run.
  void begin_run(const RunRecord& run, const std::string& process);
  void add_version(const PackageVersion& package);
  void mark_as_in_base(const std::string& fingerprint);
  // All findings, with `is_in_base` as the last run has left it.
  std::vector<Finding> findings_after_last_run() const;
  // The oldest first.
  std::vector<RunRecord> runs() const;
  // What `bisect` has said of a finding; empty if nothing.
  void save_bisection(const std::string& fingerprint, const std::string& sentence);
  std::string bisection(const std::string& fingerprint) const;

  // As in store/workload.h. They take the place of the command's earlier ones.
  void replace_recorded(const std::string& command, const std::vector<nlohmann::json>& calls);
  std::vector<std::string> recorded_apis() const;
  std::vector<nlohmann::json> recorded(const std::string& api) const;

  // Takes over the other's rules, classifiers, calls, sweeps, sightings and findings, without
  // duplicates: those of these APIs, or all. The other may have run on another release of the
  // library, so the findings that only it calls fixed stay open here. They are returned.
  std::vector<Finding> merge(const Workspace& other, const std::vector<std::string>& apis = {});

  const std::filesystem::path& folder() const { return folder_; }

  // A language model's, by a digest of the question.
  void save_answer(const std::string& question, const std::string& answer);
  std::optional<std::string> answer(const std::string& question) const;

 private:
  // Runs the work under the lock, and turns the database's failures into advice.
  template <typename Work>
  auto with_database(const Work& work) const;
  std::vector<Finding> select_findings(const std::string& condition,
                                       const std::string& value) const;
  std::filesystem::path script_path(const std::string& id) const;
  void open(Purpose purpose);
  // These need the lock.
  void add_news(const std::string& fingerprint, News news);
  void add_news_of(const Finding& finding);

  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  std::string run_;  // its id; empty before begin_run()
};

}  // namespace tensorhound
