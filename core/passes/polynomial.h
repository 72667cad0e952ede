/// Short polynomials that approximate a function, worked out from its power series.
#pragma once

#include <cstddef>
#include <vector>

namespace ks {

/// Coefficients, the constant one first.
using Polynomial = std::vector<double>;

/// The power series of a / b, with as many terms as each of them has.
Polynomial quotient(const Polynomial& a, const Polynomial& b);

/// A polynomial of `terms` coefficients whose distance from `series` on [low, high] is nearly the least
/// possible. This is Chebyshev economisation. It uses only + - * /, so every machine gets the same bits.
Polynomial economised(Polynomial series, double low, double high, size_t terms);

}  // namespace ks
