#pragma once

#include <memory>

#include "agon/game.h"
#include "games/rule_options.h"

// Games in which each player holds something that the others cannot see. docs/hidden-games.md has
// their rules.
namespace agon {

absl::StatusOr<std::unique_ptr<Game>> MakeKuhnPoker(RuleOptions& options);
absl::StatusOr<std::unique_ptr<Game>> MakeLeducPoker(RuleOptions& options);
absl::StatusOr<std::unique_ptr<Game>> MakeLiarsDice(RuleOptions& options);
absl::StatusOr<std::unique_ptr<Game>> MakeGoofspiel(RuleOptions& options);

// The letter of a rank, counted from 0, in a deck whose highest is the king.
inline char RankLetter(int rank, int ranks) {
  constexpr std::string_view kLetters = "23456789TJQK";
  return kLetters[kLetters.size() - ranks + rank];
}

}  // namespace agon
