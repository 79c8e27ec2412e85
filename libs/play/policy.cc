#include "play/policy.h"

namespace agon {

Action UniformPolicy::Act(Turn& turn) {
  // A position may know a quicker way than to list them all.
  if (const State* position = turn.position()) return position->RandomAction(turn.rng());
  const std::span<const Action> legal = turn.LegalActions();
  return legal[turn.rng().Below(legal.size())];
}

std::optional<Policy::Question> Table::PlayOn() {
  while (!episode->over()) {
    Policy& policy = *policies[episode->player()];
    if (std::optional<Policy::Question> question = policy.Think(*episode)) return question;
    const Action action = policy.Act(*episode);
    resigned = action == Policy::kResign;
    if (resigned || action == Policy::kLeave) break;
    for (const Payout& payout : episode->Play(action)) policies[payout.player]->Receive(payout);
    if (watcher) watcher(policy, action);
  }
  return std::nullopt;
}

void Table::PlayOut() {
  while (const std::optional<Policy::Question> question = PlayOn()) {
    question->queue->EvaluateNow(question->request);
  }
}

}  // namespace agon
