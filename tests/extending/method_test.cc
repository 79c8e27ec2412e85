// A new method is a Method, a Plan and its handlers. This one ranks a game's first moves by random
// playouts, and gets a cluster's runs, records of its stages, table columns and report for nothing.
// A real one also has its section in config.proto, where this borrows alphazero's.

#include "absl/strings/numbers.h"
#include "games/chance.h"
#include "games/registry.h"
#include "report/run_report.h"
#include "schedule/run_status.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"
#include "tests/support/test_cluster.h"

namespace agon::first_moves {
namespace {

constexpr const char* kPlayouts = "first_moves.playouts";

// One stage, with a task for each first move. The state is then the best move's name.
class FirstMovesPlan final : public Plan {
 public:
  absl::StatusOr<std::vector<v1::TaskSpec>> Tasks(const Trial& trial,
                                                  const std::string& state) const override {
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(trial.config().alphazero().game()));
    std::vector<v1::TaskSpec> tasks;
    for (Action action = 0; state.empty() && action < game->info().num_actions; ++action) {
      v1::GameRecord opening;
      opening.set_model(game->info().spec);
      opening.set_chance_seed(trial.seed());
      opening.add_actions(action);
      tasks.push_back(MakeTask(kPlayouts, v1::ROLE_WORKER, opening));
    }
    return tasks;
  }

  absl::StatusOr<Transition> Advance(const Trial& /*trial*/, const std::string& /*state*/,
                                     std::span<const v1::TaskResult> results) const override {
    std::vector<double> returns;
    for (const v1::TaskResult& result : results) returns.push_back(std::stod(result.payload()));
    return Transition{.state = absl::StrCat(std::ranges::max_element(returns) - returns.begin()),
                      .metrics = {{"first_moves", {{"returns", returns}}}}};
  }

  absl::StatusOr<Standing> Describe(const Trial& /*trial*/,
                                    const std::string& state) const override {
    return Standing{.done = state.empty() ? 0 : 1, .total = 1, .figures = {{"best_move", state}}};
  }

  absl::StatusOr<Json> Summarize(const v1::RunRecord& /*run*/, std::span<const std::string> states,
                                 std::span<const v1::TaskResult> /*results*/) const override {
    return Json{{"best_moves", std::vector(states.begin(), states.end())}};
  }
};

class FirstMoves final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "rankings"; }
  ReportSection report_section() const override { return {.script = "// Its own charts."}; }
  std::vector<ConfigFault> Validate(const v1::Config& /*config*/) const override { return {}; }
  std::vector<std::string> KnownRules() const override { return agon::KnownRules(); }

  absl::StatusOr<std::string> Rules(const v1::Config& config) const override {
    AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(config.alphazero().game()));
    return RulesId(game->info());
  }

  absl::Status CheckModel(const v1::Config& /*config*/, std::string_view /*bytes*/) const override {
    return absl::InvalidArgumentError("it has no models");
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& /*config*/) const override {
    return GameReader();
  }

 private:
  FirstMovesPlan plan_;
};

absl::StatusOr<TaskOutput> PlayOutFirstMove(const TaskContext& context) {
  constexpr int kGames = 2000;
  AGON_ASSIGN_OR_RETURN(const auto opening, Unpack<v1::GameRecord>(context.spec().payload()));
  AGON_ASSIGN_OR_RETURN(const auto game, LoadGame(opening.model()));
  Rng rng(opening.chance_seed());
  double sum = 0;
  for (int i = 0; i < kGames; ++i) {
    const std::unique_ptr<State> state = game->NewState();
    state->Play(opening.actions(0));
    while (!state->outcome()) state->Play(RandomMove(*state, rng));
    sum += state->Returns()[0];
  }
  return TaskOutput{.payload = absl::StrCat(sum / kGames)};
}

TEST(NewMethod, RunsOnAClusterAndIsReported) {
  const FirstMoves method;
  const Methods methods({{"alphazero", &method}});
  TestCluster cluster(methods);
  const auto worker = cluster.AddAgent(v1::ROLE_WORKER, {{kPlayouts, PlayOutFirstMove}}, 2);
  ASSERT_OK(cluster.Submit(
      "run", ShippedConfig("tic_tac_toe", {"num_runs=2", "device=cpu", "learner_threads=1"})));
  const v1::RunStatus status = cluster.WaitForEnd("run");
  EXPECT_EQ(status.state(), "finished");
  EXPECT_EQ(status.unit(), "rankings");

  const auto view = [&](const char* path) { return cluster.store().ReadView("run", path).value(); };
  // The centre.
  EXPECT_THAT(Json::parse(view("result.json"))["best_moves"], ElementsAre("4", "4"));
  EXPECT_THAT(cluster.Metrics("run")[0]["first_moves"]["returns"], SizeIs(9));
  EXPECT_THAT(view(kReportView), AllOf(HasSubstr("Its own charts."), HasSubstr("first_moves")));
}

TEST(NewMethod, NeedsNoChangeWhereNoMethodIsNamed) {
  const Words names = {"alphazero", "coevolution", "equilibrium", "temporal"};
  ASSERT_EQ(v1::Config::descriptor()->FindOneofByName("method")->field_count(), names.size());
  int files = 0;
  for (const char* folder : {"services", "libs/client", "libs/nn", "libs/play", "libs/report",
                             "libs/schedule", "libs/store", "libs/learn"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(SourcePath(folder))) {
      if (!entry.is_regular_file()) continue;
      ++files;
      const std::string text = absl::AsciiStrToLower(ReadFile(entry.path()).value());
      for (const std::string& name : names + Words{"predator", "ippo"}) {
        EXPECT_FALSE(absl::StrContains(text, name)) << entry.path() << " names " << name;
      }
    }
  }
  EXPECT_GT(files, 100);
}

}  // namespace
}  // namespace agon::first_moves
