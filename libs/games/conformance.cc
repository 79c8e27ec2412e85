#include "games/conformance.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "base/random.h"
#include "games/chance.h"
#include "games/gambit/game_file.h"
#include "games/information_checker.h"

namespace agon {
namespace {

using Encoding = std::vector<uint8_t>;

// Chance that moves this often in a row is taken never to stop.
constexpr int kMostChanceMovesInARow = 1000;

bool IsPermutation(std::vector<int> values, int size) {
  std::vector<int> identity(size);
  std::iota(identity.begin(), identity.end(), 0);
  std::ranges::sort(values);
  return values == identity;
}

absl::Status CheckPlayersAndPayoffs(const GameInfo& info) {
  AGON_RETURN_IF_ERROR(Require(info.players >= 1 && info.players <= kMaxPlayers,
                               absl::StrCat("it needs 1 to ", kMaxPlayers, " players")));
  const Payoffs payoffs = PayoffsOf(info);
  AGON_RETURN_IF_ERROR(Require(
      payoffs.min < payoffs.max && std::isfinite(static_cast<float>(payoffs.max - payoffs.min)),
      "payoffs need a finite min below a finite max"));
  return Require(
      !payoffs.zero_sum || info.players > 2 || (info.players == 2 && payoffs.min == -payoffs.max),
      "zero_sum needs several players and, if there are two, a min that is -max");
}

absl::Status CheckAidsToLearning(const GameInfo& info) {
  constexpr int kMostKinds = 1024;
  const auto on_board = [&](const ActionPlace& place) {
    return place.cell >= ActionPlace::kOffBoard && place.cell < info.rows * info.columns &&
           place.kind >= 0 && place.kind < kMostKinds;
  };
  AGON_RETURN_IF_ERROR(Require(
      info.action_places.empty() || (std::ssize(info.action_places) == info.num_actions &&
                                     std::ranges::all_of(info.action_places, on_board)),
      "action_places needs, for each action, a cell or kOffBoard, and a kind from 0 to 1023"));
  return Require((!info.won_on_points && !info.has_owners) || (info.players == 2 && !info.payoffs),
                 "won_on_points and has_owners need two players, and no payoffs of their own");
}

absl::Status CheckDeclarations(const Game& game) {
  const GameInfo& info = game.info();
  AGON_RETURN_IF_ERROR(CheckSizes(info));
  AGON_RETURN_IF_ERROR(Require(info.num_chance_actions >= 0, "num_chance_actions is negative"));
  AGON_RETURN_IF_ERROR(Require(!info.piece_planes || (info.planes >= 2 && info.players == 2),
                               "piece_planes needs at least two planes, and two players"));
  std::set<std::string> names;
  for (Action action = 0; action < info.num_all_actions(); ++action) {
    const std::string name = absl::AsciiStrToLower(game.ActionName(action));
    AGON_RETURN_IF_ERROR(
        Require(!name.empty() && name.find_first_of(" ,\t") == std::string::npos &&
                    names.insert(name).second,
                absl::StrCat("action ", action, " needs a name of its own, without separators")));
  }
  for (const Symmetry& symmetry : info.symmetries) {
    AGON_RETURN_IF_ERROR(Require(
        IsPermutation(symmetry.cells, info.rows * info.columns) &&
            IsPermutation(symmetry.actions, info.num_all_actions()) &&
            IsPermutation({symmetry.actions.begin(), symmetry.actions.begin() + info.num_actions},
                          info.num_actions),
        "a symmetry must permute the cells, the players' actions and chance's"));
  }
  const std::unique_ptr<State> start = game.NewState();
  AGON_RETURN_IF_ERROR(Require(
      start->players() == info.players && start->has_chance() == (info.num_chance_actions > 0),
      "with chance, or with other than two players, a state must give the GameInfo to "
      "CopyableState"));
  return Require(!start->outcome(), "the game is over before it starts");
}

// Plays random games, each beside its image under every symmetry.
class Checker {
 public:
  explicit Checker(const Game& game) : game_(game), info_(game.info()) {}

