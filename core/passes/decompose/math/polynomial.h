/// Short polynomials that approximate a function, worked out from its power series on first use.
#pragma once

#include <vector>

#include "passes/decompose/reals.h"

namespace ks::formula {

/// Coefficients, the constant one first.
using Polynomial = std::vector<double>;

/// A function's value at some point, and how much an error in it counts there.
struct Sample {
  Wide value;
  double weight = 1;
};

/// What a polynomial is to follow, where, and with how many coefficients in f32 and in f64.
struct Fit {
  Sample (*function)(Wide);
  double low;
  double high;
  int singleTerms;
  int doubleTerms;
};

/// Weighted least squares at Chebyshev's points, which comes close to the least possible worst error.
Polynomial fitted(const Fit& fit, int terms);

Node evaluate(const Reals& w, const Polynomial& polynomial, Node x);

template <const Fit& Goal>
Node polynomial(const Reals& w, Node x) {
  if (w.isSingle()) {
    static const Polynomial kSingle = fitted(Goal, Goal.singleTerms);
    return evaluate(w, kSingle, x);
  }
  static const Polynomial kDouble = fitted(Goal, Goal.doubleTerms);
  return evaluate(w, kDouble, x);
}

/// The series that starts with 1, and in which term n + 1 is term n times x * above(n) / below(n).
Wide series(Wide x, double (*above)(double), double (*below)(double));

/// (e^r - 1) / r, and (e^r - 1 - r) / r^2.
Wide expSlope(Wide r);
Wide expTail(Wide r);
/// Functions of z = r^2: (sinh r - r) / r^3, (cosh r - 1) / r^2 and (r coth r - 1) / r^2.
/// Of -z they are the same for sin, cos and cot, but for the sign.
Wide sinhTail(Wide z);
Wide coshTail(Wide z);
Wide cothTail(Wide z);

}  // namespace ks::formula
