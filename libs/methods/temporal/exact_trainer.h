#pragma once

#include "agon/v1/temporal.pb.h"
#include "learn/ppo_math.h"
#include "learn/small_trainer.h"
#include "methods/temporal/schedules.h"
#include "methods/temporal/setup.h"
#include "solvers/worlds/mirror_descent.h"

namespace agon::temporal {

// Trains all the agents of an enumerable world without sampling noise. Mirror descent improves a
// table of their policies, and their networks learn to match it.
class ExactTrainer {
 public:
  // The table starts from `carry` or, if that has none, from the networks. `config` and `profile`
  // must outlive it.
  static absl::StatusOr<std::unique_ptr<ExactTrainer>> Create(
      const v1::TemporalConfig& config, const Setup& setup, const v1::TemporalCarry& carry,
      Profile& profile, const std::string& device, const std::stop_token& stop);

  ExactTrainer(const v1::TemporalConfig& config, std::unique_ptr<WorldTable> world,
               MirrorState state, Profile& profile, const std::string& device);

  // Leaves the profile up to date. An agent's policy loss is its network's KL divergence from the
  // table.
  std::vector<Losses> Update(Moment moment, uint64_t seed);

  void Save(v1::TemporalCarry& carry) const;

 private:
  struct Student {
    std::unique_ptr<SmallTrainer> trainer;
    ObservationRows observations;  // By decision.
  };

  Losses Teach(int agent, const AdamOptions& adam, Rng& rng);
  Losses Differentiate(int agent, std::span<const int> decisions, std::span<const double> targets);

  const v1::TemporalConfig& config_;
  std::unique_ptr<WorldTable> world_;
  MirrorState state_;
  std::vector<Student> students_;
};

}  // namespace agon::temporal
