#pragma once

#include <deque>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "solvers/tabular_game.h"

namespace agon {

// One player's decisions, numbered in the order in which they were met.
class DecisionList {
 public:
  struct Entry {
    std::string key;
    std::vector<Action> legal;
    std::unique_ptr<State> position;
    Features features;
  };

  DecisionList() = default;
  DecisionList(const DecisionList&) = delete;
  DecisionList& operator=(const DecisionList&) = delete;

  std::optional<int32_t> NumberOf(std::string_view key) const;
  // Its key must be new. Returns its number.
  int32_t Add(Entry entry);

  const Entry& operator[](int32_t number) const { return entries_[number]; }

  // These are as TabularGame has them.
  std::span<const int32_t> slot_starts() const { return slot_starts_; }
  void ForEach(Player player, absl::FunctionRef<void(const Decision&)> visit) const;
  std::optional<SlotRange> Find(std::string_view key) const;

 private:
  std::deque<Entry> entries_;  // They never move, so the map can point at their keys.
  absl::flat_hash_map<std::string_view, int32_t> numbers_;
  std::vector<int32_t> slot_starts_ = {1};
};

// Gives `Base`, which is a TabularGame, a DecisionList for each player.
template <typename Base>
class WithDecisionLists : public Base {
 public:
  int players() const final { return static_cast<int>(lists_.size()); }

  std::span<const int32_t> SlotStarts(Player player) const final {
    return lists_[player].slot_starts();
  }
  void ForEachDecision(Player player, absl::FunctionRef<void(const Decision&)> visit) const final {
    lists_[player].ForEach(player, visit);
  }
  std::optional<SlotRange> Find(Player player, std::string_view key) const final {
    return lists_[player].Find(key);
  }

 protected:
  explicit WithDecisionLists(int players) : lists_(players) {}

  DecisionList& decisions(Player player) { return lists_[player]; }

 private:
  std::vector<DecisionList> lists_;
};

}  // namespace agon
