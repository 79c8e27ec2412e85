#include "methods/alphazero/imported_games.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "games/board/go.h"
#include "games/board/sgf_reader.h"
#include "games/chance.h"
#include "games/moves.h"
#include "search/values.h"
#include "spdlog/spdlog.h"

namespace agon::alphazero {
namespace {

using Imported = v1::ImportedGames::Game;

constexpr int64_t kMostImportedBytes = 512 << 20;
constexpr int64_t kMostFaultsNamed = 100;

// The winner by a result such as B+R, 0-1 or Draw. Nothing for any other text.
std::optional<Player> WinnerBy(std::string_view result) {
  const std::string text = absl::AsciiStrToLower(result);
  if (text.starts_with("b+") || text == "1-0") return 0;
  if (text.starts_with("w+") || text == "0-1") return 1;
  if (text == "draw" || text == "jigo" || text == "1/2-1/2" || text == "½-½") return kNobody;
  return std::nullopt;
}

Imported WithReturns(const GameInfo& info, std::span<const Action> actions,
                     const PerPlayer<double>& returns) {
  Imported imported;
  imported.mutable_actions()->Assign(actions.begin(), actions.end());
  imported.mutable_returns()->Assign(returns.begin(), returns.begin() + info.players);
  return imported;
}

// People leave dead stones on the board, so only the written result counts.
absl::StatusOr<Imported> FromSgf(const Game& game, const SgfGame& sgf) {
  const GameInfo& info = game.info();
  if (sgf.size != info.rows)
    return absl::InvalidArgumentError(absl::StrCat("its size is ", sgf.size));
  // A point of komi changes few results, and records differ by that with their way of counting.
  if (sgf.komi && std::abs(*sgf.komi - Komi(game)) > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("its komi is ", *sgf.komi, ", but the game's is ", Komi(game)));
  }
  const std::optional<Player> winner = sgf.result == "0" ? kNobody : WinnerBy(sgf.result);
  if (!winner) return absl::InvalidArgumentError("it has no result");
  const std::unique_ptr<State> state = game.NewState();
  std::vector<Action> actions;
  for (const auto& [kind, player, action] : sgf.steps) {
    if (state->outcome()) break;
    if (kind == SgfGame::Step::Kind::kSetStone)
      return absl::InvalidArgumentError("it sets up stones, as for a handicap");
    if (player != state->mover())
      return absl::InvalidArgumentError(
          absl::StrCat("move ", actions.size() + 1, " is out of turn"));
    if (kind != SgfGame::Step::Kind::kMove) continue;
    AGON_RETURN_IF_ERROR(PlayIfLegal(game, *state, action));
    actions.push_back(action);
  }
  if (actions.empty()) return absl::InvalidArgumentError("it has no moves");
  return WithReturns(info, actions, WinnerTakesAll(*winner, info.players));
}

// A result may follow the moves, and must if they stop before the end.
absl::StatusOr<Imported> FromMoveList(const Game& game, std::string_view line) {
  const GameInfo& info = game.info();
  const size_t last_word = line.find_last_of(" \t,") + 1;
  const std::optional<Player> winner =
      info.players == 2 && !info.payoffs ? WinnerBy(line.substr(last_word)) : std::nullopt;
  const std::string_view moves =
      line.substr(0, std::min(winner ? last_word : line.size(), line.find('\t')));
  std::vector<Action> actions;
  AGON_ASSIGN_OR_RETURN(const std::unique_ptr<State> state, ReplayMoves(game, moves, &actions));
  if (actions.empty()) return absl::InvalidArgumentError("it has no moves");
  if (winner && !state->outcome() &&
      !absl::StripAsciiWhitespace(line.substr(moves.size(), last_word - moves.size())).empty()) {
    return absl::InvalidArgumentError(
        "its moves end at a tab, before the game does; put spaces between moves, and only the "
        "result after them");
  }
  if (winner && (!state->outcome() || IsGo(game)))
    return WithReturns(info, actions, WinnerTakesAll(*winner, info.players));
  if (!state->outcome())
    return absl::InvalidArgumentError("it stops before the end, and no result such as 1-0 follows");
  if (winner && state->Returns() != WinnerTakesAll(*winner, info.players)) {
    return absl::InvalidArgumentError("its result differs from the rules'");
  }
  return WithReturns(info, actions, state->Returns());
}

class Importer {
 public:
  explicit Importer(const Game& game) : game_(game) {}

