#include "tools/cli/terminal_game.h"

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "games/moves.h"
#include "play/game_episode.h"

namespace agon {
namespace {

// A person's side of a game.
class Person final : public Policy {
 public:
  explicit Person(Engine& engine) : engine_(engine) {}

  // Asks until a legal move is typed. To quit or to go back, it leaves the episode.
  Action Act(Turn& turn) override {
    const State& state = *turn.position();
    takes_back_ = false;
    std::cout << '\n' << state.ToString();
    while (true) {
      std::cout << "Your move: " << std::flush;
      std::string line;
      if (!std::getline(std::cin, line)) return kLeave;
      const std::string_view word = absl::StripAsciiWhitespace(line);
      if (word == "quit") return kLeave;
      if (word == "hint") {
        Hint(state);
      } else if (word == "undo" && moves_ == 0) {
        std::cout << "You have made no move to take back.\n";
      } else if (word == "undo") {
        --moves_;
        takes_back_ = true;
        return kLeave;
      } else if (const absl::StatusOr<Action> action = LegalMove(state, word); action.ok()) {
        ++moves_;
        return *action;
      } else {
        std::cout << action.status().message() << '\n';
      }
    }
  }

  // Whether it last left the episode to take a move back.
  bool takes_back() const { return takes_back_; }

 private:
  void Hint(const State& state) {
    const SearchResult result = engine_.Analyze(state);
    std::cout << absl::StrFormat("Agon would play %s (your value: %+.2f%s)\n",
                                 engine_.game().ActionName(result.best),
                                 engine_.ExpectedReturn(result), result.proven ? ", proven" : "");
  }

  absl::StatusOr<Action> LegalMove(const State& state, std::string_view word) const {
    AGON_ASSIGN_OR_RETURN(const Action action, ParseMove(engine_.game(), word));
    AGON_RETURN_IF_ERROR(PlayIfLegal(engine_.game(), *state.Clone(), action));
    return action;
  }

  Engine& engine_;
  int moves_ = 0;
  bool takes_back_ = false;
};

// A game in the terminal, between a person and an engine in every other seat.
class TerminalGame {
 public:
  TerminalGame(const std::shared_ptr<Engine>& engine, Player seat)
      : engine_(*engine), person_(std::make_shared<Person>(*engine)) {
    table_.policies.assign(engine->game().info().players, engine);
    table_.policies[seat] = person_;
    table_.watcher = [this](Policy& chooser, Action action) { Narrate(chooser, action); };
  }

  // Returns the last position. A move that is taken back starts a new episode from before it.
  const State& Play(Rng dice) {
    do {
      GameStart start{.chance_seed = dice.Next()};
      if (!before_own_moves_.empty()) {
        for (const PlayedMove& move : moves().first(before_own_moves_.back()))
          start.opening.push_back(move.action);
        before_own_moves_.pop_back();
      }
      table_.episode = std::make_unique<GameEpisode>(engine_.game(), start);
      narrated_ = start.opening.size();
      NarrateChance();
      table_.PlayOut();
    } while (person_->takes_back());
    return *table_.episode->position();
  }

 private:
  std::span<const PlayedMove> moves() {
    return static_cast<GameEpisode&>(*table_.episode).played().moves;
  }

  void Narrate(Policy& chooser, Action action) {
    if (&chooser == person_.get()) {
      before_own_moves_.push_back(narrated_);
    } else {
      const std::string name = table_.policies.size() == 2
                                   ? "Agon"
                                   : absl::StrCat("Agon, as the ", SeatName(mover_), " player,");
      std::cout << absl::StrFormat("%s plays %s (its value: %+.2f)\n", name,
                                   engine_.game().ActionName(action),
                                   engine_.ExpectedReturn(chooser.TakeSearch()));
    }
    ++narrated_;
    NarrateChance();
  }

  void NarrateChance() {
    for (; narrated_ < moves().size(); ++narrated_) {
      std::cout << "Chance gives " << engine_.game().ActionName(moves()[narrated_].action) << '\n';
    }
    if (!table_.episode->over()) mover_ = table_.episode->player();
  }

  Engine& engine_;
  std::shared_ptr<Person> person_;
  Table table_;
  // How many moves had been played before each of the person's.
  std::vector<size_t> before_own_moves_;
  size_t narrated_ = 0;
  Player mover_ = 0;
};

}  // namespace

std::unique_ptr<State> PlayInTerminal(const std::shared_ptr<Engine>& engine, Player seat,
                                      uint64_t dice_seed) {
  return TerminalGame(engine, seat).Play(Rng(dice_seed)).Clone();
}

}  // namespace agon
