// Worlds, and their episodes.

#include <algorithm>

#include "client/game_source.h"
#include "python/native/calls.h"
#include "python/native/games.h"

namespace agon::python {
namespace {

struct BoundEpisode {
  std::shared_ptr<const BoundWorld> world;
  EpisodeState state;
  bool over = false;

  const TemporalGame& game() const { return world->setup.game; }

  std::vector<int> LegalActions(int agent) const {
    std::vector<int> legal;
    game().LegalActions(state.state, agent, legal);
    return legal;
  }
};

// As for `agon nashconv`, a world's preset comes before its bare rules.
BoundWorld FindWorld(const ClientOptions& client, const std::string& name,
                     const std::vector<std::string>& overrides) {
  return WithoutGil([&]() -> absl::StatusOr<BoundWorld> {
    AGON_ASSIGN_OR_RETURN(const GameSource source,
                          FindGame(client, name, Prefer::kPreset, overrides));
    if (!source.config.has_temporal()) {
      return absl::InvalidArgumentError(name + " is no world, in which all move at the same time");
    }
    AGON_ASSIGN_OR_RETURN(temporal::Setup setup, temporal::MakeSetup(source.config.temporal()));
    return BoundWorld{std::move(setup)};
  });
}

nb::object DescribeWorld(const BoundWorld& world) {
  const TemporalGame& game = world.setup.game;
  std::vector<int> sizes(game.agents());
  for (int agent = 0; agent < game.agents(); ++agent) sizes[agent] = game.ObservationSize(agent);
  return ToPython({{"name", game.world().info().family},
                   {"action_names", game.world().info().actions},
                   {"observation_sizes", sizes},
                   {"horizon", game.horizon()}});
}

// By agent: its observation, and its legal actions.
nb::list Views(const BoundEpisode& episode) {
  nb::list views;
  for (int agent = 0; agent < episode.game().agents(); ++agent) {
    Features features;
    episode.game().Observe(episode.state.state, agent, features);
    const std::string values = DenseObservation(features, episode.game().ObservationSize(agent));
    views.append(nb::make_tuple(nb::bytes(values.data(), values.size()),
                                episode.over ? std::vector<int>() : episode.LegalActions(agent)));
  }
  return views;
}

// Gives what each agent is paid, and whether its objective has held.
std::pair<std::vector<double>, std::vector<bool>> StepEpisode(BoundEpisode& episode,
                                                              const std::vector<int>& actions) {
  const int agents = episode.game().agents();
  if (episode.over || std::ssize(actions) != agents) {
    Raise(
        absl::InvalidArgumentError("a step needs an unfinished episode, and each agent's action"));
  }
  for (int agent = 0; agent < agents; ++agent) {
    if (std::ranges::binary_search(episode.LegalActions(agent), actions[agent])) continue;
    Raise(absl::InvalidArgumentError(
        absl::StrCat("agent ", agent, " cannot take action ", actions[agent], " now")));
  }
  const StepResult step = episode.game().Step(episode.state, actions);
  episode.over = step.last;
  std::vector<double> rewards(agents);
  for (int agent = 0; agent < agents; ++agent)
    rewards[agent] = step.Reward(agent, episode.world->setup.paid);
  return {rewards, std::vector(step.satisfied.begin(), step.satisfied.begin() + agents)};
}

}  // namespace

std::string DenseObservation(std::span<const Feature> features, int size) {
  std::vector<float> values(size);
  for (const auto& [index, value] : features) values.at(index) = value;
  return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

void BindWorlds(nb::module_& module) {
  nb::class_<BoundEpisode>(module, "Episode")
      .def_ro("over", &BoundEpisode::over)
      .def("views", Views)
      .def("step", StepEpisode)
      .def("__str__", [](const BoundEpisode& episode) {
        return episode.game().world().ToString(episode.state.state.data());
      });
  nb::class_<BoundWorld>(module, "World")
      .def("describe", DescribeWorld)
      .def("start", [](std::shared_ptr<const BoundWorld> world, uint64_t seed) {
        EpisodeState state = world->setup.game.Start(seed);
        return BoundEpisode{std::move(world), std::move(state)};
      });
  module.def("find_world", FindWorld);
}

}  // namespace agon::python
