#include "methods/temporal/episode_records.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "absl/strings/str_join.h"

namespace agon::temporal {
namespace {

void RecordStep(const WorldEpisode& episode, v1::GameRecord& record) {
  for (int i = 0; i < episode.players(); ++i) {
    record.add_actions(episode.joint_action()[i]);
    record.add_scores(static_cast<float>(episode.ending().shaped_returns[i]));
  }
}

void RecordEnd(const Setup& setup, const Ending& ending, v1::GameRecord& record) {
  int pattern = 0;
  for (int i = 0; i < setup.game.agents(); ++i) {
    pattern |= static_cast<int>(ending.last_step.satisfied[i]) << i;
    record.add_returns(static_cast<float>(ending.Return(i, setup.scored)));
  }
  record.set_outcome(PatternName(pattern, setup.game.agents()));
  record.set_end_reason(ending.last_step.ended_early ? "rules" : "horizon");
}

}  // namespace

std::string PatternName(int pattern, int agents) {
  std::string name;
  for (int i = 0; i < agents; ++i) name += (pattern >> i & 1) != 0 ? '1' : '0';
  return name;
}

Ending PlayAndRecord(const Setup& setup, const Strategies& strategies, uint64_t seed,
                     v1::GameRecord& record) {
  record.set_chance_seed(seed);
  const Ending ending = PlayEpisode(setup.game, strategies, seed, [&](const WorldEpisode& episode) {
    RecordStep(episode, record);
  });
  RecordEnd(setup, ending, record);
  return ending;
}

absl::StatusOr<Json> DescribeRecord(const Setup& setup, const v1::GameRecord& record,
                                    bool with_boards) {
  const auto fault = [&](std::string_view what) {
    return absl::DataLossError(absl::StrCat("game ", record.id(), ": ", what));
  };
  const TemporalGame& game = setup.game;
  const size_t agents = game.agents();
  v1::GameRecord replayed = record;
  replayed.clear_actions();
  replayed.clear_scores();
  replayed.clear_returns();
  Json json = {{"moves", Json::array()}, {"scores", Json::array()}};
  WorldEpisode episode(game, Payment::kShaped, game.Start(record.chance_seed()));
  const auto draw = [&] {
    if (with_boards) json["boards"].push_back(game.world().ToString(episode.state().state.data()));
  };
  draw();
  double magnitude = 0;
  const Ending& ending = episode.ending();
  for (std::span<const int> rest = record.actions(); !ending.last_step.last;
       rest = rest.subspan(agents)) {
    if (rest.size() < agents) return fault("it stops before the end of the episode");
    std::vector<std::string_view> names;
    for (int i = 0; i < game.agents(); ++i) {
      if (!std::ranges::binary_search(episode.LegalActions(), rest[i])) {
        return fault("it holds an unknown action, or an illegal one");
      }
      names.emplace_back(game.world().info().actions[i][rest[i]]);
      for (const Payout& payout : episode.Play(rest[i])) magnitude += std::abs(payout.reward);
    }
    RecordStep(episode, replayed);
    draw();
    json["moves"].push_back(absl::StrJoin(names, "/"));
    json["scores"].push_back(
        std::vector(ending.shaped_returns.begin(), ending.shaped_returns.begin() + agents));
  }
  RecordEnd(setup, ending, replayed);
  // A stored sum may be of rewards that were each rounded to a float.
  const auto close = [&](float a, float b) {
    return std::abs(a - b) <= 2 * FLT_EPSILON * magnitude;
  };
  if (std::ranges::equal(replayed.scores(), record.scores(), close) &&
      std::ranges::equal(replayed.returns(), record.returns(), close)) {
    *replayed.mutable_scores() = record.scores();
    *replayed.mutable_returns() = record.returns();
  }
  if (replayed.SerializeAsString() == record.SerializeAsString()) return json;
  return fault("its length, scores or result differ from the rules'");
}

}  // namespace agon::temporal
