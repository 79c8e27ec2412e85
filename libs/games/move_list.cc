#include "games/move_list.h"

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace agon {
namespace {

constexpr const char* kDigits = "0123456789";

struct Spelling {
  std::string text;
  Action action = 0;
};

// The ways to read a word as a run of moves.
struct Readings {
  int count = 0;              // Up to 2.
  std::vector<Action> moves;  // Of one of them.
};

// A word that spells one move is that move, whatever else it could be.
Readings ReadWord(std::span<const Spelling> spellings, std::string_view word) {
  // counts[i] is for word.substr(i), and first[i] begins one of its readings.
  std::vector<int> counts(word.size() + 1);
  std::vector<const Spelling*> first(word.size());
  counts.back() = 1;
  for (size_t at = word.size(); at-- > 0;) {
    for (const Spelling& spelling : spellings) {
      if (!absl::StartsWithIgnoreCase(word.substr(at), spelling.text)) continue;
      if (spelling.text.size() == word.size()) return {1, {spelling.action}};
      const int after = counts[at + spelling.text.size()];
      if (after == 0) continue;
      counts[at] = std::min(2, counts[at] + after);
      first[at] = &spelling;
    }
  }
  Readings readings{.count = counts[0]};
  for (size_t at = 0; readings.count > 0 && at < word.size(); at += first[at]->text.size()) {
    readings.moves.push_back(first[at]->action);
  }
  return readings;
}

// Without a leading "12.", "12..." or "12)".
std::string_view WithoutMoveNumber(std::string_view word) {
  const size_t mark = word.find_first_not_of(kDigits);
  if (mark == 0 || mark == std::string_view::npos || (word[mark] != '.' && word[mark] != ')')) {
    return word;
  }
  return word.substr(std::min(word.find_first_not_of(".)", mark), word.size()));
}

class MoveListReader {
 public:
  explicit MoveListReader(const Game& game) : game_(game) {
    for (Action action = 0; action < game.info().num_all_actions(); ++action) {
      names_.push_back({game.ActionName(action), action});
    }
    names_and_aliases_ = names_;
    const auto pass = std::ranges::find(names_, "pass", &Spelling::text);
    if (pass == names_.end()) return;
    for (const char* alias : {"pa", "ps", "--"})
      names_and_aliases_.push_back({alias, pass->action});
  }

  absl::StatusOr<std::vector<Action>> Read(std::string_view text) const {
    const std::vector<std::string_view> words =
        absl::StrSplit(text, absl::ByAnyChar(" ,"), absl::SkipEmpty());
    if (words.size() > 1 && MayBeAScore(words[0], words[1])) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the field ", Quote(words[1]), " after the moves may be a score; put a tab before it to ",
          "have it ignored, or separate all the moves alike"));
    }
    std::vector<Action> moves;
    for (const std::string_view word : words) {
      Readings readings = ReadWord(names_, word);
      if (readings.count == 0) readings = ReadWord(names_and_aliases_, WithoutMoveNumber(word));
      if (readings.count == 0 && IsNextMoveNumber(word, std::ssize(moves))) continue;
      if (readings.count == 0) {
        return absl::InvalidArgumentError(absl::StrCat(
            Quote(word), " is not a list of moves in ", game_.info().spec,
            ", whose moves look like ", names_.front().text, " and ", names_.back().text));
      }
      if (readings.count > 1) {
        return absl::InvalidArgumentError(
            absl::StrCat(Quote(word), " is ambiguous; put spaces between the moves"));
      }
      moves.insert(moves.end(), readings.moves.begin(), readings.moves.end());
    }
    return moves;
  }

 private:
  // Solvers' files have a position's moves as one word, and then a small number.
  bool MayBeAScore(std::string_view first, std::string_view second) const {
    int score = 0;
    return ReadWord(names_, first).moves.size() > 1 && second.size() < first.size() &&
           absl::SimpleAtoi(second, &score) && score > -100 && score < 100;
  }

  // A list may number every move, or every pair.
  static bool IsNextMoveNumber(std::string_view word, int64_t moves) {
    return word == absl::StrCat(moves + 1) ||
           (moves % 2 == 0 && word == absl::StrCat(moves / 2 + 1));
  }

  const Game& game_;
  std::vector<Spelling> names_;
  std::vector<Spelling> names_and_aliases_;
};

}  // namespace

absl::StatusOr<std::vector<Action>> ReadMoveList(const Game& game, std::string_view text) {
  return MoveListReader(game).Read(text);
}

}  // namespace agon
