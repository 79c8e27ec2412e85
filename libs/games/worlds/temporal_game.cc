#include "games/worlds/temporal_game.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "base/sha256.h"

namespace agon {
namespace {

class SeededChance final : public Chance {
 public:
  SeededChance(uint64_t seed, int step) : rng_(seed + Mix(step)) {}

  bool Happens(double probability) override { return rng_.Uniform() < probability; }
  int Pick(int count) override { return static_cast<int>(rng_.Below(count)); }

 private:
  Rng rng_;
};

}  // namespace

TemporalGame::TemporalGame(std::shared_ptr<const World> world, int horizon,
                           std::vector<Objective> objectives)
    : world_(std::move(world)),
      exact_rewards_(dynamic_cast<const ExactRewards*>(world_.get())),
      world_size_(world_->state_size()),
      horizon_(horizon),
      objectives_(std::move(objectives)) {
  const std::vector<std::string>& atoms = world_->info().atoms;
  for (const Objective& objective : objectives_) {
    std::vector<int>& bits = label_bits_.emplace_back();
    for (const std::string& atom : objective.monitor.atoms()) {
      bits.push_back(static_cast<int>(std::ranges::find(atoms, atom) - atoms.begin()));
    }
  }
}

int TemporalGame::ObservationSize(int agent) const {
  return world_->info().observation_size + objectives_[agent].monitor.states();
}

void TemporalGame::Observe(std::string_view state, int agent, Features& features) const {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a state is not text.
  world_->Observe(state.data(), agent, features);
  features.push_back({world_->info().observation_size + MonitorState(state, agent)});
}

void TemporalGame::LegalActions(const std::string& state, int agent,
                                std::vector<int>& actions) const {
  actions.clear();
  for (int action = 0; action < this->actions(agent); ++action) {
    if (world_->Allows(state.data(), agent, action)) actions.push_back(action);
  }
  if (actions.empty())
    throw std::logic_error(world_->info().family + " leaves an agent no legal action");
}

EpisodeState TemporalGame::Start(uint64_t seed) const {
  SeededChance chance(seed, 0);
  return {.seed = seed, .state = Reset(chance)};
}

StepResult TemporalGame::Step(EpisodeState& episode, std::span<const int> actions) const {
  SeededChance chance(episode.seed, ++episode.steps);
  PerAgent<int> taken{};
  for (int i = 0; i < agents(); ++i) {
    taken[i] = world_->Slip(episode.state.data(), i, actions[i], chance);
  }
  const StepEffects effects = Advance(episode.state, std::span(taken).first(agents()), chance);
  const bool last = effects.ends || episode.steps == horizon_;
  StepResult result{.last = last,
                    .ended_early = effects.ends && episode.steps < horizon_,
                    .shaped = last ? effects.last_rewards : effects.rewards};
  for (int i = 0; last && i < agents(); ++i) result.satisfied[i] = Accepts(episode.state, i);
  return result;
}

std::string TemporalGame::Reset(Chance& chance) const {
  std::string state(state_size(), 0);
  world_->Reset(state.data(), chance);
  return state;
}

StepEffects TemporalGame::Advance(std::string& state, std::span<const int> actions,
                                  Chance& chance) const {
  const Effects effects = world_->Step(state.data(), actions, chance);
  for (int i = 0; i < std::ssize(objectives_); ++i) {
    uint32_t letter = 0;
    for (size_t bit = 0; bit < label_bits_[i].size(); ++bit) {
      letter |= (effects.label >> label_bits_[i][bit] & 1) << bit;
    }
    state[world_size_ + i] =
        static_cast<char>(objectives_[i].monitor.Next(MonitorState(state, i), letter));
  }
  if (exact_rewards_ != nullptr) {
    const PerAgent<double> rewards = exact_rewards_->RewardsOnReaching(state.data());
    return {effects.ends, rewards, rewards};
  }
  StepEffects step{.ends = effects.ends};
  for (int i = 0; i < agents(); ++i) {
    step.rewards[i] = effects.rewards[i];
    step.last_rewards[i] = effects.rewards[i] + effects.final_rewards[i];
  }
  return step;
}

bool TemporalGame::Accepts(std::string_view state, int agent) const {
  return objectives_[agent].monitor.Accepts(MonitorState(state, agent));
}

std::pair<double, double> TemporalGame::ReturnRange(Payment payment) const {
  return payment == Payment::kShaped ? world_->ReturnRange(horizon_) : std::pair(0.0, 1.0);
}

std::string TemporalGame::Terms(Payment payment) const {
  std::string monitors;
  for (const Objective& objective : objectives_) monitors += objective.monitor.Hash();
  return absl::StrCat("for ", payment == Payment::kShaped ? "payoffs" : "satisfaction",
                      ", with horizon ", horizon_, " and objectives ",
                      Sha256::Of(monitors).substr(0, 8));
}

std::vector<std::pair<int, int>> TemporalGame::ExclusivePairs() const {
  const auto holders = [&](const std::string& formula) {
    const std::string hash = ParseObjective(formula, world_->info().atoms).value().monitor.Hash();
    std::vector<int> found;
    for (int i = 0; i < agents(); ++i) {
      if (objectives_[i].monitor.Hash() == hash) found.push_back(i);
    }
    return found;
  };
  std::vector<std::pair<int, int>> pairs;
  for (const auto& [first, second] : world_->info().exclusive) {
    for (const int a : holders(first)) {
      for (const int b : holders(second)) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

}  // namespace agon
