#include "passes/polynomial.h"

#include <utility>

namespace ks {
namespace {

/// The first `count` Chebyshev polynomials of u, where u runs from -1 to 1 as x runs from low to high.
std::vector<Polynomial> chebyshev(double low, double high, size_t count) {
  const Polynomial u{(low + high) / (low - high), 2 / (high - low)};
  std::vector<Polynomial> all{{1}, u};
  for (size_t n = 2; n < count; ++n) {
    Polynomial next(n + 1);  // T[n] = 2 u T[n - 1] - T[n - 2]
    for (size_t i = 0; i < n; ++i) {
      next[i] += 2 * u[0] * all[n - 1][i];
      next[i + 1] += 2 * u[1] * all[n - 1][i];
    }
    for (size_t i = 0; i + 1 < n; ++i) next[i] -= all[n - 2][i];
    all.push_back(std::move(next));
  }
  return all;
}

}  // namespace

Polynomial quotient(const Polynomial& a, const Polynomial& b) {
  Polynomial result = a;
  for (size_t n = 0; n < result.size(); ++n) {
    for (size_t i = 0; i < n; ++i) result[n] -= result[i] * b[n - i];
    result[n] /= b[0];
  }
  return result;
}

Polynomial economised(Polynomial series, double low, double high, size_t terms) {
  // Of all polynomials with some leading term, a multiple of Chebyshev's stays closest to 0. So
  // subtracting that multiple removes the term and does the least harm.
  const std::vector<Polynomial> basis = chebyshev(low, high, series.size());
  for (; series.size() > terms; series.pop_back()) {
    const Polynomial& smallest = basis[series.size() - 1];
    const double factor = series.back() / smallest.back();
    for (size_t i = 0; i < series.size(); ++i) series[i] -= factor * smallest[i];
  }
  return series;
}

}  // namespace ks
