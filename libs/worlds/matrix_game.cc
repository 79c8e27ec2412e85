#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "worlds/families.h"

namespace agon {
namespace {

struct MatrixState {
  // Each agent's last action, plus 1.
  std::array<uint8_t, 2> last{};
};

// The atoms are each row action, each column action, mismatch, and then the shared actions.
WorldInfo Describe(const PayoffTable& table, std::vector<std::string> objectives) {
  WorldInfo info{.family = "matrix",
                 .rules_version = 1,
                 .actions = {table.row_actions, table.column_actions},
                 .enumerable = true,
                 .horizon = 20,
                 .objectives = std::move(objectives)};
  for (const int i : {0, 1}) {
    for (const std::string& name : info.actions[i])
      info.atoms.push_back(absl::StrCat(name, "_", i));
  }
  info.atoms.emplace_back("mismatch");
  info.observation_size = static_cast<int>(info.atoms.size());
  for (const std::string& name : table.row_actions) {
    if (std::ranges::count(table.column_actions, name) > 0) info.atoms.push_back("both_" + name);
  }
  return info;
}

class MatrixGame final : public WorldOf<MatrixState> {
 public:
  MatrixGame(const PayoffTable& table, WorldInfo described)
      : WorldOf(std::move(described)), columns_(static_cast<int>(table.column_actions.size())) {
    const std::vector<std::string>& atoms = info().atoms;
    for (size_t row = 0; row < table.row_actions.size(); ++row) {
      for (int column = 0; column < columns_; ++column) {
        const std::string& first = table.row_actions[row];
        const std::string& second = table.column_actions[column];
        Effects& cell = cells_.emplace_back();
        for (const std::string& atom :
             {first + "_0", second + "_1", first == second ? "both_" + first : "mismatch"}) {
          cell.Set(static_cast<int>(std::ranges::find(atoms, atom) - atoms.begin()));
        }
        cell.rewards = {static_cast<float>(table.row_payoffs[row][column]),
                        static_cast<float>(table.column_payoffs[row][column])};
      }
    }
  }

  std::pair<double, double> ReturnRange(int horizon) const override {
    std::set<double> payoffs;
    for (const Effects& cell : cells_) payoffs.insert({cell.rewards[0], cell.rewards[1]});
    return {horizon * *payoffs.begin(), horizon * *payoffs.rbegin()};
  }

 private:
  const Effects& CellOf(const MatrixState& state) const {
    return cells_[(state.last[0] - 1) * columns_ + state.last[1] - 1];
  }

  MatrixState Start(Chance& /*chance*/) const override { return {}; }

  Effects Advance(MatrixState& state, std::span<const int> actions,
                  Chance& /*chance*/) const override {
    for (const int i : {0, 1}) state.last[i] = static_cast<uint8_t>(actions[i] + 1);
    return CellOf(state);
  }

  // The observation is the last label, up to mismatch.
  void Encode(const MatrixState& state, int /*agent*/, Features& features) const override {
    const uint64_t label = state.last[0] == 0 ? 0 : CellOf(state).label;
    for (int atom = 0; atom < info().observation_size; ++atom) {
      if ((label >> atom & 1) != 0) features.push_back({atom});
    }
  }

  const int columns_;
  std::vector<Effects> cells_;
};

absl::Status CheckActions(const std::vector<std::string>& names) {
  if (names.empty() || names.size() > kMaxMatrixActions) {
    return absl::InvalidArgumentError(
        absl::StrCat("each player needs from 1 to ", kMaxMatrixActions, " actions"));
  }
  const auto fits = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
  };
  for (const std::string& name : names) {
    if (name.empty() || !absl::ascii_islower(name[0]) || !std::ranges::all_of(name, fits)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the action ", Quote(name), " must be a letter a-z followed by letters, digits or _"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<World>> MakeMatrixGame(const PayoffTable& table,
                                                      std::vector<std::string> objectives) {
  AGON_RETURN_IF_ERROR(CheckActions(table.row_actions));
  AGON_RETURN_IF_ERROR(CheckActions(table.column_actions));
  const size_t rows = table.row_actions.size();
  const size_t columns = table.column_actions.size();
  for (const PayoffTable::Matrix* payoffs : {&table.row_payoffs, &table.column_payoffs}) {
    const auto full = [&](const std::vector<double>& row) { return row.size() == columns; };
    if (payoffs->size() != rows || !std::ranges::all_of(*payoffs, full)) {
      return absl::InvalidArgumentError(absl::StrCat("each player's payoffs must be ", rows,
                                                     " rows of ", columns,
                                                     " numbers, to match the actions"));
    }
  }
  WorldInfo info = Describe(table, std::move(objectives));
  for (const std::string& atom : info.atoms) {
    if (std::ranges::count(info.atoms, atom) > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat("the actions' names give the atom ", Quote(atom), " twice"));
    }
  }
  static_assert(3 * kMaxMatrixActions + 1 <= kMaxAtoms);
  return std::make_unique<MatrixGame>(table, std::move(info));
}

}  // namespace agon
