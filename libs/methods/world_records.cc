#include "methods/world_records.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "absl/strings/str_join.h"

namespace agon {
namespace {

void RecordStep(const WorldEpisode& episode, v1::GameRecord& record) {
  for (int i = 0; i < episode.players(); ++i) {
    record.add_actions(episode.joint_action()[i]);
    record.add_scores(static_cast<float>(episode.ending().shaped_returns[i]));
  }
}

void RecordEnd(const WorldEpisode& episode, Payment scored, v1::GameRecord& record) {
  const Ending& ending = episode.ending();
  int pattern = 0;
  for (int i = 0; i < episode.players(); ++i) {
    pattern |= static_cast<int>(ending.last_step.satisfied[i]) << i;
    record.add_returns(static_cast<float>(ending.Return(i, scored)));
  }
  record.set_outcome(PatternName(pattern, episode.players()));
  record.set_end_reason(ending.last_step.ended_early ? "rules" : "horizon");
}

}  // namespace

std::string PatternName(int pattern, int agents) {
  std::string name;
  for (int i = 0; i < agents; ++i) name += (pattern >> i & 1) != 0 ? '1' : '0';
  return name;
}

void PlayOutWorld(Table& table, Payment scored, v1::GameRecord& record) {
  const auto& episode = static_cast<const WorldEpisode&>(*table.episode);
  record.set_chance_seed(episode.state().seed);
  table.watcher = [&](Policy& /*chooser*/, Action /*action*/) {
    if (episode.player() == 0) RecordStep(episode, record);
  };
  table.PlayOut();
  RecordEnd(episode, scored, record);
}

absl::StatusOr<Json> DescribeRecord(const TemporalGame& game, Payment scored,
                                    const v1::GameRecord& record, bool with_boards) {
  const auto fault = [&](std::string_view what) {
    return absl::DataLossError(absl::StrCat("game ", record.id(), ": ", what));
  };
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
  RecordEnd(episode, scored, replayed);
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

}  // namespace agon
