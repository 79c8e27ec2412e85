// Listed games, their tables, and NashConv.

#include <algorithm>

#include "base/stop.h"
#include "base/text.h"
#include "client/nashconv_run.h"
#include "client/policy_tables.h"
#include "methods/nashconv/estimates.h"
#include "methods/nashconv/exact.h"
#include "plugins/python/hosted_games.h"
#include "python/native/calls.h"
#include "python/native/games.h"
#include "solvers/policy_file.h"
#include "solvers/solve.h"
#include "solvers/worlds/world_table.h"

namespace agon::python {
namespace {

constexpr size_t kDecisionsPerBatch = 4096;

struct Listing {
  std::shared_ptr<const TabularGame> game;
  // For a world, by agent.
  std::vector<int> observation_sizes;
};

// Some of one player's decisions, which outlast the walk that met them.
struct Batch {
  Player player = 0;
  std::vector<std::string> keys;
  std::vector<std::vector<Action>> legal;
  std::vector<int32_t> first_slots;
  // One of these three shows each to a policy: for Agon's games, those in Python, and worlds.
  std::vector<BoundState> states;
  std::vector<std::vector<Action>> histories;
  std::string observations;

  void Add(const Listing& listing, const Decision& decision) {
    keys.emplace_back(decision.key);
    legal.emplace_back(decision.legal.begin(), decision.legal.end());
    first_slots.push_back(decision.first_slot);
    if (decision.position == nullptr) {
      observations += DenseObservation(decision.features, listing.observation_sizes[player]);
    } else if (const std::vector<Action>* history = HistoryIfHosted(*decision.position)) {
      histories.push_back(*history);
    } else {
      states.emplace_back(listing.game->game(), decision.position->Clone(), std::nullopt);
    }
  }
};

struct BoundTable {
  Listing listing;
  PolicyTable policy;

