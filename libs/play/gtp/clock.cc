#include "play/gtp/clock.h"

#include <algorithm>

namespace agon::gtp {
namespace {

// Never planned with, for whatever delays an answer: some seconds, and a share of the rest.
constexpr double kReserveSeconds = 0.25;
constexpr double kUsableShare = 0.85;
// A game may always go on for longer, so each move takes at most this share of the main time.
constexpr int kLeastExpectedMoves = 15;

double Spread(double seconds, int moves) {
  return std::max(0.0, seconds - kReserveSeconds) * kUsableShare / moves;
}

}  // namespace

void Clock::Set(const Settings& settings) {
  const bool unlimited = settings.period_seconds > 0 && settings.period_moves == 0;
  settings_ = unlimited ? Settings() : settings;
  Restart();
}

void Clock::Restart() {
  left_ = {};
  if (settings_.main_seconds + settings_.period_seconds == 0) return;
  for (const Player player : {0, 1}) Correct(player, settings_.main_seconds, /*moves=*/0);
}

void Clock::Correct(Player player, double seconds, int moves) {
  const bool period_begins = moves == 0 && seconds <= 0 && settings_.period_moves > 0;
  left_[player] =
      period_begins ? Left{settings_.period_seconds, settings_.period_moves} : Left{seconds, moves};
}

void Clock::Charge(Player player, double seconds) {
  std::optional<Left>& left = left_[player];
  if (!left) return;
  left->seconds -= seconds;
  if (left->moves == 0 && left->seconds < 0 && settings_.period_moves > 0) {
    left = Left{settings_.period_seconds + left->seconds, settings_.period_moves};
  }
  if (left->moves == 0) return;
  if (--left->moves == 0) Correct(player, /*seconds=*/0, /*moves=*/0);
}

std::optional<double> Clock::Allowance(Player player, int expected_moves) const {
  const std::optional<Left>& left = left_[player];
  if (!left) return std::nullopt;
  if (left->moves > 0) return Spread(left->seconds, left->moves);
  const double of_period =
      settings_.period_moves > 0 ? Spread(settings_.period_seconds, settings_.period_moves) : 0;
  return std::max(of_period, Spread(left->seconds, std::max(kLeastExpectedMoves, expected_moves)));
}

}  // namespace agon::gtp
