#include "search/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

#include "games/chance.h"
#include "math/softmax.h"

namespace agon {
namespace {

constexpr int kRoot = SearchTree::kRoot;
constexpr float kLeastWeight = 1e-30F;

void Normalize(std::span<float> weights) {
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= total;
}

}  // namespace

Search::Search(const Game& game)
    : info_(&game.info()),
      codec_(game.info()),
      root_(game.NewState()),
      leaf_(game.NewState()),
      surveyed_position_(game.NewState()) {}

void Search::Start(const State& root, const SearchOptions& options, uint64_t seed) {
  options_ = options;
  last_visit_ = options.simulations + 1;
  rng_ = Rng(seed);
  root_->CopyFrom(root);
  tree_.Reset(options.best_responder);
  survey_.Reset();
  root_move_values_.clear();
  if (options.simulations > 0) ProveWinsAtOnce();
}

bool Search::StartFrom(std::span<const Action> moves, const State& root) {
  int index = kRoot;
  for (const Action move : moves) {
    index = tree_.FindChild(index, move);
    if (index == SearchTree::kNone) return false;
  }
  if (tree_[index].num_children == 0) return false;
  tree_.KeepOnly(index);

  root_->CopyFrom(root);
  last_visit_ = tree_[kRoot].visits + options_.simulations;
  priors_.clear();
  for (const Node& child : tree_.Children(tree_[kRoot])) priors_.push_back(child.prior);
  Values values{};
  values[root.mover()] = tree_.MoverValue(tree_[kRoot]);
  PrepareRoot(values, root.mover());
  return true;
}

const State* Search::NextLeaf() {
  while (!tree_[kRoot].proven() && tree_[kRoot].visits < last_visit_) {
    Descend();
    const Node& node = tree_[path_.back()];
    if (!node.proven()) {
      leaf_->LegalActions(actions_);
      return leaf_.get();
    }
    BackUp(tree_.ProofOf(node).values);
  }
  return nullptr;
}

void Search::Resume(std::span<const float> evaluation) {
  const Player mover = leaf_->mover();
  const Values values = codec_.Read(evaluation.last(codec_.count()), mover);
  priors_.clear();
  for (const Action action : actions_) priors_.push_back(evaluation[action]);
  Softmax(priors_);
  if (path_.back() == kRoot) PrepareRoot(values, mover);
  // Another simulation may have come the same way while this one was suspended.
  if (tree_[path_.back()].num_children == 0)
    tree_.AddChildren(path_.back(), mover, actions_, priors_);
  BackUp(values);
}

SearchResult Search::Result() const {
  const Node& root = tree_[kRoot];
  SearchResult result;
  if (options_.gumbel_candidates > 0 && !root.proven()) {
    GumbelRoot::Improvement improved = gumbel_.Improve(RootMoves());
    result.policy = std::move(improved.policy);
    result.best = tree_.Children(root)[improved.best].action;
    result.value = improved.value;
  } else {
    result = ResultByVisits();
  }
  for (const Node& child : tree_.Children(root)) result.actions.push_back(child.action);
  if (codec_.count() > 1) result.other_values = OtherValues(result.policy);
  result.surprise = Surprise(result);
  return result;
}

void Search::Suspend(Suspended& simulation) {
  AddVirtualLosses(1);
  Exchange(simulation);
}

void Search::Restore(Suspended& simulation) {
  Exchange(simulation);
  AddVirtualLosses(-1);
}

void Search::Exchange(Suspended& simulation) {
  std::swap(leaf_, simulation.leaf);
  std::swap(actions_, simulation.actions);
  std::swap(path_, simulation.path);
}

void Search::AddVirtualLosses(int count) {
  for (const int index : path_) {
    tree_[index].visits += count;
    tree_[index].chooser_value_sum += count * double{kWorstValue};
  }
}

Values Search::ValuesAtEnd(const State& state) const {
  const Values results = codec_.FromReturns(state.Returns());
  return options_.score.weight == 0 ? results : options_.score.Apply(results, state.AllScores());
}

// With payoffs of its own, a game may pay more for a later win.
bool Search::WinsAtOnce(const State& state, Player mover) const {
  return !info_->payoffs && options_.score.weight == 0 && !tree_.DrawsMoves(mover) &&
         state.HasWinningAction();
}

void Search::ProveWinsAtOnce() {
  if (!WinsAtOnce(*root_, root_->mover())) return;
  root_->LegalActions(actions_);
  priors_.assign(actions_.size(), 0);
  tree_.AddChildren(kRoot, root_->mover(), actions_, priors_);
  for (int i = 0; i < std::ssize(actions_); ++i) {
    leaf_->CopyFrom(*root_);
    leaf_->Play(actions_[i]);
    if (!leaf_->outcome()) continue;
    tree_.Prove(tree_[tree_[kRoot].first_child + i], {ValuesAtEnd(*leaf_)});
  }
  tree_.ProveFromChildren(tree_[kRoot]);
}

void Search::PrepareRoot(const Values& values, Player mover) {
  root_values_ = values;
  if (codec_.count() > 1) root_move_values_.assign(priors_.size(), {});
  const std::vector<float> plain_priors = priors_;
  if (options_.noise_weight > 0) AddRootNoise();
  if (options_.gumbel_candidates > 0) {
    gumbel_.Start(plain_priors, priors_, values[mover], options_.gumbel_candidates,
                  options_.simulations, rng_, options_.gumbel_least_spread);
  }
}

void Search::AddRootNoise() {
  std::vector<float> noise(priors_.size());
  for (float& share : noise) {
    share = std::max(static_cast<float>(rng_.Gamma(options_.noise_alpha)), kLeastWeight);
  }
  Normalize(noise);
  for (size_t i = 0; i < noise.size(); ++i) {
    priors_[i] = std::lerp(priors_[i], noise[i], options_.noise_weight);
  }
}

// Ends at a proven node, or at a new one in which a player moves.
void Search::Descend() {
  if (survey_.open()) {
    leaf_->CopyFrom(*surveyed_position_);
    while (path_.back() != survey_.node()) path_.pop_back();
  } else {
    leaf_->CopyFrom(*root_);
    path_.assign(1, kRoot);
  }
  while (tree_[path_.back()].num_children > 0 && !tree_[path_.back()].proven()) {
    path_.push_back(SelectChild(path_.back()));
    const Node& child = tree_[path_.back()];
    leaf_->Play(child.action);
    if (child.num_children == 0 && !child.proven()) ExamineLeaf();
  }
}

// Does what the rules alone can for a new node: proves it, or adds chance's outcomes.
void Search::ExamineLeaf() {
  const int index = path_.back();
  if (leaf_->outcome()) {
    tree_.Prove(tree_[index], {ValuesAtEnd(*leaf_)});
    return;
  }
  const Player mover = leaf_->mover();
  if (mover == kChance) {
    AddOutcomes(index);
  } else if (WinsAtOnce(*leaf_, mover)) {
    tree_.Prove(tree_[index], {codec_.FromReturns(WinnerTakesAll(mover, info_->players)),
                               /*moves_to_end=*/1});
  }
}

void Search::AddOutcomes(int index) {
  leaf_->LegalActions(actions_);
  const std::vector<double> probabilities = ChanceProbabilities(*leaf_, actions_);
  priors_.assign(probabilities.begin(), probabilities.end());
  tree_.AddChildren(index, kChance, actions_, priors_);
  if (survey_.open() || std::ssize(actions_) > ChanceSurvey::kMostOutcomes) return;
  survey_.Begin(index);
  surveyed_position_->CopyFrom(*leaf_);
}

int Search::SelectChild(int index) {
  const Node& node = tree_[index];
  if (node.mover == kChance) {
    return node.first_child +
           (index == survey_.node() ? survey_.next_outcome() : DrawOutcome(node));
  }
  if (index == kRoot && options_.gumbel_candidates > 0) {
    const std::optional<int> planned = gumbel_.Planned();
    if (!planned || tree_.IsProvenLoss(tree_[node.first_child + *planned], node.mover)) {
      return node.first_child + gumbel_.Next(RootMoves());
    }
    gumbel_.TakePlanned();
    return node.first_child + *planned;
  }
  if (tree_.DrawsMoves(node.mover)) {
    // Sainte-Laguë's quotient keeps the visits in proportion to the priors.
    const auto quotient = [](const Node& child) {
      return child.prior / static_cast<float>(2 * child.visits + 1);
    };
    const std::span<const Node> children = tree_.Children(node);
    return node.first_child +
           static_cast<int>(std::ranges::max_element(children, {}, quotient) - children.begin());
  }
  return SelectByPuct(node, index == kRoot ? 0 : options_.first_play_reduction);
}

int Search::DrawOutcome(const Node& node) {
  priors_.clear();
  for (const Node& child : tree_.Children(node)) priors_.push_back(child.prior);
  return static_cast<int>(rng_.Weighted(priors_));
}

// A node that is not proven always has a child that is not a proven loss.
int Search::SelectByPuct(const Node& node, float first_play_reduction) const {
  const float unvisited_value = tree_.MoverValue(node) - first_play_reduction;
  const float exploration = options_.c_puct * std::sqrt(static_cast<float>(node.visits));
  int best = node.first_child;
  float best_score = -HUGE_VALF;
  for (int i = node.first_child; i < node.first_child + node.num_children; ++i) {
    const Node& child = tree_[i];
    if (tree_.IsProvenLoss(child, node.mover)) continue;
    const float value = child.visits == 0 ? unvisited_value : tree_.ChooserValue(child, node.mover);
    const float score = value + exploration * child.prior / static_cast<float>(1 + child.visits);
    if (score > best_score) {
      best_score = score;
      best = i;
    }
  }
  return best;
}

// Stops at a node under survey until that has seen all its outcomes.
void Search::BackUp(Values values) {
  bool proving = tree_[path_.back()].proven();
  for (size_t depth = path_.size(); depth-- > 0;) {
    if (path_[depth] == survey_.node()) {
      const std::optional<Values> mean = survey_.Record(values, tree_);
      if (!mean) return;
      values = *mean;
    }
    Node& node = tree_[path_[depth]];
    proving = proving && (node.proven() || tree_.ProveFromChildren(node));
    if (proving) values = tree_.ProofOf(node).values;

    ++node.visits;
    if (node.mover >= 0) node.mover_value_sum += values[node.mover];
    if (depth == 0) return;
    const Node& parent = tree_[path_[depth - 1]];
    if (parent.mover >= 0) node.chooser_value_sum += values[parent.mover];
    if (depth == 1 && !root_move_values_.empty()) {
      root_move_values_[path_[depth] - parent.first_child].Add(values);
    }
    if (node.correction != SearchTree::kNone) values = survey_.Correct(node, values);
  }
}

std::vector<GumbelRoot::Move> Search::RootMoves() const {
  const Node& root = tree_[kRoot];
  std::vector<GumbelRoot::Move> moves(root.num_children);
  std::ranges::transform(tree_.Children(root), moves.begin(), [&](const Node& child) {
    return GumbelRoot::Move{.visits = child.visits,
                            .value = child.visits > 0 ? tree_.ChooserValue(child, root.mover) : 0,
                            .lost = tree_.IsProvenLoss(child, root.mover)};
  });
  return moves;
}

SearchResult Search::ResultByVisits() const {
  const Node& root = tree_[kRoot];
  const std::span<const Node> children = tree_.Children(root);
  // Adding 0 turns -0 into 0.
  SearchResult result{.value = std::clamp(tree_.MoverValue(root), kWorstValue, kBestValue) + 0.0F,
                      .proven = root.proven()};

  // A proven root keeps the moves that reach its value; another drops proven losses.
  const auto kept = [&](const Node& child) {
    return root.proven() ? child.proven() && tree_.ChooserValue(child, root.mover) >= result.value
                         : !tree_.IsProvenLoss(child, root.mover);
  };
  const bool visited = std::ranges::any_of(
      children, [&](const Node& child) { return kept(child) && child.visits > 0; });
  for (const Node& child : children) {
    const float weight =
        visited ? static_cast<float>(child.visits) : std::max(child.prior, kLeastWeight);
    result.policy.push_back(kept(child) ? weight : 0);
  }
  Normalize(result.policy);

  const auto rank = [&](const Node& child) {
    const bool exact = root.proven() && child.proven();
    return std::tuple(kept(child),
                      exact ? tree_.ProvenRank(child, root.mover) : std::pair(0.0F, 0.0F),
                      child.visits, child.prior);
  };
  result.best = std::ranges::max_element(children, {}, rank)->action;
  return result;
}

// What the other players can expect if the mover follows `policy`.
std::vector<float> Search::OtherValues(std::span<const float> policy) const {
  const Node& root = tree_[kRoot];
  const std::span<const Node> children = tree_.Children(root);
  MeanValues mean;
  for (size_t i = 0; i < children.size(); ++i) {
    if (children[i].proven()) {
      mean.Add(tree_.ProofOf(children[i]).values, policy[i]);
    } else if (children[i].visits > 0 && !root_move_values_[i].empty()) {
      mean.Add(root_move_values_[i].Get(), policy[i]);
    }
  }
  std::vector<float> values(codec_.count());
  codec_.Write(mean.empty() ? root_values_ : mean.Get(), root.mover, values);
  values.erase(values.begin());
  for (float& value : values) value = std::clamp(value, kWorstValue, kBestValue);
  return values;
}

float Search::Surprise(const SearchResult& result) const {
  const Node& root = tree_[kRoot];
  // The rules proved it, and the evaluator was never asked.
  if (root.visits == 0) return 0;
  const float value_error = std::abs(result.value - root_values_[root.mover]);
  if (root.proven()) return value_error;
  const std::span<const Node> children = tree_.Children(root);
  float divergence = 0;
  for (size_t i = 0; i < children.size(); ++i) {
    const float share = result.policy[i];
    if (share > 0)
      divergence += share * std::log(share / std::max(children[i].prior, kLeastWeight));
  }
  return value_error + std::max(0.0F, divergence);
}

SearchResult SearchAlone(const Game& game, const State& root, Evaluator& evaluator,
                         const SearchOptions& options) {
  std::vector<float> evaluation(EvaluationSize(game.info()));
  Search search(game);
  search.Start(root, options, 0);
  while (const State* leaf = search.NextLeaf()) {
    evaluator.Evaluate(std::array{leaf}, evaluation);
    search.Resume(evaluation);
  }
  return search.Result();
}

}  // namespace agon
