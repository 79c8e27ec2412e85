#include "games/gambit/game_tree.h"

namespace agon::gambit {

int32_t GameTree::AddInnerNode(int32_t set) {
  nodes.push_back({set, static_cast<int32_t>(children.size())});
  children.resize(children.size() + sets[set].actions.size());
  return static_cast<int32_t>(nodes.size() - 1);
}

int32_t GameTree::AddLeaf(std::span<const double> leaf_payoffs) {
  nodes.push_back({kLeaf, static_cast<int32_t>(payoffs.size())});
  payoffs.insert(payoffs.end(), leaf_payoffs.begin(), leaf_payoffs.begin() + players);
  return static_cast<int32_t>(nodes.size() - 1);
}

absl::StatusOr<PerPlayer<double>> ReadPayoffs(Scanner& scanner, int players) {
  PerPlayer<double> payoffs{};
  for (Player player = 0; player < players; ++player) {
    AGON_ASSIGN_OR_RETURN(payoffs[player], scanner.Number("a payoff for each player"));
  }
  AGON_RETURN_IF_ERROR(scanner.Brace('}', "after one payoff for each player"));
  return payoffs;
}

absl::StatusOr<GameTree> ReadGameTree(std::string_view text) {
  Scanner scanner(text);
  AGON_ASSIGN_OR_RETURN(const std::string_view format, scanner.Word({"EFG", "NFG"}, "EFG or NFG"));
  const bool extensive = format == "EFG";
  const std::string_view version = extensive ? "2" : "1";
  AGON_RETURN_IF_ERROR(scanner.Word({version}, absl::StrCat("the version ", version)).status());
  AGON_RETURN_IF_ERROR(scanner.Word({"R", "D"}, "R or D").status());
  AGON_RETURN_IF_ERROR(scanner.String("the title").status());
  AGON_ASSIGN_OR_RETURN(const auto players, scanner.Strings("a player's name"));
  if (players.size() > kMaxPlayers) {
    return scanner.Fault(absl::StrCat("the game has more than ", kMaxPlayers, " players"));
  }
  GameTree tree{.players = static_cast<int>(players.size())};
  AGON_RETURN_IF_ERROR(extensive ? ReadExtensiveForm(scanner, tree)
                                 : ReadStrategicForm(scanner, tree));
  if (!scanner.at_end()) return scanner.Expected("nothing after the complete game");
  return tree;
}

}  // namespace agon::gambit
