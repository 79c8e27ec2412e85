#include "methods/coevolution/artifacts.h"

namespace agon::coevolution {

absl::StatusOr<std::shared_ptr<const SidedGame>> FetchGame(const Fetch& fetch, const Config& config,
                                                           const std::string& file) {
  if (file.empty()) return LoadSidedGame(config, "");
  AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(file));
  return LoadSidedGame(config, bytes);
}

absl::StatusOr<LearnedState> LoadBrain(const Fetch& fetch, const std::string& artifact,
                                       const BrainShape& shape) {
  AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(artifact));
  AGON_ASSIGN_OR_RETURN(LearnedState state, Annotate(ParseBrain(bytes, shape.role.side), artifact));
  if (state.brain.shape == shape) return state;
  return absl::DataLossError(artifact + " holds another kind of brain than the config's");
}

absl::StatusOr<SepCma> LoadSearch(const Fetch& fetch, const v1::SearchPoint& point,
                                  const BrainShape& shape) {
  if (!point.state().empty()) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(point.state()));
    AGON_ASSIGN_OR_RETURN(SepCma search, Annotate(SepCma::Parse(bytes), point.state()));
    if (std::ssize(search.mean()) == shape.size()) return search;
    return absl::DataLossError(point.state() + " searches another kind of brain than the config's");
  }
  if (point.mean().empty()) return SepCma(Brain::Zeros(shape).weights, point.sigma());
  AGON_ASSIGN_OR_RETURN(const LearnedState mean, LoadBrain(fetch, point.mean(), shape));
  return SepCma(mean.brain.weights, point.sigma());
}

absl::StatusOr<v1::CoevolutionHistory> LoadHistory(const Fetch& fetch,
                                                   const std::string& artifact) {
  v1::CoevolutionHistory history;
  if (!artifact.empty()) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(artifact));
    AGON_ASSIGN_OR_RETURN(history, Unpack<v1::CoevolutionHistory>(bytes));
  }
  if (history.format_version() > kHistoryVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat("champion history format version ", history.format_version(),
                     " is newer than this build's ", kHistoryVersion, "; upgrade Agon"));
  }
  history.set_format_version(kHistoryVersion);
  return history;
}

}  // namespace agon::coevolution
