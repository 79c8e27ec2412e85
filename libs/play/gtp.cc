#include "play/gtp.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/host.h"
#include "base/status.h"
#include "base/text.h"
#include "games/board/go.h"
#include "games/board/sgf.h"
#include "games/moves.h"
#include "games/registry.h"

namespace agon {
namespace {

using Words = std::span<const std::string>;
using Answer = absl::StatusOr<std::string>;

absl::StatusOr<Player> ParseColour(const std::string& word) {
  const std::string colour = absl::AsciiStrToLower(word);
  if (colour == "b" || colour == "black") return 0;
  if (colour == "w" || colour == "white") return 1;
  return absl::InvalidArgumentError("syntax error: the colour must be black or white");
}

// One game of Go, which GTP lets either colour move in at any time.
class Session {
 public:
  Session(Engine& engine, std::ostream& warnings)
      : engine_(engine), warnings_(warnings), game_(&engine.game()) {}

  Answer Run(const std::string& name, Words words) {
    const auto found = commands_.find(name);
    if (found == commands_.end()) return absl::InvalidArgumentError("unknown command");
    if (words.size() != found->second.arguments) {
      return absl::InvalidArgumentError(
          absl::StrCat("syntax error: ", name, " takes ", found->second.arguments, " arguments"));
    }
    return found->second.run(words);
  }

 private:
  struct Handler {
    size_t arguments;
    std::function<Answer(Words)> run;
  };

  std::unique_ptr<State> Position(std::span<const Action> actions) const {
    std::unique_ptr<State> state = game_->NewState();
    for (const Action action : actions) state->Play(action);
    return state;
  }

  Action pass() const { return game_->info().num_actions - 1; }

  // The moves so far, made to end with `player` to move. The other side passes if need be, and
  // two passes in a row are forgotten, so that play can go on after them.
  std::vector<Action> TurnOf(Player player) const {
    std::vector<Action> actions = lines_.back();
    const auto drop_two_passes = [&] {
      if (actions.size() >= 2 && actions.back() == pass() && actions.end()[-2] == pass()) {
        actions.resize(actions.size() - 2);
      }
    };
    drop_two_passes();
    if (std::ssize(actions) % 2 != player && !Position(actions)->outcome())
      actions.push_back(pass());
    drop_two_passes();
    return actions;
  }

  Answer Play(Words words) {
    AGON_ASSIGN_OR_RETURN(const Player player, ParseColour(words[0]));
    const absl::StatusOr<Action> action = ParseMove(*game_, words[1]);
    if (!action.ok()) return Annotate(action.status(), "syntax error");
    std::vector<Action> actions = TurnOf(player);
    const std::unique_ptr<State> state = Position(actions);
    if (!state->outcome()) {
      if (!PlayIfLegal(*game_, *state, *action).ok()) {
        return absl::InvalidArgumentError("illegal move");
      }
      actions.push_back(*action);
    } else if (*action != pass()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "illegal move: the game has reached its cap of ", game_->info().move_cap, " moves"));
    }
    lines_.push_back(std::move(actions));
    return "";
  }

  Answer GenerateMove(Words words) {
    AGON_ASSIGN_OR_RETURN(const Player player, ParseColour(words[0]));
    const std::unique_ptr<State> state = Position(TurnOf(player));
    // Only a pass that the opponent has really just made lets the engine end the game.
    const std::vector<Action>& line = lines_.back();
    if (line.empty() || line.back() != pass() || std::ssize(line) % 2 != player)
      ForgetPasses(*state);
    std::string move = game_->ActionName(state->outcome() ? pass() : engine_.Analyze(*state).best);
    AGON_RETURN_IF_ERROR(Play(std::array{words[0], move}).status());
    return move;
  }

  Answer Undo() {
    if (lines_.size() == 1) return absl::InvalidArgumentError("cannot undo");
    lines_.pop_back();
    return "";
  }

  Answer Clear() {
    lines_.resize(1);
    return "";
  }

  Answer SetSize(const std::string& word) {
    int size = 0;
    if (!absl::SimpleAtoi(word, &size)) return absl::InvalidArgumentError("syntax error");
    if (size != game_->info().rows) return absl::InvalidArgumentError("unacceptable size");
    return Clear();
  }

  Answer SetKomi(const std::string& word) {
    double komi = 0;
    if (!absl::SimpleAtod(word, &komi)) return absl::InvalidArgumentError("syntax error");
    const Game& trained = engine_.game();
    const double usual = Komi(trained);
    AGON_ASSIGN_OR_RETURN(
        other_komi_,
        LoadGame(absl::StrReplaceAll(
            trained.info().spec, {{absl::StrCat("komi=", usual), absl::StrCat("komi=", komi)}})));
    game_ = other_komi_.get();
    if (komi != usual) warnings_ << "agon: the model was trained with a komi of " << usual << '\n';
    return "";
  }

  Answer ListCommands() const {
    return absl::StrJoin(commands_, "\n",
                         [](std::string* out, const auto& command) { out->append(command.first); });
  }

  // An empty line would end the answer.
  Answer ShowBoard() const {
    return absl::StrCat("\n",
                        absl::StripTrailingAsciiWhitespace(Position(lines_.back())->ToString()));
  }

  Engine& engine_;
  std::ostream& warnings_;
  const Game* game_;
  std::unique_ptr<Game> other_komi_;
  // The alternating moves that lead to each position so far, from the empty board on.
  std::vector<std::vector<Action>> lines_{1};
  const std::map<std::string, Handler> commands_ = {
      {"boardsize", {1, [this](Words words) { return SetSize(words[0]); }}},
      {"clear_board", {0, [this](Words) { return Clear(); }}},
      {"final_score", {0, [this](Words) { return GoResult(*Position(lines_.back())); }}},
      {"genmove", {1, [this](Words words) { return GenerateMove(words); }}},
      {"known_command",
       {1, [this](Words words) { return commands_.contains(words[0]) ? "true" : "false"; }}},
      {"komi", {1, [this](Words words) { return SetKomi(words[0]); }}},
      {"list_commands", {0, [this](Words) { return ListCommands(); }}},
      {"name", {0, [](Words) { return "Agon"; }}},
      {"play", {2, [this](Words words) { return Play(words); }}},
      {"protocol_version", {0, [](Words) { return "2"; }}},
      {"quit", {0, [](Words) { return ""; }}},
      {"showboard", {0, [this](Words) { return ShowBoard(); }}},
      {"undo", {0, [this](Words) { return Undo(); }}},
      {"version", {0, [](Words) { return std::string(Version()); }}}};
};

// Without comments and control characters.
std::vector<std::string> SplitLine(std::string line) {
  line.resize(std::min(line.size(), line.find('#')));
  std::erase_if(line, [](char c) { return c != '\t' && absl::ascii_iscntrl(c); });
  return absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

}  // namespace

void ServeGtp(Engine& engine, std::istream& commands, std::ostream& answers,
              std::ostream& warnings) {
  Session session(engine, warnings);
  for (std::string line; std::getline(commands, line);) {
    std::vector<std::string> words = SplitLine(line);
    if (words.empty()) continue;
    if (!std::ranges::all_of(words[0], absl::ascii_isdigit)) words.emplace(words.begin());
    words.resize(std::max<size_t>(words.size(), 2));
    const std::string& id = words[0];
    const Answer answer = session.Run(words[1], Words(words).subspan(2));
    answers << (answer.ok() ? '=' : '?') << id << ' '
            << (answer.ok() ? *answer : answer.status().message()) << "\n\n"
            << std::flush;
    if (answer.ok() && words[1] == "quit") break;
  }
}

}  // namespace agon
