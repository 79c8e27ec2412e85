#include "methods/coevolution/trained_model.h"

#include <numeric>

#include "methods/coevolution/arena_episode.h"
#include "play/network_policy.h"
#include "solvers/mixture.h"

namespace agon::coevolution {
namespace {

// The brain's part of a table.
absl::StatusOr<std::vector<double>> SlotsOf(const Brain& brain, const TabularGame& game,
                                            const std::stop_token& stop) {
  const Role& role = brain.shape.role;
  if (brain.shape.kind != kMlp) return absl::ResourceExhaustedError("the brains are recurrent");
  NetworkPolicy policy({&brain});
  std::vector<uint8_t> encoding(role.inputs);
  std::vector<float> values;
  const auto weigh = [&](const Decision& decision, std::span<double> weights) {
    if (decision.player != role.side) return;
    if (decision.position != nullptr) {
      decision.position->Encode(encoding);
      values.assign(encoding.begin(), encoding.end());
    }
    std::ranges::copy(policy.Probabilities({values, decision.features}, decision.legal),
                      weights.begin());
  };
  AGON_ASSIGN_OR_RETURN(PolicyTable table, Tabulate(game, weigh, stop));
  return std::move(table[role.side]);
}

class TrainedBrains final : public TrainedModel {
 public:
  TrainedBrains(std::shared_ptr<const SidedGame> game, const BrainFile& file)
      : game_(std::move(game)) {
    for (const Side side : kSides) {
      if (file.sides[side]) sides_[side] = file.PolicyOf(side);
    }
  }

  const Environment& environment() const override { return game_->environment(); }

  std::unique_ptr<Contestant> Enter(int /*simulations*/) const override {
    return ContestantOf([this](int seat) {
      return sides_[seat].brains.empty() ? HeuristicPredator() : sides_[seat].NewPolicy();
    });
  }

  absl::StatusOr<PolicyTable> ToTable(const TabularGame& game,
                                      const std::stop_token& stop) const override {
    AGON_ASSIGN_OR_RETURN(const TableMixture tables, TablesOf(game, stop));
    return MergeMixture(game, tables);
  }

  absl::StatusOr<ExactValues> Evaluate(const TabularGame& game,
                                       const std::stop_token& stop) const override {
    AGON_ASSIGN_OR_RETURN(const TableMixture tables, TablesOf(game, stop));
    return EvaluateMixture(game, tables, stop);
  }

 private:
  absl::StatusOr<TableMixture> TablesOf(const TabularGame& game,
                                        const std::stop_token& stop) const {
    TableMixture tables;
    for (const Side side : kSides) {
      const auto& [brains, weights] = sides_[side];
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (size_t member = 0; member < brains.size(); ++member) {
        AGON_ASSIGN_OR_RETURN(std::vector<double> slots, SlotsOf(brains[member], game, stop));
        tables[side].push_back({weights[member] / total, std::move(slots)});
      }
    }
    return tables;
  }

  std::shared_ptr<const SidedGame> game_;
  // The heuristic predator's is empty.
  std::array<Mixture, kSides.size()> sides_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrainedModel>> ReadTrainedModel(
    const Config& config, std::shared_ptr<const SidedGame> game, std::string_view checkpoint) {
  AGON_ASSIGN_OR_RETURN(const BrainFile file, BrainFile::Parse(checkpoint));
  AGON_RETURN_IF_ERROR(CheckSameGame(*game, file));
  AGON_RETURN_IF_ERROR(CheckHoldsEverySide(config, file));
  return std::make_unique<TrainedBrains>(std::move(game), file);
}

}  // namespace agon::coevolution
