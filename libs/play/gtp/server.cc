#include "play/gtp/server.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/host.h"
#include "base/status.h"
#include "base/stop.h"
#include "base/text.h"
#include "games/board/go.h"
#include "games/board/sgf.h"
#include "games/moves.h"
#include "play/gtp/board.h"
#include "play/gtp/clock.h"
#include "play/gtp/go_commands.h"

namespace agon::gtp {
namespace {

constexpr int kHopelessMovesToResign = 3;

// Some controllers send fractions of a second, and some a time that has run below zero.
absl::StatusOr<double> ParseNumber(const std::string& word) {
  constexpr double kLargest = 1e9;
  double number = 0;
  if (absl::SimpleAtod(word, &number) && std::isfinite(number))
    return std::clamp(number, 0.0, kLargest);
  return absl::InvalidArgumentError("syntax error");
}

class Session {
 public:
  Session(Engine& engine, const ServerOptions& options, std::ostream& warnings)
      : engine_(engine), options_(options), usual_effort_(engine.effort()), board_(engine.game()) {
    if (IsGo(game())) commands_ = GoCommands(board_, warnings);
    commands_.merge(CommonCommands());
  }

  Answer Run(const std::string& name, Words words) {
    const auto found = commands_.find(name);
    if (found == commands_.end()) return absl::InvalidArgumentError("unknown command");
    const auto& [least, most, run] = found->second;
    if (words.size() >= least && words.size() <= most) return run(words);
    return absl::InvalidArgumentError(absl::StrCat("syntax error: ", name, " takes ", least,
                                                   least == most ? "" : absl::StrCat(" to ", most),
                                                   " arguments"));
  }

 private:
  const Game& game() const { return engine_.game(); }
  int cells() const { return game().info().rows * game().info().columns; }

  Answer Play(Words words) {
    AGON_ASSIGN_OR_RETURN(const Player player, ParseColour(words[0]));
    AGON_ASSIGN_OR_RETURN(const Action action,
                          Annotate(ParseMove(game(), words[1]), "syntax error"));
    AGON_RETURN_IF_ERROR(board_.Play(player, action));
    return "";
  }

  Effort EffortFor(Player player) const {
    const std::optional<double> allowance =
        clock_.Allowance(player, (cells() - board_.moves_played()) / 2);
    if (!allowance) return usual_effort_;
    Effort effort = options_.effort_on_clock;
    effort.seconds = std::min(*allowance, effort.seconds.value_or(*allowance));
    return effort;
  }

  Analysis SearchLine(const Board::Line& line) {
    if (PassOnlySeemsSafe(game(), *line.position)) {
      // Two changes of turn forget the opponent's pass.
      const std::unique_ptr<State> open = line.position->Clone();
      GoPosition::Of(*open).SetMover(1 - open->mover());
      GoPosition::Of(*open).SetMover(line.position->mover());
      return engine_.Analyze(*open);
    }
    if (std::exchange(searched_origin_, line.origin) != line.origin) engine_.Forget();
    return engine_.Follow(*line.position, line.moves);
  }

  // A model that also counts the margin values a sure but narrow loss at only about -0.5.
  bool IsHopeless(const State& position, float value) const {
    if (value < options_.resign_below) return true;
    return options_.resign_below > -1 && value < options_.resign_below / 2 &&
           PassWouldLose(game(), position);
  }

  Analysis Think(Player player, const Board::Line& line) {
    const absl::Time start = SteadyNow();
    engine_.set_effort(EffortFor(player));
    Analysis analysis = SearchLine(line);
    clock_.Charge(player, absl::ToDoubleSeconds(SteadyNow() - start));
    return analysis;
  }

  // `for_real` plays the move, or resigns.
  Answer GenerateMove(const std::string& colour, bool for_real) {
    AGON_ASSIGN_OR_RETURN(const Player player, ParseColour(colour));
    AGON_ASSIGN_OR_RETURN(const Board::Line line, board_.TurnOf(player));
    if (line.position->outcome()) {
      if (ParseMove(game(), "pass").ok()) return "pass";
      if (line.position->Returns()[player] < 0) return "resign";
      return absl::InvalidArgumentError("the game is over");
    }
    // Its suggestion must not depend on earlier searches.
    if (!for_real) engine_.Forget();
    const Analysis analysis = Think(player, line);
    if (!for_real) return game().ActionName(analysis.best);
    int& hopeless = hopeless_moves_[player];
    hopeless = IsHopeless(*line.position, analysis.value) ? hopeless + 1 : 0;
    if (hopeless >= kHopelessMovesToResign && 2 * board_.moves_played() >= cells()) return "resign";
    AGON_RETURN_IF_ERROR(board_.Play(player, analysis.best));
    return game().ActionName(analysis.best);
  }

  Answer Undo() {
    hopeless_moves_ = {};
    AGON_RETURN_IF_ERROR(board_.Undo());
    return "";
  }

  Answer Clear() {
    hopeless_moves_ = {};
    board_.Clear();
    clock_.Restart();
    return "";
  }

