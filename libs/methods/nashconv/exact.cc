#include "methods/nashconv/exact.h"

#include "base/status.h"

namespace agon::nashconv {
namespace {

absl::StatusOr<v1::ExactResult> AsObstacle(const absl::Status& status) {
  if (!absl::IsResourceExhausted(status)) return status;
  v1::ExactResult result;
  result.set_obstacle(status.message());
  return result;
}

}  // namespace

absl::StatusOr<v1::ExactResult> MeasureExactly(
    const absl::StatusOr<std::unique_ptr<TabularGame>>& game, const TrainedModel* model,
    const std::stop_token& stop) {
  if (!game.ok()) return AsObstacle(game.status());
  const absl::StatusOr<ExactValues> exact = model == nullptr
                                                ? (*game)->Evaluate(UniformTable(**game), stop)
                                                : model->Evaluate(**game, stop);
  if (!exact.ok()) return AsObstacle(exact.status());
  return ResultOf(**game, *exact);
}

v1::ExactResult ResultOf(const TabularGame& game, const ExactValues& exact) {
  v1::ExactResult result;
  result.mutable_values()->Add(exact.values.begin(), exact.values.end());
  result.mutable_best_response_values()->Add(exact.best_response_values.begin(),
                                             exact.best_response_values.end());
  result.set_states(game.states());
  result.set_upper_bound(exact.upper_bound);
  return result;
}

}  // namespace agon::nashconv
