#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "play/episode.h"
#include "search/evaluation_queue.h"
#include "search/search.h"

namespace agon {

// Whatever chooses a player's actions, for one episode: a model with or without search, a fixed
// opponent, a learner or a person.
class Policy {
 public:
  // An action that leaves the episode unfinished.
  static constexpr Action kLeave = -1;
  // One that also loses it.
  static constexpr Action kResign = -2;

  // A position that must be evaluated before the policy can go on.
  struct Question {
    EvaluationQueue* queue = nullptr;
    EvaluationQueue::Request request;
  };

  virtual ~Policy() = default;

  // Called at each turn until it gives nothing, with each question answered before the next call.
  // So the questions of many episodes can share a batch.
  virtual std::optional<Question> Think(Turn& /*turn*/) { return std::nullopt; }
  virtual Action Act(Turn& turn) = 0;
  // After each step that its player took part in, whether or not it acted.
  virtual void Receive(const Payout& /*payout*/) {}
  // What led to the last action. Without actions if no search did.
  virtual SearchResult TakeSearch() { return {}; }
};

class UniformPolicy final : public Policy {
 public:
  Action Act(Turn& turn) override;
};

// An episode, and who plays it.
struct Table {
  std::unique_ptr<Episode> episode;
  // By player. A policy without a memory may serve several.
  std::vector<std::shared_ptr<Policy>> policies;
  // If set, it is called after each action.
  std::function<void(Policy& chooser, Action action)> watcher;
  // Whether it was left because the player whose turn it is resigned.
  bool resigned = false;

  // Plays on until a policy has a question. Nothing once the episode is over, or has been left.
  std::optional<Policy::Question> PlayOn();
  // The same to the end, with each question answered at once.
  void PlayOut();
};

}  // namespace agon
