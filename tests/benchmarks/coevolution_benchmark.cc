#include <iostream>

#include "absl/strings/str_format.h"
#include "base/host.h"
#include "methods/coevolution/candidate.h"
#include "methods/coevolution/generation.h"
#include "methods/coevolution/stages.h"
#include "methods/coevolution/starting_points.h"
#include "methods/methods.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/preset.h"
#include "tests/support/programs.h"

namespace agon {
namespace {

constexpr int kGenerations = 3;

// The screen preset's first trial, with its artifacts in memory.
class Screen {
 public:
  absl::Status Start() {
    ConfigBuilder builder;
    builder.ReadFile(SourcePath("configs/coevolution_screen.yaml"));
    AGON_ASSIGN_OR_RETURN(*run_.mutable_config(), AllMethods().Resolve(std::move(builder)));
    AGON_ASSIGN_OR_RETURN(const Method* method, AllMethods().For(run_.config()));
    AGON_ASSIGN_OR_RETURN(artifacts_["bundle"], method->PackFiles(run_.config()));
    run_.set_packed_files("bundle");
    AGON_ASSIGN_OR_RETURN(const auto task, Unpack<v1::CoevolutionStartTask>(
                                               coevolution::StartTask(arm(), {}).payload()));
    AGON_ASSIGN_OR_RETURN(TaskOutput output, coevolution::MakeStartingPoints(task, fetch_));
    const v1::TaskResult result = Commit(output);
    return coevolution::ApplyStart(arm(), {&result, 1}, state_).status();
  }

  // Prey steps a CPU second in a generation of whole candidates, from sampling to checksums, that
  // either only learn or are only scored.
  absl::StatusOr<double> Rate(coevolution::Side side, bool learning, int round) {
    const coevolution::Config& config = run_.config().coevolution();
    v1::Evolution& line = *state_.mutable_sides(side)->mutable_evolution();
    *line.mutable_search() = coevolution::Restart(config, side, state_.sides(side));
    std::vector<v1::TaskResult> results;
    const double start = ThreadCpuSeconds();
    for (const v1::TaskSpec& spec : coevolution::CandidateTasks(
             arm(), side, line, coevolution::OppositionFor(side, state_), round)) {
      AGON_ASSIGN_OR_RETURN(auto task, Unpack<v1::CandidateTask>(spec.payload()));
      (learning ? task.mutable_scoring() : task.mutable_learning())->set_episodes(0);
      AGON_ASSIGN_OR_RETURN(TaskOutput output, coevolution::LiveCandidate(task, fetch_));
      results.push_back(Commit(output));
    }
    const double seconds = ThreadCpuSeconds() - start;
    AGON_ASSIGN_OR_RETURN(const auto generation,
                          coevolution::ApplyCandidates(config, side, results, line));
    int64_t steps = 0;
    for (const auto& [candidate, result] : generation) {
      steps += result.learning().prey_steps() + result.scoring().prey_steps();
    }
    return static_cast<double>(steps) / seconds;
  }

 private:
  coevolution::Arm arm() const { return coevolution::Arm::Main({run_, 0}, state_); }

  v1::TaskResult Commit(TaskOutput& output) {
    artifacts_.merge(output.artifacts);
    v1::TaskResult result;
    result.set_payload(output.payload);
    return result;
  }

  v1::RunRecord run_;
  v1::CoevolutionState state_;
  std::map<std::string, std::string> artifacts_;
  coevolution::Fetch fetch_ = [this](const std::string& hash) { return artifacts_.at(hash); };
};

}  // namespace

absl::Status BenchmarkCoevolution() {
  std::cout << "prey steps a CPU second, median of " << kGenerations << " generations\n";
  for (int lanes = VectorLanes(); lanes >= 4; lanes /= 2) {
    LimitVectorLanes(lanes);
    Screen screen;
    AGON_RETURN_IF_ERROR(screen.Start());
    std::vector<double> learning(kGenerations);
    std::vector<double> alone(kGenerations);
    std::vector<double> hunted(kGenerations);
    for (int round = 0; round < kGenerations; ++round) {
      AGON_ASSIGN_OR_RETURN(learning[round],
                            screen.Rate(coevolution::kPrey, /*learning=*/true, round));
      AGON_ASSIGN_OR_RETURN(alone[round],
                            screen.Rate(coevolution::kPrey, /*learning=*/false, round));
      AGON_ASSIGN_OR_RETURN(hunted[round],
                            screen.Rate(coevolution::kPredator, /*learning=*/false, round));
    }
    std::cout << absl::StrFormat(
        "%2d lanes: learning %.0f, frozen %.0f in the prey's blocks and %.0f in the predators'\n",
        lanes, Median(learning), Median(alone), Median(hunted));
  }
  return absl::OkStatus();
}

}  // namespace agon
