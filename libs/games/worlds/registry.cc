#include "games/worlds/registry.h"

#include <map>
#include <set>

#include "base/status.h"
#include "base/text.h"

namespace agon {
namespace {

struct MatrixPreset {
  std::optional<PayoffTable> table;
  std::vector<std::string> objectives;
};

PayoffTable Square(const std::vector<std::string>& actions, PayoffTable::Matrix row_payoffs,
                   PayoffTable::Matrix column_payoffs) {
  return {actions, actions, std::move(row_payoffs), std::move(column_payoffs)};
}

// On a finite trace, F G p says that p holds at the last step.
const std::map<std::string, MatrixPreset, std::less<>>& MatrixPresets() {
  static const std::map<std::string, MatrixPreset, std::less<>> kPresets = {
      {"stag_hunt",
       {Square({"hare", "stag"}, {{3, 3}, {0, 4}}, {{3, 0}, {3, 4}}),
        std::vector<std::string>(2, "P >= 0.9 [F (both_stag & X (both_stag & G !mismatch))]")}},
      {"prisoners_dilemma",
       {Square({"cooperate", "defect"}, {{3, 0}, {5, 1}}, {{3, 5}, {0, 1}}),
        {"F G cooperate_1", "F G cooperate_0"}}},
      {"matching_pennies",
       {Square({"heads", "tails"}, {{1, -1}, {-1, 1}}, {{-1, 1}, {1, -1}}),
        {"P >= 0.4 [F G !mismatch]", "P >= 0.4 [F G mismatch]"}}},
      {"rock_paper_scissors",
       {Square({"rock", "paper", "scissors"}, {{0, -1, 1}, {1, 0, -1}, {-1, 1, 0}},
               {{0, 1, -1}, {-1, 0, 1}, {1, -1, 0}}),
        {"P >= 0.25 [F G (rock_0 & scissors_1 | paper_0 & rock_1 | scissors_0 & paper_1)]",
         "P >= 0.25 [F G (rock_1 & scissors_0 | paper_1 & rock_0 | scissors_1 & paper_0)]"}}},
      {"matrix", {std::nullopt, {"true", "true"}}},
  };
  return kPresets;
}

std::map<std::string, WorldMaker, std::less<>>& Makers() {
  static std::map<std::string, WorldMaker, std::less<>> makers = {
      {"classic_2", [] { return MakePursuit(PursuitVariant::kClassic, 2); }},
      {"classic_3", [] { return MakePursuit(PursuitVariant::kClassic, 3); }},
      {"capture_2", [] { return MakePursuit(PursuitVariant::kCapture, 2); }},
      {"capture_3", [] { return MakePursuit(PursuitVariant::kCapture, 3); }},
      {"coins", MakeCoins},
      {"harvest", MakeHarvest},
      {"territory", MakeTerritory},
      {"chemistry", MakeChemistry},
      {"gift_refinements", MakeGiftRefinements},
  };
  return makers;
}

}  // namespace

void RegisterWorld(const std::string& name, WorldMaker make) {
  Makers().emplace(name, std::move(make));
}

std::optional<PayoffTable> DefaultTable(std::string_view name) {
  const auto found = MatrixPresets().find(name);
  return found == MatrixPresets().end() ? std::nullopt : found->second.table;
}

bool IsMatrixGame(std::string_view name) { return MatrixPresets().contains(name); }

absl::StatusOr<std::unique_ptr<World>> LoadWorld(std::string_view name,
                                                 const std::optional<PayoffTable>& table) {
  if (const auto found = MatrixPresets().find(name); found != MatrixPresets().end()) {
    const MatrixPreset& preset = found->second;
    return MakeMatrixGame(table.value_or(preset.table.value_or(PayoffTable())), preset.objectives);
  }
  const auto found = Makers().find(name);
  if (found == Makers().end()) {
    return absl::NotFoundError(absl::StrCat(
        "unknown game ", Quote(name), DidYouMean(name, WorldNames(), "simultaneous-move games"),
        " A plug-in's game needs --plugin-dir"));
  }
  if (table) return absl::InvalidArgumentError(absl::StrCat(name, " is not a matrix game"));
  return found->second();
}

std::vector<std::string> WorldNames() {
  std::vector<std::string> names;
  for (const auto& [name, maker] : Makers()) names.push_back(name);
  for (const auto& [name, preset] : MatrixPresets()) names.push_back(name);
  return names;
}

std::string RulesId(const WorldInfo& info) {
  return absl::StrCat(info.family, "/", info.rules_version);
}

std::vector<std::string> KnownWorldRules() {
  std::set<std::string> ids;
  for (const std::string& name : WorldNames()) {
    if (const auto world = LoadWorld(name); world.ok()) ids.insert(RulesId((*world)->info()));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace agon
