#include <iostream>

#include "base/command_line.h"
#include "base/status.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/support/quadratics.h"

int main(int argc, char** argv) {
  agon::CommandLine command_line("agon-benchmarks", "Measures Agon's parts. See tools/bench.");
  absl::Status status;

  int blocks = 5;
  int channels = 64;
  agon::Command inference = command_line.root().Subcommand("inference", "Evaluation rates");
  inference.Number("--blocks", blocks, 0, 64, "Residual blocks");
  inference.Number("--channels", channels, 1, 512, "Channels");
  inference.OnChosen([&] { status = agon::BenchmarkInference(blocks, channels); });

  std::string model;
  int simulations = 64;
  agon::Command self_play = command_line.root().Subcommand("self_play", "Searched moves a second");
  self_play.Text("MODEL", model, "A Connect Four checkpoint");
  self_play.Number("--simulations", simulations, 1, 100'000, "For each move");
  self_play.OnChosen([&] { status = agon::BenchmarkSelfPlay(model, simulations); });

  agon::DeviceLoad work;
  agon::Command device = command_line.root().Subcommand("device", "A preset's rates on one device");
  device.Choice("PART", work.part, {"agreement", "evaluations", "training", "self_play"},
                "What to measure");
  device.Text("--device", work.device, "cpu or cuda:N");
  device.Number("--threads", work.threads, 1, 1024, "A worker's slots, or a learner's threads");
  device.Number("--pooled-batch", work.pooled_batch, 1, 65'536, "The queue's target, in self-play");
  device.Text("--preset", work.preset, "A preset of a board game");
  device.Repeated("--set", work.overrides, "KEY=VALUE, to change the preset");
  device.Text("--model", work.model_file, "A checkpoint to use instead of an untrained network");
  device.OnChosen(
      [&] { status = agon::CatchExceptions([&] { return agon::BenchmarkDevice(work); }); });

  int games = 1'000'000;
  int stages = 10'000;
  agon::Command store = command_line.root().Subcommand("store", "The replay store as a run grows");
  store.Number("--games", games, 100'000, 100'000'000, "Games to store");
  store.Number("--stages", stages, 1000, 1'000'000, "Stages to commit");
  store.OnChosen([&] { status = agon::BenchmarkStore(games, stages); });

  agon::ClusterLoad load;
  agon::Command cluster = command_line.root().Subcommand("cluster", "Many simulated workers");
  cluster.Number("--workers", load.workers, 1, 10'000, "Each has one slot and its own connections");
  cluster.Number("--seconds", load.seconds, 40, 86'400, "How long to measure");
  cluster.Number("--games", load.games, 1, 1000, "Games in each task");
  cluster.Number("--trials", load.trials, 1, 64, "Seeds that share the workers");
  cluster.OnChosen([&] { status = agon::BenchmarkCluster(load); });

  std::string game = "classic_2";
  int steps = 50'000;
  agon::Command ippo = command_line.root().Subcommand("ippo", "Training steps a CPU second");
  ippo.Text("--game", game, "A temporal game");
  ippo.Number("--steps", steps, 1, 100'000'000, "Joint steps");
  ippo.OnChosen([&] { status = agon::BenchmarkIppo(game, steps); });

  command_line.root().Subcommand("coevolution", "Prey steps a CPU second").OnChosen([&] {
    status = agon::BenchmarkCoevolution();
  });

  int dimensions = 40;
  int condition = 1;
  int seed = 0;
  agon::Command cma = command_line.root().Subcommand("cma", "Evaluations to solve a quadratic");
  cma.Number("--dimensions", dimensions, 2, 10'000, "Its variables");
  cma.Number("--condition", condition, 1, 1'000'000'000, "Its condition number");
  cma.Number("--seed", seed, 0, 1'000'000, "The search's seed");
  cma.OnChosen([&] {
    std::cout << agon::EvaluationsToSolve(dimensions, condition, seed, 1'000'000) << '\n';
  });

  if (const std::optional<int> exit_status = command_line.Parse(argc, argv)) return *exit_status;
  if (!status.ok()) std::cerr << status.message() << '\n';
  return agon::ExitStatus(status);
}
