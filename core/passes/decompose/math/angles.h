/// Takes the whole quarter turns out of an angle.
#pragma once

#include "passes/decompose/reals.h"

namespace ks::formula {

/// quarters * pi / 2 + rest. Only the two low bits of `quarters` mean anything.
struct Angle {
  Node quarters;
  Node rest;
};

/// A little over pi / 4, because the short path may round the number of quarters the wrong way.
inline constexpr double kLargestRest = 0.79;

/// The largest angle that `reduceOrdinary` is accurate for.
double largestOrdinaryAngle(const Reals& w);
/// Both take an angle without its sign.
Angle reduceOrdinary(const Reals& w, Node x);
Angle reduceLarge(const Reals& w, Node x);

}  // namespace ks::formula
