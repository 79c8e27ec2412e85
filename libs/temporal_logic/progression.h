#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "temporal_logic/formula.h"
#include "temporal_logic/implication.h"

namespace agon {

// Formula progression: what a formula still asks of a trace, once a letter has been read.
// Bit i of a letter says whether Formula::atoms[i] holds.
class Progression {
 public:
  // What the rest of the trace owes, in disjunctive normal form: sorted clauses of sorted
  // obligations, in which none plainly implies another. Obligation 2n says that the rest is not
  // empty and satisfies node n; 2n + 1, that it is empty or satisfies node n.
  using Clause = std::vector<int>;
  using Debt = std::vector<Clause>;

  explicit Progression(const Formula& formula);

  Debt Initial() const;

  // Empty once all calls together have done more work than any usable formula needs.
  std::optional<Debt> Next(const Debt& debt, uint32_t letter);

  // Whether the trace may end here.
  static bool Settled(const Debt& debt);

 private:
  // Adds a subformula in negation normal form, where kNot stands only before atoms and holds the
  // atom itself, and there is no kEventually, kAlways, kImplies or kIff.
  int Normalize(const Formula& formula, int index, bool negated);
  int Add(Formula::Op op, int left = 0, int right = 0);
  bool HoldsOnEmptyTrace(int node) const { return holds_on_empty_[node]; }

  const Debt& Read(int node, uint32_t letter);
  Debt Or(Debt a, const Debt& b);
  Debt And(const Debt& a, const Debt& b);
  bool Implies(int obligation, int other);
  Clause Conjoin(const Clause& a, const Clause& b);
  Debt Simplify(Debt debt);
  bool Spend(size_t work);

  std::vector<Formula::Node> nodes_;
  Implication implication_;
  std::vector<bool> holds_on_empty_;
  std::vector<uint32_t> atoms_read_now_;
  std::map<std::tuple<Formula::Op, int, int>, int> numbers_;
  std::map<std::pair<int, bool>, int> normalized_;
  std::map<std::pair<int, uint32_t>, Debt> read_;
  int root_ = 0;
  size_t work_ = 0;
};

}  // namespace agon
