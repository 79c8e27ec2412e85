#include "tools/cli/browser_game.h"

#include <iostream>

#include "base/json.h"
#include "base/random.h"
#include "base/stop.h"
#include "games/moves.h"
#include "play/game_episode.h"
#include "report/page.h"
#include "tools/cli/private_page.h"

namespace agon {
namespace {

// A person's seat. The game waits there for the page's next request.
class AwaitedPerson final : public Policy {
 public:
  Action Act(Turn& /*turn*/) override { return kLeave; }
};

class BrowserGame {
 public:
  BrowserGame(Opponent& opponent, Player seat, uint64_t seed)
      : opponent_(opponent), seat_(seat), dice_(seed) {
    Start({});
  }

  // Answers with the game as it then is.
  Json Handle(const std::string& command, const std::string& argument) {
    const absl::Status status = Run(command, argument);
    if (!status.ok()) remark_ = status.message();
    return Describe();
  }

 private:
  const Game& game() const { return opponent_.game(); }
  GameEpisode& episode() const { return static_cast<GameEpisode&>(*table_.episode); }

  void Start(std::vector<Action> opening) {
    table_ = {std::make_unique<GameEpisode>(
        game(), GameStart{std::move(opening), dice_.Next(), dice_.Next()})};
    for (Player player = 0; player < game().info().players; ++player) {
      table_.policies.push_back(player == seat_ ? std::make_shared<AwaitedPerson>()
                                                : opponent_.PolicyFor(player));
    }
    table_.watcher = [this](Policy& chooser, Action action) {
      if (game().info().hidden_information) return;
      remark_ = absl::StrCat("Agon plays ", game().ActionName(action), opponent_.RemarkOn(chooser));
    };
    table_.PlayOut();
  }

  absl::Status Run(const std::string& command, const std::string& argument) {
    if (command == "state") return absl::OkStatus();
    remark_.clear();
    if (command == "new") return NewGame(argument);
    if (command == "undo") return Undo();
    if (episode().over()) return absl::InvalidArgumentError("The game is over.");
    if (command == "move") return Move(argument);
    if (command != "hint") return absl::InvalidArgumentError("There is no such command.");
    remark_ = "Agon would play " + opponent_.Hint(episode());
    return absl::OkStatus();
  }

  absl::Status NewGame(const std::string& seat) {
    for (Player player = 0; player < game().info().players; ++player) {
      if (SeatName(player) == seat) seat_ = player;
    }
    before_own_moves_.clear();
    Start({});
    return absl::OkStatus();
  }

  absl::Status Undo() {
    if (before_own_moves_.empty())
      return absl::InvalidArgumentError("You have made no move to take back.");
    std::vector<Action> moves = episode().History();
    moves.resize(before_own_moves_.back());
    before_own_moves_.pop_back();
    Start(std::move(moves));
    return absl::OkStatus();
  }

  absl::Status Move(const std::string& name) {
    AGON_ASSIGN_OR_RETURN(const Action action, LegalMove(game(), *episode().position(), name));
    before_own_moves_.push_back(episode().History().size());
    episode().Play(action);
    table_.PlayOut();
    return absl::OkStatus();
  }

  std::vector<std::string> NamesOf(std::span<const Action> actions) const {
    std::vector<std::string> names;
    for (const Action action : actions) names.push_back(game().ActionName(action));
    return names;
  }

  Json Describe() const {
    const State& state = *episode().position();
    const bool over = episode().over();
    const bool all_is_seen = over || !game().info().hidden_information;
    Json json = {
        {"game", game().info().spec},
        {"seat", SeatName(seat_)},
        {"board", all_is_seen ? state.ToString() : state.Observation(seat_)},
        {"moves", NamesOf(all_is_seen ? episode().History() : std::vector<Action>())},
        {"legal_moves", NamesOf(over ? std::span<const Action>() : episode().LegalActions())},
        {"remark", remark_},
        {"verdict", over ? Verdict(game(), state, seat_) : ""}};
    for (Player player = 0; player < game().info().players; ++player)
      json["seats"].push_back(SeatName(player));
    return json;
  }

  Opponent& opponent_;
  Player seat_;
  Rng dice_;
  Table table_;
  // How many moves had been played before each of the person's.
  std::vector<size_t> before_own_moves_;
  std::string remark_;
};

}  // namespace

absl::Status PlayInBrowser(Opponent& opponent, Player seat, uint64_t seed, int port) {
  BrowserGame game(opponent, seat, seed);
  CatchStopSignals();
  const auto answer = [&](const std::string& command, const std::string& argument) {
    return Dump(game.Handle(command, argument));
  };
  AGON_ASSIGN_OR_RETURN(const auto page, PrivatePage::Serve(kPlayPage, port, answer));
  std::cout << page->address() << '\n' << std::flush;
  std::cerr << "Open that address, and keep it to yourself. Ctrl-C ends the game.\n";
  WaitForStopSignal();
  return absl::OkStatus();
}

}  // namespace agon
