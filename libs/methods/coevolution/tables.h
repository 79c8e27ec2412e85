#pragma once

// A trial's CSV files and champion history, as views.

#include <span>
#include <vector>

#include "methods/coevolution/generation.h"

namespace agon::coevolution {

inline constexpr const char* kChampionHistoryView = "champion_history.json";

// The link for one side's checkpoint.
std::string SideCheckpoint(const Trial& trial, Side side, std::string_view name);
inline std::string BlockName(int block) { return absl::StrCat("block-", block); }

std::vector<v1::ViewStep> TableHeaders(const Trial& trial);

// `before` is the line of descent as it was when the generation was sampled.
v1::ViewStep LineageRows(const Trial& trial, Side side, const v1::Evolution& before,
                         std::span<const Scored> generation);

v1::ViewStep TimingRows(const Trial& trial, Side side, std::span<const Scored> generation,
                        Results results);

v1::ViewStep ProbeRows(const Trial& trial, Side side, const v1::ProbeScores& probe);

Json ToJson(Side side, const v1::Candidate& candidate);
Json ToJson(const v1::CoevolutionHistory& history);

}  // namespace agon::coevolution
