#include "methods/coevolution/bundle.h"

#include <fcntl.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/sha256.h"
#include "methods/coevolution/arena_game.h"
#include "store/store.h"

namespace agon::coevolution {
namespace {

using Entry = v1::Bundle::Entry;
using BundleFaults = std::vector<std::string>;

constexpr const char* kManifest = "manifest.json";
constexpr const char* kFormat = "agon.bundle";
constexpr int kFormatVersion = 1;
constexpr size_t kMaxFileBytes = 4 << 20;
constexpr int64_t kMaxSeed = int64_t{1} << 60;

absl::Status Report(const BundleFaults& faults) {
  if (faults.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrJoin(faults, "\n  "));
}

absl::Status CheckVersion(int64_t version) {
  if (version == kFormatVersion) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("bundle format version ", version,
                                                 " is not this build's ", kFormatVersion,
                                                 version > kFormatVersion ? "; upgrade Agon" : ""));
}

std::string Signature(const BrainShape& shape) {
  return absl::StrCat(shape.role.game, "/", shape.role.rules_version, " ", shape.kind, " ",
                      shape.layout->inputs(), "x", shape.layout->actions(), " ", shape.size());
}

// Every entry must load, have the same kind of brain, and differ from all the others.
void CheckEntries(const v1::Bundle& bundle, BundleFaults& faults) {
  std::map<Floats, std::string> seen;
  std::set<int64_t> seeds;
  std::optional<BrainShape> shape;
  for (const auto* entries : {&bundle.anchors(), &bundle.held_out()}) {
    for (const Entry& entry : *entries) {
      const auto fault = [&](std::string_view what) {
        faults.push_back(absl::StrCat(Quote(entry.id()), ": ", what));
      };
      const absl::StatusOr<LearnedState> state = ParseBrain(entry.checkpoint(), kPrey);
      if (!state.ok()) {
        fault(state.status().message());
        continue;
      }
      if (entry.source_seed() < 0 || entry.source_seed() > kMaxSeed) fault("its seed is not valid");
      if (!seeds.insert(entry.source_seed()).second) fault("another entry has the same seed");
      if (!shape) shape = state->brain.shape;
      if (shape != state->brain.shape) fault("its kind of brain differs from the others'");
      const auto [same, fresh] = seen.emplace(state->brain.weights, entry.id());
      if (!fresh) fault("it has the same weights as " + Quote(same->second));
    }
  }
}

absl::Status Check(const v1::Bundle& bundle, BundleFaults faults = {}) {
  CheckEntries(bundle, faults);
  if (faults.empty() && bundle.anchors().empty()) faults.emplace_back("it has no anchor");
  return Report(faults);
}

absl::Status ReadEntry(const Path& folder, const Json& listed, v1::Bundle& bundle) {
  if (!listed.at("source_seed").is_number_integer() ||
      !listed.at("generation").is_number_integer()) {
    return absl::InvalidArgumentError("source_seed and generation must be whole numbers");
  }
  Entry entry;
  entry.set_id(listed.at("id").get<std::string>());
  entry.set_source_seed(listed.at("source_seed"));
  entry.set_generation(listed.at("generation"));
  entry.set_fitness(listed.at("fitness"));
  const std::string role = listed.at("role");
  if (role != "anchor" && role != "held_out")
    return absl::InvalidArgumentError("its role must be anchor or held_out");
  const std::string file = listed.at("file");
  if (!CheckRunId(file).ok())
    return absl::InvalidArgumentError("its file must have a plain name, not " + Quote(file));
  AGON_ASSIGN_OR_RETURN(*entry.mutable_checkpoint(), ReadFile(folder / file, kMaxFileBytes));
  if (entry.checkpoint().starts_with("version https://git-lfs")) {
    return absl::InvalidArgumentError(file + " is only a Git LFS pointer; run git lfs pull");
  }
  if (Sha256::Of(entry.checkpoint()) != listed.at("sha256").get<std::string>()) {
    return absl::InvalidArgumentError(file + " does not match its checksum");
  }
  if (const auto state = ParseBrain(entry.checkpoint(), kPrey);
      state.ok() && Signature(state->brain.shape) != listed.at("signature").get<std::string>()) {
    return absl::InvalidArgumentError("its signature should be " +
                                      Quote(Signature(state->brain.shape)));
  }
  *(role == "anchor" ? bundle.add_anchors() : bundle.add_held_out()) = std::move(entry);
  return absl::OkStatus();
}

absl::StatusOr<v1::Bundle> ReadFolder(const Path& folder) {
  AGON_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(folder / kManifest, kMaxFileBytes));
  AGON_ASSIGN_OR_RETURN(const std::string text, DecodeText(bytes));
  const Json manifest = Json::parse(text);
  if (manifest.at("format") != kFormat) return absl::InvalidArgumentError("not an Agon bundle");
  const Json& version = manifest.at("format_version");
  AGON_RETURN_IF_ERROR(CheckVersion(version.is_number_integer() ? version.get<int64_t>() : 0));
  v1::Bundle bundle;
  bundle.set_format_version(kFormatVersion);
  BundleFaults faults;
  for (const auto& [index, listed] : manifest.at("entries").items()) {
    const absl::Status status = CatchExceptions([&] { return ReadEntry(folder, listed, bundle); });
    if (!status.ok()) faults.push_back(absl::StrCat("entry ", index, ": ", status.message()));
  }
  AGON_RETURN_IF_ERROR(Check(bundle, std::move(faults)));
  std::ranges::stable_sort(*bundle.mutable_anchors(), {}, &Entry::source_seed);
  std::ranges::stable_sort(*bundle.mutable_held_out(), {}, &Entry::source_seed);
  return bundle;
}

