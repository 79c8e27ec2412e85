// Kalah, as a plug-in. Each player has six pits and a store. A move sows one pit's seeds
// anticlockwise, past the opponent's store. If the last seed lands in the mover's store, the mover
// goes again. If it lands in an empty pit of the mover's, and the pit opposite has seeds, both go
// to the store. Once either side is empty, the other banks its own seeds, and the fuller store
// wins.

#include <agon/plugin.h>

#include <algorithm>
#include <format>
#include <numeric>

namespace {

using agon::Action;
using agon::Player;

constexpr int kPits = 6;
// A side's holes are its pits, in the order of sowing, and then its store.
constexpr int kStore = kPits;
constexpr int kHoles = kPits + 1;
// Far more than any game takes.
constexpr int kMoveCap = 500;

// What the network sees of each hole.
enum Plane : uint8_t { kSeeds, kEmpty, kGivesExtraTurn, kIsStore, kPlanes };

class Position final : public agon::CopyableState<Position> {
 public:
  explicit Position(int seeds) : CopyableState(kMoveCap) {
    for (Side& side : sides_) std::fill_n(side.begin(), kPits, seeds);
  }

  Player mover() const override { return mover_; }

  void LegalActions(std::vector<Action>& actions) const override {
    actions.clear();
    for (int pit = 0; pit < kPits; ++pit) {
      if (sides_[mover_][pit] > 0) actions.push_back(pit);
    }
  }

  std::array<float, 2> Scores() const override {
    return {static_cast<float>(sides_[0][kStore]), static_cast<float>(sides_[1][kStore])};
  }

  // Row 0 is the mover's side and row 1 the opponent's, with opposite pits in one column.
  void Encode(std::span<uint8_t> encoding) const override {
    for (int cell = 0; cell < 2 * kHoles; ++cell) {
      const int row = cell / kHoles;
      const int column = cell % kHoles;
      const int hole = row == 0 || column == kStore ? column : Opposite(column);
      const uint8_t seeds = sides_[row == 0 ? mover_ : 1 - mover_][hole];
      const std::span<uint8_t> planes = encoding.subspan(cell * size_t{kPlanes}, kPlanes);
      planes[kSeeds] = seeds;
      planes[kEmpty] = static_cast<uint8_t>(seeds == 0);
      planes[kGivesExtraTurn] =
          static_cast<uint8_t>(hole != kStore && hole + seeds % (2 * kPits + 1) == kStore);
      planes[kIsStore] = static_cast<uint8_t>(hole == kStore);
    }
  }

  uint64_t Hash() const override {
    uint64_t hash = 1;
    for (const Player player : {mover_, 1 - mover_}) {
      for (const uint8_t seeds : sides_[player]) hash = agon::Mix(hash + seeds);
    }
    return hash;
  }

  // The first player sits at the bottom.
  std::string ToString() const override {
    std::string top = "   ";
    std::string bottom = "   ";
    for (int pit = 0; pit < kPits; ++pit) {
      top += std::format("{:3}", sides_[1][Opposite(pit)]);
      bottom += std::format("{:3}", sides_[0][pit]);
    }
    return std::format("     f  e  d  c  b  a\n{}\n{:3}{:21}\n{}\n     a  b  c  d  e  f\n", top,
                       sides_[1][kStore], sides_[0][kStore], bottom);
  }

 private:
  using Side = std::array<uint8_t, kHoles>;

  static int Opposite(int pit) { return kPits - 1 - pit; }
  static int InPits(const Side& side) { return std::accumulate(side.begin(), side.end() - 1, 0); }

  void Apply(Action pit) override {
    Side& own = sides_[mover_];
    Side& other = sides_[1 - mover_];
    // Counts the mover's holes, and then the opponent's pits.
    int last = pit;
    for (int seeds = std::exchange(own[pit], 0); seeds > 0; --seeds) {
      last = (last + 1) % (kHoles + kPits);
      ++(last < kHoles ? own[last] : other[last - kHoles]);
    }
    if (last < kPits && own[last] == 1 && other[Opposite(last)] > 0) {
      own[kStore] += std::exchange(own[last], 0) + std::exchange(other[Opposite(last)], 0);
    }
    if (last != kStore) mover_ = 1 - mover_;
    if (InPits(own) > 0 && InPits(other) > 0) return;
    for (Side& side : sides_) {
      side[kStore] += InPits(side);
      std::fill_n(side.begin(), kPits, 0);
    }
  }

  std::optional<agon::Outcome> OutcomeByRules() const override {
    if (InPits(sides_[0]) > 0) return std::nullopt;
    const int lead = sides_[0][kStore] - sides_[1][kStore];
    if (lead == 0) return agon::Outcome{agon::kNobody, "equal_stores"};
    return agon::Outcome{lead > 0 ? 0 : 1, "fuller_store"};
  }

  std::array<Side, 2> sides_{};
  Player mover_ = 0;
};

class Kalah final : public agon::Game {
 public:
  Kalah(std::string spec, int seeds)
      : Game({.spec = std::move(spec),
              .rules_version = 1,
              .num_actions = kPits,
              .move_cap = kMoveCap,
              .rows = 2,
              .columns = kHoles,
              .planes = kPlanes,
              .won_on_points = true}),
        seeds_(seeds) {}

  std::unique_ptr<agon::State> NewState() const override {
    return std::make_unique<Position>(seeds_);
  }

  std::string ActionName(Action pit) const override { return {static_cast<char>('a' + pit)}; }

 private:
  int seeds_;
};

}  // namespace

AGON_PLUGIN(registry) {
  registry.AddGame("kalah", [](agon::GameOptions& options) {
    const int seeds = options.Integer("seeds", /*fallback=*/4, /*min=*/1, /*max=*/8);
    return std::make_unique<Kalah>(options.Spec(), seeds);
  });
}
