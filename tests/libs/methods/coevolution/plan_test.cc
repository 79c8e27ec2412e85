// The plan, driven with made-up results.

#include <set>

#include "absl/strings/str_split.h"
#include "methods/coevolution/stages.h"
#include "methods/coevolution/task_kinds.h"
#include "tests/support/configs.h"
#include "tests/support/matchers.h"

namespace agon::coevolution {
namespace {

using ::testing::StartsWith;

// A candidate's artifacts are named "learned-N" and "sampled-N", with N counting all candidates.
class CoevolutionPlanTest : public testing::Test {
 protected:
  void Configure(const std::string& keys, Words overrides = {}) {
    overrides.push_back("coevolution={" + keys + "}");
    *run_.mutable_config() = ShippedConfig("smoke/coevolution", overrides);
  }

  v1::Tally Play(const std::string& policy, const v1::Series& series) const {
    v1::Tally tally;
    for (int i = 0; i < series.episodes(); ++i) {
      for (auto* scores :
           {tally.mutable_prey_wins(), tally.mutable_predator_wins(), tally.mutable_progress()}) {
        scores->Add(score_(policy, series));
      }
      if (prey_lead_) tally.set_prey_wins(i, tally.predator_wins(i) + prey_lead_(policy, series));
    }
    return tally;
  }

  std::string Answer(const v1::TaskSpec& spec) {
    if (spec.kind() == kCandidate) {
      const auto& task = candidates_.emplace_back(*Unpack<v1::CandidateTask>(spec.payload()));
      v1::CandidateResult result;
      result.set_learned(absl::StrCat("learned-", candidates_.size() - 1));
      result.set_search_vector(absl::StrCat("sampled-", candidates_.size() - 1));
      *result.mutable_scoring() = Play(result.learned(), task.scoring());
      return result.SerializeAsString();
    }
    if (spec.kind() == kSeries) {
      const auto& task = series_.emplace_back(*Unpack<v1::SeriesTask>(spec.payload()));
      const v1::PolicyName& name = task.policy();
      v1::SeriesResult result;
      for (const v1::Series& series : task.series()) {
        *result.add_tallies() =
            Play(name.has_block() ? absl::StrCat("block-", name.block()) : name.artifact(), series);
      }
      return result.SerializeAsString();
    }
    if (spec.kind() == kSearchStep) {
      steps_.push_back(*Unpack<v1::SearchStepTask>(spec.payload()));
      v1::SearchStepResult result;
      result.set_state(absl::StrCat("search-", steps_.size()));
      return result.SerializeAsString();
    }
    if (spec.kind() == kArchive) {
      archive_ = *Unpack<v1::ArchiveTask>(spec.payload());
      champions_.push_back(archive_.champion().candidate().learned());
      v1::ArchiveResult result;
      result.set_history(absl::StrCat("history-", champions_.size()));
      result.set_champions(absl::StrCat("both-", champions_.size()));
      return result.SerializeAsString();
    }
    if (spec.kind() == kDynamics) return "{}";
    v1::CoevolutionStartResult result;
    for (const char* start : {"anchor", "pretrained"}) {
      result.add_sides()->set_start(start);
      result.mutable_sides()->rbegin()->mutable_evolution()->mutable_search()->set_mean(start);
    }
    if (cold_) result.mutable_sides(kPredator)->clear_evolution();
    result.add_held_out("held-out");
    return result.SerializeAsString();
  }

  // To the trial's end.
  void Train() {
    const Plan& plan = AllMethods().For(run_.config()).value()->plan();
    const Trial trial{run_, 0};
    for (Tasks tasks; !(tasks = plan.Tasks(trial, state_).value()).empty();) {
      std::vector<v1::TaskResult> results(tasks.size());
      for (size_t i = 0; i < tasks.size(); ++i) {
        results[i].set_payload(Answer(tasks[i]));
        results[i].set_wall_seconds(static_cast<double>(i + 1));
        results[i].set_agent(absl::StrCat("worker ", i % 2));
      }
      const Transition next = plan.Advance(trial, state_, results).value();
      state_ = next.state;
      for (const v1::ViewStep& view : next.views) {
        views_[view.path()] = view.has_link() ? view.link() : views_[view.path()] + view.append();
      }
      metrics_.update(next.metrics);
    }
    standing_ = plan.Describe(trial, state_).value();
  }