  std::span<double> SlotsOf(const Batch& batch, size_t row) {
    return std::span(policy[batch.player]).subspan(batch.first_slots[row], batch.legal[row].size());
  }
};

Listing ListGame(const BoundGame& game, int64_t max_states) {
  return {WithoutGil([&] { return EnumerateGame(game.rules, max_states); })};
}

Listing ListWorld(const BoundWorld& world, int64_t max_states) {
  const TemporalGame& game = world.setup.game;
  Listing listing{WithoutGil([&] { return WorldTable::Of(game, world.setup.scored, max_states); })};
  for (int agent = 0; agent < game.agents(); ++agent) {
    listing.observation_sizes.push_back(game.ObservationSize(agent));
  }
  return listing;
}

void ForEachBatch(const Listing& listing, const nb::callable& visit) {
  for (Player player = 0; player < listing.game->players(); ++player) {
    Batch batch{.player = player};
    listing.game->ForEachDecision(player, [&](const Decision& decision) {
      batch.Add(listing, decision);
      if (batch.keys.size() == kDecisionsPerBatch) visit(std::exchange(batch, {.player = player}));
    });
    if (!batch.keys.empty()) visit(std::move(batch));
  }
}

absl::Status ReadByAction(const nb::dict& answer, std::span<const Action> legal,
                          std::span<double> slots) {
  std::ranges::fill(slots, 0);
  for (const auto [key, value] : answer) {
    Action action = 0;
    double probability = 0;
    if (!nb::try_cast(key, action) || !nb::try_cast(value, probability)) {
      return absl::InvalidArgumentError("needs actions' numbers, and their probabilities");
    }
    const auto found = std::ranges::lower_bound(legal, action);
    if (found != legal.end() && *found == action) {
      slots[found - legal.begin()] = probability;
    } else if (probability != 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("gives a probability to the illegal action ", action));
    }
  }
  return absl::OkStatus();
}

// `answer` is {action: probability}, or a probability for each legal action.
absl::Status ReadAnswer(nb::handle answer, std::span<const Action> legal, std::span<double> slots) {
  if (nb::isinstance<nb::dict>(answer)) {
    AGON_RETURN_IF_ERROR(ReadByAction(nb::borrow<nb::dict>(answer), legal, slots));
    return CheckDistribution(slots, slots.size());
  }
  std::vector<double> probabilities;
  if (!nb::try_cast(answer, probabilities)) {
    return absl::InvalidArgumentError("needs {action: probability}, or a list of probabilities");
  }
  AGON_RETURN_IF_ERROR(CheckDistribution(probabilities, slots.size()));
  std::ranges::copy(probabilities, slots.begin());
  return absl::OkStatus();
}

void FillTable(BoundTable& table, const Batch& batch, const nb::list& answers) {
  for (size_t row = 0; row < batch.keys.size(); ++row) {
    const std::span<double> slots = table.SlotsOf(batch, row);
    if (const absl::Status read = ReadAnswer(answers[row], batch.legal[row], slots); !read.ok()) {
      Raise(
          absl::InvalidArgumentError(absl::StrCat("policy[", batch.player, "]: information state ",
                                                  Quote(batch.keys[row]), " ", read.message())));
    }
    Normalize(slots);
  }
}

// For each player, a dict from a key to its legal actions' probabilities.
nb::list TableAsDicts(const BoundTable& table) {
  nb::list players;
  for (Player player = 0; player < table.listing.game->players(); ++player) {
    nb::dict own;
    table.listing.game->ForEachDecision(player, [&](const Decision& decision) {
      const auto first = table.policy[player].begin() + decision.first_slot;
      own[nb::str(decision.key.data(), decision.key.size())] =
          std::vector<double>(first, first + std::ssize(decision.legal));
    });
    players.append(own);
  }
  return players;
}

nb::object MeasureBoundTable(const BoundTable& table) {
  v1::NashConvMeasurement measurement;
  const TabularGame& game = *table.listing.game;
  *measurement.mutable_exact() =
      nashconv::ResultOf(game, WithoutGil([&] { return game.Evaluate(table.policy, {}); }));
  return ToPython(nashconv::ToJson(measurement));
}

// `policy` is a table's file or a model, and `game` is what `listing` was made from.
BoundTable TableOfName(const Listing& listing, const ClientOptions& client,
                       const std::string& policy, const std::string& game,
                       const std::vector<std::string>& overrides) {
  return {listing, WithoutGil([&]() -> absl::StatusOr<PolicyTable> {
            if (IsTableFile(policy)) return ReadPolicyFile(policy, *listing.game);
            const Prefer prefer = listing.game->game() ? Prefer::kGame : Prefer::kPreset;
            AGON_ASSIGN_OR_RETURN(const GameSource source,
                                  FindGame(client, game, prefer, overrides));
            return TableOf(client, policy, source, *listing.game);
          })};
}

// Gives the table, and the number of iterations.
std::pair<BoundTable, int64_t> SolveListing(const Listing& listing, double target,
                                            std::optional<int64_t> iterations, nb::handle display) {
  absl::Time next_look = SteadyNow();
  const auto go_on = [&](const Solution& so_far) {
    if (so_far.iterations >= iterations.value_or(INT64_MAX)) return false;
    if (SteadyNow() < next_look) return true;
    next_look = SteadyNow() + absl::Milliseconds(100);
    return CallPython([&] { display(so_far.values.NashConv(), so_far.iterations); }) && MayGoOn();
  };
  Solution solution =
      WithoutGil([&] { return SolveGame(*listing.game, {.target = target}, go_on); });
  return {{listing, std::move(solution.policy)}, solution.iterations};
}

nb::object SampleNashConv(const ClientOptions& client, const std::string& game,
                          const std::vector<std::string>& overrides, const std::string& policy,
                          const std::vector<std::string>& plugin_folders, nb::handle display) {
  PythonWatcher watcher(display);
  return ToPython(WithoutGil([&] {
    return MeasureNashConv(client, game, overrides, policy, {1, plugin_folders}, watcher);
  }));
}

}  // namespace

void BindPolicies(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def_ro("player", &Batch::player)
      .def_ro("keys", &Batch::keys)
      .def_ro("legal", &Batch::legal)
      .def_ro("histories", &Batch::histories)
      .def_prop_ro("states", [](const Batch& batch) { return batch.states; })
      .def_prop_ro("observations", [](const Batch& batch) {
        return nb::bytes(batch.observations.data(), batch.observations.size());
      });
  nb::class_<BoundTable>(module, "Table")
      .def("fill", FillTable)
      .def("as_dicts", TableAsDicts)
      .def("measure", MeasureBoundTable)
      .def("save", [](const BoundTable& table, const std::string& path, const std::string& game) {
        WithoutGil([&] { return WritePolicyFile(path, *table.listing.game, game, table.policy); });
      });
  nb::class_<Listing>(module, "Listing")
      .def("for_each_batch", ForEachBatch)
      .def("table_of", TableOfName)
      .def("solve", SolveListing, nb::arg("target"), nb::arg("iterations").none(),
           nb::arg("display"))
      .def("uniform",
           [](const Listing& listing) { return BoundTable{listing, UniformTable(*listing.game)}; })
      .def("decisions", [](const Listing& listing, Player player) {
        return listing.game->SlotStarts(player).size() - 1;
      });
  module.def("list_game", ListGame);
  module.def("list_world", ListWorld);
  module.def("sample_nashconv", SampleNashConv);
}

}  // namespace agon::python
