// The reader of .nfg files. In the tree, the players choose in turn, and none sees a choice.

#include "games/gambit/game_tree.h"

namespace agon::gambit {
namespace {

absl::Status TooLarge(const Scanner& scanner) {
  return scanner.Fault(absl::StrCat("the game has more than ", kMostNodes / 2, " profiles"));
}

// A list of names, or a count.
absl::StatusOr<std::vector<std::string>> ReadStrategies(Scanner& scanner) {
  if (scanner.at_open_brace()) return scanner.Strings("a strategy's name");
  AGON_ASSIGN_OR_RETURN(const int64_t count, scanner.Integer("each player's strategies"));
  if (count == 0) return scanner.Fault("each player needs a strategy");
  if (count > kMostNodes / 2) return TooLarge(scanner);
  return std::vector<std::string>(count);
}

// These two give each profile's payoffs in turn.
absl::StatusOr<std::vector<double>> ReadPayoffList(Scanner& scanner, int players,
                                                   int64_t profiles) {
  const std::string what = absl::StrCat("one of ", profiles * players, " payoffs");
  std::vector<double> payoffs;
  while (std::ssize(payoffs) < profiles * players) {
    AGON_ASSIGN_OR_RETURN(payoffs.emplace_back(), scanner.Number(what));
  }
  return payoffs;
}

absl::StatusOr<std::vector<double>> ReadOutcomeList(Scanner& scanner, int players,
                                                    int64_t profiles) {
  std::vector<PerPlayer<double>> outcomes(1);  // Outcome 0 pays nothing.
  while (!scanner.TakeBrace('}')) {
    AGON_RETURN_IF_ERROR(scanner.Brace('{', "and then an outcome"));
    AGON_RETURN_IF_ERROR(scanner.String("the outcome's name").status());
    AGON_ASSIGN_OR_RETURN(outcomes.emplace_back(), ReadPayoffs(scanner, players));
  }
  const std::string what = absl::StrCat("one of ", profiles, " outcomes' numbers");
  std::vector<double> payoffs;
  for (int64_t profile = 0; profile < profiles; ++profile) {
    AGON_ASSIGN_OR_RETURN(const int64_t number, scanner.Integer(what));
    if (number >= std::ssize(outcomes)) {
      return scanner.Fault(absl::StrCat("there is no outcome ", number));
    }
    payoffs.insert(payoffs.end(), outcomes[number].begin(), outcomes[number].begin() + players);
  }
  return payoffs;
}

// `profile` counts the choices of the players before `player`, whose own counts `stride` times.
int32_t AddChoices(std::span<const double> payoffs, Player player, size_t profile, size_t stride,
                   GameTree& tree) {
  if (player == tree.players) return tree.AddLeaf(payoffs.subspan(profile * tree.players));
  const int32_t node = tree.AddInnerNode(player);
  const size_t count = tree.sets[player].actions.size();
  for (size_t i = 0; i < count; ++i) {
    const int32_t child =
        AddChoices(payoffs, player + 1, profile + i * stride, stride * count, tree);
    tree.children[tree.nodes[node].first + i] = child;
  }
  return node;
}

}  // namespace

absl::Status ReadStrategicForm(Scanner& scanner, GameTree& tree) {
  AGON_RETURN_IF_ERROR(scanner.Brace('{', "and then each player's strategies"));
  int64_t profiles = 1;
  for (Player player = 0; player < tree.players; ++player) {
    InformationSet& set = tree.sets.emplace_back(InformationSet{.player = player, .number = 1});
    AGON_ASSIGN_OR_RETURN(set.actions, ReadStrategies(scanner));
    profiles *= std::ssize(set.actions);
    if (profiles > kMostNodes / 2) return TooLarge(scanner);
  }
  AGON_RETURN_IF_ERROR(scanner.Brace('}', "after the last player's strategies"));
  AGON_RETURN_IF_ERROR(scanner.OptionalString().status());
  const auto read = scanner.TakeBrace('{') ? ReadOutcomeList : ReadPayoffList;
  AGON_ASSIGN_OR_RETURN(const std::vector<double> payoffs, read(scanner, tree.players, profiles));
  AddChoices(payoffs, /*player=*/0, /*profile=*/0, /*stride=*/1, tree);
  return absl::OkStatus();
}

}  // namespace agon::gambit
