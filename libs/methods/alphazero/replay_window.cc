#include "methods/alphazero/replay_window.h"

#include <algorithm>
#include <numeric>

#include "base/memory_limit.h"
#include "methods/alphazero/imported_games.h"
#include "methods/alphazero/search_options.h"
#include "methods/alphazero/training_positions.h"
#include "schedule/plan.h"

namespace agon::alphazero {

namespace {

constexpr size_t kGamesPerMemoryCheck = 1000;

}  // namespace

absl::Status ReplayWindow::MoveTo(const TaskContext& context, const Game& game,
                                  const v1::TrainTask& task) {
  const int64_t end_game = first_game_ + std::ssize(games_);
  bool slides = !games_.empty() && imported_.empty() && BlendOf(task.search()) == score_ &&
                task.training().value_lambda() == value_lambda_ &&
                first_game_ <= task.first_game() && task.first_game() < end_game &&
                end_game <= task.end_game();
  // A run that was copied, or restored from a back-up, may have other games under the same ids.
  if (slides) {
    AGON_RETURN_IF_ERROR(
        context.ReadGames(end_game - 1, end_game, [&](const v1::GameRecord& record) {
          slides = record.SerializeAsString() == last_record_;
          return absl::OkStatus();
        }));
  }
  games_.erase(games_.begin(),
               slides ? games_.begin() + (task.first_game() - first_game_) : games_.end());
  first_game_ = task.first_game();
  value_lambda_ = task.training().value_lambda();
  score_ = BlendOf(task.search());
  imported_.clear();

  bytes_ = 0;
  for (const SparsePositions& positions : games_) bytes_ += static_cast<double>(positions.bytes());
  AGON_RETURN_IF_ERROR(context.ReadGames(
      first_game_ + std::ssize(games_), task.end_game(), [&](const v1::GameRecord& record) {
        const auto positions = record.lost()
                                   ? SparsePositions()
                                   : TrainingPositions(game, record, value_lambda_, score_);
        if (positions.ok()) last_record_ = record.SerializeAsString();
        return Add(positions, task.end_game() - first_game_,
                   "lower alphazero.training.window_games or window_generations");
      }));
  return Index();
}

absl::Status ReplayWindow::Import(const TaskContext& context, const Game& game,
                                  const std::string& artifact) {
  if (imported_ == artifact) return absl::OkStatus();
  *this = {};
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(artifact));
  AGON_ASSIGN_OR_RETURN(const auto imported, Unpack<v1::ImportedGames>(bytes));
  for (const v1::ImportedGames::Game& each : imported.games()) {
    AGON_RETURN_IF_ERROR(
        Add(ImportedPositions(game, each), imported.games_size(), "import fewer games"));
  }
  AGON_RETURN_IF_ERROR(Index());
  imported_ = artifact;
  return absl::OkStatus();
}

absl::Status ReplayWindow::Add(const absl::StatusOr<SparsePositions>& positions,
                               int64_t wanted_games, std::string_view remedy) {
  if (!positions.ok()) return positions.status();
  games_.push_back(*positions);  // A copy has no spare capacity.
  bytes_ += static_cast<double>(positions->bytes());
  if (games_.size() % kGamesPerMemoryCheck != 0) return absl::OkStatus();
  return CheckFitsInMemory(
      bytes_ * static_cast<double>(wanted_games) / static_cast<double>(games_.size()),
      absl::StrCat("a replay window of ", wanted_games, " games"), remedy);
}

absl::Status ReplayWindow::Index() {
  ends_.clear();
  surprise_ends_.clear();
  size_t total = 0;
  size_t surprise = 0;
  for (const SparsePositions& positions : games_) {
    ends_.push_back(total += positions.size());
    surprise = std::accumulate(positions.surprises.begin(), positions.surprises.end(), surprise);
    surprise_ends_.push_back(surprise);
  }
  return total > 0 ? absl::OkStatus()
                   : absl::FailedPreconditionError("the window has no positions");
}

ReplayWindow::Place ReplayWindow::DrawUniformly(Rng& rng) const {
  const size_t drawn = rng.Below(ends_.back());
  const size_t game = std::ranges::upper_bound(ends_, drawn) - ends_.begin();
  return {game, games_[game].size() - (ends_[game] - drawn)};
}

ReplayWindow::Place ReplayWindow::DrawBySurprise(Rng& rng) const {
  const size_t drawn = rng.Below(surprise_ends_.back());
  const size_t game = std::ranges::upper_bound(surprise_ends_, drawn) - surprise_ends_.begin();
  size_t position = games_[game].size();
  for (size_t start = surprise_ends_[game]; start > drawn;) {
    start -= games_[game].surprises[--position];
  }
  return {game, position};
}

Positions ReplayWindow::Sample(const GameInfo& info, size_t count, const v1::TrainingConfig& config,
                               Rng& rng) const {
  // Imported games have no surprises, nor have those that the first release played.
  const double surprise_share = surprise_ends_.back() > 0 ? config.surprise_share() : 0;
  Positions batch;
  while (batch.size() < count) {
    const bool by_surprise = surprise_share > 0 && rng.Uniform() < surprise_share;
    const auto [game, position] = by_surprise ? DrawBySurprise(rng) : DrawUniformly(rng);
    const size_t symmetry = config.symmetries() ? rng.Below(info.symmetries.size() + 1) : 0;
    batch.Add(info, games_[game], position,
              symmetry == 0 ? nullptr : &info.symmetries[symmetry - 1]);
  }
  return batch;
}

}  // namespace agon::alphazero
