/// Spells out the ops that the target lacks. The rules that fit on one line are in decompose.rules,
/// and `exp` and its kin in transcendentals.cpp.

#include "ir/build.h"
#include "passes/passes.h"
#include "passes/transcendentals.h"

namespace ks {

namespace embedded {
std::string_view decomposeRules();
}

namespace {

Node equals(Node x, int64_t value) { return apply(Op::Eq, {x, x.graph().integer(x.dtype(), value)}); }

Rewrite floorDivision(Node node) {
  Graph& graph = node.graph();
  const Node a = node[0];
  const Node b = node[1];
  const Node zero = graph.integer(node.dtype(), 0);
  const Node one = graph.integer(node.dtype(), 1);
  const bool isSigned = node.dtype().isSigned();
  const bool positive = b.bounds().lo > 0;

  // Dividing by 0 traps, and so does the lowest integer by -1. Both divide by 1 instead, which also
  // gives their remainder, 0.
  const Node traps = isSigned ? apply(Op::Or, {equals(b, 0), equals(b, -1)}) : equals(b, 0);
  const Node divisor = positive ? b : where(traps, one, b);
  Node quotient = apply(Op::TDiv, {a, divisor});
  Node rest = apply(Op::TMod, {a, divisor});
  if (isSigned) {
    // Truncation rounded up if it left a remainder whose sign is not the divisor's.
    const Node negative = apply(Op::Lt, {rest, zero});
    const Node roundedUp = positive
                               ? negative
                               : apply(Op::And, {apply(Op::Ne, {rest, zero}),
                                                 apply(Op::Xor, {negative, apply(Op::Lt, {divisor, zero})})});
    quotient = where(roundedUp, quotient - one, quotient);
    rest = where(roundedUp, rest + divisor, rest);
  }
  if (node.is(Op::Mod)) return rest;
  return positive ? quotient : where(traps, a * b, quotient);  // a * b is right for both 0 and -1.
}

Rewrite guardShift(Node shift) {
  const Node count = shift[1];
  const int64_t highest = shift.dtype().bits() - 1;
  if (count.bounds().within({0, highest})) return decline("the count is within the width");
  Graph& graph = shift.graph();
  const Node mask = graph.integer(shift.dtype(), highest);
  const Node masked = apply(Op::And, {count, mask});
  const bool keepsSign = shift.is(Op::Shr) && shift.dtype().isSigned();
  const Node shiftedOut = keepsSign ? apply(Op::Shr, {shift[0], mask}) : graph.integer(shift.dtype(), 0);
  return where(apply(Op::Eq, {count, masked}), apply(shift.op(), {shift[0], masked}), shiftedOut);
}

}  // namespace

std::vector<Rule> decomposeRules() {
  std::vector<Rule> rules = embeddedRules("decompose.rules", embedded::decomposeRules());
  rules.push_back(
      {.name = "floor_division",
       .comment = "NumPy rounds a quotient down and lets it divide by 0. A processor does neither.",
       .ops = {Op::IDiv, Op::Mod},
       .apply = always(floorDivision),
       .required = true});
  rules.push_back({.name = "guard_shift",
                   .comment = "A processor's shift is undefined, or wraps, for a count beyond the width.",
                   .ops = {Op::Shl, Op::Shr},
                   .apply = always(guardShift),
                   .required = true});
  rules.append_range(transcendentalRules());
  return rules;
}

Result<> decompose(Rewriter& rewriter) {
  // The polynomials say themselves where they round, so fusing comes before them and not again.
  const RuleSet fusing = rewriter.rulesNamed({"fuse_multiply_add"});
  KS_TRY(rewriter.sweep(fusing));
  RuleSet others = rewriter.rulesOf({"decompose"});
  for (const Rule* rule : fusing) std::erase(others, rule);
  return rewriter.sweep(others);
}

}  // namespace ks