  absl::Status Playout(Rng& rng) {
    moves_.clear();
    state_ = game_.NewState();
    images_.clear();
    for (size_t i = 0; i < info_.symmetries.size(); ++i) images_.push_back(game_.NewState());
    information_.StartGame();
    for (int chance_moves = 0; chance_moves < kMostChanceMovesInARow;) {
      AGON_RETURN_IF_ERROR(CheckScores());
      if (state_->outcome()) {
        AGON_RETURN_IF_ERROR(CheckOwners());
        return CheckReturns();
      }
      AGON_RETURN_IF_ERROR(CheckMoves());
      const bool by_chance = state_->mover() == kChance;
      chance_moves = by_chance ? chance_moves + 1 : 0;
      if (!by_chance) AGON_RETURN_IF_ERROR(CheckPosition());
      AGON_RETURN_IF_ERROR(CheckImages());
      if (by_chance) AGON_RETURN_IF_ERROR(CheckChance());
      const Action action = RandomMove(*state_, rng);
      if (info_.hidden_information && !by_chance) {
        AGON_RETURN_IF_ERROR(information_.Check(*state_, Legal(*state_), Encode(*state_), action));
      }
      AGON_RETURN_IF_ERROR(Advance(action));
    }
    return absl::FailedPreconditionError("chance keeps moving, and no player gets a turn");
  }

  absl::Status CheckPointOfView() const {
    return Require(kept_pieces_ >= 2 * swapped_pieces_,
                   "wrong point of view: plane 0 must show the mover's pieces, and plane 1 the "
                   "opponent's");
  }

  const std::vector<std::string>& moves() const { return moves_; }

 private:
  Encoding Encode(const State& state, uint8_t background = 0) const {
    Encoding encoding(info_.encoding_size(), background);
    if (state.mover() != kChance) state.Encode(encoding);
    return encoding;
  }

  static std::vector<Action> Legal(const State& state) {
    std::vector<Action> actions = {-1};
    state.LegalActions(actions);
    return actions;
  }

  absl::Status CheckScores() const {
    const std::optional<Outcome> end = state_->outcome();
    AGON_RETURN_IF_ERROR(Require(
        !end || (!end->end_reason.empty() && end->winner >= kNobody && end->winner < info_.players),
        "an outcome needs an end reason and a valid winner"));
    const PerPlayer<float> all_scores = state_->AllScores();
    const auto scores = std::span(all_scores).first(info_.players);
    AGON_RETURN_IF_ERROR(
        Require(std::isfinite(std::reduce(scores.begin(), scores.end())), "a score is not finite"));
    for (const auto& image : images_) {
      const std::optional<Outcome> image_end = image->outcome();
      AGON_RETURN_IF_ERROR(Require(image->AllScores() == all_scores &&
                                       image_end.has_value() == end.has_value() &&
                                       (!end || !image_end || image_end->winner == end->winner),
                                   "wrong symmetry: it changes the score or the result"));
    }
    if (!end) {
      return Require(state_->moves_played() < info_.move_cap || ChanceMoves(*state_),
                     "the move cap is not kept");
    }
    AGON_RETURN_IF_ERROR(
        Require(!info_.won_on_points || end->end_reason == "move_cap" ||
                    (end->winner == kNobody) == (scores[0] == scores[1]),
                "a game that is won_on_points is drawn exactly if the scores are equal"));
    return Require(end->winner == kNobody || scores[end->winner] == std::ranges::max(scores),
                   "wrong point of view: the winner has fewer points than a loser");
  }

