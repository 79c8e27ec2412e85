#include "games/worlds/matrix_presets.h"

#include <map>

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

}  // namespace

std::vector<std::string> MatrixGameNames() {
  std::vector<std::string> names;
  for (const auto& [name, preset] : MatrixPresets()) names.push_back(name);
  return names;
}

bool IsMatrixGame(std::string_view name) { return MatrixPresets().contains(name); }

std::optional<PayoffTable> DefaultTable(std::string_view name) {
  const auto found = MatrixPresets().find(name);
  return found == MatrixPresets().end() ? std::nullopt : found->second.table;
}

absl::StatusOr<std::unique_ptr<World>> LoadMatrixGame(std::string_view name,
                                                      const std::optional<PayoffTable>& table) {
  const auto found = MatrixPresets().find(name);
  if (found == MatrixPresets().end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(name), " is not a matrix game", DidYouMean(name, MatrixGameNames(), "matrix games")));
  }
  const MatrixPreset& preset = found->second;
  return MakeMatrixGame(table.value_or(preset.table.value_or(PayoffTable())), preset.objectives);
}

}  // namespace agon
