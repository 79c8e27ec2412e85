#include "methods/alphazero/ladder.h"

#include <algorithm>

#include "methods/alphazero/task_kinds.h"

namespace agon::alphazero {
namespace {

// A gain of more Elo than this, over however many rungs, is taken for progress.
constexpr double kClearGain = 30;

Ratings RatingsOf(const Ladder& ladder) {
  if (!ladder.has_top()) return {};
  return {{ladder.ratings().begin(), ladder.ratings().end()},
          {ladder.covariances().begin(), ladder.covariances().end()}};
}

void NoteGain(double gain, Ladder& ladder) {
  const double recent = ladder.recent_gain() + gain;
  ladder.set_recent_gain(recent > kClearGain ? 0 : recent);
  ladder.set_flat_evaluations(recent > kClearGain ? 0 : ladder.flat_evaluations() + 1);
}

}  // namespace

// The ratings' players are the anchor, the other opponents, the last rung and the new one.
void Climb(const v1::AlphaZeroState::Model& model, const v1::EvaluationConfig& config,
           const std::map<std::string, MatchTally>& matches, Ladder& ladder) {
  Ratings ratings = RatingsOf(ladder);
  const int below = ratings.size() - 1;
  std::vector<std::string> played;
  std::ranges::copy_if(config.opponents(), std::back_inserter(played),
                       [&](const std::string& name) { return matches.contains(name); });
  if (!ladder.has_top()) {
    ladder.add_opponents(played.empty() ? absl::StrCat("generation ", model.generation())
                                        : played[0]);
  }
  // Until it is removed, the last rung has an empty name among the opponents.
  std::vector<std::string> names(ladder.opponents().begin(), ladder.opponents().end());
  names.resize(ratings.size());
  for (const std::string& name : played) {
    if (std::ranges::count(names, name) > 0) continue;
    names.push_back(name);
    ladder.add_opponents(name);
    ratings.Add(below);
  }
  const int top = ratings.Add(below);

  std::vector<Ratings::Pairing> pairings;
  for (const std::string& name : played) {
    const auto player = static_cast<int>(std::ranges::find(names, name) - names.begin());
    pairings.push_back(matches.at(name).AsPairing(top, player));
  }
  if (matches.contains(kLadderOpponent))
    pairings.push_back(matches.at(kLadderOpponent).AsPairing(top, below));
  // A model that is the anchor draws with itself, however often it plays.
  constexpr double kEndlessGames = 1e7;
  if (pairings.empty() && !ladder.has_top()) pairings.push_back({top, 0, 0.5, kEndlessGames});
  ratings.Observe(pairings);

  if (ladder.has_top()) {
    NoteGain(ratings.Lead(top, below).estimate, ladder);
    ratings.Remove(below);
  }
  *ladder.mutable_top() = model;
  ladder.mutable_ratings()->Assign(ratings.means().begin(), ratings.means().end());
  ladder.mutable_covariances()->Assign(ratings.covariances().begin(), ratings.covariances().end());
}

Interval TopRating(const Ladder& ladder) {
  return RatingsOf(ladder).Lead(ladder.ratings_size() - 1);
}

std::string AnchorOf(const Ladder& ladder) { return ladder.opponents(0); }

Json LadderAsJson(const Ladder& ladder) {
  const Interval elo = TopRating(ladder);
  Json json = {{"generation", ladder.top().generation()},
               {"anchor", AnchorOf(ladder)},
               {"elo", elo.estimate},
               {"low", elo.low},
               {"high", elo.high}};
  const Ratings ratings = RatingsOf(ladder);
  for (int i = 0; i < ladder.opponents_size(); ++i)
    json["opponents"][ladder.opponents(i)] = ratings.Lead(i).estimate;
  return json;
}

}  // namespace agon::alphazero
