#include "temporal_logic/progression.h"

#include <algorithm>
#include <iterator>

namespace agon {
namespace {

using Op = Formula::Op;
using Debt = Progression::Debt;

// In comparisons of clauses: a few tenths of a second.
constexpr size_t kMaxWork = 30'000'000;
constexpr size_t kWorkOfAllocating = 8;

Debt Constant(bool holds) { return Debt(holds ? 1 : 0); }
Debt Strong(int node) { return {Progression::Clause{2 * node}}; }
Debt Weak(int node) { return {Progression::Clause{2 * node + 1}}; }

}  // namespace

Progression::Progression(const Formula& formula) {
  root_ = Normalize(formula, static_cast<int>(formula.nodes.size()) - 1, false);
  implication_ = Implication(nodes_);
}

Debt Progression::Initial() const { return HoldsOnEmptyTrace(root_) ? Weak(root_) : Strong(root_); }

std::optional<Debt> Progression::Next(const Debt& debt, uint32_t letter) {
  Debt next;
  for (const Clause& clause : debt) {
    Debt all = Constant(true);
    for (const int obligation : clause) all = And(all, Read(obligation / 2, letter));
    next = Or(std::move(next), all);
  }
  if (!Spend(0)) return std::nullopt;
  return next;
}

bool Progression::Settled(const Debt& debt) {
  return std::ranges::any_of(debt, [](const Clause& clause) {
    return std::ranges::all_of(clause, [](int obligation) { return obligation % 2 == 1; });
  });
}

int Progression::Normalize(const Formula& formula, int index, bool negated) {
  if (const auto found = normalized_.find({index, negated}); found != normalized_.end()) {
    return found->second;
  }
  const Formula::Node& node = formula.nodes[index];
  const auto left = [&](bool flip = false) {
    return Normalize(formula, node.left, negated != flip);
  };
  const auto right = [&] { return Normalize(formula, node.right, negated); };
  const auto dual = [&](Op plain, Op opposite) { return negated ? opposite : plain; };
  // The operands are added in a fixed order, which a call's arguments do not have.
  const auto join = [&](Op op, int first, const auto& second) { return Add(op, first, second()); };
  const auto normalize = [&] {
    switch (node.op) {
      case Op::kTrue:
        return Add(dual(Op::kTrue, Op::kFalse));
      case Op::kFalse:
        return Add(dual(Op::kFalse, Op::kTrue));
      case Op::kAtom:
        return Add(dual(Op::kAtom, Op::kNot), node.left);
      case Op::kNot:
        return left(true);
      case Op::kNext:
        return Add(dual(Op::kNext, Op::kWeakNext), left());
      case Op::kWeakNext:
        return Add(dual(Op::kWeakNext, Op::kNext), left());
      case Op::kEventually:
        return join(dual(Op::kUntil, Op::kRelease), Add(dual(Op::kTrue, Op::kFalse)), left);
      case Op::kAlways:
        return join(dual(Op::kRelease, Op::kUntil), Add(dual(Op::kFalse, Op::kTrue)), left);
      case Op::kAnd:
        return join(dual(Op::kAnd, Op::kOr), left(), right);
      case Op::kOr:
        return join(dual(Op::kOr, Op::kAnd), left(), right);
      case Op::kImplies:
        return join(dual(Op::kOr, Op::kAnd), left(true), right);
      case Op::kUntil:
        return join(dual(Op::kUntil, Op::kRelease), left(), right);
      case Op::kRelease:
        return join(dual(Op::kRelease, Op::kUntil), left(), right);
      case Op::kIff:
        break;
    }
    const int with = join(Op::kAnd, Normalize(formula, node.left, false), right);
    const int without = Normalize(formula, node.left, true);
    return Add(Op::kOr, with, Add(Op::kAnd, without, Normalize(formula, node.right, !negated)));
  };
  const int number = normalize();
  normalized_[{index, negated}] = number;
  return number;
}

int Progression::Add(Op op, int left, int right) {
  const auto [entry, added] = numbers_.emplace(std::tuple(op, left, right), nodes_.size());
  if (!added) return entry->second;
  nodes_.push_back({op, left, right});
  bool holds = op == Op::kTrue || op == Op::kNot || op == Op::kWeakNext || op == Op::kRelease;
  if (op == Op::kAnd) holds = HoldsOnEmptyTrace(left) && HoldsOnEmptyTrace(right);
  if (op == Op::kOr) holds = HoldsOnEmptyTrace(left) || HoldsOnEmptyTrace(right);
  holds_on_empty_.push_back(holds);
  uint32_t atoms = op == Op::kAtom || op == Op::kNot ? 1U << left : 0;
  if (op >= Op::kAnd) atoms = atoms_read_now_[left] | atoms_read_now_[right];
  atoms_read_now_.push_back(atoms);
  return entry->second;
}

const Debt& Progression::Read(int node, uint32_t letter) {
  const std::pair key(node, letter & atoms_read_now_[node]);
  if (const auto found = read_.find(key); found != read_.end()) return found->second;
  const auto [op, left, right] = nodes_[node];
  const auto read = [&] {
    switch (op) {
      case Op::kAtom:
        return Constant(key.second != 0);
      case Op::kNot:
        return Constant(key.second == 0);
      case Op::kNext:
        return Strong(left);
      case Op::kWeakNext:
        return Weak(left);
      case Op::kAnd:
        return And(Read(left, letter), Read(right, letter));
      case Op::kOr:
        return Or(Read(left, letter), Read(right, letter));
      case Op::kUntil:
        return Or(And(Read(left, letter), Strong(node)), Read(right, letter));
      case Op::kRelease:
        return And(Or(Read(left, letter), Weak(node)), Read(right, letter));
      default:
        return Constant(op == Op::kTrue);
    }
  };
  return read_.emplace(key, read()).first->second;
}

Debt Progression::Or(Debt a, const Debt& b) {
  if (!Spend(kWorkOfAllocating * (1 + b.size()))) return {};
  a.insert(a.end(), b.begin(), b.end());
  return Simplify(std::move(a));
}

Debt Progression::And(const Debt& a, const Debt& b) {
  Debt both;
  if (!Spend(kWorkOfAllocating * (1 + a.size() * b.size()))) return both;
  for (const Clause& x : a) {
    for (const Clause& y : b) both.push_back(Conjoin(x, y));
  }
  return Simplify(std::move(both));
}

bool Progression::Implies(int obligation, int other) {
  return obligation % 2 <= other % 2 && implication_.Holds(obligation / 2, other / 2);
}

Progression::Clause Progression::Conjoin(const Clause& a, const Clause& b) {
  Clause clause = a;
  Spend(a.size() * b.size());
  for (const int added : b) {
    if (std::ranges::any_of(clause, [&](int held) { return Implies(held, added); })) continue;
    std::erase_if(clause, [&](int held) { return Implies(added, held); });
    clause.push_back(added);
  }
  std::ranges::sort(clause);
  return clause;
}

Debt Progression::Simplify(Debt debt) {
  if (debt.size() < 2) return debt;
  Debt kept;
  if (!Spend(debt.size() * debt.size())) return kept;
  const auto implies = [&](const Clause& premise, const Clause& conclusion) {
    return std::ranges::all_of(conclusion, [&](int wanted) {
      return std::ranges::any_of(premise, [&](int held) { return Implies(held, wanted); });
    });
  };
  std::ranges::sort(debt);
  for (Clause& clause : debt) {
    if (std::ranges::any_of(kept, [&](const Clause& held) { return implies(clause, held); })) {
      continue;
    }
    std::erase_if(kept, [&](const Clause& held) { return implies(held, clause); });
    kept.push_back(std::move(clause));
  }
  return kept;
}

bool Progression::Spend(size_t work) {
  work_ += work;
  return work_ <= kMaxWork;
}

}  // namespace agon
