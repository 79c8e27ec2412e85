#include "solvers/worlds/markov_model.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "base/status.h"

namespace agon {
namespace {

// Joint actions and branches that may be stored for each state of the limit.
constexpr size_t kTransitionsPerState = 64;

// Gives every sequence of answers in turn.
class ExhaustiveChance final : public Chance {
 public:
  // Calls `play` once for each. It may call probability() after its last question.
  template <typename Play>
  void ForEach(const Play& play) {
    while (true) {
      asked_ = 0;
      probability_ = 1;
      play();
      while (!path_.empty() && ++path_.back().answer == path_.back().count) path_.pop_back();
      if (path_.empty()) return;
    }
  }

  double probability() const { return probability_; }

  bool Happens(double probability) override {
    const bool happens = Answer(2) == 1;
    probability_ *= happens ? probability : 1 - probability;
    return happens;
  }

  int Pick(int count) override {
    probability_ /= count;
    return Answer(count);
  }

 private:
  struct Question {
    int count = 0;
    int answer = 0;
  };

  int Answer(int count) {
    if (asked_ == path_.size()) path_.push_back({count});
    return path_[asked_++].answer;
  }

  std::vector<Question> path_;
  size_t asked_ = 0;
  double probability_ = 1;
};

template <typename T>
std::string_view BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Numbers byte strings in the order in which they first come.
class Numbering {
 public:
  // Calls `add` if `key` is new.
  template <typename Add>
  int32_t Of(std::string_view key, const Add& add) {
    const auto [entry, added] = numbers_.try_emplace(key, static_cast<int32_t>(numbers_.size()));
    if (added) add();
    return entry->second;
  }

 private:
  absl::flat_hash_map<std::string, int32_t> numbers_;
};

class Builder {
 public:
  Builder(const TemporalGame& game, Payment payment) : game_(game), payment_(payment) {
    for (int i = 0; i < game.agents(); ++i) model_.joint_actions *= game.actions(i);
    chance_.ForEach([&] {
      const int32_t state = NumberState(game.Reset(chance_));
      model_.start.push_back({chance_.probability(), state});
    });
  }

  MarkovModel& model() { return model_; }

  void Expand(size_t state) {
    const std::string from = model_.states[state];
    PerAgent<std::vector<bool>> possible;
    for (int i = 0; i < game_.agents(); ++i) possible[i] = PossibleActions(from, i);
    PerAgent<int> actions{};
    for (size_t joint = 0; joint < model_.joint_actions; ++joint) {
      bool can_happen = true;
      for (int i = 0; i < game_.agents(); ++i) can_happen = can_happen && possible[i][actions[i]];
      branches_.clear();
      if (can_happen) ListBranches(from, std::span(actions).first(game_.agents()));
      AddLottery();
      for (int i = 0; i < game_.agents() && ++actions[i] == game_.actions(i); ++i) actions[i] = 0;
    }
  }

 private:
  int32_t NumberState(const std::string& state) {
    return states_.Of(state, [&] { model_.states.push_back(state); });
  }

  int32_t NumberPay(const StepEffects& effects, const std::string& next) {
    MarkovModel::Pay pay;
    for (int i = 0; i < game_.agents(); ++i) {
      if (payment_ == Payment::kShaped) {
        pay.midway[i] = effects.rewards[i];
        pay.last[i] = effects.last_rewards[i];
      } else {
        pay.last[i] = game_.Accepts(next, i) ? 1 : 0;
      }
    }
    return pays_.Of(BytesOf<MarkovModel::Pay>({&pay, 1}), [&] { model_.pays.push_back(pay); });
  }

  // Those that the rules must be able to take: a legal one, or one that a legal one slips into.
  std::vector<bool> PossibleActions(const std::string& state, int agent) {
    const size_t count = game_.actions(agent);
    game_.LegalActions(state, agent, legal_);
    std::vector<bool> possible(count, legal_.size() == count);
    if (legal_.size() == count) return possible;
    const std::vector<double> slips = SlipMatrix(game_, state, agent);
    for (size_t i = 0; i < slips.size(); ++i) {
      if (slips[i] > 0) possible[i % count] = true;
    }
    return possible;
  }

  void ListBranches(const std::string& from, std::span<const int> actions) {
    chance_.ForEach([&] {
      next_ = from;
      const StepEffects effects = game_.Advance(next_, actions, chance_);
      branches_.push_back({chance_.probability(),
                           effects.ends ? MarkovModel::kEnded : NumberState(next_),
                           NumberPay(effects, next_)});
    });
  }

  void AddLottery() {
    model_.lotteries.push_back(lotteries_.Of(BytesOf<MarkovModel::Branch>(branches_), [&] {
      model_.branches.insert(model_.branches.end(), branches_.begin(), branches_.end());
      model_.lottery_starts.push_back(model_.branches.size());
    }));
  }

  const TemporalGame& game_;
  const Payment payment_;
  MarkovModel model_;
  ExhaustiveChance chance_;
  Numbering states_;
  Numbering pays_;
  Numbering lotteries_;
  std::string next_;
  std::vector<int> legal_;
  std::vector<MarkovModel::Branch> branches_;
};

}  // namespace

absl::StatusOr<MarkovModel> BuildMarkovModel(const TemporalGame& game, Payment payment,
                                             int64_t max_states, const std::stop_token& stop) {
  if (!game.world().info().enumerable) {
    return absl::ResourceExhaustedError("the game has far too many states to list");
  }
  Builder builder(game, payment);
  MarkovModel& model = builder.model();
  const size_t max_transitions = kTransitionsPerState * std::max<size_t>(max_states, 1'000'000);
  for (size_t state = 0; state < model.states.size(); ++state) {
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    if (std::ssize(model.states) > max_states) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the game has more than ", max_states, " states"));
    }
    if (model.lotteries.size() + model.branches.size() > max_transitions) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the game has more than ", max_transitions, " transitions"));
    }
    builder.Expand(state);
  }
  return std::move(model);
}

std::vector<double> SlipMatrix(const TemporalGame& game, const std::string& state, int agent) {
  const int actions = game.actions(agent);
  std::vector<double> matrix(static_cast<size_t>(actions) * actions);
  ExhaustiveChance chance;
  std::vector<int> legal;
  game.LegalActions(state, agent, legal);
  for (const int chosen : legal) {
    chance.ForEach([&] {
      const int taken = game.world().Slip(state.data(), agent, chosen, chance);
      matrix[chosen * actions + taken] += chance.probability();
    });
  }
  return matrix;
}

}  // namespace agon
