#pragma once

// Warm-start bundles: a folder of prey checkpoints and their manifest. Each is an anchor, from
// which a seed starts, or held out, for the predators' probe.

#include <span>
#include <string>

#include "methods/coevolution/settings.h"

namespace agon::coevolution {

// Sorts `elites` by seed, and holds out the last `held_out`.
absl::StatusOr<v1::Bundle> Curate(std::vector<v1::Bundle::Entry> elites, int held_out);

// The folder appears whole or not at all. It must not exist, or be empty.
absl::Status WriteBundle(const v1::Bundle& bundle, const Path& folder);

// An error lists every fault.
absl::StatusOr<v1::Bundle> ReadBundle(const Path& folder);

// Reads what was packed for a run.
absl::StatusOr<v1::Bundle> UnpackBundle(std::string_view packed);

// Whether it can serve every trial of the config.
absl::Status CheckServes(const v1::Bundle& bundle, const v1::Config& config);

// The one from that seed. Other seeds take the anchors in turn.
const v1::Bundle::Entry& AnchorFor(const v1::Bundle& bundle, int64_t seed);

}  // namespace agon::coevolution
