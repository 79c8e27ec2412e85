#pragma once

#include <span>

#include "solvers/phantom/layout.h"

// SequenceForm::Utilities for the phantom games, whose ten billion leaves cannot be listed.
namespace agon::phantom {

// The responder is the player whose utilities are wanted.
struct Product {
  const PhantomRules& rules;
  Player responder;
  const Layout& own_layout;
  const Layout& other_layout;
  std::span<const double> other_plan;
  std::span<double> utilities;  // They start as zeros.
};

void MultiplyClassical(const Product& product);
void MultiplyAbrupt(const Product& product);

}  // namespace agon::phantom
