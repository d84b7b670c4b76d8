#include "cli/base_revision.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "exec/introspection.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAdviceOnBuilding =
    "Build and install that revision in another environment, and add --against with its "
    "interpreter.";

bool is_prose(const fs::path& file) {
  constexpr std::array kSuffixes = {".md", ".rst", ".pyi", ".typed", ".ipynb"};
  return std::ranges::count(kSuffixes, file.extension().string()) > 0;
}

// By pytest's conventions. Some packages hold their own tests.
bool is_of_tests(const fs::path& file) {
  const std::string name = file.filename();
  return name == "conftest.py" || name.ends_with("_test.py") ||
         (name.starts_with("test_") && name.ends_with(".py"));
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

// Each is named as the file of that name in `home`.
void read_definitions(const fs::path& folder, const std::vector<std::string>& files,
                      const fs::path& home, Executor& worker, std::vector<SourceUnit>& all) {
  const nlohmann::json reply = worker.ask({{"definitions_in", files}, {"folder", folder}});
  if (reply.contains("error"))
    throw UserError(fmt::format("--since: cannot read the source in {} ({}).", folder.string(),
                                printable(reply.value("error", ""), 300)));
  for (const nlohmann::json& each : reply.at("definitions"))
    all.push_back({home / each.at(0).get<std::string>(), each.at(1), each.at(2), each.at(3),
                   each.at(4), each.at(5), each.at(6)});
}

}  // namespace

struct BaseRevision::Package {
  std::string name;
  fs::path home;  // the folder in which the tested interpreter finds it
  std::vector<std::string>
      files;  // from there, with those of the modules beside it that it imports
};

BaseRevision::BaseRevision(const std::string& revision, const std::vector<Target>& targets,
                           Executor& tested, const Install& built)
    : commit_(checkout_.base_at(revision)), install_(built) {
  std::set<std::string> seen;
  for (const Target& target : targets) {
    const Origin origin = origin_of(tested, target.fixed_prefix());
    if (!origin.problem.empty())
      throw UserError(fmt::format("{} cannot import {} ({}).", tested.options().python.string(),
                                  target.fixed_prefix(), origin.problem));
    if (!seen.insert(origin.package).second) continue;
    const nlohmann::json reply = tested.ask({{"sources_of", origin.package}});
    add({origin.package, reply.value("folder", ""),
         reply.value("files", std::vector<std::string>())},
        tested, !built.empty());
  }
  if (built.empty() && !packages_.empty()) install_.python = tested.options().python;
  for (const std::string& name : packages_) require_the_base(name, tested);
  // What a build reads may lie anywhere in the checkout.
  for (const fs::path file : built.empty() ? std::set<std::string>() : edited_) {
    if (file.extension() != ".py" && !is_prose(file)) other_files_.insert(file.filename());
  }
}

// The folder of the checkout that holds it. `pip install .` has left no trace of that.
fs::path BaseRevision::place_of(const Package& package) const {
  const std::string& first = package.files.empty() ? package.name : package.files.front();
  fs::path within = package.home.lexically_relative(checkout_.top());
  if (files_.contains((within / first).lexically_normal())) return within;
  std::optional<fs::path> outermost;
  for (const std::string& file : files_) {
    if (file != first && !file.ends_with("/" + first)) continue;
    const fs::path place = file.substr(0, file.size() - first.size());
    if (!outermost || place.string().size() < outermost->string().size()) outermost = place;
  }
  if (outermost) return *outermost;
  throw UserError(fmt::format(
      "--since: the checkout {} does not hold {}, which is loaded from {}. Run this in that "
      "package's checkout, or compare two installs with --against alone.",
      checkout_.top().string(), package.name, package.home.string()));
}

// Such as the file in which a build writes the version.
void BaseRevision::add_generated_file(const Package& package, const std::string& file,
                                      const fs::path& place) const {
  if (fs::path(file).extension() == ".so")
    throw UserError(fmt::format("--since: {} needs a build, since git does not hold its {}. {}",
                                package.name, file, kAdviceOnBuilding));
  std::error_code ignored;
  fs::copy_file(package.home / file, copy_ / place / file, fs::copy_options::skip_existing,
                ignored);
}

void BaseRevision::add_sources(const Package& package, const std::vector<std::string>& sources,
                               Executor& tested) {
  const size_t known = after_.size();
  read_definitions(package.home, sources, package.home, tested, after_);
  for (const SourceUnit& each : std::span(after_).subspan(known)) {
    const std::string path =
        fs::path(each.file).lexically_relative(package.home).replace_extension();
    Module& module = modules_[replaced(replaced(path, "/__init__", ""), "/", ".")];
    module.file = each.file;
    if (!each.function.empty()) module.names.insert(each.name);
  }
}

void BaseRevision::add(const Package& package, Executor& tested, bool is_built) {
  const fs::path place = place_of(package);
  const auto in_checkout = [&](const std::string& file) {
    return (place / file).lexically_normal().string();
  };
  std::vector<std::string> sources;
  std::vector<std::string> old_sources;
  const auto note_difference = [&](const fs::path& file) {
    if (file.extension() == ".py") {
      differing_files_.insert(package.home / file);
      if (fs::exists(copy_ / place / file)) old_sources.push_back(file);
    } else if (!is_prose(file)) {
      other_files_.insert(file.filename());
    }
  };
  const bool is_in_base = fs::exists(copy_ / place / package.files.front());
  for (const std::string& file : package.files) {
    if (file.ends_with(".py")) sources.push_back(file);
    if (!files_.contains(in_checkout(file))) {
      if (!is_built && is_in_base) add_generated_file(package, file, place);
      continue;
    }
    if (!edited_.contains(in_checkout(file)) && fs::exists(copy_ / place / file)) continue;
    if (!have_same_bytes(package.home / file, checkout_.top() / place / file))
      throw UserError(fmt::format(
          "--since: {} is not as the checkout has it, so the change would go untested. Install "
          "{} again, or with `pip install -e`.",
          (package.home / file).string(), package.name));
    note_difference(file);
  }
  for (const std::string& file : edited_) {
    if (file.starts_with(in_checkout(package.name) + "/") && !fs::exists(checkout_.top() / file))
      note_difference(fs::path(file).lexically_relative(place.empty() ? "." : place));
  }

  std::erase_if(sources, is_of_tests);
  std::erase_if(old_sources, is_of_tests);
  add_sources(package, sources, tested);
  read_definitions(copy_ / place, old_sources, package.home, tested, before_);
  if (!is_in_base) return;
  packages_.insert(package.name);
  imports_ += fmt::format("import {}\n", package.name);
  if (!is_built) install_.folders.push_back(copy_ / place);
}

void BaseRevision::require_the_base(const std::string& name, Executor& tested) const {
  WorkerOptions options = install_.in_place_of(tested.options());
  options.targets = options.imports = {};
  const Origin there = origin_of(*make_worker(options), name);
  const bool is_the_tested = there.is_same_copy(origin_of(tested, name));
  if (there.problem.empty() && !is_the_tested) return;
  throw UserError(fmt::format(
      "--since: {} cannot be loaded as {:.12} has it ({}). {}", name, commit_,
      is_the_tested ? "the interpreter loads the tested copy in its place" : there.problem,
      kAdviceOnBuilding));
}

bool BaseRevision::has_package_of(const std::string& api, Executor& tested) const {
  return packages_.contains(origin_of(tested, api).package);
}

}  // namespace tensorhound
