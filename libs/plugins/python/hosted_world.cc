#include <algorithm>

#include "plugins/python/hosted_games.h"

namespace agon::python {
namespace {

template <typename T>
T ReadAt(const char* bytes, size_t index = 0) {
  T value;
  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
  return value;
}

template <typename T>
void WriteAt(char* bytes, size_t index, T value) {
  std::memcpy(bytes + index * sizeof value, &value, sizeof value);
}

// An environment cannot be copied, so a state holds what makes it again: its seed and its actions.
// In order, a state has a Header, each agent's observation as floats, a byte for each agent's each
// action that says if it is allowed, and the joint actions so far.
class HostedWorld final : public World {
 public:
  HostedWorld(Hosted rules, WorldInfo described, std::pair<double, double> return_range)
      : World(std::move(described)),
        rules_(std::move(rules)),
        return_range_(std::move(return_range)) {
    size_t offset = ObservationOffset(info().agents());
    for (const std::vector<std::string>& actions : info().actions) {
      mask_offsets_.push_back(offset);
      offset += actions.size();
    }
    history_offset_ = offset;
  }

  size_t state_size() const override {
    return history_offset_ + sizeof(StoredAction) * info().agents() * info().horizon;
  }

  void Reset(char* state, Chance& chance) const override {
    std::fill_n(state, state_size(), 0);
    WriteAt(state, 0, Header{.seed = chance.Pick(INT32_MAX)});
    Update(state);
  }

  bool Allows(const char* state, int agent, int action) const override {
    return state[mask_offsets_[agent] + action] != 0;
  }

  int Slip(const char* /*state*/, int /*agent*/, int action, Chance& /*chance*/) const override {
    return action;
  }

  Effects Step(char* state, std::span<const int> actions, Chance& /*chance*/) const override {
    auto header = ReadAt<Header>(state);
    for (size_t agent = 0; agent < actions.size(); ++agent) {
      WriteAt(state + history_offset_, header.steps * actions.size() + agent,
              static_cast<StoredAction>(actions[agent]));
    }
    ++header.steps;
    WriteAt(state, 0, header);
    Effects effects = Update(state);
    effects.ends = effects.ends || header.steps == info().horizon;
    return effects;
  }

  void Observe(const char* state, int agent, Features& features) const override {
    for (int index = 0; index < info().observation_size; ++index) {
      const auto value = ReadAt<float>(state + ObservationOffset(agent), index);
      if (value != 0) features.push_back({index, value});
    }
  }

  std::string ToString(const char* /*state*/) const override { return ""; }
  std::pair<double, double> ReturnRange(int /*horizon*/) const override { return return_range_; }

 private:
  using StoredAction = uint16_t;

  struct Header {
    int32_t seed = 0;
    int32_t steps = 0;
  };

  size_t ObservationOffset(int agent) const {
    return sizeof(Header) + sizeof(float) * info().observation_size * agent;
  }

  // Asks what the state's last action has led to.
  Effects Update(char* state) const {
    const auto header = ReadAt<Header>(state);
    std::vector<int32_t> history(header.steps * info().actions.size());
    for (size_t i = 0; i < history.size(); ++i) {
      history[i] = ReadAt<StoredAction>(state + history_offset_, i);
    }
    Answer answer = rules_.Ask(Question::kStep, history, header.seed);
    Effects effects{.ends = answer.Take<uint8_t>() != 0};
    std::ranges::copy(answer.Take<float>(info().agents()), effects.rewards.begin());
    std::ranges::copy(answer.TakeBytes(history_offset_ - sizeof header), state + sizeof header);
    return effects;
  }

  Hosted rules_;
  std::pair<double, double> return_range_;
  std::vector<size_t> mask_offsets_;
  size_t history_offset_ = 0;
};

}  // namespace

std::unique_ptr<World> MakeHostedWorld(Hosted rules, WorldInfo info,
                                       std::pair<double, double> return_range) {
  return std::make_unique<HostedWorld>(std::move(rules), std::move(info), return_range);
}

}  // namespace agon::python
