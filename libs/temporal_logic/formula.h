#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace agon {

inline constexpr size_t kMaxFormulaLength = 1000;
inline constexpr size_t kMaxFormulaAtoms = 10;

// A formula of LTLf: linear temporal logic on finite traces.
struct Formula {
  enum class Op : uint8_t {
    kTrue,
    kFalse,
    kAtom,
    kNot,
    kNext,
    kWeakNext,
    kEventually,
    kAlways,
    kAnd,
    kOr,
    kImplies,
    kIff,
    kUntil,
    kRelease,
  };

  struct Node {
    Op op = Op::kTrue;
    // Indexes of earlier nodes. An atom's `left` is an index into `atoms`.
    int left = 0;
    int right = 0;
  };

  // The root is last.
  std::vector<Node> nodes;
  // Those that occur, sorted by name.
  std::vector<std::string> atoms;
  // If other tools would group the text differently: where, and the two readings. A new run refuses
  // such a formula. A stored one keeps its meaning, in which R binds tighter than U, -> binds
  // tighter than <->, and both group to the right.
  std::string ambiguity;
};

// Errors start with "column N: ", counting from `first_column`.
absl::StatusOr<Formula> ParseFormula(std::string_view text, std::span<const std::string> atoms,
                                     size_t first_column = 1);

}  // namespace agon
