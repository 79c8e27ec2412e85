#include "methods/alphazero/stage_results.h"

#include <cmath>
#include <set>

#include "absl/strings/str_format.h"
#include "games/registry.h"
#include "methods/alphazero/ladder.h"
#include "methods/alphazero/stage_tasks.h"
#include "methods/alphazero/stalls.h"
#include "methods/alphazero/task_kinds.h"
#include "play/game_episode.h"
#include "play/match.h"
#include "store/store.h"

namespace agon::alphazero {
namespace {

// Self-play has collapsed if there are this many games for each distinct one.
constexpr int64_t kCollapseRatio = 10;

struct SelfPlayTally {
  int simulations = 0;
  int64_t games = 0;
  int64_t moves = 0;
  int64_t positions = 0;
  int64_t lookups = 0;
  int64_t evaluations = 0;
  int64_t batches = 0;
  std::set<uint64_t> distinct;
  std::map<std::string, int64_t> end_reasons;
  std::map<std::string, int64_t> outcomes;
};

absl::StatusOr<std::vector<Rotation>> ReadRotations(const v1::MatchTask& task,
                                                    const v1::MatchResult& result) {
  absl::Status misfit = absl::DataLossError("a match's result does not fit its task");
  std::vector<Rotation> rotations;
  int games = 0;
  for (const v1::MatchResult::Rotation& sent : result.rotations()) {
    if (sent.results().empty() || sent.results_size() != sent.fingerprints_size()) return misfit;
    Rotation& rotation = rotations.emplace_back();
    for (int i = 0; i < sent.results_size(); ++i) {
      if (!(std::abs(sent.results(i)) <= 1)) return misfit;
      rotation.push_back({sent.results(i), sent.fingerprints(i), sent.luck_seed()});
    }
    games += sent.results_size();
  }
  // Whole rotations come within one rotation of the task's games. The match with best may end
  // early.
  const int players = rotations.empty() ? kMaxPlayers : result.rotations(0).results_size();
  const int least = task.opponent() == kBestOpponent ? 1 : task.games() - players + 1;
  if (games < least || games >= task.games() + players) return misfit;
  return rotations;
}

class StageFolder {
 public:
  StageFolder(const Trial& trial, const v1::AlphaZeroState& state)
      : trial_(trial), before_(state), state_(state) {}

  absl::Status Add(const v1::TaskSpec& task, const std::string& result) {
    if (task.kind() == kSelfPlay) return AddSelfPlay(task.payload(), result);
    if (task.kind() == kMatch) return AddMatch(task.payload(), result);
    AGON_ASSIGN_OR_RETURN(const auto model, Unpack<v1::PublishedModel>(result));
    if (task.kind() == kTrain) return AddTraining(task.payload(), model);
    if (model.imported_positions() == 0) {
      Publish(model, 0);
    } else {
      state_.mutable_carry()->set_artifact(model.artifact());
      state_.mutable_carry()->set_new_positions(model.imported_positions());
    }
    return absl::OkStatus();
  }

  Transition Finish() && {
    if (self_play_.games > 0) FinishSelfPlay();
    if (!matches_.empty()) {
      FinishEvaluation();
    } else if (!before_.ladder().has_top() && before_.has_latest() &&
               evaluation().ladder_games() > 0 &&
               (evaluation().opponents().empty() || evaluation().opponent_games() == 0)) {
      // Without fixed opponents, the first model has no match, but is the first rung.
      Climb(before_.latest(), evaluation(), {}, *state_.mutable_ladder());
    }
    next_.state = state_.SerializeAsString();
    return std::move(next_);
  }

 private:
  const v1::EvaluationConfig& evaluation() const {
    return trial_.config().alphazero().evaluation();
  }

  void Link(std::string_view name, const std::string& artifact) {
    next_.views.push_back(LinkView(trial_.CheckpointPath(name), artifact));
  }

  void Promote(const v1::AlphaZeroState::Model& model) {
    *state_.mutable_best() = model;
    Link("best", model.artifact());
  }

