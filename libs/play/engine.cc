#include "play/engine.h"

#include <algorithm>
#include <climits>
#include <future>
#include <mutex>

#include "base/host.h"
#include "base/stop.h"
#include "nn/cpu/cpu_network.h"
#include "search/search_memory.h"

namespace agon {
namespace {

constexpr size_t kCacheBytes = 8 << 20;

// A tree is there twice when a part of it is kept, and a match has an engine for every core.
size_t MostNodes() {
  static const int64_t kBytes = UsableMemory() / (4 * int64_t{std::max(2, UsableCores())});
  return std::min<size_t>(kBytes / sizeof(SearchTree::Node), INT_MAX / 2);
}

}  // namespace

// One move's search. Threads take turns with the tree, and evaluate their leaves side by side.
class Engine::Session {
 public:
  explicit Session(Engine& engine)
      : engine_(engine),
        search_(engine.search_),
        simulations_left_(engine.effort_.simulations.value_or(INT_MAX / 2)) {
    if (const std::optional<double>& seconds = engine.effort_.seconds) {
      deadline_ = SteadyNow() + absl::Seconds(*seconds);
    }
  }

  Analysis Run() {
    const GameInfo& info = engine_.game().info();
    node_limit_ =
        MostNodes() - std::min<size_t>(MostNodes() / 2, NodesPerSimulation(info, info.num_actions) *
                                                            engine_.networks_.size());
    if (deadline_) {
      // To move a large tree would take longer than the clock may allow.
      search_.tree().Reserve(MostNodes());
    } else {
      // That many simulations have been found to fit, but not yet on top of a kept tree.
      node_limit_ = search_.tree().size() > 1 ? node_limit_ : SIZE_MAX;
    }
    std::vector<std::future<void>> helpers;
    for (const auto& network : std::span(engine_.networks_).subspan(1)) {
      helpers.push_back(std::async(std::launch::async, [&] { Work(*network); }));
    }
    Work(*engine_.networks_[0]);
    for (std::future<void>& helper : helpers) helper.get();
    return Explain(search_.Result(), search_.tree());
  }

 private:
  const State* NextLeaf() {
    for (;; search_.Extend(1), --simulations_left_) {
      if (const State* leaf = search_.NextLeaf()) return leaf;
      if (simulations_left_ == 0 || search_.tree()[SearchTree::kRoot].proven() ||
          search_.tree().size() >= node_limit_ || (deadline_ && SteadyNow() >= *deadline_)) {
        return nullptr;
      }
    }
  }

  void Work(EvaluationQueue& network) {
    std::vector<float> evaluation(EvaluationSize(engine_.game().info()));
    Search::Suspended own{.leaf = engine_.game().NewState()};
    std::unique_lock lock(mutex_);
    while (const State* leaf = NextLeaf()) {
      if (engine_.networks_.size() > 1 && search_.can_suspend()) {
        search_.Suspend(own);
        lock.unlock();
        network.EvaluateNow({leaf, own.actions, evaluation});
        LockSoon(lock);
        search_.Restore(own);
      } else {
        network.EvaluateNow({leaf, search_.leaf_actions(), evaluation});
      }
      search_.Resume(evaluation);
    }
  }

  // The tree is held for less time than it takes to wake a sleeping thread.
  static void LockSoon(std::unique_lock<std::mutex>& lock) {
    constexpr int kTries = 200;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      if (lock.try_lock()) return;
      __builtin_ia32_pause();
    }
    lock.lock();
  }

  Engine& engine_;
  std::optional<absl::Time> deadline_;
  size_t node_limit_ = 0;
  std::mutex mutex_;  // For the two below.
  Search& search_;
  int simulations_left_;
};

Engine::Engine(const BoardModel& model, Precision precision, const Effort& effort, int threads)
    : game_(model.game), options_(model.SearchWith(0)), effort_(effort), search_(*game_) {
  for (int thread = 0; thread < threads; ++thread) {
    networks_.push_back(std::make_unique<EvaluationQueue>(
        game_->info(), std::make_unique<CpuNetwork>(model, precision), kCacheBytes));
  }
}

Engine::~Engine() = default;

Analysis Engine::Analyze(const State& state) {
  Forget();
  StartAfresh(state);
  return Session(*this).Run();
}

Analysis Engine::Follow(const State& state, std::vector<Action> history) {
  const bool continues = history_ && effort_.simulations != 0 &&
                         std::ranges::mismatch(*history_, history).in1 == history_->end() &&

                         search_.StartFrom(std::span(history).subspan(history_->size()), state);
  if (!continues) StartAfresh(state);
  history_ = std::move(history);
  return Session(*this).Run();
}

Action Engine::Act(Turn& turn) {
  Analysis analysis = Follow(*turn.position(), turn.History());
  last_search_ = std::move(static_cast<SearchResult&>(analysis));
  return last_search_.best;
}

// The session allows the simulations one by one.
void Engine::StartAfresh(const State& state) {
  search_.Start(state, options_, /*seed=*/0);
  if (effort_.simulations != 0) search_.ProveWinsAtOnce();
}

}  // namespace agon