absl::Status WriteSynced(const Path& path, std::string_view content) {
  AGON_ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT | O_EXCL));
  AGON_RETURN_IF_ERROR(file.Write(content));
  return file.Sync();
}

}  // namespace

absl::StatusOr<v1::Bundle> Curate(std::vector<Entry> elites, int held_out) {
  std::ranges::stable_sort(elites, {}, &Entry::source_seed);
  v1::Bundle bundle;
  bundle.set_format_version(kFormatVersion);
  for (int i = 0; i < std::ssize(elites); ++i) {
    AGON_ASSIGN_OR_RETURN(const LearnedState state, ParseBrain(elites[i].checkpoint(), kPrey));
    elites[i].set_checkpoint(SerializeBrain({state.brain}));
    *(i + held_out < std::ssize(elites) ? bundle.add_anchors() : bundle.add_held_out()) = elites[i];
  }
  AGON_RETURN_IF_ERROR(Annotate(Check(bundle), "cannot make the bundle"));
  return bundle;
}

absl::Status WriteBundle(const v1::Bundle& bundle, const Path& folder) {
  Path target = std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
  if (!target.has_filename()) target = target.parent_path();
  if (Exists(target) && !(is_directory(target) && is_empty(target))) {
    return absl::AlreadyExistsError(folder.string() +
                                    " exists already; remove it, or name another");
  }
  const Path draft = target.parent_path() / (".agon-bundle-" + UniqueId());
  AGON_RETURN_IF_ERROR(CreateDirectories(draft));
  const absl::Cleanup remove_draft = [&] { RemoveAll(draft).IgnoreError(); };
  Json manifest = {{"format", kFormat}, {"format_version", kFormatVersion}};
  for (const auto& [role, entries] :
       {std::pair("anchor", &bundle.anchors()), std::pair("held_out", &bundle.held_out())}) {
    for (int i = 0; i < entries->size(); ++i) {
      const Entry& entry = (*entries)[i];
      AGON_ASSIGN_OR_RETURN(const LearnedState state, ParseBrain(entry.checkpoint(), kPrey));
      const std::string file = absl::StrCat(role, "-", i, ".safetensors");
      AGON_RETURN_IF_ERROR(WriteSynced(draft / file, entry.checkpoint()));
      manifest["entries"].push_back({{"id", entry.id()},
                                     {"role", role},
                                     {"source_seed", entry.source_seed()},
                                     {"generation", entry.generation()},
                                     {"fitness", entry.fitness()},
                                     {"signature", Signature(state.brain.shape)},
                                     {"file", file},
                                     {"sha256", Sha256::Of(entry.checkpoint())}});
    }
  }
  AGON_RETURN_IF_ERROR(WriteSynced(draft / kManifest, Dump(manifest, 2) + "\n"));
  AGON_RETURN_IF_ERROR(SyncDirectory(draft));
  AGON_RETURN_IF_ERROR(Rename(draft, target));
  return SyncDirectory(target.parent_path());
}

absl::StatusOr<v1::Bundle> ReadBundle(const Path& folder) {
  absl::StatusOr<v1::Bundle> bundle = CatchExceptions([&] { return ReadFolder(folder); });
  if (bundle.ok()) return bundle;
  return absl::InvalidArgumentError(absl::StrCat("cannot use the bundle ", folder.string(), ":\n  ",
                                                 ToUtf8(bundle.status().message())));
}

absl::StatusOr<v1::Bundle> UnpackBundle(std::string_view packed) {
  v1::Bundle bundle;
  if (packed.empty() || !bundle.ParseFromString(packed)) {
    return absl::InvalidArgumentError("coevolution.bundle is set, but no bundle came with the run");
  }
  AGON_RETURN_IF_ERROR(CheckVersion(bundle.format_version()));
  AGON_RETURN_IF_ERROR(Annotate(Check(bundle), "the bundle"));
  return bundle;
}

absl::Status CheckServes(const v1::Bundle& bundle, const v1::Config& config) {
  const Config& own = config.coevolution();
  BundleFaults faults;
  AGON_ASSIGN_OR_RETURN(const BrainFile file, BrainFile::Parse(bundle.anchors(0).checkpoint()));
  if (const absl::Status fit = CheckFits(own, *ArenaGame(own), file); !fit.ok())
    faults.emplace_back(fit.message());
  std::set<const Entry*> taken;
  for (int i = 0; i < config.num_runs(); ++i) taken.insert(&AnchorFor(bundle, config.seed() + i));
  if (std::ssize(taken) < config.num_runs()) {
    faults.push_back(absl::StrCat("each of the ", config.num_runs(),
                                  " seeds needs an anchor of its own, but for them it has only ",
                                  taken.size()));
  }
  if (bundle.held_out().empty() && ProbesPredators(own)) {
    faults.emplace_back("it has no held-out prey; set coevolution.probe.predator to false");
  }
  return Annotate(Report(faults), "cannot use the bundle " + own.bundle());
}

const Entry& AnchorFor(const v1::Bundle& bundle, int64_t seed) {
  const auto own = std::ranges::find(bundle.anchors(), seed, &Entry::source_seed);
  if (own != bundle.anchors().end()) return *own;
  const int count = bundle.anchors_size();
  const auto turn = static_cast<int>((seed - bundle.anchors(0).source_seed()) % count);
  return bundle.anchors((turn + count) % count);
}

}  // namespace agon::coevolution