  void Publish(const v1::PublishedModel& model, int64_t generation) {
    const bool retrying = before_.has_retry();
    if (before_.has_latest()) *state_.mutable_previous() = before_.latest();
    state_.mutable_latest()->set_artifact(model.artifact());
    state_.mutable_latest()->set_generation(generation);
    if (!retrying || generation == TotalGenerations(trial_, before_)) {
      if (before_.has_latest())
        Link("previous", retrying ? before_.before_retry() : before_.latest().artifact());
      Link("latest", model.artifact());
    }
    if (!before_.has_latest()) Promote(state_.latest());
    if (const int every = trial_.config().checkpoint_every();
        every > 0 && generation % every == 0) {
      Link(absl::StrCat("generation-", generation), model.artifact());
    }
    state_.set_precision_warning(
        model.precision() == "int8"
            ? ""
            : absl::StrFormat("the model of generation %d quantises badly (policy KL %.3f, value "
                              "error %.3f), so it is served in fp32, which is slower",
                              generation, model.int8_policy_kl(), model.int8_value_error()));
    next_.metrics["model"] = {{"generation", generation},
                              {"hash", model.artifact()},
                              {"precision", model.precision()},
                              {"int8_policy_kl", model.int8_policy_kl()},
                              {"int8_value_error", model.int8_value_error()}};
  }

  absl::Status AddTraining(const std::string& payload, const v1::PublishedModel& model) {
    AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::TrainTask>(payload));
    const int64_t end_step = EndStep(task, model);
    if (end_step < task.steps()) {
      v1::AlphaZeroState::Carry& carry = *state_.mutable_carry();
      carry = TrainingCarry(before_);
      carry.set_artifact(model.artifact());
      carry.set_steps_done(end_step);
    } else {
      state_.clear_carry();
      Publish(model, task.generation());
      state_.set_stall_warning(DescribeStall(trial_.config().alphazero(), before_, model));
    }
    state_.set_window_start(task.first_game());
    next_.metrics["training"] = {{"generation", task.generation()},
                                 {"steps", end_step - task.first_step()},
                                 {"total_steps", model.total_steps()},
                                 {"window_games", task.end_game() - task.first_game()},
                                 {"learning_rate", task.first_learning_rate()},
                                 {"policy_loss", model.policy_loss()},
                                 {"value_loss", model.value_loss()}};
    if (task.training().ownership_weight() > 0)
      next_.metrics["training"]["ownership_loss"] = model.ownership_loss();
    return absl::OkStatus();
  }

  absl::Status AddSelfPlay(const std::string& payload, const std::string& bytes) {
    AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::SelfPlayTask>(payload));
    AGON_ASSIGN_OR_RETURN(const auto result, Unpack<v1::SelfPlayResult>(bytes));
    self_play_.simulations = task.search().simulations();
    self_play_.games += task.games();
    self_play_.moves += result.moves();
    self_play_.positions += result.positions();
    self_play_.lookups += result.lookups();
    self_play_.evaluations += result.evaluations();
    self_play_.batches += result.batches();
    self_play_.distinct.insert(result.fingerprints().begin(), result.fingerprints().end());
    for (const auto& [name, count] : result.end_reasons()) self_play_.end_reasons[name] += count;
    for (const auto& [name, count] : result.outcomes()) self_play_.outcomes[name] += count;
    return absl::OkStatus();
  }

  void FinishSelfPlay() {
    const SelfPlayTally& tally = self_play_;
    state_.set_played(before_.played() + 1);
    state_.set_games(before_.games() + tally.games);
    state_.set_new_positions(tally.positions);
    const int64_t distinct = std::ssize(tally.distinct);
    state_.set_collapse_warning(
        distinct * kCollapseRatio > tally.games
            ? ""
            : absl::StrFormat("self-play has collapsed: generation %d has %d distinct games in %d; "
                              "raise the temperature, the noise or max_opening_moves",
                              state_.played(), distinct, tally.games));
    next_.metrics["self_play"] = {
        {"generation", state_.played()}, {"games", tally.games},
        {"distinct_games", distinct},    {"moves", tally.moves},
        {"positions", tally.positions},  {"simulations", tally.simulations},
        {"lookups", tally.lookups},      {"evaluations", tally.evaluations},
        {"batches", tally.batches},      {"end_reasons", tally.end_reasons},
        {"outcomes", tally.outcomes}};
  }

