#pragma once

// An arm's CSV files, champion history and links, as views.

#include <span>
#include <vector>

#include "methods/coevolution/generation.h"

namespace agon::coevolution {

inline constexpr const char* kChampionHistoryView = "champion_history.json";

inline std::string BlockName(int block) { return absl::StrCat("block-", block); }

// Those that make `model` the best, whole and by side.
std::vector<v1::ViewStep> BestLinks(const Arm& arm, const v1::Milestone& model);

std::vector<v1::ViewStep> TableHeaders(const Arm& arm);

// `before` is the line of descent as it was when the generation was sampled.
v1::ViewStep LineageRows(const Arm& arm, Side side, const v1::Evolution& before,
                         std::span<const Scored> generation);

v1::ViewStep TimingRows(const Arm& arm, Side side, std::span<const Scored> generation,
                        Results results);

v1::ViewStep ProbeRows(const Arm& arm, Side side, const v1::ProbeScores& probe);

Json ToJson(Side side, const v1::Candidate& candidate);
Json ToJson(const v1::CoevolutionHistory& history);

}  // namespace agon::coevolution
