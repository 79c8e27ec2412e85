#include "methods/coevolution/assessment.h"

#include "base/sha256.h"
#include "methods/coevolution/stages.h"
#include "methods/coevolution/statistics.h"
#include "methods/coevolution/task_kinds.h"

namespace agon::coevolution {
namespace {

std::string Subject(const Arm& arm, const State& state) {
  return Sha256::Of(absl::StrCat(state.history(), arm.config.matrix_episodes()));
}

// Those whose champions are in the matrix: evenly spread, with the first and the last.
std::vector<int> MatrixPairs(const Config& config, const State& state) {
  const int pairs = Players(config).size() < kSides.size() ? 0 : state.block() / 2;
  std::vector<int> chosen(std::min(pairs, kMostMatrixRows));
  for (int i = 1; i < std::ssize(chosen); ++i) {
    chosen[i] = static_cast<int>(i * int64_t{pairs - 1} / (std::ssize(chosen) - 1));
  }
  return chosen;
}

}  // namespace

absl::StatusOr<Matrix::value_type> ReadWins(Side side, const v1::TaskResult& result, int columns,
                                            int episodes) {
  AGON_ASSIGN_OR_RETURN(const Tallies tallies, TalliesOf(result, columns, episodes));
  Matrix::value_type row;
  for (const v1::Tally& tally : tallies) {
    const std::span<const double> wins = WinsOf(side, tally);
    row.emplace_back(wins.begin(), wins.end());
  }
  return row;
}

Json CellIntervals(const Matrix& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix) {
    rows.emplace_back();
    for (const std::vector<double>& cell : row) rows.back().push_back(ToJson(MeanInterval(cell)));
  }
  return rows;
}

Interval Progress(Side side, const Matrix& wins) {
  std::vector<double> gains(wins[0][0].size());
  double comparisons = 0;
  for (size_t later = 1; later < wins.size(); ++later) {
    // In each pair, the prey's block comes first.
    const size_t opponents = side == kPrey ? later : later + 1;
    for (size_t earlier = 0; earlier < later; ++earlier) {
      for (size_t opponent = 0; opponent < opponents; ++opponent) {
        ++comparisons;
        for (size_t i = 0; i < gains.size(); ++i) {
          gains[i] += wins[later][opponent][i] - wins[earlier][opponent][i];
        }
      }
    }
  }
  for (double& gain : gains) gain /= comparisons;
  return MeanInterval(gains);
}

Json CurrentAssessment(const Arm& arm, const State& state) {
  return state.assessment_subject() == Subject(arm, state) ? Json::parse(state.assessment())
                                                           : Json();
}

Tasks AssessmentTasks(const Arm& arm, const State& state) {
  const Config& config = arm.config;
  v1::DynamicsTask dynamics;
  dynamics.set_history(state.history());
  dynamics.set_seed(DeriveSeed(arm.seed, "shuffles"));
  Tasks tasks = {MakeTask(kDynamics, v1::ROLE_WORKER, dynamics)};

  const auto champion = [&](Side side, int pair) {
    return SettingsOf(config, side).evolves ? ChampionOfBlock(2 * pair + side)
                                            : FinalPolicy(state, side);
  };
  const std::vector<int> pairs = MatrixPairs(config, state);
  for (const Side side : kSides) {
    std::vector<v1::Series> row;
    row.reserve(pairs.size());
    for (const int pair : pairs) {
      row.push_back(Against(config, side, champion(Other(side), pair), MatrixEpisodes(config, side),
                            DeriveSeed(arm.seed, "matrix", side)));
    }
    for (const int pair : pairs) {
      tasks.push_back(ToTask(SeriesTaskFor(arm, side, champion(side, pair), row, state.history())));
    }
  }
  return tasks;
}

absl::StatusOr<Transition> ApplyAssessment(const Arm& arm, Results results, State& state) {
  const Config& config = arm.config;
  const std::vector<int> pairs = MatrixPairs(config, state);
  Json assessment = {{"arms_race", nullptr},
                     {"progress", nullptr},
                     {"champion_matrix", nullptr},
                     {"red_queen", Json::parse(results[0].payload())}};
  bool both_progress = true;
  for (const Side side : kSides) {
    if (pairs.empty()) break;
    Matrix wins;
    for (const v1::TaskResult& row : results.subspan(1 + side * pairs.size(), pairs.size())) {
      AGON_ASSIGN_OR_RETURN(wins.emplace_back(), ReadWins(side, row, static_cast<int>(pairs.size()),
                                                          MatrixEpisodes(config, side)));
    }
    assessment["champion_matrix"]["pairs"] = pairs;
    assessment["champion_matrix"]["range"] = WinRangeOf(state);
    assessment["champion_matrix"][NameOf(side)] = CellIntervals(wins);
    if (pairs.size() < 2) continue;
    const Interval progress = Progress(side, wins);
    assessment["progress"][NameOf(side)] = ToJson(progress);
    both_progress = both_progress && progress.low > 0;
    assessment["arms_race"] = both_progress;
  }
  state.set_assessment(Dump(assessment));
  state.set_assessment_subject(Subject(arm, state));
  Transition next;
  for (const char* key : {"arms_race", "progress"})
    next.metrics["assessment"][key] = assessment[key];
  for (const v1::TaskResult& result : results) next.timings["assessment"] += result.wall_seconds();
  return next;
}

}  // namespace agon::coevolution
