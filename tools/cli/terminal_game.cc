#include "tools/cli/terminal_game.h"

#include <iostream>

#include "absl/strings/ascii.h"
#include "base/random.h"
#include "base/status.h"
#include "games/moves.h"
#include "play/game_episode.h"

namespace agon {
namespace {

// A person's side of a game.
class Person final : public Policy {
 public:
  explicit Person(Opponent& opponent) : opponent_(opponent) {}

  // Asks until a legal move is typed. To quit or to go back, it leaves the episode.
  Action Act(Turn& turn) override {
    const State& state = *turn.position();
    takes_back_ = false;
    std::cout << '\n' << state.Observation(turn.player());
    while (true) {
      std::cout << "Your move: " << std::flush;
      std::string line;
      if (!std::getline(std::cin, line)) return kLeave;
      const std::string_view word = absl::StripAsciiWhitespace(line);
      if (word == "quit") return kLeave;
      if (word == "hint") {
        std::cout << "Agon would play " << opponent_.Hint(turn) << '\n';
      } else if (word == "undo" && moves_ == 0) {
        std::cout << "You have made no move to take back.\n";
      } else if (word == "undo") {
        --moves_;
        takes_back_ = true;
        return kLeave;
      } else if (const absl::StatusOr<Action> action = LegalMove(opponent_.game(), state, word);
                 action.ok()) {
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
  Opponent& opponent_;
  int moves_ = 0;
  bool takes_back_ = false;
};

// A game in the terminal, between a person and the opponent in every other seat.
class TerminalGame {
 public:
  TerminalGame(Opponent& opponent, Player seat)
      : opponent_(opponent), person_(std::make_shared<Person>(opponent)) {
    for (Player player = 0; player < opponent.game().info().players; ++player) {
      table_.policies.push_back(opponent.PolicyFor(player));
    }
    table_.policies[seat] = person_;
    table_.watcher = [this](Policy& chooser, Action action) { Narrate(chooser, action); };
  }

  // Returns the last position. A move that is taken back starts a new episode from before it.
  const State& Play(Rng dice) {
    do {
      GameStart start{.chance_seed = dice.Next()};
      start.seed = DeriveSeed(start.chance_seed, "policies");
      if (!before_own_moves_.empty()) {
        for (const PlayedMove& move : moves().first(before_own_moves_.back()))
          start.opening.push_back(move.action);
        before_own_moves_.pop_back();
      }
      table_.episode = std::make_unique<GameEpisode>(opponent_.game(), start);
      narrated_ = start.opening.size();
      NarrateChance();
      table_.PlayOut();
    } while (person_->takes_back());
    return *table_.episode->position();
  }

 private:
  bool all_is_seen() const { return !opponent_.game().info().hidden_information; }

  std::span<const PlayedMove> moves() const {
    return static_cast<GameEpisode&>(*table_.episode).played().moves;
  }

  void Narrate(Policy& chooser, Action action) {
    if (&chooser == person_.get()) {
      before_own_moves_.push_back(narrated_);
    } else if (all_is_seen()) {
      const std::string name = table_.policies.size() == 2
                                   ? "Agon"
                                   : absl::StrCat("Agon, as the ", SeatName(mover_), " player,");
      std::cout << name << " plays " << opponent_.game().ActionName(action)
                << opponent_.RemarkOn(chooser) << '\n';
    }
    ++narrated_;
    NarrateChance();
  }

  void NarrateChance() {
    for (; narrated_ < moves().size(); ++narrated_) {
      if (!all_is_seen()) continue;
      std::cout << "Chance gives " << opponent_.game().ActionName(moves()[narrated_].action)
                << '\n';
    }
    if (!table_.episode->over()) mover_ = table_.episode->player();
  }

  Opponent& opponent_;
  std::shared_ptr<Person> person_;
  Table table_;
  // How many moves had been played before each of the person's.
  std::vector<size_t> before_own_moves_;
  size_t narrated_ = 0;
  Player mover_ = 0;
};

}  // namespace

std::unique_ptr<State> PlayInTerminal(Opponent& opponent, Player seat, uint64_t seed) {
  return TerminalGame(opponent, seat).Play(Rng(seed)).Clone();
}

}  // namespace agon
