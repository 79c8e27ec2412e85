// Games with turns, and plug-ins.

#include "python/native/games.h"

#include <stdexcept>

#include "client/game_source.h"
#include "games/chance.h"
#include "games/conformance.h"
#include "games/moves.h"
#include "games/registry.h"
#include "plugins/loader.h"
#include "plugins/python/hosted_games.h"
#include "python/native/calls.h"

namespace agon::python {
namespace {

// OpenSpiel's numbers, which the package uses for all games.
constexpr int kPythonsChance = -1;
constexpr int kPythonsTerminal = -4;

// The games of this very interpreter.
class LocalHost final : public Host {
 public:
  explicit LocalHost(nb::object answer) : answer_(answer.release()) {}
  LocalHost(const LocalHost&) = delete;
  LocalHost& operator=(const LocalHost&) = delete;
  ~LocalHost() override {
    const nb::gil_scoped_acquire acquire;
    answer_.dec_ref();
  }

  std::string Exchange(std::string_view request) override {
    std::string reply;
    const bool answered = CallPython([&] {
      const auto bytes = nb::cast<nb::bytes>(answer_(nb::bytes(request.data(), request.size())));
      reply.assign(bytes.c_str(), bytes.size());
    });
    if (!answered) throw std::runtime_error("interrupted");
    return reply;
  }