  Words Lines(const std::string& path) {
    return absl::StrSplit(views_[path], '\n', absl::SkipEmpty());
  }

  // Who fills each opposing slot of each episode.
  static Words Slots(const v1::Series& series) {
    Words names;
    for (const int slot : series.slots()) names.push_back(series.opponents(slot).artifact());
    return names;
  }

  static double Number(const std::string& policy) {
    return policy.starts_with("learned-") ? std::stod(policy.substr(8)) : 0;
  }

  // By default, each candidate is fitter than all before it.
  std::function<double(const std::string&, const v1::Series&)> score_ =
      [](const std::string& policy, const v1::Series&) { return (Number(policy) + 1) / 50; };
  // If set, how much more the prey win than the predators.
  std::function<double(const std::string&, const v1::Series&)> prey_lead_;
  bool cold_ = false;

  v1::RunRecord run_;
  std::string state_;
  std::vector<v1::CandidateTask> candidates_;
  std::vector<v1::SeriesTask> series_;
  std::vector<v1::SearchStepTask> steps_;
  Words champions_;
  // The last.
  v1::ArchiveTask archive_;
  std::map<std::string, std::string> views_;
  // The last of each section.
  Json metrics_ = Json::object();
  Standing standing_;
};

TEST_F(CoevolutionPlanTest, SidesTakeTurnsAndTheFirstBlockMeetsThePretrainedPredator) {
  Configure("generation_pairs: 2");
  Train();
  ASSERT_THAT(candidates_, SizeIs(32));
  for (size_t i = 0; i < candidates_.size(); ++i) EXPECT_EQ(candidates_[i].side(), i / 8 % 2);
  EXPECT_THAT(Slots(candidates_[7].scoring()), AllOf(SizeIs(5 * 2), Each("pretrained")));
  EXPECT_THAT(champions_, ElementsAre("learned-7", "learned-15", "learned-23", "learned-31"));
  EXPECT_EQ(standing_.done, 8);
  EXPECT_EQ(standing_.total, 8);
  EXPECT_EQ(views_["checkpoints/prey/best.safetensors"], "learned-23");
  EXPECT_EQ(views_["checkpoints/predator/previous.safetensors"], "learned-27");
}

TEST_F(CoevolutionPlanTest, OthersMeetLearnedWeightsButTheSearchGetsItsOwnSamples) {
  Configure("generation_pairs: 2");
  Train();
  EXPECT_THAT(steps_[1].fittest(), ElementsAre("sampled-7", "sampled-6"));
  EXPECT_THAT(Slots(candidates_[8].scoring()), Each(StartsWith("learned-")));
  for (const v1::SeriesTask& task : series_) {
    EXPECT_THAT(task.policy().artifact(), Not(StartsWith("sampled-")));
  }
}

TEST_F(CoevolutionPlanTest, EverySlotOfEveryEpisodeIsDrawnWithTheHallsShareAndShuffled) {
  // The champion is of the first generation, so that it is in the hall alone.
  score_ = [](const std::string& policy, const v1::Series&) { return policy == "learned-0"; };
  Configure("predator: {episodes: 25}");
  Train();
  const Words slots = Slots(candidates_[8].scoring());
  ASSERT_THAT(slots, SizeIs(25 * 10));
  EXPECT_EQ(std::ranges::count(slots, "learned-0"), 75);
  EXPECT_THAT(std::set(slots.begin(), slots.end()),
              ElementsAre("learned-0", "learned-4", "learned-5", "learned-6", "learned-7"));
  for (int first = 0; first < 250; first += 10) {
    EXPECT_GT(std::set(slots.begin() + first, slots.begin() + first + 10).size(), 1);
  }
  // A generation shares its episodes, and the next has others.
  const auto episodes = [&](int i) { return candidates_[i].scoring().SerializeAsString(); };
  EXPECT_EQ(episodes(8), episodes(11));
  EXPECT_NE(episodes(8), episodes(12));
  EXPECT_NE(candidates_[0].learning().seed(), candidates_[0].scoring().seed());
}

TEST_F(CoevolutionPlanTest, EachBlockRestartsAtItsChampionWithASigmaThatSuitsIt) {
  cold_ = true;
  Configure("generation_pairs: 2, prey: {sigma: 0.03}, predator: {sigma: 0.04}");
  Train();
  const auto search = [&](int i) {
    const v1::SearchPoint& point = candidates_[i].search();
    return absl::StrCat(point.state(), point.mean(), " ", point.sigma());
  };
  EXPECT_THAT(
      (Words{search(0), search(4), search(8), search(16), search(24)}),
      ElementsAre("anchor 0.03", "search-1 0", " 0.5", "sampled-7 0.03", "sampled-15 0.04"));

  Configure("generation_pairs: 3, persist_cma_across_kblocks: true");
  Train();
  EXPECT_EQ(search(32), "search-6 0");
}

TEST_F(CoevolutionPlanTest, ChildrenTakeTheElitesInTurnAndTheLineageSaysSo) {
  Configure("generation_pairs: 2, prey: {elite_count: 2}");
  Train();
  EXPECT_FALSE(candidates_[0].has_parent());
  EXPECT_FALSE(candidates_[12].has_parent());  // Predators do not learn.
  EXPECT_EQ(candidates_[16].parent().learned(), "learned-7");
  EXPECT_EQ(candidates_[17].parent().search_vector(), "sampled-6");
  const Words rows = Lines("prey/lineage.csv");
  ASSERT_THAT(rows, SizeIs(1 + 16));
  EXPECT_EQ(rows[0], "generation,child_id,parent_ids,fitness,brain_type,inherited_from");
  EXPECT_EQ(rows[1], "0,prey-g0-c0,,0.020000,recurrent,");
  EXPECT_EQ(
      rows[8],
      "1,prey-g1-c3,prey-g0-c0;prey-g0-c1;prey-g0-c2;prey-g0-c3,0.160000,recurrent,prey-g0-c2");
}

TEST_F(CoevolutionPlanTest, EachJobIsLoggedWithItsOwnTime) {
  Configure("");
  Train();
  const Words rows = Lines("timing.csv");
  EXPECT_EQ(rows[1], "candidate,prey,0,0,1,1.000000,0.000000,0");
  EXPECT_EQ(rows[4], "candidate,prey,0,3,1,4.000000,0.000000,0");
  EXPECT_EQ(rows[5], "generation,prey,0,,2,10.000000,0.000000,0");
}

TEST_F(CoevolutionPlanTest, TiesAreReplayedOnFreshEpisodesAndFlatFitnessIsWarnedOf) {
  score_ = [](const std::string& policy, const v1::Series& series) {
    return series.episodes() == 9 && policy != "learned-5" ? 0.5 : 1.0;
  };
  Configure("tie_episodes: 9");
  Train();
  EXPECT_EQ(champions_[0], "learned-5");
  EXPECT_THAT(standing_.warnings, Contains(HasSubstr("flat fitness: every prey")));
}

TEST_F(CoevolutionPlanTest, AFullHallEvictsByACommonPanelAndOnlyForAStrictlyBetterNewcomer) {
  // Recorded fitness always rises, but the panel sees otherwise.
  const std::map<std::string, double> panel = {
      {"learned-7", 0.6}, {"learned-15", 0.4}, {"learned-23", 0.4}, {"learned-31", 0.5}};
  score_ = [&](const std::string& policy, const v1::Series& series) {
    return series.episodes() == 9 ? panel.at(policy) : Number(policy) / 50;
  };
  const std::string keys = "frozen_side: predator, hall_of_fame: {size: 2, panel_episodes: 9}";
  Configure(keys + ", generation_pairs: 3");
  Train();
  EXPECT_EQ(metrics_["champion"]["hall_of_fame"], Json({"prey-g1-c3", "prey-g3-c3"}));
  std::set<std::string> panels;
  for (const v1::SeriesTask& task : series_) {
    if (task.series(0).episodes() == 9) panels.insert(task.series(0).SerializeAsString());
  }
  EXPECT_THAT(panels, SizeIs(1));

  Configure(keys + ", generation_pairs: 4");
  Train();
  EXPECT_EQ(metrics_["champion"]["hall_of_fame"], Json({"prey-g1-c3", "prey-g7-c3"}));
  EXPECT_THAT(standing_.keep, AllOf(Contains("learned-7"), Contains("sampled-31"),
                                    Not(Contains("learned-15")), Not(Contains("learned-27"))));
  EXPECT_EQ(views_["checkpoints/prey/block-2.safetensors"], "learned-15");
  EXPECT_EQ(views_["checkpoints/prey/block-2-sampled.safetensors"], "sampled-15");
}

TEST_F(CoevolutionPlanTest, ProbesUseTheDefaultWorldAndReportEachCell) {
  score_ = [](const std::string& policy, const v1::Series& series) {
    return series.world().size() != 20
               ? Number(policy) / 50
               : series.world().damage_radius() / 2.0 + series.world().detection_radius() / 100.0;
  };
  Configure("generation_pairs: 3, world: {size: 24, predator_speed: 2}, probe: {every: 3}");
  Train();
  const Words rows = Lines("probes.csv");
  ASSERT_THAT(rows, SizeIs(1 + 2 * (8 + 1)));
  EXPECT_THAT((Words{rows[1], rows[8], rows[9], rows[10]}),
              ElementsAre("4,prey,0,0.040000", "4,prey,7,0.600000", "4,predator,0,0.600000",
                          "6,prey,0,0.040000"));
  for (const v1::SeriesTask& task : series_) {
    const v1::Series& series = task.series(0);
    if (series.world().size() != 20) continue;
    EXPECT_EQ(series.world().predator_speed(), 0.5);
    EXPECT_EQ(series.opponents(0).artifact(), task.side() == kPrey ? "" : "held-out");
  }
  EXPECT_THAT(standing_.warnings, Contains(HasSubstr("only 1 of the 4 held-out prey")));
}

TEST_F(CoevolutionPlanTest, TheFinalChampionIsAlwaysProbedAndAFrozenPredatorNeedsNoBundle) {
  Configure("generation_pairs: 2, frozen_side: predator, probe: {every: 100, predator: true}");
  Train();
  EXPECT_THAT(Lines("probes.csv"), AllOf(SizeIs(1 + 8), Contains(StartsWith("4,prey,7,"))));
  EXPECT_THAT(standing_.needed_links, ElementsAre("checkpoints/prey/block-0.safetensors",
                                                  "checkpoints/prey/block-2.safetensors"));
}

TEST_F(CoevolutionPlanTest, AnArmsRaceNeedsProgressOnBothSidesSoAControlCannotPass) {
  score_ = [](const std::string& policy, const v1::Series&) {
    return policy.starts_with("block-") ? std::stod(policy.substr(6)) / 10 : Number(policy) / 50;
  };
  for (const std::string frozen : {"none", "prey", "predator"}) {
    state_.clear();
    Configure("generation_pairs: 3, frozen_side: " + frozen);
    Train();
    EXPECT_EQ(standing_.figures["arms_race"], frozen == "none");
    EXPECT_EQ(standing_.figures["prey_progress"] > 0, frozen != "prey");
    EXPECT_EQ(standing_.figures["predator_progress"] > 0, frozen != "predator");
  }
}

TEST_F(CoevolutionPlanTest, NashConvTakesTheBestDeviationAndARetryAddsWholePairs) {
  // Only the prey's first champion beats its last.
  score_ = [](const std::string& policy, const v1::Series&) {
    return policy == "block-0" ? 0.9 : 0.5;
  };
  Configure("generation_pairs: 4", {"calculate_conv=true", "nashconv.episodes=600"});
  Train();
  EXPECT_EQ(metrics_["deviations"]["prey"]["chosen"], "block-0");
  EXPECT_NEAR(standing_.figures["nashconv"], 0.4, 1e-9);
  EXPECT_EQ(metrics_["nashconv"]["episodes"], 600);
  // A best response meets the final champion alone.
  EXPECT_THAT(Slots(candidates_.back().scoring()), Each(champions_[6]));

  run_.mutable_config()->set_nashconv_auto_resume(true);
  run_.mutable_config()->set_nashconv_auto_resume_step_fraction(0.6);
  Train();
  EXPECT_EQ(standing_.done, 16 + 8);
  EXPECT_EQ(views_["checkpoints/previous.safetensors"], "both-8");
  EXPECT_EQ(views_["checkpoints/latest.safetensors"], "both-12");
}

TEST_F(CoevolutionPlanTest, AfterARetryBestIsTheLessExploitablePair) {
  for (const bool retry_helps : {false, true}) {
    state_.clear();
    champions_.clear();
    score_ = [&](const std::string& policy, const v1::Series&) {
      const double after_retry = retry_helps ? 0.7 : 1;
      const double of_deviation = champions_.size() > 8 ? after_retry : 0.9;
      return policy == "block-0" ? of_deviation : 0.5;
    };
    Configure("generation_pairs: 4",
              {"calculate_conv=true", "nashconv.episodes=600", "nashconv_auto_resume=true"});
    Train();
    EXPECT_NE(views_["checkpoints/latest.safetensors"], "both-8");
    EXPECT_EQ(views_["checkpoints/best.safetensors"],
              retry_helps ? views_["checkpoints/latest.safetensors"] : "both-8");
  }
}

// The champions are learned-7, 23, 39 and so on for the prey, and learned-15, 31, 47 for the
// predators.
TEST_F(CoevolutionPlanTest, ANashDrawFollowsTheEquilibriumOfTheHallsThroughEvictions) {
  // Each side's n-th champion plays rock, paper or scissors in turn, and a win with rock counts
  // double.
  prey_lead_ = [](const std::string& policy, const v1::Series& series) {
    if (series.episodes() != 9 || !series.slots().empty()) return 0.0;
    auto prey = static_cast<int>(Number(policy));
    auto predator = static_cast<int>(Number(series.opponents(0).artifact()));
    if (prey % 16 != 7) std::swap(prey, predator);
    constexpr std::array<std::array<double, 3>, 3> kPayoffs = {
        {{0, -1, 2}, {1, 0, -1}, {-2, 1, 0}}};
    return kPayoffs[prey / 16 % 3][predator / 16 % 3];
  };
  // Kills are whole numbers, so the steps between candidates must be large.
  score_ = [](const std::string& policy, const v1::Series&) { return Number(policy) / 10; };
  Configure(
      "generation_pairs: 5, hall_of_fame: {size: 3, share: 1, draw: nash, panel_episodes: 9}, "
      "prey: {episodes: 200}");
  Train();
  // The oldest have left, so each hall is scissors, rock and paper.
  EXPECT_THAT(archive_.mixtures(kPrey).policies()[0], "learned-71");
  EXPECT_THAT(archive_.mixtures(kPredator).policies(),
              testing::UnorderedElementsAre("learned-47", "learned-63", "learned-79"));
  for (const v1::WeightedPolicies& mixture : archive_.mixtures()) {
    EXPECT_THAT(mixture.weights(),
                testing::Pointwise(testing::DoubleNear(1e-9), {0.5, 0.25, 0.25}));
  }
  const Words met = Slots(candidates_[64].scoring());
  EXPECT_THAT(std::set(met.begin(), met.end()),
              ElementsAre("learned-31", "learned-47", "learned-63"));
  EXPECT_NEAR(std::ranges::count(met, "learned-31"), 200, 30);
}

TEST_F(CoevolutionPlanTest, ControlsFollowTheMainArmOnItsEpisodesWithOneThingChanged) {
  Configure("generation_pairs: 2");
  Train();
  const size_t of_main = candidates_.size();
  const std::string best = views_["checkpoints/best.safetensors"];
  Configure("generation_pairs: 2, controls: true");
  Train();
  EXPECT_EQ(candidates_.size(), of_main + of_main / 2 + of_main / 2 + of_main + of_main);
  EXPECT_EQ(standing_.done, standing_.total);
  EXPECT_EQ(standing_.done, 4 * 8);
  EXPECT_EQ(views_["checkpoints/best.safetensors"], best);
  // The first stage has the predators of frozen_prey, and then three arms' prey.
  EXPECT_EQ(candidates_[of_main].scoring().seed(), candidates_[8].scoring().seed());
  EXPECT_EQ(candidates_[of_main + 4].scoring().seed(), candidates_[0].scoring().seed());
  EXPECT_FALSE(views_.contains("controls/frozen_prey/prey/lineage.csv"));
  EXPECT_THAT(Lines("controls/no_inheritance/prey/lineage.csv").back(),
              testing::EndsWith("recurrent,"));
  EXPECT_THAT(Lines("controls/no_hall_of_fame/prey/lineage.csv").back(), testing::EndsWith("-c3"));
  EXPECT_THAT(standing_.keep,
              Contains(views_["checkpoints/controls/frozen_predator/prey/best.safetensors"]));
}

TEST_F(CoevolutionPlanTest, MeasuringAfterEveryBlockKeepsTheLeastExploitableChampionsAsBest) {
  score_ = [&](const std::string& policy, const v1::Series& series) {
    // Only a best response gains anything, and least after the third block.
    const bool deviates = series.episodes() == 7 && policy.starts_with("learned-") &&
                          std::ranges::count(champions_, policy) == 0;
    return deviates ? 0.1 + 0.1 * std::abs(static_cast<double>(champions_.size()) - 3) : 0;
  };
  Configure("generation_pairs: 3", {"nashconv={every: 1, episodes: 7}"});
  Train();
  EXPECT_EQ(views_["checkpoints/latest.safetensors"], "both-6");
  EXPECT_EQ(views_["checkpoints/best.safetensors"], "both-3");
  EXPECT_EQ(views_["checkpoints/prey/best.safetensors"], champions_[2]);
  EXPECT_EQ(views_["checkpoints/predator/best.safetensors"], champions_[1]);
}

TEST_F(CoevolutionPlanTest, TheStateDoesNotGrow) {
  score_ = [](const std::string& policy, const v1::Series&) { return Number(policy) / 1e4; };
  Configure("generation_pairs: 25");
  Train();
  const size_t size = state_.size();
  Configure("generation_pairs: 100");
  Train();
  EXPECT_LT(state_.size(), size + size / 10);
}

TEST(CoevolutionConfig, KeysThatCouldDoNothingAreRefused) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"predator: {brain: heuristic, start: cold_start}", "predator.start has no effect"},
           {"predator: {brain: heuristic}, frozen_side: prey", "frozen_side must be none"},
           {"predator: {brain: heuristic}, matrix_episodes: 9", "prey evolve alone"},
           {"frozen_side: prey, hall_of_fame: {share: 1}", "has no hall"},
           {"prey: {population: 1000, episodes: 1001}", "times the population"},
           {"predator: {elite_count: 2}", "predator.learn_episodes is 0"},
           {"predator: {cold_sigma: 1}", "cold_sigma has no effect"},
           {"predator: {start: cold_start, pretrain_agreement: 1}", "is cold_start"},
           {"prey: {inheritance: false, elite_count: 2}", "inheritance is false"},
           {"prey: {elite_count: 25}", "more than the population"},
           {"prey: {learn_episodes: 0}, ppo: {epochs: 1}", "neither side learns"},
           {"rewards: {predator_kill: 2}", "predators do not learn"},
           {"probe: {predator: true}", "needs held-out prey"},
           {"probe: {every: 0, episodes: 1}", "probe.every is 0"},
           {"world: {size: 4}", "too few cells"},
           {"world: {widest_damage_radius: 1, damage_radius: 1}", "must be above damage_radius"},
           {"predator: {learn_episodes: 1, decay_episodes: 9}", "needs least_learning_rate"},
           {"frozen_side: prey, controls: true", "needs both sides to evolve"},
           {"frozen_side: prey, hall_of_fame: {draw: nash}", "has no hall"},
           {"game: kuhn_poker, world: {size: 9}", "the game is not predator_prey"},
           {"game: kuhn_poker, predator: {brain: tracking}", "must be mlp or recurrent"},
           {"game: classic_3", "needs two sides, but the game has 3 players"},
           {"game: kuhn_poker(players=3)", "needs two sides"},
           {"optimizer: ga", "unknown key \"optimizer\""},
           {"k_per_block: 1, k_per_block: 2", "is repeated"}}) {
    EXPECT_THAT(
        ParseConfig("coevolution: {probe: {predator: false}}", {"coevolution={" + keys + "}"}),
        IsRefused(message));
  }
}

TEST(CoevolutionFitness, IsGradedAndOneKillBeatsAnyCloseness) {
  Config config = ShippedConfig("smoke/coevolution").coevolution();
  const auto tally = [](double killed, double progress, double steps, double proximity) {
    v1::Tally result;
    result.mutable_predator_wins()->Resize(25, 0);
    result.set_predator_wins(0, killed);
    result.add_progress(progress);
    result.set_completion_steps(steps);
    result.set_proximity(proximity);
    return result;
  };
  EXPECT_DOUBLE_EQ(FitnessOf(config, kPredator, tally(0, 0, 0, 1)).value, 0.99 / 25);
  EXPECT_DOUBLE_EQ(FitnessOf(config, kPredator, tally(0.1, 0, 0, 0)).value, 1.0 / 25);
  EXPECT_GT(FitnessOf(config, kPrey, tally(0, 1, 90, 0)),
            FitnessOf(config, kPrey, tally(0, 1, 91, 0)));
  config.mutable_prey()->set_fitness("survival_rate");
  EXPECT_DOUBLE_EQ(FitnessOf(config, kPrey, tally(1, 0, 0, 0)).value, 24.0 / 25);
}

}  // namespace
}  // namespace agon::coevolution
