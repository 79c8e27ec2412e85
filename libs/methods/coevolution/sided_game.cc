#include "methods/coevolution/sided_game.h"

#include "games/conformance.h"
#include "games/gambit/game_file.h"
#include "games/registry.h"
#include "games/worlds/conformance.h"
#include "methods/coevolution/arena_game.h"
#include "methods/game_records.h"
#include "methods/world_records.h"
#include "solvers/worlds/world_table.h"

namespace agon::coevolution {
namespace {

class SidedTurnGame final : public SidedGame {
 public:
  SidedTurnGame(std::shared_ptr<const Game> game, bool of_file)
      : game_(std::move(game)), environment_(EnvironmentOf(game_)), of_file_(of_file) {}

  const Environment& environment() const override { return *environment_; }
  std::string rules() const override { return RulesId(game_->info()); }

  Role RoleOf(Side side) const override {
    const GameInfo& info = game_->info();
    return {info.spec, info.rules_version, side, info.encoding_size(), info.num_actions};
  }

  absl::Status Try() const override { return CheckQuickly(*game_); }

  // A game file's tree is in memory already, and its reader has limits of its own.
  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(
      int64_t max_states, const std::stop_token& stop) const override {
    return EnumerateGame(game_, of_file_ ? INT32_MAX : max_states, stop);
  }

  std::unique_ptr<Episode> Start(const v1::Series& /*series*/, uint64_t seed) const override {
    return std::make_unique<GameEpisode>(
        *game_, GameStart{.seed = seed, .chance_seed = DeriveSeed(seed, "chance")});
  }

  void PlayAndRecord(Table& table, v1::GameRecord& record) const override {
    table.PlayOut();
    record = ToRecord(game_->info(), static_cast<GameEpisode&>(*table.episode).played());
  }

  void Count(Episode& episode, int /*episodes*/, v1::Tally& tally) const override {
    tally.set_prey_steps(tally.prey_steps() + episode.position()->moves_played());
  }

  absl::StatusOr<Json> Describe(const v1::GameRecord& record, bool with_boards) const override {
    return agon::DescribeRecord(*game_, record, with_boards);
  }

 private:
  std::shared_ptr<const Game> game_;
  std::unique_ptr<Environment> environment_;
  bool of_file_;
};

// With the world's own horizon and objectives. Each side is paid for meeting its objective or, in a
// world that has none, the world's rewards.
class SidedWorld final : public SidedGame {
 public:
  SidedWorld(std::string name, TemporalGame game)
      : name_(std::move(name)),
        game_(std::move(game)),
        payment_(HasOnlyRewards(info()) ? Payment::kShaped : Payment::kObjective),
        environment_(EnvironmentOf(name_, game_, payment_)) {}

  const Environment& environment() const override { return *environment_; }
  std::string rules() const override { return RulesId(info()); }

  Role RoleOf(Side side) const override {
    return {name_, info().rules_version, side, game_.ObservationSize(side), game_.actions(side)};
  }

  absl::Status Try() const override { return CheckQuickly(game_.world()); }

  absl::StatusOr<std::unique_ptr<TabularGame>> Enumerate(
      int64_t max_states, const std::stop_token& stop) const override {
    return WorldTable::Of(game_, payment_, max_states, stop);
  }

  std::unique_ptr<Episode> Start(const v1::Series& /*series*/, uint64_t seed) const override {
    return std::make_unique<WorldEpisode>(game_, payment_, game_.Start(seed));
  }

  void PlayAndRecord(Table& table, v1::GameRecord& record) const override {
    PlayOutWorld(table, payment_, record);
  }

  void Count(Episode& episode, int /*episodes*/, v1::Tally& tally) const override {
    tally.set_prey_steps(tally.prey_steps() + static_cast<WorldEpisode&>(episode).state().steps);
  }

  absl::StatusOr<Json> Describe(const v1::GameRecord& record, bool with_boards) const override {
    return agon::DescribeRecord(game_, payment_, record, with_boards);
  }

 private:
  const WorldInfo& info() const { return game_.world().info(); }

