#include "search/search.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <numeric>
#include <ranges>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "base/memory_limit.h"
#include "base/status.h"
#include "math/softmax.h"

namespace agon {
namespace {

float Sign(Player player) { return player == 0 ? 1.0F : -1.0F; }

void Normalize(std::span<float> weights) {
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= total;
}

// The most legal actions in any position of a few random games.
size_t WidestPosition(const Game& game) {
  constexpr int kGames = 4;
  Rng rng(0);
  size_t widest = 0;
  std::vector<Action> actions;
  for (int i = 0; i < kGames; ++i) {
    for (const auto state = game.NewState(); !state->outcome();) {
      state->LegalActions(actions);
      widest = std::max(widest, actions.size());
      state->Play(actions[rng.Below(actions.size())]);
    }
  }
  return widest;
}

}  // namespace

// A simulation adds a node for each legal action. A tree that grows is briefly there twice.
absl::StatusOr<double> SearchMemory(const Game& game, int simulations, int64_t searches) {
  constexpr double kTooLittleToMatter = 64 << 20;
  const auto bytes_at = [&](size_t width) {
    return (simulations + 1.0) *
           static_cast<double>(width * Search::BytesPerNode() * (searches + 1));
  };
  if (const double most = bytes_at(game.info().num_actions); most < kTooLittleToMatter) return most;
  const size_t width = WidestPosition(game);
  AGON_RETURN_IF_ERROR(CheckFitsInMemory(
      bytes_at(width),
      absl::StrCat("searching ", simulations, " simulations a move",
                   searches > 1 ? absl::StrCat(" in ", searches, " games at once") : ""),
      "ask for fewer"));
  if (simulations * width < INT_MAX / 2) return bytes_at(width);
  return absl::InvalidArgumentError(absl::StrCat(
      "a search of ", game.info().spec, " may have at most ", INT_MAX / 2 / width, " simulations"));
}

void Search::Node::Prove(int return_for_player_0, int moves) {
  proven = true;
  result = static_cast<float>(return_for_player_0);
  distance = moves;
}

void Search::Start(const State& root, const SearchOptions& options, uint64_t seed) {
  options_ = options;
  rng_ = Rng(seed);
  if (!root_) {
    root_ = root.Clone();
    leaf_ = root.Clone();
  }
  root_->CopyFrom(root);
  nodes_.assign(1, Node{});
  if (options.simulations > 0 && root.HasWinningAction()) ProveRootWins();
}

const State* Search::NextLeaf() {
  // The root's first visit is its own evaluation, not a simulation.
  while (!nodes_[0].proven && nodes_[0].visits <= options_.simulations) {
    leaf_->CopyFrom(*root_);
    path_.assign(1, 0);
    while (nodes_[path_.back()].num_children > 0 && !nodes_[path_.back()].proven) {
      path_.push_back(SelectChild(path_.back()));
      leaf_->Play(nodes_[path_.back()].action);
    }
    Node& node = nodes_[path_.back()];
    if (path_.size() > 1 && !node.proven) {
      if (const std::optional<Outcome> end = leaf_->outcome()) {
        node.Prove(end->ReturnFor(0), 0);
      } else if (leaf_->mover() != options_.predictable && leaf_->HasWinningAction()) {
        node.Prove(leaf_->mover() == 0 ? 1 : -1, 1);
      }
    }
    if (!node.proven) return leaf_.get();
    BackUp(node.result);
  }
  return nullptr;
}

void Search::Resume(std::span<const float> evaluation) {
  const int index = path_.back();
  AddChildren(index, *leaf_);
  priors_.clear();
  for (const Action action : actions_) priors_.push_back(evaluation[action]);
  Softmax(priors_);
  const float value =
      std::isnan(evaluation.back()) ? 0 : std::clamp(evaluation.back(), -1.0F, 1.0F);
  if (index == 0) {
    const std::vector<float> plain_priors = priors_;
    if (options_.noise_weight > 0) AddRootNoise();
    if (options_.gumbel_candidates > 0) {
      gumbel_.Start(plain_priors, priors_, value, options_.gumbel_candidates, options_.simulations,
                    rng_);
    }
  }
  for (size_t i = 0; i < priors_.size(); ++i) {
    nodes_[nodes_[index].first_child + i].prior = priors_[i];
  }
  BackUp(nodes_[index].sign * value);
}

SearchResult Search::Result() const {
  const Node& root = nodes_[0];
  const std::span<const Node> children = Children(root);
  SearchResult result{.value = root.sign * root.mean() + 0.0F, .proven = root.proven};
  for (const Node& child : children) result.actions.push_back(child.action);
  if (options_.gumbel_candidates > 0 && !root.proven) {
    GumbelRoot::Improvement improved = gumbel_.Improve(RootMoves());
    result.policy = std::move(improved.policy);
    result.best = result.actions[improved.best];
    result.value = improved.value;
    return result;
  }

  // A proven root keeps the actions that reach its result; an open one drops proven losses.
  const auto keeps = [&](const Node& child) {
    return root.proven ? child.proven && child.result == root.result
                       : !child.proven || child.result != -root.sign;
  };
  const bool visited =
      std::ranges::any_of(children, [&](const Node& c) { return keeps(c) && c.visits > 0; });
  for (const Node& child : children) {
    const float weight = visited ? static_cast<float>(child.visits) : std::max(child.prior, 1e-30F);
    result.policy.push_back(keeps(child) ? weight : 0);
  }
  Normalize(result.policy);

  const auto rank = [&](const Node& child) {
    const float haste = root.proven ? -result.value * static_cast<float>(child.distance) : 0;
    return std::tuple(keeps(child), haste, child.visits, child.prior);
  };
  result.best = std::ranges::max_element(children, {}, rank)->action;
  return result;
}

std::span<const Search::Node> Search::Children(const Node& node) const {
  return std::span(nodes_).subspan(node.first_child, node.num_children);
}

void Search::AddChildren(int index, const State& state) {
  state.LegalActions(actions_);
  nodes_[index].first_child = static_cast<int>(nodes_.size());
  nodes_[index].num_children = static_cast<int>(actions_.size());
  nodes_[index].sign = Sign(state.mover());
  for (const Action action : actions_) nodes_.push_back({.action = action});
}

void Search::ProveRootWins() {
  AddChildren(0, *root_);
  for (Node& child : std::span(nodes_).subspan(1)) {
    leaf_->CopyFrom(*root_);
    leaf_->Play(child.action);
    if (const std::optional<Outcome> end = leaf_->outcome()) child.Prove(end->ReturnFor(0), 0);
  }
  ProveFromChildren(nodes_[0]);
}

void Search::AddRootNoise() {
  std::vector<float> noise(priors_.size());
  for (float& share : noise) {
    share = std::max(static_cast<float>(rng_.Gamma(options_.noise_alpha)), 1e-30F);
  }
  Normalize(noise);
  for (size_t i = 0; i < noise.size(); ++i) {
    priors_[i] = std::lerp(priors_[i], noise[i], options_.noise_weight);
  }
}

bool Search::IsPredictable(const Node& node) const {
  return options_.predictable != kNobody && node.sign == Sign(options_.predictable);
}

std::vector<GumbelRoot::Move> Search::RootMoves() const {
  const Node& root = nodes_[0];
  std::vector<GumbelRoot::Move> moves(root.num_children);
  std::ranges::transform(Children(root), moves.begin(), [&](const Node& child) {
    return GumbelRoot::Move{.visits = child.visits,
                            .value = child.visits > 0 ? root.sign * child.mean() : 0,
                            .lost = child.proven && child.result == -root.sign};
  });
  return moves;
}

// An open node always has a child that is not a proven loss.
int Search::SelectChild(int index) {
  const Node& node = nodes_[index];
  if (index == 0 && options_.gumbel_candidates > 0)
    return node.first_child + gumbel_.Next(RootMoves());
  if (IsPredictable(node)) {
    // Keeps the visits in proportion to the priors.
    const auto claim = [](const Node& child) {
      return child.prior / static_cast<float>(2 * child.visits + 1);
    };
    const std::span<const Node> children = Children(node);
    return node.first_child +
           static_cast<int>(std::ranges::max_element(children, {}, claim) - children.begin());
  }
  const float unvisited =
      node.sign * node.mean() - (index == 0 ? 0 : options_.first_play_reduction);
  const float exploration = options_.c_puct * std::sqrt(static_cast<float>(node.visits));
  int best = node.first_child;
  float best_score = -HUGE_VALF;
  for (int i = node.first_child; i < node.first_child + node.num_children; ++i) {
    const Node& child = nodes_[i];
    if (child.proven && child.result == -node.sign) continue;
    const float value = child.visits == 0 ? unvisited : node.sign * child.mean();
    const float score = value + exploration * child.prior / static_cast<float>(1 + child.visits);
    if (score > best_score) {
      best_score = score;
      best = i;
    }
  }
  return best;
}

// A node is proven by one winning child, or by all its children being proven. A predictable
// player's is proven only if they also agree.
bool Search::ProveFromChildren(Node& node) const {
  const Node* best = nullptr;
  bool all_proven = true;
  const auto rank = [&](const Node& child) {
    const float gain = node.sign * child.result;
    return std::pair(gain, -gain * static_cast<float>(child.distance));
  };
  for (const Node& child : Children(node)) {
    all_proven = all_proven && child.proven;
    if (child.proven && (best == nullptr || rank(child) > rank(*best))) best = &child;
  }
  if (best == nullptr || (!all_proven && best->result != node.sign)) return false;
  const auto agrees = [&](const Node& child) {
    return child.proven && child.result == best->result;
  };
  if (IsPredictable(node) && !std::ranges::all_of(Children(node), agrees)) return false;
  node.Prove(static_cast<int>(best->result), best->distance + 1);
  return true;
}

void Search::BackUp(float value) {
  bool proving = nodes_[path_.back()].proven;
  for (const int index : std::views::reverse(path_)) {
    Node& node = nodes_[index];
    proving = proving && (node.proven || ProveFromChildren(node));
    if (proving) value = node.result;
    node.value_sum += value;
    ++node.visits;
  }
}

SearchResult SearchAlone(const Game& game, const State& root, Evaluator& evaluator,
                         const SearchOptions& options) {
  std::vector<float> evaluation(EvaluationSize(game.info()));
  Search search;
  search.Start(root, options, 0);
  while (const State* leaf = search.NextLeaf()) {
    evaluator.Evaluate(std::array{leaf}, evaluation);
    search.Resume(evaluation);
  }
  return search.Result();
}

}  // namespace agon
