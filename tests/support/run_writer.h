#pragma once

#include <string>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "store/store.h"

namespace agon {

// Plays the coordinator and the workers for one trial of a run, with made-up games.
class RunWriter {
 public:
  RunWriter(Store& store, std::string run_id) : store_(&store), run_id_(std::move(run_id)) {}

  void Use(Store& store) { store_ = &store; }

  // Creates the run, and opens stage 0 with the tasks "a" and "b".
  absl::Status Create(double max_disk_mb = 0) {
    auto request = ForRun<v1::CreateRunRequest>(run_id_);
    request.mutable_run()->set_uid("uid");
    request.mutable_run()->set_revision(1);
    request.mutable_run()->set_state(v1::RUN_STATE_RUNNING);
    request.mutable_run()->mutable_config()->set_max_disk_mb(max_disk_mb);
    AGON_RETURN_IF_ERROR(store_->CreateRun(request).status());
    return store_->CommitStage(Stage(0)).status();
  }

  v1::StoredTrial Trial() const {
    const v1::GetRunResponse run = store_->GetRun(run_id_).value();
    return run.trials().empty() ? v1::StoredTrial() : run.trials(0);
  }

  // The next revision, at `stage`.
  v1::CommitStageRequest Stage(int64_t stage, const std::vector<v1::ViewStep>& views = {}) const {
    auto request = ForRun<v1::CommitStageRequest>(run_id_);
    request.set_run_uid("uid");
    request.set_run_revision(1);
    v1::TrialRecord& trial = *request.mutable_trial() = Trial().record();
    trial.set_revision(trial.revision() + 1);
    trial.set_stage(stage);
    trial.clear_open_tasks();
    for (const char* digest : {"a", "b"}) trial.add_open_tasks(digest);
    request.mutable_views()->Assign(views.begin(), views.end());
    return request;
  }

  // A game's generation is its stage. Every third is drawn.
  v1::CommitResultRequest Result(int64_t stage, int index, int64_t first_game, int games) const {
    v1::CommitResultRequest request;
    v1::TaskId& task = *request.mutable_task() = ForRun<v1::TaskId>(run_id_);
    task.set_run_uid("uid");
    task.set_stage(stage);
    task.set_index(index);
    task.set_digest(index == 0 ? "a" : "b");
    for (int64_t id = first_game; id < first_game + games; ++id) {
      v1::GameRecord& game = *request.add_games();
      game.set_id(id);
      game.set_generation(stage);
      game.set_model(absl::StrCat("model-", stage));
      game.set_outcome(id % 3 == 0 ? "draw" : "win");
      game.set_end_reason(id % 2 == 0 ? "even" : "even_not");
      Rng rng(id);
      for (int move = 0; move < 100; ++move) game.add_scores(static_cast<float>(rng.Uniform()));
    }
    return request;
  }

  // Commits both tasks of the open stage, the second first, and closes it. Only its games stay
  // needed.
  absl::Status PlayStage(int games_per_task, const std::vector<v1::ViewStep>& views = {}) const {
    const v1::TrialRecord trial = Trial().record();
    for (const int index : {1, 0}) {
      const int64_t first = trial.games() + int64_t{index} * games_per_task;
      AGON_RETURN_IF_ERROR(
          store_->CommitResult(Result(trial.stage(), index, first, games_per_task)).status());
    }
    v1::CommitStageRequest close = Stage(trial.stage() + 1, views);
    close.mutable_trial()->set_first_needed_game(trial.games());
    close.mutable_trial()->set_games(trial.games() + int64_t{2} * games_per_task);
    return store_->CommitStage(close).status();
  }

  std::vector<int64_t> GameIds(v1::ListGamesRequest query = {}) const {
    query.set_run_id(run_id_);
    std::vector<int64_t> ids;
    ABSL_CHECK_OK(store_->ForEachGame(query, [&](const v1::GameRecord& game) {
      ids.push_back(game.id());
      return absl::OkStatus();
    }));
    return ids;
  }

  std::vector<std::string> Problems() const {
    const v1::CheckRunResponse check = store_->CheckRun(run_id_).value();
    return {check.problems().begin(), check.problems().end()};
  }

 private:
  Store* store_;
  std::string run_id_;
};

}  // namespace agon
