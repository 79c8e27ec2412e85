#include "methods/coevolution/starting_points.h"

#include "absl/strings/str_format.h"
#include "methods/coevolution/bundle.h"
#include "methods/coevolution/imitation.h"
#include "spdlog/spdlog.h"

namespace agon::coevolution {
namespace {

struct StartingPoint {
  Mixture policy;
  std::string origin;
  // The search starts from zeros, and `policy` only stands in as an opponent.
  bool cold = false;
};

struct Sources {
  std::shared_ptr<const SidedGame> game;
  BrainFile model;
  v1::Bundle bundle;
};

absl::StatusOr<Sources> ReadSources(const v1::CoevolutionStartTask& task, const Fetch& fetch) {
  Sources sources;
  std::string packed;
  if (!task.packed_files().empty()) {
    AGON_ASSIGN_OR_RETURN(packed, fetch(task.packed_files()));
  }
  AGON_ASSIGN_OR_RETURN(sources.game, LoadSidedGame(task.config(), packed));
  AGON_RETURN_IF_ERROR(sources.game->Try());
  if (InArena(task.config()) && !packed.empty()) {
    AGON_ASSIGN_OR_RETURN(sources.bundle, UnpackBundle(packed));
  }
  if (task.initial_model().empty()) return sources;
  AGON_ASSIGN_OR_RETURN(const std::string bytes, fetch(task.initial_model()));
  AGON_ASSIGN_OR_RETURN(sources.model, BrainFile::Parse(bytes));
  AGON_RETURN_IF_ERROR(CheckFits(task.config(), *sources.game, sources.model));
  if (task.whole_model()) AGON_RETURN_IF_ERROR(CheckHoldsEverySide(task.config(), sources.model));
  return sources;
}

absl::StatusOr<StartingPoint> StartOf(Side side, const v1::CoevolutionStartTask& task,
                                      const Sources& sources, v1::CoevolutionStartResult& result,
                                      const std::stop_token& stop) {
  if (sources.model.sides[side])
    return StartingPoint{sources.model.PolicyOf(side), "initial model"};
  if (side == kPrey && !sources.bundle.anchors().empty()) {
    const v1::Bundle::Entry& anchor = AnchorFor(sources.bundle, task.trial_seed());
    AGON_ASSIGN_OR_RETURN(const LearnedState state, ParseBrain(anchor.checkpoint(), kPrey));
    return StartingPoint{Mixture::Of(state.brain), "anchor " + anchor.id()};
  }
  AGON_ASSIGN_OR_RETURN(const BrainShape shape, ShapeOf(task.config(), *sources.game, side));
  const uint64_t seed = DeriveSeed(task.trial_seed(), "start", side);
  const v1::PredatorConfig& predator = task.config().predator();
  const bool hunts = side == kPredator && InArena(task.config());
  if (!hunts || predator.start() == "cold_start") {
    return StartingPoint{Mixture::Of(Brain::Untrained(shape, seed)), "random", /*cold=*/hunts};
  }
  const Imitation imitation =
      ImitateHeuristic(shape, RulesOf(task.config().world()), predator.pretrain_agreement(),
                       predator.pretrain_max_batches(), seed, stop);
  if (stop.stop_requested()) return absl::CancelledError("stopped");
  if (imitation.agreement < predator.pretrain_agreement()) {
    return absl::OutOfRangeError(absl::StrFormat(
        "after %d batches, the predator agrees with the heuristic in only %.3f of states; raise "
        "coevolution.predator.pretrain_max_batches, or lower pretrain_agreement",
        imitation.batches, imitation.agreement));
  }
  result.set_batches(imitation.batches);
  result.set_agreement(imitation.agreement);
  return StartingPoint{Mixture::Of(imitation.brain), "imitation"};
}

// Those that the predators' probe uses. The prey's own start is never one of them.
absl::Status AddHeldOut(const Config& config, const v1::Bundle& bundle, TaskOutput& output,
                        v1::CoevolutionStartResult& result) {
  if (!ProbesPredators(config)) return absl::OkStatus();
  for (const v1::Bundle::Entry& entry : bundle.held_out()) {
    if (result.held_out_size() == config.probe().held_out()) break;
    AGON_ASSIGN_OR_RETURN(const LearnedState state, ParseBrain(entry.checkpoint(), kPrey));
    const std::string artifact = output.AddArtifact(SerializeBrain({state.brain}));
    if (artifact != result.sides(kPrey).start()) result.add_held_out(artifact);
  }
  if (result.held_out_size() > 0 || bundle.held_out().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("the only held-out prey is the one that the run starts from");
}

}  // namespace

absl::StatusOr<TaskOutput> MakeStartingPoints(const v1::CoevolutionStartTask& task,
                                              const Fetch& fetch, const std::stop_token& stop) {
  AGON_ASSIGN_OR_RETURN(const Sources sources, ReadSources(task, fetch));
  TaskOutput output;
  v1::CoevolutionStartResult result;
  for (const Side side : Players(task.config())) {
    AGON_ASSIGN_OR_RETURN(const StartingPoint start, StartOf(side, task, sources, result, stop));
    v1::CoevolutionSide& own = *result.add_sides();
    own.set_origin(start.origin);
    own.set_start(output.AddArtifact(SerializeMixture(start.policy)));
    if (!start.cold) own.mutable_evolution()->mutable_search()->set_mean(own.start());
    spdlog::info("seed {}: until it has a generation, the {} side plays as: {}", task.trial_seed(),
                 NameOf(side), start.origin);
  }
  if (result.sides_size() == 1) result.add_sides()->set_origin("heuristic");
  if (!InArena(task.config())) {
    const Payoffs& payoffs = sources.game->environment().info().payoffs;
    result.mutable_win_range()->set_least(payoffs.min);
    result.mutable_win_range()->set_most(payoffs.max);
  }
  AGON_RETURN_IF_ERROR(AddHeldOut(task.config(), sources.bundle, output, result));
  output.payload = result.SerializeAsString();
  return output;
}

}  // namespace agon::coevolution
