#include "methods/coevolution/candidate.h"

#include <thread>

#include "methods/coevolution/arena_game.h"
#include "methods/coevolution/episode_records.h"
#include "methods/coevolution/generation.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"

namespace agon::coevolution {
namespace {

class CandidateTest : public testing::Test {
 protected:
  std::string Store(const LearnedState& state) {
    return stored_.AddArtifact(SerializeBrain(state));
  }

  LearnedState Load(const std::string& artifact) const {
    return ParseBrain(stored_.artifacts.at(artifact), kPrey).value();
  }

  std::vector<v1::CandidateTask> Generation(Side side, const v1::Evolution& line) {
    const std::string opponent = Store({Brain::Untrained(
        BrainShape::InArena(Other(side), SettingsOf(config_, Other(side)).brain), 1)});
    std::vector<v1::CandidateTask> tasks;
    for (const v1::TaskSpec& spec : CandidateTasks({config_}, side, line, {{Named(opponent)}}, 1)) {
      tasks.push_back(*Unpack<v1::CandidateTask>(spec.payload()));
    }
    return tasks;
  }

  v1::CandidateResult Live(const v1::CandidateTask& task) {
    TaskOutput output = LiveCandidate(task, fetch_).value();
    stored_.artifacts.merge(output.artifacts);
    return *Unpack<v1::CandidateResult>(output.payload);
  }

  // Its parent has learned to add 1 to its first weight.
  v1::Evolution Line() {
    v1::Evolution line;
    LearnedState parent{Brain::Untrained(BrainShape::InArena(kPrey, kRecurrent), 2)};
    line.mutable_search()->set_mean(Store(parent));
    line.mutable_search()->set_sigma(0.02);
    line.add_last_generation()->set_search_vector(Store(parent));
    parent.brain.weights[0] += 1;
    parent.episodes = 70;
    line.mutable_last_generation(0)->set_learned(Store(parent));
    return line;
  }

  Config config_ = ShippedConfig("smoke/coevolution").coevolution();
  TaskOutput stored_;
  Fetch fetch_ = [this](const std::string& hash) -> absl::StatusOr<std::string> {
    if (stored_.artifacts.contains(hash)) return stored_.artifacts.at(hash);
    return absl::NotFoundError(hash + " is missing");
  };
};

TEST_F(CandidateTest, SiblingsDifferByTheirSamplesAndShareWhatTheirParentLearned) {
  config_.mutable_prey()->set_learning_rate(0);
  config_.mutable_prey()->set_least_learning_rate(0);
  const std::vector<v1::CandidateTask> tasks = Generation(kPrey, Line());
  const std::array results = {Live(tasks[0]), Live(tasks[1])};
  EXPECT_NE(results[0].learned(), results[1].learned());
  for (const v1::CandidateResult& result : results) {
    const LearnedState child = Load(result.learned());
    const Floats sample = Load(result.search_vector()).brain.weights;
    EXPECT_FLOAT_EQ(child.brain.weights[0], sample[0] + 1);
    EXPECT_TRUE(std::equal(sample.begin() + 1, sample.end(), child.brain.weights.begin() + 1));
    EXPECT_EQ(child.episodes, 80);
  }
}

TEST_F(CandidateTest, AMissingParentIsFatal) {
  const v1::Evolution line = Line();
  stored_.artifacts.erase(line.last_generation(0).learned());
  EXPECT_THAT(LiveCandidate(Generation(kPrey, line)[0], fetch_), Fails(Code::kNotFound, "missing"));
}

TEST_F(CandidateTest, OpponentsNeverLearnSoAJobRepeatsExactly) {
  config_.mutable_predator()->set_brain("recurrent");
  config_.mutable_predator()->set_learn_episodes(2);
  v1::Evolution line;
  line.mutable_search()->set_sigma(0.1);
  const v1::CandidateTask task = Generation(kPredator, line)[0];
  const v1::CandidateResult first = Live(task);
  EXPECT_NE(first.learned(), first.search_vector());
  EXPECT_EQ(Live(task).SerializeAsString(), first.SerializeAsString());
}

TEST_F(CandidateTest, ConcurrentJobsNameTheirWeightsByContent) {
  const std::vector<v1::CandidateTask> tasks = Generation(kPrey, Line());
  std::vector<TaskOutput> outputs(tasks.size());
  {
    std::vector<std::jthread> threads(tasks.size());
    for (size_t i = 0; i < tasks.size(); ++i) {
      threads[i] = std::jthread([&, i] { outputs[i] = LiveCandidate(tasks[i], fetch_).value(); });
    }
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    const std::string learned = Live(tasks[i]).learned();
    EXPECT_EQ(Sha256::Of(outputs[i].artifacts.at(learned)), learned);
  }
}

TEST_F(CandidateTest, DivergenceIsAnErrorThatNamesTheRemedy) {
  v1::Evolution line = Line();
  line.mutable_search()->set_sigma(1e30);
  EXPECT_THAT(LiveCandidate(Generation(kPrey, line)[0], fetch_),
              Fails(Code::kOutOfRange, "diverged"));
}

TEST_F(CandidateTest, RecordsReplayAndAnyChangeToOneShows) {
  config_.mutable_world()->set_predator_speed(1.5);
  config_.mutable_world()->set_widest_damage_radius(2);
  v1::PolicyName uniform;
  uniform.set_uniform(true);
  std::vector<v1::GameRecord> records;
  const v1::Tally tally =
      PlaySeries(fetch_, *ArenaGame(config_), Against(config_, kPredator, uniform, 3, 1), kPredator,
                 LoadPolicy(fetch_, {}, kPredator, {}).value(), {.records = &records})
          .value();
  const predator_prey::Rules rules = RulesOf(config_.world());
  const Json replayed = DescribeRecord(rules, records[2]).value();
  EXPECT_EQ(std::ranges::count(replayed["fates"], Json("killed")),
            std::lround(10 * tally.predator_wins(2)));
  EXPECT_EQ(records[2].outcome(), "predators_win");

  using Edit = std::function<void(v1::GameRecord&)>;
  for (const Edit& edit : std::vector<Edit>{
           [](auto& r) { r.mutable_actions()->RemoveLast(); }, [](auto& r) { r.add_actions(0); },
           [](auto& r) { r.set_actions(0, 4); }, [](auto& r) { r.set_scores(5, 9); },
           [](auto& r) { r.set_chance_seed(1); }, [](auto& r) { r.clear_returns(); },
           [](auto& r) { r.set_end_reason("timeout"); }}) {
    v1::GameRecord record = records[2];
    edit(record);
    EXPECT_THAT(DescribeRecord(rules, record), Fails(Code::kDataLoss, "game 0"));
  }
}

}  // namespace
}  // namespace agon::coevolution
