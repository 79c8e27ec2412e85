#include "solvers/decision_list.h"

namespace agon {

std::optional<int32_t> DecisionList::NumberOf(std::string_view key) const {
  const auto found = numbers_.find(key);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

int32_t DecisionList::Add(Entry entry) {
  const auto number = static_cast<int32_t>(entries_.size());
  slot_starts_.push_back(slot_starts_.back() + static_cast<int32_t>(entry.legal.size()));
  numbers_[entries_.emplace_back(std::move(entry)).key] = number;
  return number;
}

void DecisionList::ForEach(Player player, absl::FunctionRef<void(const Decision&)> visit) const {
  for (size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    visit({player, entry.key, entry.legal, slot_starts_[i], entry.position.get(), entry.features});
  }
}

std::optional<SlotRange> DecisionList::Find(std::string_view key) const {
  const std::optional<int32_t> number = NumberOf(key);
  if (!number) return std::nullopt;
  return SlotRange{slot_starts_[*number], slot_starts_[*number + 1] - slot_starts_[*number]};
}

}  // namespace agon