  // Hex's controllers give both sides: the columns, and then the rows.
  Answer SetSize(Words words) {
    int columns = 0;
    int rows = 0;
    if (!absl::SimpleAtoi(words.front(), &columns) || !absl::SimpleAtoi(words.back(), &rows)) {
      return absl::InvalidArgumentError("syntax error");
    }
    if (columns != game().info().columns || (words.size() > 1 && rows != game().info().rows)) {
      return absl::InvalidArgumentError("unacceptable size");
    }
    return Clear();
  }

  Answer SetTime(Words words) {
    AGON_ASSIGN_OR_RETURN(const double main_seconds, ParseNumber(words[0]));
    AGON_ASSIGN_OR_RETURN(const double period_seconds, ParseNumber(words[1]));
    AGON_ASSIGN_OR_RETURN(const double moves, ParseNumber(words[2]));
    clock_.Set({main_seconds, period_seconds, static_cast<int>(moves)});
    return "";
  }

  Answer CorrectTime(Words words) {
    AGON_ASSIGN_OR_RETURN(const Player player, ParseColour(words[0]));
    AGON_ASSIGN_OR_RETURN(const double seconds, ParseNumber(words[1]));
    AGON_ASSIGN_OR_RETURN(const double moves, ParseNumber(words[2]));
    clock_.Correct(player, seconds, static_cast<int>(moves));
    return "";
  }

  Answer FinalScore() const {
    if (!board_.position().outcome()) return absl::InvalidArgumentError("cannot score");
    return GoResult(board_.position());
  }

  // Controllers send a komi whatever the game.
  static Answer IgnoreKomi(const std::string& word) {
    AGON_RETURN_IF_ERROR(ParseNumber(word).status());
    return "";
  }

  Answer ListCommands() const {
    return absl::StrJoin(commands_, "\n",
                         [](std::string* out, const auto& command) { out->append(command.first); });
  }

  // An empty line would end the answer.
  Answer ShowBoard() const {
    const std::string picture = board_.position().ToString();
    return "\n" + absl::StrJoin(absl::StrSplit(picture, '\n', absl::SkipWhitespace()), "\n");
  }

  Commands CommonCommands() {
    return {
        {"boardsize", {1, 2, [this](Words words) { return SetSize(words); }}},
        {"clear_board", {0, 0, [this](Words) { return Clear(); }}},
        {"final_score", {0, 0, [this](Words) { return FinalScore(); }}},
        {"genmove",
         {1, 1, [this](Words words) { return GenerateMove(words[0], /*for_real=*/true); }}},
        {"known_command",
         {1, 1, [this](Words words) { return commands_.contains(words[0]) ? "true" : "false"; }}},
        {"komi", {1, 1, [](Words words) { return IgnoreKomi(words[0]); }}},
        {"list_commands", {0, 0, [this](Words) { return ListCommands(); }}},
        {"name", {0, 0, [](Words) { return "Agon"; }}},
        {"play", {2, 2, [this](Words words) { return Play(words); }}},
        {"protocol_version", {0, 0, [](Words) { return "2"; }}},
        {"quit", {0, 0, [](Words) { return ""; }}},
        {"reg_genmove",
         {1, 1, [this](Words words) { return GenerateMove(words[0], /*for_real=*/false); }}},
        {"showboard", {0, 0, [this](Words) { return ShowBoard(); }}},
        {"time_left", {3, 3, [this](Words words) { return CorrectTime(words); }}},
        {"time_settings", {3, 3, [this](Words words) { return SetTime(words); }}},
        {"undo", {0, 0, [this](Words) { return Undo(); }}},
        {"version", {0, 0, [](Words) { return std::string(Version()); }}}};
  }

  Engine& engine_;
  const ServerOptions options_;
  const Effort usual_effort_;
  Board board_;
  Clock clock_;
  int64_t searched_origin_ = 0;
  std::array<int, 2> hopeless_moves_{};
  Commands commands_;
};

// Without comments and control characters.
std::vector<std::string> SplitLine(std::string line) {
  line.resize(std::min(line.size(), line.find('#')));
  std::erase_if(line, [](char c) { return c != '\t' && absl::ascii_iscntrl(c); });
  return absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

}  // namespace

void Serve(Engine& engine, const ServerOptions& options, std::istream& commands,
           std::ostream& answers, std::ostream& warnings) {
  Session session(engine, options, warnings);
  for (std::string line; std::getline(commands, line);) {
    std::vector<std::string> words = SplitLine(line);
    if (words.empty()) continue;
    if (!std::ranges::all_of(words[0], absl::ascii_isdigit)) words.emplace(words.begin());
    words.resize(std::max<size_t>(words.size(), 2));
    const std::string& id = words[0];
    const Answer answer = session.Run(words[1], Words(words).subspan(2));
    answers << (answer.ok() ? '=' : '?') << id << ' '
            << (answer.ok() ? *answer : OnOneLine(answer.status().message())) << "\n\n"
            << std::flush;
    if (answer.ok() && words[1] == "quit") break;
  }
}

}  // namespace agon::gtp