  std::string name_;
  TemporalGame game_;
  Payment payment_;
  std::unique_ptr<Environment> environment_;
};

absl::Status CheckTwoSides(int players) {
  if (players == kSides.size()) return absl::OkStatus();
  const std::string reason = players == 1
                                 ? "1 player, who has no opponent"
                                 : absl::StrCat(players, " players, each of whom plays for itself");
  return absl::InvalidArgumentError("coevolution needs two sides, but the game has " + reason);
}

absl::StatusOr<std::shared_ptr<const SidedGame>> WithSides(const std::string& name,
                                                           std::shared_ptr<const World> world) {
  const WorldInfo& info = world->info();
  AGON_RETURN_IF_ERROR(CheckTwoSides(info.agents()));
  std::vector<Objective> objectives;
  for (const std::string& text : info.objectives) {
    AGON_ASSIGN_OR_RETURN(objectives.emplace_back(), ParseObjective(text, info.atoms));
  }
  return std::make_shared<SidedWorld>(
      name, TemporalGame(std::move(world), info.horizon, std::move(objectives)));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const SidedGame>> LoadSidedGame(const Config& config,
                                                               std::string_view file) {
  if (InArena(config)) return ArenaGame(config);
  const std::string& name = config.game();
  std::shared_ptr<const Game> game;
  if (IsGameFile(name)) {
    AGON_ASSIGN_OR_RETURN(game, Annotate(ParseGameFile(file), name));
  } else if (name == "matrix") {
    return absl::InvalidArgumentError("it has no payoffs of its own; write them as an .nfg file");
  } else {
    AGON_ASSIGN_OR_RETURN(AnyGame any, LoadAnyGame(name));
    if (auto* world = std::get_if<std::unique_ptr<World>>(&any)) {
      return WithSides(name, std::move(*world));
    }
    game = std::get<std::unique_ptr<Game>>(std::move(any));
    AGON_RETURN_IF_ERROR(CheckSizes(game->info()));
  }
  AGON_RETURN_IF_ERROR(CheckTwoSides(game->info().players));
  return std::make_shared<SidedTurnGame>(std::move(game), IsGameFile(name));
}

absl::StatusOr<BrainShape> ShapeOf(const Config& config, const SidedGame& game, Side side) {
  const std::string kind = SettingsOf(config, side).brain;
  Role role = game.RoleOf(side);
  if (role.Allows(kind)) return BrainShape::Of(std::move(role), kind);
  return absl::InvalidArgumentError(absl::StrCat("a ", kind, " ", NameOf(side), " has no weights"));
}

absl::Status CheckSameGame(const SidedGame& game, const BrainFile& file) {
  for (const std::optional<LearnedState>& state : file.sides) {
    if (!state) continue;
    const Role& own = state->brain.shape.role;
    const Role wanted = game.RoleOf(own.side);
    if (own.game != wanted.game) {
      return absl::InvalidArgumentError(
          absl::StrCat("it plays ", Quote(own.game), ", not ", Quote(wanted.game)));
    }
    AGON_RETURN_IF_ERROR(
        Require(own.rules_version == wanted.rules_version,
                absl::StrCat("made with version ", own.rules_version,
                             " of the rules, but this build has version ", wanted.rules_version)));
    if (own != wanted) return absl::InvalidArgumentError("its networks do not fit its game");
  }
  return absl::OkStatus();
}

absl::Status CheckFits(const Config& config, const SidedGame& game, const BrainFile& file) {
  AGON_RETURN_IF_ERROR(CheckSameGame(game, file));
  for (const Side side : kSides) {
    const std::optional<LearnedState>& state = file.sides[side];
    const std::string wanted = SettingsOf(config, side).brain;
    if (!state || state->brain.shape.kind == wanted) continue;
    return absl::InvalidArgumentError(absl::StrCat("its ", NameOf(side), " is ",
                                                   state->brain.shape.kind, ", but coevolution.",
                                                   NameOf(side), ".brain is ", wanted));
  }
  return absl::OkStatus();
}

}  // namespace agon::coevolution
