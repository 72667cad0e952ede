/// Integer division, shifts and powers, where NumPy defines more than a processor does.

#include <bit>

#include "passes/decompose/formula.h"
#include "passes/decompose/groups.h"

namespace ks::formula {
namespace {

Rewrite floorDivision(Node node) {
  const Node a = node[0];
  const Node b = node[1];
  const bool isSigned = node.dtype().isSigned();
  const bool positive = b.bounds().lo > 0;

  // Dividing by 0 traps, and so does the lowest integer by -1. Both divide by 1 instead, which also
  // gives their remainder, 0.
  const Node traps = isSigned ? equal(b, 0) | equal(b, -1) : equal(b, 0);
  const Node divisor = positive ? b : select(traps, 1, b);
  Node quotient = make(Op::TDiv, {a, divisor});
  Node rest = make(Op::TMod, {a, divisor});
  if (isSigned) {
    // Truncation rounded up if it left a remainder whose sign is not the divisor's.
    const Node roundedUp = positive ? rest < 0 : differ(rest, 0) & ((rest < 0) ^ (divisor < 0));
    quotient = select(roundedUp, quotient - 1, quotient);
    rest = select(roundedUp, rest + divisor, rest);
  }
  if (node.is(Op::Mod)) return rest;
  return positive ? quotient : select(traps, a * b, quotient);  // a * b is right for both 0 and -1.
}

Rewrite guardShift(Node shift) {
  const Node count = shift[1];
  const int64_t highest = shift.dtype().bits() - 1;
  if (count.bounds().within({0, highest})) return decline("the count is within the width");
  const Node masked = count & highest;
  const bool keepsSign = shift.is(Op::Shr) && shift.dtype().isSigned();
  const Node shiftedOut = keepsSign ? shift[0] >> highest : like(shift, 0);
  return select(equal(count, masked), make(shift.op(), {shift[0], masked}), shiftedOut);
}

/// The product of base^(2^i) for each set bit i among the lowest `count` of the exponent.
Node bySquaring(Node base, Node exponent, int count) {
  Node product;
  for (int bit = 0; bit < count; ++bit, base = base * base) {
    const Node isClear = equal(exponent & uint64_t{1} << bit, 0);
    if (isClear.asInteger() == 1) continue;
    const Node factor = select(isClear, 1, base);
    product = product ? product * factor : factor;
  }
  return product ? product : like(base, 1);
}

/// Only 1 and -1 have an inverse that does not round to 0.
Node negativePower(Node base, Node exponent) {
  return select(equal(abs(base), 1), bySquaring(base, exponent, 1), 0);
}

Node anyPower(Node base, Node exponent) {
  const int width = base.dtype().bits();
  if (base.dtype().isUnsigned()) return bySquaring(base, exponent, width);
  return select(exponent < 0, negativePower(base, exponent), bySquaring(base, exponent, width - 1));
}

Rewrite integerPower(Node node) {
  if (!node.dtype().isInteger()) return decline("it is not on integers");
  constexpr int kOrdinaryBits = 6;  // Any larger power of 2 has left 64 bits.
  const Node base = node[0];
  const Node exponent = node[1];
  if (exponent.is(Op::Const) || node.dtype().bits() == 8) return anyPower(base, exponent);
  if (const Bounds bounds = exponent.bounds(); bounds.within({0, (1 << kOrdinaryBits) - 1})) {
    return bySquaring(base, exponent, std::bit_width(static_cast<uint64_t>(bounds.hi)));
  }
  return rarely("large_exponent", differ(exponent >> kOrdinaryBits, 0), base, exponent, anyPower,
                bySquaring(base, exponent, kOrdinaryBits));
}

}  // namespace

std::vector<Rule> integerRules() {
  return {
      requiredRule("floor_division",
                   "NumPy rounds a quotient down and lets it divide by 0. A processor does neither.",
                   {Op::IDiv, Op::Mod}, always(floorDivision)),
      requiredRule("guard_shift", "A processor's shift is undefined, or wraps, for a count beyond the width.",
                   {Op::Shl, Op::Shr}, always(guardShift)),
      requiredRule("power_by_squaring",
                   "An integer power is a product of repeated squares, which wraps and never rounds.",
                   {Op::Pow}, always(integerPower)),
  };
}

}  // namespace ks::formula
