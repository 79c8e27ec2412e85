#include <algorithm>

#include "agon/rng.h"
#include "base/random.h"
#include "games/random_play.h"
#include "plugins/python/hosted_games.h"

namespace agon::python {
namespace {

class HostedGame final : public Game {
 public:
  HostedGame(Hosted rules, GameInfo info, std::shared_ptr<const std::vector<std::string>> names)
      : Game(std::move(info)), rules_(std::move(rules)), names_(std::move(names)) {}

  std::unique_ptr<State> NewState() const override;
  std::string ActionName(Action action) const override { return names_->at(action); }

  const Hosted& rules() const { return rules_; }

 private:
  Hosted rules_;
  std::shared_ptr<const std::vector<std::string>> names_;
};

// A history, and what has been asked about it. Playing asks nothing, so a search that goes down its
// tree pays only for the leaf. The host has checked the ranges and sizes of all that it gives.
class HostedState final : public CopyableState<HostedState>, public PlaysOutAtOnce {
 public:
  explicit HostedState(const HostedGame& game) : CopyableState(game.info()), game_(&game) {}

  const std::vector<Action>& history() const { return history_; }

  Player mover() const override { return Known().mover; }
  void LegalActions(std::vector<Action>& actions) const override { actions = Known().legal; }

  double ChanceWeight(Action action) const override {
    const std::vector<Action>& legal = Known().legal;
    return Known().probabilities.at(std::ranges::lower_bound(legal, action) - legal.begin());
  }

  PerPlayer<double> Returns() const override { return Known().returns; }

  PerPlayer<float> AllScores() const override {
    if (!game_->info().payoffs) return State::AllScores();
    PerPlayer<float> scores{};
    std::ranges::copy(Known().returns, scores.begin());
    return scores;
  }

  std::string ToString() const override { return Text(Question::kPicture); }
  std::string Observation(Player player) const override {
    return Text(Question::kObservation, player);
  }
  std::string InformationState(Player player) const override {
    return Text(Question::kInformationState, player);
  }

  bool HasWinningAction() const override {
    Answer answer = game_->rules().Ask(Question::kWinningAction, history_);
    const bool wins = answer.Take<uint8_t>() != 0;
    encoding_ = answer.TakeBytes(game_->info().encoding_size());
    return wins;
  }

  void Encode(std::span<uint8_t> encoding) const override {
    std::ranges::copy(Encoding(), encoding.begin());
  }

  uint64_t Hash() const override {
    const bool by_chance = mover() == kChance;
    uint64_t hash = by_chance ? 0 : std::hash<std::string>()(Encoding()) + mover();
    for (const Action action : by_chance ? history_ : Known().legal) hash = Mix(hash + action + 1);
    return hash;
  }

  void PlayOut(Rng& rng) override {
    const auto seed = static_cast<int32_t>(rng.Below(INT32_MAX));
    Answer answer = game_->rules().Ask(Question::kPlayOut, history_, seed);
    while (!answer.rest().empty()) Play(answer.Take<int32_t>());
  }

 private:
  struct Position {
    Player mover = kNobody;
    std::vector<Action> legal;
    std::vector<double> probabilities;  // If chance moves.
    PerPlayer<double> returns{};        // 0 before the end.
  };

  void Apply(Action action) override {
    history_.push_back(action);
    position_.reset();
    encoding_.clear();
  }

  std::optional<Outcome> OutcomeByRules() const override {
    if (mover() != kNobody) return std::nullopt;
    // A winner has more than every other player or, if it plays alone, more than nothing.
    const auto returns = std::span(Known().returns).first(players());
    const auto best = std::ranges::max_element(returns);
    const bool won = players() == 1 ? *best > 0 : std::ranges::count(returns, *best) == 1;
    return Outcome{won ? static_cast<Player>(best - returns.begin()) : kNobody, "rules"};
  }

  const Position& Known() const {
    if (position_) return *position_;
    Answer answer = game_->rules().Ask(Question::kPosition, history_);
    Position position{.mover = answer.Take<int32_t>()};
    position.legal = answer.Take<int32_t>(answer.Take<uint32_t>());
    if (position.mover == kChance) {
      position.probabilities = answer.Take<double>(position.legal.size());
    } else if (position.mover == kNobody) {
      std::ranges::copy(answer.Take<double>(players()), position.returns.begin());
    }
    return position_.emplace(std::move(position));
  }

  const std::string& Encoding() const {
    if (encoding_.empty()) {
      encoding_ = game_->rules()
                      .Ask(Question::kEncoding, history_)
                      .TakeBytes(game_->info().encoding_size());
    }
    return encoding_;
  }

  std::string Text(Question question, Player player = 0) const {
    return std::string(game_->rules().Ask(question, history_, player).rest());
  }

  const HostedGame* game_;
  std::vector<Action> history_;
  mutable std::optional<Position> position_;
  mutable std::string encoding_;
};

std::unique_ptr<State> HostedGame::NewState() const { return std::make_unique<HostedState>(*this); }

}  // namespace

std::unique_ptr<Game> MakeHostedGame(Hosted rules, GameInfo info,
                                     std::shared_ptr<const std::vector<std::string>> action_names) {
  return std::make_unique<HostedGame>(std::move(rules), std::move(info), std::move(action_names));
}

const std::vector<Action>* HistoryIfHosted(const State& state) {
  const auto* hosted = dynamic_cast<const HostedState*>(&state);
  return hosted == nullptr ? nullptr : &hosted->history();
}

}  // namespace agon::python
