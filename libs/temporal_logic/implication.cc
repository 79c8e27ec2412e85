#include "temporal_logic/implication.h"

namespace agon {

bool Implication::Holds(int premise, int conclusion) {
  Answer& answer = answers_[premise * nodes_.size() + conclusion];
  if (answer == Answer::kUnknown) answer = Derive(premise, conclusion) ? Answer::kYes : Answer::kNo;
  return answer == Answer::kYes;
}

bool Implication::Derive(int premise, int conclusion) {
  using Op = Formula::Op;
  if (premise == conclusion) return true;
  const Formula::Node& from = nodes_[premise];
  const Formula::Node& to = nodes_[conclusion];
  if (from.op == Op::kOr) return Holds(from.left, conclusion) && Holds(from.right, conclusion);
  if (to.op == Op::kAnd) return Holds(premise, to.left) && Holds(premise, to.right);
  if (from.op == Op::kAnd && (Holds(from.left, conclusion) || Holds(from.right, conclusion))) {
    return true;
  }
  if (to.op == Op::kOr) return Holds(premise, to.left) || Holds(premise, to.right);
  const bool both_next = from.op == Op::kNext ? to.op == Op::kNext || to.op == Op::kWeakNext
                                              : from.op == Op::kWeakNext && to.op == Op::kWeakNext;
  return both_next && Holds(from.left, to.left);
}

}  // namespace agon
