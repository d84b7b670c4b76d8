#include "store/workload.h"

#include <algorithm>
#include <map>

#include "ir/call_json.h"
#include "ir/given_elements.h"
#include "support/json.h"
#include "support/random.h"

namespace tensorhound {
namespace {

using nlohmann::json;

// Given elements stay in memory until the process ends.
constexpr double kMostRebuiltElements = 1 << 18;
constexpr double kShareOfMaskedElements = 0.3;
// Of one API at one line. Each process of a command counts only its own.
constexpr size_t kMostCallsOfALine = 256;

template <typename Json>
std::vector<Json*> recipes_in(Json& value) {
  if (value.is_object() && value.contains("tensor")) return {&value["tensor"]};
  std::vector<Json*> recipes;
  if (!value.is_structured()) return recipes;
  for (Json& item : value) std::ranges::copy(recipes_in(item), std::back_inserter(recipes));
  return recipes;
}

// A recipe can say neither any strides, nor that some elements are a mask's filler.
void rebuild(const json& recipe, Tensor& tensor) {
  const bool has_mask = recipe.contains("mask");
  const double filler = has_mask ? value_from_json(recipe["mask"]).number() : 0;
  if (has_mask && traits(tensor.dtype).holds_whole_numbers()) {
    tensor.low = filler;
    tensor.grid = Grid::kLabels;
    return;
  }
  if (!has_mask && !recipe.contains("strides")) return;
  Storage storage{.parts = {}, .is_view = recipe.contains("strides"), .strides = {}};
  double length = tensor.shape.elements();
  if (storage.is_view) {
    for (const int64_t stride : recipe["strides"]) storage.strides.push_back(stride);
    storage.offset = recipe.value("offset", 0);
    length = static_cast<double>(storage.offset) + 1;
    for (size_t axis = 0; axis < storage.strides.size(); ++axis)
      length +=
          static_cast<double>(tensor.shape[axis] - 1) * static_cast<double>(storage.strides[axis]);
  }
  // The order of the elements would be lost.
  const bool has_structure = tensor.fill == Fill::kDefinite || tensor.is_in_order();
  if (length > kMostRebuiltElements || length < 1 || (has_structure && !has_mask)) return;
  Tensor flat = tensor;
  flat.shape = {static_cast<int64_t>(length)};
  flat.layout = Layout::kContiguous;
  storage.parts = build_storage(flat).parts;
  Random random(tensor.seed);
  const auto row = static_cast<size_t>(tensor.shape.size() > 0 ? tensor.shape.end()[-1] : 1);
  // No row is masked whole.
  for (size_t index = 0; has_mask && index < storage.parts.size(); ++index) {
    if (index % row > 0 && random.chance(kShareOfMaskedElements)) storage.parts[index] = filler;
  }
  give_elements(tensor, std::move(storage));
}

void rebuild_all(const json& given, Value& value, uint32_t& seed) {
  for (size_t index = 0; index < value.items.size(); ++index)
    rebuild_all(given[index], value.items[index], seed);
  if (value.kind != Kind::kTensor || has_given_elements(value.tensor)) return;
  value.tensor.seed = ++seed;
  rebuild(given["tensor"], value.tensor);
}

// All but the values, as far as those are finite.
std::string identity_of(json call) {
  for (json* recipe : recipes_in(call)) {
    for (const char* key : {"low", "high", "elements"}) recipe->erase(key);
    if (const std::string fill = recipe->value("fill", ""); fill == "random" || fill == "sorted")
      recipe->erase("fill");
  }
  call.erase("backward");
  return json_text(call);
}

void widen_ranges(json& call, const json& other) {
  if (other.contains("backward")) call["backward"] = true;
  const std::vector<const json*> theirs = recipes_in(other);
  auto next = theirs.begin();
  for (json* recipe : recipes_in(call)) {
    const json& more = **next++;
    if (recipe->contains("elements") || !recipe->contains("low") || !more.contains("low")) continue;
    (*recipe)["low"] = std::min(recipe->at("low"), more.at("low"));
    (*recipe)["high"] = std::max(recipe->at("high"), more.at("high"));
    if (recipe->value("fill", "") != more.value("fill", "")) (*recipe)["fill"] = "random";
  }
}

}  // namespace

RecordedCall recorded_call_from(const json& line) {
  RecordedCall recorded{call_from_json(line), line.value("called_at", ""),
                        line.value("backward", false)};
  uint32_t seed = 0;
  for (size_t index = 0; Value & value : recorded.call.invoke.positional)
    rebuild_all(line["args"][index++], value, seed);
  for (auto& [name, value] : recorded.call.invoke.keywords)
    rebuild_all(line["kwargs"][name], value, seed);
  return recorded;
}

// A call is written before it is made, so that it is there if it ends the process. Later lines name
// it, to take it back or to say that it has been differentiated.
Journal read_journal(std::istream& lines) {
  Journal journal;
  std::vector<json> written;
  std::map<std::string, size_t> by_id;
  for (std::string text; std::getline(lines, text);) {
    json line = json::parse(text, nullptr, false);
    if (!line.is_object()) continue;
    if (line.contains("note")) journal.notes.insert(line["note"].get<std::string>());
    for (const std::string id : line.value("differentiated", json::array())) {
      if (by_id.contains(id) && !written[by_id[id]].is_null())
        written[by_id[id]]["backward"] = true;
    }
    if (const auto undone = by_id.find(line.value("undone", "")); undone != by_id.end())
      written[undone->second] = nullptr;
    if (!line.contains("api")) continue;
    by_id[line.value("id", "")] = written.size();
    line.erase("id");
    line["format"] = kCallFormatVersion;
    written.push_back(std::move(line));
  }
  std::map<std::string, size_t> by_identity;
  std::map<std::pair<std::string, std::string>, size_t> calls_of_a_line;
  for (json& call : written) {
    if (call.is_null()) continue;
    const std::string identity = identity_of(call);
    if (const auto same = by_identity.find(identity); same != by_identity.end()) {
      widen_ranges(journal.calls[same->second], call);
    } else if (++calls_of_a_line[{call["api"], call.value("called_at", "")}] <= kMostCallsOfALine) {
      by_identity[identity] = journal.calls.size();
      journal.calls.push_back(std::move(call));
    }
  }
  return journal;
}

}  // namespace tensorhound
