#include "passes/decompose/math/polynomial.h"

#include <numbers>
#include <utility>

namespace ks::formula {
namespace {

double one(double /*n*/) { return 1; }

/// A point at which the polynomial is compared with the function.
struct Point {
  Wide x;
  Wide weight;       ///< Of the error's square.
  Wide rest;         ///< What the polynomial so far leaves of the function.
  Wide current = 1;  ///< The values of the last two basis polynomials.
  Wide previous = 0;
};

std::vector<Point> chebyshevPoints(const Fit& fit, int count) {
  std::vector<Point> points;
  for (int i = 0; i < count; ++i) {
    const double angle = std::numbers::pi * (i + 0.5) / count;
    const double drop = angle * angle * coshTail(-angle * angle).high;  // 1 - cos, the same on every machine.
    const double x = fit.low + (fit.high - fit.low) * drop / 2;
    const Sample sample = fit.function(x);
    points.push_back({x, sample.weight * sample.weight, sample.value});
  }
  return points;
}

}  // namespace

// Forsythe's method: the polynomials p[k + 1] = (x - centre) p[k] - ratio p[k - 1] are orthogonal over the
// points, so the best multiple of each can be found by itself.
Polynomial fitted(const Fit& fit, int terms) {
  std::vector<Point> points = chebyshevPoints(fit, 2 * terms + 4);
  std::vector<Wide> total(terms);
  std::vector<Wide> current(terms + 1);
  std::vector<Wide> previous(terms + 1);
  current[0] = 1;
  Wide previousNorm = 1;
  for (int k = 0; k < terms; ++k) {
    Wide norm;
    Wide moment;
    Wide overlap;
    for (const Point& point : points) {
      const Wide weighted = point.weight * point.current;
      norm = norm + weighted * point.current;
      moment = moment + weighted * point.current * point.x;
      overlap = overlap + weighted * point.rest;
    }
    const Wide multiple = overlap / norm;
    const Wide centre = moment / norm;
    const Wide ratio = norm / std::exchange(previousNorm, norm);
    for (Point& point : points) {
      point.rest = point.rest - multiple * point.current;
      point.previous =
          std::exchange(point.current, (point.x - centre) * point.current - ratio * point.previous);
    }
    for (int i = 0; i <= k; ++i) total[i] = total[i] + multiple * current[i];
    for (int i = 0; i <= k + 1; ++i)
      previous[i] = (i > 0 ? current[i - 1] : 0) - centre * current[i] - ratio * previous[i];
    std::swap(previous, current);
  }
  Polynomial result;
  for (const Wide coefficient : total) result.push_back(coefficient.high);
  return result;
}

Node evaluate(const Reals& w, const Polynomial& polynomial, Node x) {
  const auto horner = [&](Node sum, int last, int first, int step, Node power) {
    for (int i = last; i >= first; i -= step)
      sum = sum ? w.mulAdd(sum, power, polynomial[i]) : w.real(polynomial[i]);
    return sum;
  };
  constexpr int kLongestChain = 9;
  const int last = static_cast<int>(polynomial.size()) - 1;
  if (last < kLongestChain) return horner({}, last, 0, 1, x);
  // Odd and even terms are two chains that a processor overlaps. The largest terms stay in one, for accuracy.
  constexpr int kLargest = 3;
  const auto chain = [&](int first) { return horner({}, last - (last - first) % 2, first, 2, x * x); };
  return horner(w.mulAdd(chain(kLargest + 1), x, chain(kLargest)), kLargest - 1, 0, 1, x);
}

Wide series(Wide x, double (*above)(double), double (*below)(double)) {
  constexpr double kNegligible = 0x1p-100;
  Wide total = 0;
  Wide term = 1;
  for (int n = 0; std::abs(term.high) > kNegligible * std::abs(total.high); ++n) {
    total = total + term;
    term = term * x * above(n) / below(n);
  }
  return total;
}

Wide expSlope(Wide r) { return 1 + r * expTail(r); }
Wide expTail(Wide r) {
  return series(r, one, [](double n) { return n + 3; }) / 2;
}
Wide sinhTail(Wide z) {
  return series(z, one, [](double n) { return (2 * n + 4) * (2 * n + 5); }) / 6;
}
Wide coshTail(Wide z) {
  return series(z, one, [](double n) { return (2 * n + 3) * (2 * n + 4); }) / 2;
}
Wide cothTail(Wide z) { return (coshTail(z) - sinhTail(z)) / (1 + z * sinhTail(z)); }

}  // namespace ks::formula
