#include "solvers/solve.h"

#include "base/status.h"

namespace agon {
namespace {

// A measurement costs about as much as an iteration, so the gap between two grows with the count.
int64_t MeasurementAfter(int64_t iterations) {
  return iterations + std::min<int64_t>(iterations, 4) + iterations / 12;
}

// Notices that NashConv has not fallen by a tenth while the iterations have grown fourfold.
class StallDetector {
 public:
  bool Stalled(int64_t iterations, double nashconv) {
    if (nashconv < 0.9 * nashconv_at_progress_) {
      nashconv_at_progress_ = nashconv;
      iterations_at_progress_ = iterations;
    }
    return iterations >= 4 * std::max(kPatience, iterations_at_progress_);
  }

 private:
  static constexpr int64_t kPatience = 2500;

  double nashconv_at_progress_ = std::numeric_limits<double>::infinity();
  int64_t iterations_at_progress_ = 0;
};

absl::Status KeepIfBetter(const TabularGame& game, const Cfr& cfr, Solution& best) {
  AGON_ASSIGN_OR_RETURN(ExactValues values, game.Evaluate(cfr.AveragePolicy(), {}));
  if (!best.policy.empty() && values.NashConv() >= best.values.NashConv()) return absl::OkStatus();
  best.policy.clear();  // To make room.
  best.policy = cfr.AveragePolicy();
  best.values = std::move(values);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Solution> SolveGame(const TabularGame& game, const SolveOptions& options,
                                   absl::FunctionRef<bool(const Solution&)> go_on) {
  Solution best;
  if (std::optional<PolicyTable> policy = game.SolveByInduction()) {
    best.policy = *std::move(policy);
    AGON_ASSIGN_OR_RETURN(best.values, game.Evaluate(best.policy, {}));
    return best;
  }
  const auto* form = dynamic_cast<const SequenceForm*>(&game);
  if (form == nullptr) return absl::InvalidArgumentError("only a game with turns can be solved");

  Cfr cfr(*form, options.variant, CfrState::Start(game));
  StallDetector stall;
  for (int64_t next_measurement = 1;;) {
    cfr.Iterate();
    const int64_t done = best.iterations = cfr.state().iterations;
    if (done == next_measurement) {
      AGON_RETURN_IF_ERROR(KeepIfBetter(game, cfr, best));
      const double nashconv = best.values.NashConv();
      if (nashconv <= options.target || stall.Stalled(done, nashconv)) return best;
      next_measurement = MeasurementAfter(done);
    }
    if (go_on(best)) continue;
    AGON_RETURN_IF_ERROR(KeepIfBetter(game, cfr, best));
    return best;
  }
}

}  // namespace agon
