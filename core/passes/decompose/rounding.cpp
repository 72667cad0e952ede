/// `trunc` and `round` of f64 on Vulkan, by way of `floor`. Mesa's lavapipe takes any f64 above 2^24 for a
/// whole number in those two, as it may an f32.

#include "passes/decompose/formula.h"
#include "passes/decompose/groups.h"

namespace ks::formula {
namespace {

Node floor(Node x) { return make(Op::Floor, {x}); }

Rewrite roundByFloor(Node node, const Settings& settings) {
  if (settings.target->family != Family::Vulkan || node.dtype().scalar != Scalar::F64)
    return decline("the target's own instruction can be trusted");
  const Node whole = floor(abs(node[0]));
  if (node.is(Op::Trunc)) return flipSign(whole, node[0]);
  const Node fraction = abs(node[0]) - whole;
  const Node isOdd = floor(whole * 0.5) < whole * 0.5;
  return flipSign(select((0.5 < fraction) | (equal(fraction, 0.5) & isOdd), whole + 1, whole), node[0]);
}

}  // namespace

std::vector<Rule> roundingRules() {
  return {{"round_by_floor",
           "A Vulkan driver may leave a large f64 unrounded, except in floor and ceil.",
           {Op::Trunc, Op::Round},
           roundByFloor}};
}

}  // namespace ks::formula
