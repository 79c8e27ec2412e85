#include "methods/temporal/setup.h"

#include "absl/strings/str_format.h"
#include "base/sha256.h"
#include "games/registry.h"
#include "games/worlds/matrix_presets.h"

namespace agon::temporal {
namespace {

PayoffTable::Matrix MatrixOf(const google::protobuf::RepeatedPtrField<v1::NumberRow>& rows) {
  PayoffTable::Matrix matrix;
  for (const v1::NumberRow& row : rows)
    matrix.emplace_back(row.values().begin(), row.values().end());
  return matrix;
}

PayoffTable::Matrix Transposed(const PayoffTable::Matrix& matrix) {
  PayoffTable::Matrix transposed;
  for (const std::vector<double>& row : matrix) {
    transposed.resize(std::max(transposed.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      transposed[column].push_back(row[column]);
  }
  return transposed;
}

bool HasTable(const v1::TemporalConfig& config) { return config.matrix().ByteSizeLong() > 0; }

std::optional<PayoffTable> TableOf(const v1::TemporalConfig& config) {
  if (!HasTable(config)) return std::nullopt;
  const v1::MatrixConfig& given = config.matrix();
  PayoffTable table = DefaultTable(config.game()).value_or(PayoffTable());
  if (!given.actions().empty()) {
    table.row_actions = table.column_actions = {given.actions().begin(), given.actions().end()};
  }
  if (!given.column_actions().empty()) {
    table.column_actions = {given.column_actions().begin(), given.column_actions().end()};
  }
  if (!given.row_payoffs().empty()) {
    const bool symmetric = table.column_payoffs == Transposed(table.row_payoffs);
    table.row_payoffs = MatrixOf(given.row_payoffs());
    if (symmetric) table.column_payoffs = Transposed(table.row_payoffs);
  }
  if (!given.column_payoffs().empty()) table.column_payoffs = MatrixOf(given.column_payoffs());
  return table;
}

std::vector<Objective> ReadObjectives(const v1::TemporalConfig& config, const WorldInfo& world,
                                      std::vector<ConfigFault>& faults) {
  const std::string key = "temporal.objectives";
  std::vector<std::string> texts(config.objectives().begin(), config.objectives().end());
  if (texts.empty()) texts.assign(world.agents(), "default");
  if (std::ssize(texts) != world.agents()) {
    faults.push_back({key, absl::StrFormat("must list one for each of the %d agents of %s, not %d",
                                           world.agents(), config.game(), texts.size())});
    return {};
  }
  if (config.game() == "matrix" && config.reward() != "payoff" && config.objectives().empty()) {
    faults.push_back({key, "is required for the game matrix, unless temporal.reward is payoff"});
  }
  std::vector<Objective> objectives;
  for (int i = 0; i < world.agents(); ++i) {
    const std::string& text = texts[i] == "default" ? world.objectives[i] : texts[i];
    absl::StatusOr<Objective> objective = ParseObjective(text, world.atoms);
    if (objective.ok()) {
      objectives.push_back(*std::move(objective));
    } else {
      faults.push_back({key, absl::StrCat("has a fault for agent ", i, " in ", Quote(text), ": ",
                                          objective.status().message())});
    }
  }
  return objectives;
}

std::string DescribeShape(const ProfileShape& shape) {
  return absl::StrFormat("{trainer: %s, network: {hidden_units: %d, recurrent: %v}}",
                         shape.trainer == Trainer::kIql ? "iql" : "ippo", shape.hidden_units,
                         shape.recurrent);
}

}  // namespace

absl::StatusOr<Profile> Setup::Parse(std::string_view checkpoint) const {
  AGON_ASSIGN_OR_RETURN(Profile profile, ParseProfile(checkpoint, name, game));
  if (profile.shape == shape) return profile;
  return absl::InvalidArgumentError(absl::StrCat("it was made with ", DescribeShape(profile.shape),
                                                 ", but the config has ", DescribeShape(shape)));
}

absl::StatusOr<std::optional<Profile>> Setup::Load(const TaskContext& context,
                                                   const std::string& artifact) const {
  if (artifact.empty()) return std::nullopt;
  AGON_ASSIGN_OR_RETURN(const std::string bytes, context.Download(artifact));
  AGON_ASSIGN_OR_RETURN(Profile profile, Annotate(Parse(bytes), "model " + artifact));
  return profile;
}

std::optional<Setup> MakeSetup(const v1::TemporalConfig& config, std::vector<ConfigFault>& faults) {
  const auto world = LoadWorldFor(config);
  if (!world.ok()) {
    const bool of_table = HasTable(config) || IsMatrixGame(config.game());
    faults.push_back({of_table ? "temporal.matrix" : "temporal.game",
                      absl::StrCat("cannot be used: ", world.status().message())});
    return std::nullopt;
  }
  const WorldInfo& info = (*world)->info();
  const size_t earlier_faults = faults.size();
  std::vector<Objective> objectives = ReadObjectives(config, info, faults);
  if (faults.size() > earlier_faults) return std::nullopt;

  std::string name = config.game();
  if (HasTable(config)) {
    absl::StrAppend(&name, "(table=", Sha256::Of(config.matrix().SerializeAsString()).substr(0, 12),
                    ")");
  }
  return Setup{.name = name,
               .game = {*world, config.has_horizon() ? config.horizon() : info.horizon,
                        std::move(objectives)},
               .shape = {config.trainer() == "iql" ? Trainer::kIql : Trainer::kIppo,
                         config.network().hidden_units(), config.network().recurrent()},
               .paid = config.reward() == "objective" ? Payment::kObjective : Payment::kShaped,
               .scored = config.reward() == "payoff" ? Payment::kShaped : Payment::kObjective};
}

absl::StatusOr<Setup> MakeSetup(const v1::TemporalConfig& config) {
  std::vector<ConfigFault> faults;
  std::optional<Setup> setup = MakeSetup(config, faults);
  if (setup) return *std::move(setup);
  return absl::InvalidArgumentError(absl::StrCat(faults[0].key, " ", faults[0].message));
}

v1::TemporalConfig SetupKeys(const v1::TemporalConfig& config) {
  v1::TemporalConfig keys;
  keys.set_game(config.game());
  if (config.has_horizon()) keys.set_horizon(config.horizon());
  *keys.mutable_objectives() = config.objectives();
  keys.set_reward(config.reward());
  keys.set_trainer(config.trainer());
  *keys.mutable_matrix() = config.matrix();
  *keys.mutable_network() = config.network();
  return keys;
}

absl::StatusOr<std::shared_ptr<const World>> LoadWorldFor(const v1::TemporalConfig& config) {
  if (HasTable(config)) return LoadMatrixGame(config.game(), TableOf(config));
  return LoadWorld(config.game());
}

}  // namespace agon::temporal
