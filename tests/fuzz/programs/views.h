/// Random movement ops.
#pragma once

#include "ir/program.h"
#include "tests/fuzz/programs/dice.h"

namespace ks::fuzz {

/// A view of `x` that is valid for these sizes, or none if the op that was drawn does not suit `x`.
/// `fill` is what padding would be made of.
Node randomView(Dice& dice, Node x, Node fill, const Sizes& sizes);

/// `x` with new axes at these rising positions of `shape`, repeated to that shape.
Node broadcastAlong(Node x, Node shape, const std::vector<int64_t>& axes);

}  // namespace ks::fuzz