 private:
  nb::handle answer_;
};

int CurrentPlayer(const BoundState& bound) {
  if (bound.state->outcome()) return kPythonsTerminal;
  return bound.state->mover() == kChance ? kPythonsChance : bound.state->mover();
}

std::vector<Action> LegalActionsOf(const BoundState& bound) {
  std::vector<Action> legal;
  if (!bound.state->outcome()) bound.state->LegalActions(legal);
  return legal;
}

void ApplyAction(BoundState& bound, Action action) {
  Raise(PlayIfLegal(*bound.game, *bound.state, action));
  if (bound.history) bound.history->push_back(action);
  ++bound.plays;
}

std::vector<std::pair<Action, double>> ChanceOutcomes(const BoundState& bound) {
  if (CurrentPlayer(bound) != kPythonsChance)
    Raise(absl::InvalidArgumentError("chance is not to move"));
  const std::vector<Action> legal = LegalActionsOf(bound);
  const std::vector<double> probabilities = ChanceProbabilities(*bound.state, legal);
  std::vector<std::pair<Action, double>> outcomes(legal.size());
  for (size_t i = 0; i < legal.size(); ++i) outcomes[i] = {legal[i], probabilities[i]};
  return outcomes;
}

std::vector<double> ReturnsOf(const BoundState& bound) {
  const PerPlayer<double> all =
      bound.state->outcome() ? bound.state->Returns() : PerPlayer<double>{};
  return {all.begin(), all.begin() + bound.state->players()};
}

// `player` or, without one, the mover.
Player ViewerOf(const BoundState& bound, std::optional<int> player) {
  const int viewer = player.value_or(CurrentPlayer(bound));
  if (viewer < 0 || viewer >= bound.state->players()) {
    Raise(absl::InvalidArgumentError(player ? absl::StrCat("there is no player ", viewer)
                                            : "no player is to move"));
  }
  return viewer;
}

nb::bytes EncodingOf(const BoundState& bound) {
  ViewerOf(bound, std::nullopt);
  std::vector<uint8_t> encoding(bound.game->info().encoding_size());
  bound.state->Encode(encoding);
  return nb::bytes(encoding.data(), encoding.size());
}

std::vector<Action> HistoryOf(const BoundState& bound) {
  if (bound.history) return *bound.history;
  Raise(absl::InvalidArgumentError(
      "a state that is shown to a policy has no history; use its information_state_string"));
  return {};
}

void BindState(nb::module_& module) {
  const auto viewer = nb::arg("player") = nb::none();
  nb::class_<BoundState>(module, "State", "A position of one of Agon's games. See agon.State.")
      .def("current_player", CurrentPlayer)
      .def("legal_actions", LegalActionsOf)
      .def("apply_action", ApplyAction)
      .def("chance_outcomes", ChanceOutcomes)
      .def("returns", ReturnsOf)
      .def("history", HistoryOf)
      .def("encoding", EncodingOf)
      .def("move_number", [](const BoundState& bound) { return bound.plays; })
      .def("is_terminal",
           [](const BoundState& bound) { return bound.state->outcome().has_value(); })
      .def("is_chance_node",
           [](const BoundState& bound) { return CurrentPlayer(bound) == kPythonsChance; })
      .def("clone", [](const BoundState& bound) { return bound; })
      .def("child",
           [](const BoundState& bound, Action action) {
             BoundState child = bound;
             ApplyAction(child, action);
             return child;
           })
      .def(
          "information_state_string",
          [](const BoundState& bound, std::optional<int> player) {
            return bound.state->InformationState(ViewerOf(bound, player));
          },
          viewer)
      .def(
          "observation_string",
          [](const BoundState& bound, std::optional<int> player) {
            return bound.state->Observation(ViewerOf(bound, player));
          },
          viewer)
      .def("__str__", [](const BoundState& bound) { return bound.state->ToString(); });
}

nb::object DescribeGame(const BoundGame& game) {
  const GameInfo& info = game.rules->info();
  const Payoffs payoffs = PayoffsOf(info);
  return ToPython({{"name", info.spec},
                   {"rules_version", info.rules_version},
                   {"num_players", info.players},
                   {"num_actions", info.num_actions},
                   {"num_chance_actions", info.num_chance_actions},
                   {"max_moves", info.move_cap},
                   {"shape", {info.rows, info.columns, info.planes}},
                   {"payoffs", info.payoffs ? Json{payoffs.min, payoffs.max} : Json()},
                   {"zero_sum", payoffs.zero_sum},
                   {"hidden_information", info.hidden_information}});
}

BoundState Replay(const BoundGame& game, const std::string& moves) {
  std::vector<Action> played;
  BoundState bound(game.rules, Raise(ReplayMoves(*game.rules, moves, &played)), std::nullopt);
  bound.plays = static_cast<int>(played.size());
  bound.history = std::move(played);
  return bound;
}

std::string NameOfAction(const BoundGame& game, Action action) {
  if (action < 0 || action >= game.rules->info().num_all_actions()) {
    Raise(absl::InvalidArgumentError(absl::StrCat("there is no action number ", action)));
  }
  return game.rules->ActionName(action);
}

// The game with turns that `name` stands for. None for a world.
std::optional<BoundGame> FindGameWithTurns(const ClientOptions& client, const std::string& name) {
  return WithoutGil([&]() -> absl::StatusOr<std::optional<BoundGame>> {
    std::string spec = name;
    if (!TraitsOf(name)) {
      AGON_ASSIGN_OR_RETURN(const GameSource source, FindGame(client, name, Prefer::kGame));
      if (source.config.has_temporal()) return std::nullopt;
      spec = GameName(source.config);
      if (spec.empty()) return absl::InvalidArgumentError("its game is not open to Python");
    }
    AGON_ASSIGN_OR_RETURN(AnyGame any, LoadAnyGame(spec));
    auto* game = std::get_if<std::unique_ptr<Game>>(&any);
    return game == nullptr ? std::nullopt : std::optional(BoundGame{std::move(*game)});
  });
}

}  // namespace

void BindGames(nb::module_& module) {
  BindState(module);
  nb::class_<BoundGame>(module, "Game")
      .def("describe", DescribeGame)
      .def("replay", Replay)
      .def("action_name", NameOfAction)
      .def("new_state",
           [](const BoundGame& game) {
             return BoundState(game.rules, game.rules->NewState(), std::vector<Action>());
           })
      .def("check", [](const BoundGame& game, int playouts) {
        WithoutGil([&] { return CheckConformance(*game.rules, playouts); });
      });
  module.def("find_game", FindGameWithTurns);
  module.def("game_names", GameNames);
  module.def("register_games", [](const std::string& description, nb::object answer) {
    Raise(RegisterHostedGames(description, std::make_shared<LocalHost>(std::move(answer)),
                              /*yields=*/true));
  });
  module.def("load_plugins", [](const std::string& folder, const std::string& python) {
    WithoutGil([&] { return LoadPlugins(folder, {.python = python}); });
  });
}

}  // namespace agon::python