  absl::Status CheckOwners() const {
    if (!info_.has_owners) return absl::OkStatus();
    constexpr Player kUnwritten = kMaxPlayers;
    std::vector<Player> owners(size_t{1} * info_.rows * info_.columns, kUnwritten);
    std::vector<Player> of_image = owners;
    state_->Owners(owners);
    AGON_RETURN_IF_ERROR(
        Require(std::ranges::min(owners) >= kNobody && std::ranges::max(owners) < info_.players,
                "Owners must write a player or kNobody for every cell"));
    for (size_t i = 0; i < images_.size(); ++i) {
      images_[i]->Owners(of_image);
      const auto moved = [&](int cell) { return of_image[cell]; };
      AGON_RETURN_IF_ERROR(
          Require(std::ranges::equal(owners, info_.symmetries[i].cells, {}, {}, moved),
                  "wrong symmetry: it changes a cell's owner"));
    }
    return absl::OkStatus();
  }

  absl::Status CheckReturns() const {
    const PerPlayer<double> all_returns = state_->Returns();
    for (const auto& image : images_) {
      AGON_RETURN_IF_ERROR(
          Require(image->Returns() == all_returns, "wrong symmetry: it changes the returns"));
    }
    if (!info_.payoffs) {
      return Require(all_returns == state_->State::Returns(),
                     "a game with returns of its own must set GameInfo::payoffs");
    }
    const auto [min, max, zero_sum] = *info_.payoffs;
    double sum = 0;
    for (const double value : std::span(all_returns).first(info_.players)) {
      AGON_RETURN_IF_ERROR(Require(value >= min && value <= max,
                                   absl::StrCat("a return of ", value, " is outside the payoffs")));
      sum += value;
    }
    return Require(!zero_sum || std::abs(sum) <= 1e-9 * (max - min),
                   "the payoffs are zero_sum, but the returns do not sum to 0");
  }

  absl::Status CheckMoves() const {
    const Player mover = state_->mover();
    const bool by_chance = mover == kChance;
    AGON_RETURN_IF_ERROR(
        Require(by_chance ? info_.num_chance_actions > 0 : mover >= 0 && mover < info_.players,
                "the mover must be a player or, if there are num_chance_actions, kChance"));
    const Action first = by_chance ? info_.num_actions : 0;
    const Action end = by_chance ? info_.num_all_actions() : info_.num_actions;
    const std::vector<Action> legal = Legal(*state_);
    return Require(
        !legal.empty() && legal.front() >= first && legal.back() < end &&
            std::ranges::adjacent_find(legal, std::greater_equal{}) == legal.end(),
        absl::StrCat(by_chance ? "chance" : "a player",
                     " must have legal actions, ascending, from ", first, " to ", end - 1));
  }

