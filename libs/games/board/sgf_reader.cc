#include "games/board/sgf_reader.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace agon {
namespace {

using Kind = SgfGame::Step::Kind;

constexpr int kLargestBoard = 19;

struct Property {
  std::string name;
  std::string value;
};

// Takes a value off `text`, which starts just after its opening bracket.
std::optional<std::string> TakeValue(std::string_view& text) {
  std::string value;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ']') {
      text.remove_prefix(at + 1);
      return std::string(absl::StripAsciiWhitespace(value));
    }
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text = {};
  return std::nullopt;
}

// Takes one game off `text`, which starts with its opening parenthesis. The main line takes the
// first variation at each branch, and so ends at the first closing one.
absl::StatusOr<std::vector<Property>> TakeMainLine(std::string_view& text) {
  std::vector<Property> properties;
  std::string name;
  bool after_value = false;
  bool on_main_line = true;
  for (int64_t depth = 0; !text.empty();) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == '(') ++depth;
    if (next == ')' && --depth == 0) return properties;
    on_main_line = on_main_line && next != ')';
    // Old files write names such as AddBlack, of which only the capitals count.
    if (absl::ascii_isupper(next)) {
      if (std::exchange(after_value, false)) name.clear();
      name += next;
    }
    if (next != '[') continue;
    after_value = true;
    const std::optional<std::string> value = TakeValue(text);
    if (value && on_main_line) properties.push_back({name, *value});
  }
  return absl::InvalidArgumentError("it is cut short");
}

absl::Status Unreadable(const Property& property) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read ", Quote(absl::StrCat(property.name, "[", property.value, "]"))));
}

// SGF counts rows from the top.
std::optional<Action> PointOf(std::string_view text, int size) {
  if (text.size() != 2) return std::nullopt;
  const int column = text[0] - 'a';
  const int row = text[1] - 'a';
  if (std::min(row, column) < 0 || std::max(row, column) >= size) return std::nullopt;
  return (size - 1 - row) * size + column;
}

absl::Status AddMove(const Property& property, SgfGame& game) {
  const bool passes = property.value.empty() || property.value == "tt";
  const auto action = passes ? game.size * game.size : PointOf(property.value, game.size);
  if (!action) return Unreadable(property);
  game.steps.push_back({Kind::kMove, property.name == "B" ? 0 : 1, *action});
  return absl::OkStatus();
}

// A point, or a rectangle from its top left to its bottom right.
absl::Status AddStones(const Property& property, Player owner, SgfGame& game) {
  const std::vector<std::string_view> corners = absl::StrSplit(property.value, ':');
  const std::optional<Action> top = PointOf(corners.front(), game.size);
  const std::optional<Action> bottom = PointOf(corners.back(), game.size);
  if (!top || !bottom) return Unreadable(property);
  for (int row = *bottom / game.size; row <= *top / game.size; ++row) {
    for (int column = *top % game.size; column <= *bottom % game.size; ++column) {
      game.steps.push_back({Kind::kSetStone, owner, row * game.size + column});
    }
  }
  return absl::OkStatus();
}

absl::Status Apply(const Property& property, SgfGame& game) {
  const auto& [name, value] = property;
  if (name == "B" || name == "W") return AddMove(property, game);
  if (name == "AB" || name == "AW") return AddStones(property, name == "AB" ? 0 : 1, game);
  if (name == "AE") return AddStones(property, kNobody, game);
  if (name == "PL") game.steps.push_back({Kind::kSetMover, value == "W" || value == "2" ? 1 : 0});
  if (name == "RE") game.result = value;
  if (name == "GM" && value != "1") return absl::InvalidArgumentError("it is not a game of Go");
  if (name == "KM" && !value.empty()) {
    float& komi = game.komi.emplace();
    if (!absl::SimpleAtof(absl::StrReplaceAll(value, {{",", "."}}), &komi) ||
        !std::isfinite(komi)) {
      return Unreadable(property);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<SgfGame> TakeGame(std::string_view& text) {
  AGON_ASSIGN_OR_RETURN(const std::vector<Property> properties, TakeMainLine(text));
  SgfGame game;
  if (const auto size = std::ranges::find(properties, "SZ", &Property::name);
      size != properties.end()) {
    // Either the side, or columns:rows.
    const std::pair<std::string, std::string> sides =
        absl::StrSplit(size->value, absl::MaxSplits(':', 1));
    const bool square = sides.second.empty() || sides.second == sides.first;
    if (!square || !absl::SimpleAtoi(sides.first, &game.size) || game.size < 1 ||
        game.size > kLargestBoard) {
      return Unreadable(*size);
    }
  }
  for (const Property& property : properties) AGON_RETURN_IF_ERROR(Apply(property, game));
  return game;
}

}  // namespace

std::vector<absl::StatusOr<SgfGame>> ReadSgf(std::string_view text) {
  std::vector<absl::StatusOr<SgfGame>> games;
  for (size_t open = text.find('('); open != std::string_view::npos; open = text.find('(')) {
    text.remove_prefix(open);
    if (absl::StripLeadingAsciiWhitespace(text.substr(1)).starts_with(';')) {
      games.push_back(TakeGame(text));
    } else {
      text.remove_prefix(1);
    }
  }
  return games;
}

}  // namespace agon