  absl::Status AddMatch(const std::string& payload, const std::string& bytes) {
    AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::MatchTask>(payload));
    AGON_ASSIGN_OR_RETURN(const auto result, Unpack<v1::MatchResult>(bytes));
    AGON_ASSIGN_OR_RETURN(const std::vector<Rotation> rotations, ReadRotations(task, result));
    matches_[task.opponent()].Add(rotations);
    return absl::OkStatus();
  }

  // Promotes latest if it has earned that, and gives the fields for the match's row.
  Json JudgeAgainstBest(const MatchTally& tally) {
    using Verdict = SequentialTest::Verdict;
    const v1::AlphaZeroConfig& config = trial_.config().alphazero();
    // The run's rules have been checked, so its game loads.
    SequentialTest test = ScaledTo(EnvironmentOf(LoadGame(config.game()).value())->info(),
                                   PromotionTest(config.evaluation()));
    const bool deciding = IsDecidingMatch(trial_, before_);
    if (deciding) test.margin_elo = 0;
    const Verdict verdict = test.Judge(tally.distinct_scores());
    const bool promoted =
        deciding ? verdict != Verdict::kBelowMargin : verdict == Verdict::kStronger;
    if (promoted) Promote(before_.latest());
    return {{"generation", before_.best().generation()},
            {"p_value", SequentialTest::PValue(tally.distinct_scores())},
            {"verdict", VerdictName(verdict)},
            {"promoted", promoted}};
  }

  void FinishEvaluation() {
    state_.set_evaluated(before_.latest().generation());
    state_.clear_scores();
    Json rows = Json::object();
    for (const auto& [opponent, tally] : matches_) {
      if (opponent == kLadderOpponent) continue;
      Json& row = rows[opponent] = tally.ToJson();
      if (opponent == kBestOpponent) {
        row.update(JudgeAgainstBest(tally));
      } else {
        const Interval score = tally.Score();
        v1::AlphaZeroState::Score& kept = *state_.add_scores();
        kept.set_opponent(opponent);
        kept.set_score(score.estimate);
        kept.set_low(score.low);
        kept.set_high(score.high);
      }
    }
    if (state_.best().generation() == state_.evaluated())
      *state_.mutable_best_scores() = state_.scores();
    next_.metrics["evaluation"] = {{"generation", state_.evaluated()}, {"opponents", rows}};
    if (evaluation().ladder_games() == 0) return;
    Climb(before_.latest(), evaluation(), matches_, *state_.mutable_ladder());
    next_.metrics["ladder"] = LadderAsJson(state_.ladder());
  }

  const Trial& trial_;
  const v1::AlphaZeroState& before_;
  v1::AlphaZeroState state_;
  Transition next_;
  SelfPlayTally self_play_;
  std::map<std::string, MatchTally> matches_;
};

}  // namespace

absl::StatusOr<Transition> ApplyResults(const Trial& trial, const v1::AlphaZeroState& state,
                                        std::span<const v1::TaskResult> results) {
  const std::vector<v1::TaskSpec> tasks = StageTasks(trial, state);
  if (tasks.size() != results.size()) return absl::InternalError("results do not match the stage");
  StageFolder folder(trial, state);
  for (size_t i = 0; i < tasks.size(); ++i) {
    AGON_RETURN_IF_ERROR(folder.Add(tasks[i], results[i].payload()));
  }
  return std::move(folder).Finish();
}

}  // namespace agon::alphazero
