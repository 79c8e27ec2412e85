// Games whose text looks like markup. They throw in the program that AGON_TEST_THROW_IN names, and
// hang in that of AGON_TEST_HANG_IN.

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>

#include "agon/plugin.h"

namespace {

constexpr const char* kMarkup = "</script><img/src=x/onerror=console.log(1)><!--";
constexpr int kMoves = 6;

bool NamesThisProgram(const char* variable) {
  const char* program = secure_getenv(variable);
  return program != nullptr && std::string_view(program) == program_invocation_short_name;
}

void MaybeMisbehave() {
  if (NamesThisProgram("AGON_TEST_THROW_IN")) throw std::runtime_error("the plug-in gave up");
  while (NamesThisProgram("AGON_TEST_HANG_IN")) pause();
}

class Position final : public agon::CopyableState<Position> {
 public:
  Position() : CopyableState(kMoves) {}

  agon::Player mover() const override { return moves_played() % 2; }
  void LegalActions(std::vector<agon::Action>& actions) const override { actions = {0, 1}; }
  void Encode(std::span<uint8_t> encoding) const override { encoding[0] = moves_played(); }
  uint64_t Hash() const override { return moves_played(); }
  std::string ToString() const override { return kMarkup + std::to_string(moves_played()); }

 private:
  void Apply(agon::Action /*action*/) override { MaybeMisbehave(); }
  std::optional<agon::Outcome> OutcomeByRules() const override {
    if (moves_played() < kMoves) return std::nullopt;
    return agon::Outcome{agon::kNobody, kMarkup};
  }
};

class Board final : public agon::Game {
 public:
  explicit Board(std::string spec)
      : Game({.spec = std::move(spec),
              .rules_version = 1,
              .num_actions = 2,
              .move_cap = kMoves,
              .rows = 1,
              .columns = 1,
              .planes = 1}) {}

  std::unique_ptr<agon::State> NewState() const override { return std::make_unique<Position>(); }
  std::string ActionName(agon::Action action) const override {
    return kMarkup + std::to_string(action);
  }
};

class Room final : public agon::WorldOf<uint8_t> {
 public:
  Room()
      : WorldOf({.family = "faulty_world",
                 .rules_version = 1,
                 .actions = {{"a", kMarkup}, {"a", kMarkup}},
                 .atoms = {"agree"},
                 .observation_size = 1,
                 .enumerable = true,
                 .horizon = kMoves,
                 .objectives = {"P < 0.5 [F agree]", "F agree"}}) {}

  std::pair<double, double> ReturnRange(int /*horizon*/) const override { return {0, 1}; }

 private:
  uint8_t Start(agon::Chance& /*chance*/) const override { return 0; }
  agon::Effects Advance(uint8_t& /*state*/, std::span<const int> actions,
                        agon::Chance& /*chance*/) const override {
    MaybeMisbehave();
    return {.label = static_cast<uint64_t>(actions[0] == actions[1])};
  }
  void Encode(const uint8_t& /*state*/, int /*agent*/, agon::Features& features) const override {
    features.push_back({0});
  }
};

}  // namespace

AGON_PLUGIN(registry) {
  registry.AddGame("faulty_board", [](agon::GameOptions& options) {
    return std::make_unique<Board>(options.Spec());
  });
  registry.AddGame("faulty_maker", [](agon::GameOptions& options) {
    if (options.Integer("misbehaves", 0, 0, 1) == 1) MaybeMisbehave();
    return std::make_unique<Board>(options.Spec());
  });
  registry.AddWorld("faulty_world", [] { return std::make_unique<Room>(); });
  registry.AddGame("unmade", [](agon::GameOptions& /*options*/) -> std::unique_ptr<agon::Game> {
    throw std::runtime_error("no such luck");
  });
}
