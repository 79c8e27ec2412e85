#include "games/conformance.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "absl/strings/str_join.h"
#include "base/random.h"
#include "games/moves.h"

namespace agon {
namespace {

using Encoding = std::vector<uint8_t>;

bool IsPermutation(std::vector<int> values, int size) {
  std::vector<int> identity(size);
  std::iota(identity.begin(), identity.end(), 0);
  std::ranges::sort(values);
  return values == identity;
}

absl::Status CheckDeclarations(const Game& game) {
  const GameInfo& info = game.info();
  AGON_RETURN_IF_ERROR(Require(std::min({info.rules_version, info.num_actions, info.move_cap,
                                         info.rows, info.columns, info.planes}) > 0,
                               "the rules' version and every size must be positive"));
  AGON_RETURN_IF_ERROR(
      Require(!info.piece_planes || info.planes >= 2, "piece_planes needs at least two planes"));
  for (Action action = 0; action < info.num_actions; ++action) {
    const std::string name = game.ActionName(action);
    AGON_RETURN_IF_ERROR(
        Require(!name.empty() && name.find_first_of(" ,\t") == std::string::npos &&
                    ParseMove(game, name).value_or(-1) == action,
                absl::StrCat("action ", action, " needs a name of its own, without separators")));
  }
  for (const Symmetry& symmetry : info.symmetries) {
    AGON_RETURN_IF_ERROR(Require(IsPermutation(symmetry.cells, info.rows * info.columns) &&
                                     IsPermutation(symmetry.actions, info.num_actions),
                                 "a symmetry must permute the cells and the actions"));
  }
  const std::unique_ptr<State> start = game.NewState();
  return Require(!start->outcome() && start->mover() == 0, "player 0 must have the first move");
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
    while (true) {
      AGON_RETURN_IF_ERROR(CheckScores());
      if (state_->outcome()) return absl::OkStatus();
      AGON_RETURN_IF_ERROR(CheckPosition());
      AGON_RETURN_IF_ERROR(CheckImages());
      AGON_RETURN_IF_ERROR(Advance(state_->RandomAction(rng)));
    }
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
    state.Encode(encoding);
    return encoding;
  }

  static std::vector<Action> Legal(const State& state) {
    std::vector<Action> actions = {-1};
    state.LegalActions(actions);
    return actions;
  }

  absl::Status CheckScores() const {
    const std::array<float, 2> scores = state_->Scores();
    AGON_RETURN_IF_ERROR(Require(std::isfinite(scores[0] + scores[1]), "a score is not finite"));
    const std::optional<Outcome> end = state_->outcome();
    for (const auto& image : images_) {
      const std::optional<Outcome> image_end = image->outcome();
      AGON_RETURN_IF_ERROR(Require(image->Scores() == scores &&
                                       image_end.has_value() == end.has_value() &&
                                       (!end || !image_end || image_end->winner == end->winner),
                                   "wrong symmetry: it changes the score or the result"));
    }
    if (!end) return Require(state_->moves_played() < info_.move_cap, "the move cap is not kept");
    AGON_RETURN_IF_ERROR(Require(!end->end_reason.empty() && end->winner >= -1 && end->winner <= 1,
                                 "an outcome needs an end reason and a valid winner"));
    return Require(end->winner == kNobody || scores[end->winner] >= scores[1 - end->winner],
                   "wrong point of view: the winner has fewer points than the loser");
  }

  absl::Status CheckPosition() {
    const std::vector<Action> legal = Legal(*state_);
    AGON_RETURN_IF_ERROR(
        Require(!legal.empty() && legal.front() >= 0 && legal.back() < info_.num_actions &&
                    std::ranges::adjacent_find(legal, std::greater_equal{}) == legal.end(),
                "there must be legal actions, in range and ascending"));
    AGON_RETURN_IF_ERROR(
        Require(state_->mover() == 0 || state_->mover() == 1, "the mover must be 0 or 1"));
    const Encoding encoding = Encode(*state_);
    AGON_RETURN_IF_ERROR(
        Require(Encode(*state_, 0xff) == encoding, "Encode leaves values unwritten"));
    AGON_RETURN_IF_ERROR(
        Require(by_hash_.try_emplace(state_->Hash(), encoding).first->second == encoding,
                "positions with different encodings share a hash"));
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
    if (info_.piece_planes && !state_->outcome()) {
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
  int64_t kept_pieces_ = 0;
  int64_t swapped_pieces_ = 0;
};

}  // namespace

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
