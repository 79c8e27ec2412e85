#include "temporal_logic/monitor.h"

#include <map>

#include "absl/strings/str_join.h"
#include "base/sha256.h"
#include "base/status.h"
#include "temporal_logic/progression.h"

namespace agon {
namespace {

// Before minimisation.
constexpr size_t kMaxRawStates = 4 * kMaxMonitorStates;

struct Automaton {
  std::vector<std::vector<int>> next;  // By state and letter.
  std::vector<bool> accepting;
};

absl::Status TooLarge() {
  return absl::InvalidArgumentError(
      absl::StrCat("the formula is too complex: its monitor may have ", kMaxMonitorStates,
                   " states, and must be found within a fixed amount of work"));
}

absl::StatusOr<Automaton> Explore(const Formula& formula) {
  Progression progression(formula);
  std::vector<Progression::Debt> debts = {progression.Initial()};
  std::map<Progression::Debt, int> numbers = {{debts[0], 0}};
  Automaton automaton;
  for (size_t state = 0; state < debts.size(); ++state) {
    automaton.accepting.push_back(Progression::Settled(debts[state]));
    std::vector<int>& row = automaton.next.emplace_back();
    for (uint32_t letter = 0; letter < 1U << formula.atoms.size(); ++letter) {
      const std::optional<Progression::Debt> debt = progression.Next(debts[state], letter);
      if (!debt || debts.size() > kMaxRawStates) return TooLarge();
      const auto [entry, added] = numbers.try_emplace(*debt, debts.size());
      if (added) debts.push_back(*debt);
      row.push_back(entry->second);
    }
  }
  return automaton;
}

// Moore's algorithm. Classes are numbered by their first members, so the numbering stays
// breadth-first.
absl::StatusOr<std::vector<int>> EquivalenceClasses(const Automaton& automaton) {
  std::vector<int> classes(automaton.accepting.begin(), automaton.accepting.end());
  for (size_t count = 0;;) {
    std::map<std::vector<int>, int> numbers;
    std::vector<int> refined;
    for (size_t state = 0; state < classes.size(); ++state) {
      std::vector<int> signature = {classes[state]};
      for (const int next : automaton.next[state]) signature.push_back(classes[next]);
      refined.push_back(numbers.try_emplace(std::move(signature), numbers.size()).first->second);
    }
    if (numbers.size() > kMaxMonitorStates) return TooLarge();
    classes = std::move(refined);
    if (std::exchange(count, numbers.size()) == numbers.size()) return classes;
  }
}

}  // namespace

absl::StatusOr<Monitor> Monitor::Compile(const Formula& formula) {
  AGON_ASSIGN_OR_RETURN(const Automaton automaton, Explore(formula));
  AGON_ASSIGN_OR_RETURN(const std::vector<int> classes, EquivalenceClasses(automaton));
  Monitor monitor;
  monitor.atoms_ = formula.atoms;
  for (size_t state = 0; state < classes.size(); ++state) {
    if (classes[state] < monitor.states()) continue;
    monitor.accepting_.push_back(automaton.accepting[state] ? 1 : 0);
    for (const int next : automaton.next[state]) {
      monitor.next_.push_back(static_cast<uint8_t>(classes[next]));
    }
  }
  return monitor;
}

std::string Monitor::Hash() const {
  return Sha256::Of(absl::StrCat(absl::StrJoin(atoms_, ","), ";", absl::StrJoin(accepting_, ","),
                                 ";", absl::StrJoin(next_, ",")));
}

}  // namespace agon