  absl::Status CheckChance() const {
    for (const Action action : Legal(*state_)) {
      const double weight = state_->ChanceWeight(action);
      // A Gambit file may list an action that never happens, and a table has the sets below it.
      const bool may_be_zero = IsSpecOfGameFile(info_.spec);
      AGON_RETURN_IF_ERROR(
          Require((weight > 0 || (weight == 0 && may_be_zero)) && std::isfinite(weight),
                  "each of chance's legal actions needs a positive ChanceWeight"));
      for (size_t i = 0; i < images_.size(); ++i) {
        AGON_RETURN_IF_ERROR(
            Require(images_[i]->ChanceWeight(info_.symmetries[i].actions[action]) == weight,
                    "wrong symmetry: it changes a probability"));
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckPosition() {
    const Encoding encoding = Encode(*state_);
    AGON_RETURN_IF_ERROR(
        Require(Encode(*state_, 0xff) == encoding, "Encode leaves values unwritten"));
    AGON_RETURN_IF_ERROR(
        Require(by_hash_.try_emplace(state_->Hash(), encoding).first->second == encoding,
                "positions with different encodings share a hash"));
    for (Player player = 1; player < info_.players && !info_.hidden_information; ++player) {
      AGON_RETURN_IF_ERROR(Require(
          state_->InformationState(player) == state_->InformationState(0),
          "the players' information states differ, so the game must set hidden_information"));
    }
    return Require(state_->HasWinningAction() == state_->State::HasWinningAction(),
                   "HasWinningAction disagrees with playing each action");
  }

  absl::Status CheckImages() const {
    const Encoding encoding = Encode(*state_);
    Encoding expected(encoding.size());
    for (size_t i = 0; i < images_.size(); ++i) {
      const Symmetry& symmetry = info_.symmetries[i];
      std::vector<Action> legal = Legal(*state_);
      for (Action& action : legal) action = symmetry.actions[action];
      std::ranges::sort(legal);
      ApplySymmetry(symmetry, encoding, expected);
      AGON_RETURN_IF_ERROR(
          Require(Legal(*images_[i]) == legal && Encode(*images_[i]) == expected &&
                      images_[i]->mover() == state_->mover(),
                  absl::StrCat("wrong symmetry: number ", i, " does not commute with the moves")));
    }
    return absl::OkStatus();
  }

  absl::Status Advance(Action action) {
    const std::unique_ptr<State> before = state_->Clone();
    const Encoding encoding = Encode(*before);
    moves_.push_back(game_.ActionName(action));
    state_->Play(action);
    for (size_t i = 0; i < images_.size(); ++i) {
      images_[i]->Play(info_.symmetries[i].actions[action]);
    }
    AGON_RETURN_IF_ERROR(Require(Encode(*before) == encoding, "a move changed a clone"));
    if (info_.piece_planes && before->mover() != kChance && !state_->outcome() &&
        state_->mover() != kChance) {
      CountPieces(encoding, state_->mover() == before->mover() ? 0 : 1);
    }
    return absl::OkStatus();
  }

  // Most pieces stay their owner's over one move, so they should appear in plane `own` afterwards,
  // and a piece that appears on an empty cell is usually the last mover's.
  void CountPieces(const Encoding& before, int own) {
    const Encoding after = Encode(*state_);
    for (size_t at = 0; at < after.size(); at += info_.planes) {
      const int plane = before[at + 1] != 0 ? 1 - own : own;
      // New pieces are few, so each weighs as much as a whole board.
      const int weight = before[at] == 0 && before[at + 1] == 0 ? info_.rows * info_.columns : 1;
      if (after[at + plane] != 0) kept_pieces_ += weight;
      if (after[at + 1 - plane] != 0) swapped_pieces_ += weight;
    }
  }

  const Game& game_;
  const GameInfo& info_;
  std::unique_ptr<State> state_;
  std::vector<std::unique_ptr<State>> images_;
  std::vector<std::string> moves_;
  std::map<uint64_t, Encoding> by_hash_;
  InformationChecker information_;
  int64_t kept_pieces_ = 0;
  int64_t swapped_pieces_ = 0;
};

}  // namespace

absl::Status CheckSizes(const GameInfo& info) {
  AGON_RETURN_IF_ERROR(Require(std::min({info.rules_version, info.num_actions, info.move_cap,
                                         info.rows, info.columns, info.planes}) > 0,
                               "the rules' version and every size must be positive"));
  AGON_RETURN_IF_ERROR(CheckAidsToLearning(info));
  return CheckPlayersAndPayoffs(info);
}

absl::Status CheckQuickly(const Game& game) {
  const GameInfo& info = game.info();
  AGON_RETURN_IF_ERROR(Annotate(CheckSizes(info), info.spec));
  return CheckConformance(game,
                          std::clamp(200'000 / info.move_cap / (info.rows * info.columns), 1, 30));
}

absl::Status CheckConformance(const Game& game, int playouts) {
  const std::string& spec = game.info().spec;
  return CatchExceptions([&] {
    AGON_RETURN_IF_ERROR(Annotate(CheckDeclarations(game), spec));
    Checker checker(game);
    Rng rng(0);
    for (int i = 0; i < playouts; ++i) {
      if (const absl::Status status = checker.Playout(rng); !status.ok()) {
        return Annotate(status,
                        absl::StrCat(spec, " after [", absl::StrJoin(checker.moves(), " "), "]"));
      }
    }
    return Annotate(checker.CheckPointOfView(), spec);
  });
}

}  // namespace agon
