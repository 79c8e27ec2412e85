#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "temporal_logic/formula.h"

namespace agon {

inline constexpr int kMaxMonitorStates = 256;

// The minimal complete DFA of a formula. Bit i of a letter says whether atoms()[i] holds. States
// are numbered breadth-first from the initial state 0, taking letters in ascending order, so
// equivalent formulas over the same atoms have equal monitors.
class Monitor {
 public:
  static absl::StatusOr<Monitor> Compile(const Formula& formula);

  const std::vector<std::string>& atoms() const { return atoms_; }
  int states() const { return static_cast<int>(accepting_.size()); }

  uint8_t Next(int state, uint32_t letter) const {
    return next_[(state << atoms_.size()) + letter];
  }
  bool Accepts(int state) const { return accepting_[state] != 0; }

  // The SHA-256 of the atoms and the table.
  std::string Hash() const;

 private:
  std::vector<std::string> atoms_;
  std::vector<uint8_t> next_;
  std::vector<uint8_t> accepting_;
};

}  // namespace agon