  absl::Status ReadGames(const Path& file) {
    AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, kMostImportedBytes));
    const absl::StatusOr<std::string> text = DecodeText(bytes);
    if (!text.ok()) {
      Add(text.status(), file.native());
    } else if (absl::EqualsIgnoreCase(file.extension().native(), ".sgf") ||
               absl::StripLeadingAsciiWhitespace(*text).starts_with('(')) {
      AddSgf(*text, file.native());
    } else {
      AddMoveLists(*text, file.native());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<v1::ImportedGames> Finish(const Path& path) && {
    if (games_.games().empty()) {
      return absl::InvalidArgumentError(absl::StrCat(path.native(), " holds no game of ",
                                                     game_.info().spec, " that can be used"));
    }
    spdlog::info("imported {} games, and left out {}", games_.games_size(), left_out_);
    return std::move(games_);
  }

 private:
  void Add(absl::StatusOr<Imported> game, std::string_view place) {
    if (game.ok()) {
      *games_.add_games() = *std::move(game);
    } else if (++left_out_ <= kMostFaultsNamed) {
      spdlog::warn("left out {}: {}", OnOneLine(place), game.status().message());
    }
  }

  void AddSgf(std::string_view text, std::string_view file) {
    const std::vector<absl::StatusOr<SgfGame>> games = ReadSgf(text);
    if (games.empty() || !IsGo(game_)) {
      Add(absl::InvalidArgumentError(games.empty() ? "it holds no SGF" : "SGF is for Go"), file);
      return;
    }
    for (size_t i = 0; i < games.size(); ++i) {
      Add(games[i].ok() ? FromSgf(game_, *games[i]) : games[i].status(),
          absl::StrCat(file, ", game ", i + 1));
    }
  }

  void AddMoveLists(std::string_view text, std::string_view file) {
    int64_t number = 0;
    for (const std::string_view whole : absl::StrSplit(text, '\n')) {
      const std::string_view line = absl::StripAsciiWhitespace(whole);
      ++number;
      if (!line.empty() && !line.starts_with('#'))
        Add(FromMoveList(game_, line), absl::StrCat(file, ":", number));
    }
  }

  const Game& game_;
  v1::ImportedGames games_;
  int64_t left_out_ = 0;
};

// In order, and without hidden ones.
absl::StatusOr<std::vector<Path>> FilesAt(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<Path> files;
  uintmax_t bytes = 0;
  for (fs::recursive_directory_iterator entry(path, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
      bytes += entry->file_size(ignored);
    }
  }
  if (error) return FileError(error.value(), path);
  if (bytes > kMostImportedBytes)
    return absl::InvalidArgumentError(path.native() + " holds more than 512 MiB");
  std::ranges::sort(files);
  return files;
}

}  // namespace

absl::StatusOr<v1::ImportedGames> ImportGames(const Game& game, const Path& path) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Path> files, FilesAt(path));
  Importer importer(game);
  for (const Path& file : files) AGON_RETURN_IF_ERROR(importer.ReadGames(file));
  return std::move(importer).Finish(path);
}

absl::StatusOr<SparsePositions> ImportedPositions(const Game& game, const Imported& imported) {
  const GameInfo& info = game.info();
  if (imported.returns_size() != info.players)
    return absl::DataLossError("an imported game has no result");
  PerPlayer<double> returns{};
  std::ranges::copy(imported.returns(), returns.begin());
  const ValueCodec codec(info);
  SparsePositions positions;
  const std::unique_ptr<State> state = game.NewState();
  for (const Action action : imported.actions()) {
    if (!state->outcome() && !ChanceMoves(*state)) {
      for (SparsePositions::Share& share : positions.Add(info, *state))
        share.probability = share.action == action ? 1 : 0;
      codec.Write(codec.FromReturns(returns), state->mover(),
                  std::span(positions.values).last(codec.count()));
    }
    AGON_RETURN_IF_ERROR(Annotate(PlayIfLegal(game, *state, action), "an imported game"));
  }
  return positions;
}

}  // namespace agon::alphazero
