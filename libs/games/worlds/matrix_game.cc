#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "games/worlds/families.h"
#include "games/worlds/temporal_game.h"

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

class MatrixGame final : public WorldOf<MatrixState>, public ExactRewards {
 public:
  MatrixGame(const PayoffTable& table, WorldInfo described)
      : WorldOf(std::move(described)),
        table_(table),
        columns_(static_cast<int>(table.column_actions.size())) {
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
      }
    }
  }

  std::pair<double, double> ReturnRange(int horizon) const override {
    std::set<double> payoffs;
    for (const PayoffTable::Matrix* matrix : {&table_.row_payoffs, &table_.column_payoffs}) {
      for (const std::vector<double>& row : *matrix) payoffs.insert(row.begin(), row.end());
    }
    return {horizon * *payoffs.begin(), horizon * *payoffs.rbegin()};
  }

  PerAgent<double> RewardsOnReaching(const char* bytes) const override {
    const auto& state = *reinterpret_cast<const MatrixState*>(bytes);
    const int row = state.last[0] - 1;
    const int column = state.last[1] - 1;
    return {table_.row_payoffs[row][column], table_.column_payoffs[row][column]};
  }

 private:
  const Effects& CellOf(const MatrixState& state) const {
    return cells_[(state.last[0] - 1) * columns_ + state.last[1] - 1];
  }

  MatrixState Start(Chance& /*chance*/) const override { return {}; }

  Effects Advance(MatrixState& state, std::span<const int> actions,
                  Chance& /*chance*/) const override {
    for (const int i : {0, 1}) state.last[i] = static_cast<uint8_t>(actions[i] + 1);
    Effects effects = CellOf(state);
    std::ranges::transform(RewardsOnReaching(reinterpret_cast<const char*>(&state)),
                           effects.rewards.begin(),
                           [](double reward) { return static_cast<float>(reward); });
    return effects;
  }

  // The observation is the last label, up to mismatch.
  void Encode(const MatrixState& state, int /*agent*/, Features& features) const override {
    const uint64_t label = state.last[0] == 0 ? 0 : CellOf(state).label;
    for (int atom = 0; atom < info().observation_size; ++atom) {
      if ((label >> atom & 1) != 0) features.push_back({atom});
    }
  }

  const PayoffTable table_;
  const int columns_;
  std::vector<Effects> cells_;
};

absl::Status CheckActions(const std::vector<std::string>& names) {
  if (names.empty() || names.size() > kMaxMatrixActions) {
    return absl::InvalidArgumentError(
        absl::StrCat("each player needs from 1 to ", kMaxMatrixActions, " actions"));
  }
  const auto unfit = [](char c) { return absl::ascii_iscntrl(c) || c == '"'; };
  for (const std::string& name : names) {
    if (name.empty() || std::ranges::any_of(name, unfit)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the action ", Quote(name), " must be a name on one line, without double quotes"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckShape(const PayoffTable::Matrix& payoffs, size_t rows, size_t columns,
                        std::string_view name) {
  if (payoffs.size() != rows) {
    return absl::InvalidArgumentError(absl::StrCat(
        name, " must have ", rows, " rows, to match the actions, not ", payoffs.size()));
  }
  for (size_t row = 0; row < rows; ++row) {
    if (payoffs[row].size() == columns) continue;
    return absl::InvalidArgumentError(absl::StrCat("row ", row + 1, " of ", name, " must have ",
                                                   columns, " numbers, to match the actions, not ",
                                                   payoffs[row].size()));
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
  AGON_RETURN_IF_ERROR(CheckShape(table.row_payoffs, rows, columns, "row_payoffs"));
  AGON_RETURN_IF_ERROR(CheckShape(table.column_payoffs, rows, columns, "column_payoffs"));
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
