/// The transcendental functions as plain arithmetic, for scalars and vectors of f32 and f64.
/// docs/accuracy.md has their measured errors.
#pragma once

#include "passes/decompose/reals.h"

namespace ks::formula {

// exponentials.cpp
Node exp(const Reals& w, Node x);
Node exp2(const Reals& w, Node x);
Node expm1(const Reals& w, Node x);
/// Slower than `exp`, and within 1 ULP. The low part must be below 0.002, wherever the high one lies.
Node expOfPair(const Reals& w, const Pair& x);
/// At and below this, e^x is 0.
inline double lowestExpArgument(const Reals& w) { return w.pick(-105, -746); }

// hyperbolic.cpp
Node sinh(const Reals& w, Node x);
Node cosh(const Reals& w, Node x);
Node tanh(const Reals& w, Node x);

// logarithms.cpp
Node log(const Reals& w, Node x);
Node log2(const Reals& w, Node x);
Node log10(const Reals& w, Node x);
Node log1p(const Reals& w, Node x);
/// For x >= 0, with about 10 bits more than a float has.
Pair logAsPair(const Reals& w, Node x);

// circular.cpp
Node sin(const Reals& w, Node x);
Node cos(const Reals& w, Node x);
Node tan(const Reals& w, Node x);

// inverse_circular.cpp
Node asin(const Reals& w, Node x);
Node acos(const Reals& w, Node x);
Node atan(const Reals& w, Node x);
Node atan2(const Reals& w, Node y, Node x);

// Each in a file of its name.
Node erf(const Reals& w, Node x);
Node pow(const Reals& w, Node x, Node y);
Node hypot(const Reals& w, Node a, Node b);
Node logaddexp(const Reals& w, Node a, Node b);

}  // namespace ks::formula
