/// Numbers of about 106 bits, for working out constants. Every step is a correctly rounded op on doubles, so
/// every machine gets the same bits.
#pragma once

#include <array>
#include <cmath>

namespace ks::formula {

/// The sum of two doubles, the second below the last place of the first.
struct Wide {
  constexpr Wide(double value = 0, double rest = 0) : high(value), low(rest) {}

  /// a + b, with nothing lost.
  static Wide sum(double a, double b) {
    const double rounded = a + b;
    const double ofB = rounded - a;
    return {rounded, (a - (rounded - ofB)) + (b - ofB)};
  }

  friend Wide operator-(Wide x) { return {-x.high, -x.low}; }
  friend Wide operator-(Wide a, Wide b) { return a + -b; }
  friend Wide operator+(Wide a, Wide b) {
    const Wide highs = sum(a.high, b.high);
    return sum(highs.high, highs.low + (a.low + b.low));
  }
  friend Wide operator*(Wide a, Wide b) {
    const double rounded = a.high * b.high;
    return sum(rounded, std::fma(a.high, b.high, -rounded) + (a.high * b.low + a.low * b.high));
  }
  friend Wide operator/(Wide a, Wide b) {
    const double rounded = a.high / b.high;
    return sum(rounded, (a - b * rounded).high / b.high);
  }

  [[nodiscard]] Wide root() const {
    const Wide rounded = std::sqrt(high);
    return sum(rounded.high, (*this - rounded * rounded).high / (2 * rounded.high));
  }

  double high;
  double low;
};

/// A constant as the sum of three doubles, each below the last place of the one before.
using Digits = std::array<double, 3>;

inline constexpr Digits kHalfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
inline constexpr Digits kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111};

}  // namespace ks::formula
