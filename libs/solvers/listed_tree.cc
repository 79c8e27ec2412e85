#include "solvers/listed_tree.h"

#include <algorithm>
#include <numeric>

#include "base/status.h"
#include "base/text.h"
#include "games/chance.h"
#include "solvers/decision_list.h"
#include "solvers/game_walk.h"
#include "solvers/sequence_form.h"

namespace agon {
namespace {

// The leaves, with `players` entries each in both lists.
struct Leaves {
  std::vector<int32_t> sequences;
  std::vector<double> weights;  // The payoff, times chance's probability.
};

// One player's side of the leaves that pay it, grouped by its own sequence.
struct PayoffRows {
  std::vector<int32_t> starts;  // By sequence, and then the end.
  std::vector<double> weights;
  std::vector<int32_t> others;  // For each weight, the other players' sequences in seat order.
};

PayoffRows RowsOf(const Leaves& leaves, int players, Player player, int32_t sequences) {
  PayoffRows rows{.starts = std::vector<int32_t>(sequences + 1)};
  for (size_t at = player; at < leaves.weights.size(); at += players) {
    if (leaves.weights[at] != 0) ++rows.starts[leaves.sequences[at] + 1];
  }
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.weights.resize(rows.starts.back());
  rows.others.resize(rows.weights.size() * (players - 1));
  std::vector<int32_t> next = rows.starts;
  for (size_t leaf = 0; leaf < leaves.weights.size(); leaf += players) {
    if (leaves.weights[leaf + player] == 0) continue;
    const size_t entry = next[leaves.sequences[leaf + player]]++;
    rows.weights[entry] = leaves.weights[leaf + player];
    size_t place = entry * (players - 1);
    for (Player other = 0; other < players; ++other) {
      if (other != player) rows.others[place++] = leaves.sequences[leaf + other];
    }
  }
  return rows;
}

// `reach` gives the probability that the others lead to one entry's leaf.
template <typename Reach>
void SumRows(const PayoffRows& rows, const Reach& reach, std::span<double> sums) {
  for (size_t sequence = 0; sequence < sums.size(); ++sequence) {
    double sum = 0;
    for (int32_t entry = rows.starts[sequence]; entry < rows.starts[sequence + 1]; ++entry) {
      sum += rows.weights[entry] * reach(entry);
    }
    sums[sequence] = sum;
  }
}

class ListedTree final : public WithDecisionLists<SequenceForm> {
 public:
  ListedTree(std::shared_ptr<const Game> game, int64_t states)
      : WithDecisionLists(game->info().players), game_(std::move(game)), states_(states) {}

  absl::Status Build() {
    Leaves leaves;
    std::vector<Visit> path;
    GameWalk walk(*game_);
    do {
      if (path.size() == walk.depth()) path.emplace_back();
      Visit& visit = path[walk.depth()];
      if (walk.depth() > 0) visit.Follow(path[walk.depth() - 1], walk.branch());
      if (walk.legal().empty()) {
        AddLeaf(visit, walk.state().Returns(), leaves);
        continue;
      }
      visit.mover = walk.state().mover();
      if (visit.mover == kChance) {
        visit.probabilities = ChanceProbabilities(walk.state(), walk.legal());
      } else {
        AGON_ASSIGN_OR_RETURN(visit.first_slot, Meet(walk, visit.sequences[visit.mover]));
      }
    } while (walk.Next());
    for (Player player = 0; player < players(); ++player) {
      rows_[player] = RowsOf(leaves, players(), player, SlotStarts(player).back());
    }
    return absl::OkStatus();
  }

  std::shared_ptr<const Game> game() const override { return game_; }
  int64_t states() const override { return states_; }
  std::span<const int32_t> Parents(Player player) const override { return parents_[player]; }

  void Utilities(Player player, const Plans& plans, std::span<double> utilities) const override {
    const PayoffRows& rows = rows_[player];
    const int others = players() - 1;
    if (others == 1) {
      const std::vector<double>& plan = plans[1 - player];
      SumRows(rows, [&](size_t entry) { return plan[rows.others[entry]]; }, utilities);
      return;
    }
    const auto reach = [&](size_t entry) {
      double product = 1;
      for (int i = 0; i < others; ++i) {
        product *= plans[i < player ? i : i + 1][rows.others[entry * others + i]];
      }
      return product;
    };
    SumRows(rows, reach, utilities);
  }

 private:
  // A history on the walk's path.
  struct Visit {
    PerPlayer<int32_t> sequences{};
    double chance_reach = 1;
    Player mover = kNobody;
    int32_t first_slot = 0;             // If a player moves.
    std::vector<double> probabilities;  // If chance does.

    void Follow(const Visit& parent, size_t branch) {
      sequences = parent.sequences;
      chance_reach = parent.chance_reach;
      if (parent.mover == kChance) {
        chance_reach *= parent.probabilities[branch];
      } else {
        sequences[parent.mover] = parent.first_slot + static_cast<int32_t>(branch);
      }
    }
  };

  void AddLeaf(const Visit& visit, const PerPlayer<double>& returns, Leaves& leaves) const {
    for (Player player = 0; player < players(); ++player) {
      leaves.sequences.push_back(visit.sequences[player]);
      leaves.weights.push_back(visit.chance_reach * returns[player]);
    }
  }

  // Gives the first slot of the decision that is due, which the mover reached by `sequence`.
  absl::StatusOr<int32_t> Meet(const GameWalk& walk, int32_t sequence) {
    const Player player = walk.state().mover();
    DecisionList& list = decisions(player);
    std::string key = walk.state().InformationState(player);
    const std::optional<int32_t> known = list.NumberOf(key);
    if (!known) {
      parents_[player].push_back(sequence);
      const int32_t number = list.Add(
          {std::move(key), {walk.legal().begin(), walk.legal().end()}, walk.state().Clone()});
      return list.slot_starts()[number];
    }
    const auto fault = [&](std::string_view lead, std::string_view detail) {
      return absl::InvalidArgumentError(absl::StrCat(lead, ": in information set ", Quote(key),
                                                     ", player ", player + 1, " ", detail));
    };
    if (parents_[player][*known] != sequence) {
      return fault("the game lacks perfect recall", "has forgotten something that it knew or did");
    }
    if (!std::ranges::equal(list[*known].legal, walk.legal())) {
      return fault("the game is faulty", "does not always have the same legal actions");
    }
    return list.slot_starts()[*known];
  }

  std::shared_ptr<const Game> game_;
  int64_t states_;
  PerPlayer<std::vector<int32_t>> parents_;
  PerPlayer<PayoffRows> rows_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TabularGame>> ListTree(std::shared_ptr<const Game> game,
                                                      int64_t states) {
  auto tree = std::make_unique<ListedTree>(std::move(game), states);
  AGON_RETURN_IF_ERROR(tree->Build());
  return tree;
}

}  // namespace agon
