#include "tests/decompose/harness/references.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "ir/floats.h"

namespace ks::test {
namespace {

using Long = long double;
constexpr double kWrong = std::numeric_limits<double>::infinity();

template <typename Generic>
constexpr Function unary(Op op, Generic /*function*/, Symmetry symmetry = Symmetry::None,
                         bool isMonotonic = true) {
  return {op, [](Long x, Long) { return Generic()(x); }, [](double x) { return Generic()(x); }, symmetry,
          isMonotonic};
}

Long logAddExp(Long a, Long b) {
  if (a == b) return a + std::log(Long{2});
  const Long larger = std::fmax(a, b);
  if (-1 < larger && larger < 0)
    return std::log1p(std::expm1(larger) + std::exp(larger == a ? b : a));  // No gap is rounded.
  return larger + std::log1p(std::exp(-std::abs(a - b)));
}

constexpr std::array kFunctions{
    unary(Op::Exp, [](auto x) { return std::exp(x); }),
    unary(Op::Exp2, [](auto x) { return std::exp2(x); }),
    unary(Op::Expm1, [](auto x) { return std::expm1(x); }),
    unary(Op::Log, [](auto x) { return std::log(x); }),
    unary(Op::Log2, [](auto x) { return std::log2(x); }),
    unary(Op::Log10, [](auto x) { return std::log10(x); }),
    unary(Op::Log1p, [](auto x) { return std::log1p(x); }),
    unary(
        Op::Sin, [](auto x) { return std::sin(x); }, Symmetry::Odd, false),
    unary(
        Op::Cos, [](auto x) { return std::cos(x); }, Symmetry::Even, false),
    unary(
        Op::Tan, [](auto x) { return std::tan(x); }, Symmetry::Odd, false),
    unary(
        Op::Asin, [](auto x) { return std::asin(x); }, Symmetry::Odd),
    unary(Op::Acos, [](auto x) { return std::acos(x); }),
    unary(
        Op::Atan, [](auto x) { return std::atan(x); }, Symmetry::Odd),
    unary(
        Op::Sinh, [](auto x) { return std::sinh(x); }, Symmetry::Odd),
    unary(
        Op::Cosh, [](auto x) { return std::cosh(x); }, Symmetry::Even),
    unary(
        Op::Tanh, [](auto x) { return std::tanh(x); }, Symmetry::Odd),
    unary(
        Op::Erf, [](auto x) { return std::erf(x); }, Symmetry::Odd),
    Function{Op::Pow, [](Long x, Long y) { return std::pow(x, y); }},
    Function{Op::Atan2, [](Long y, Long x) { return std::atan2(y, x); }},
    Function{Op::Hypot, [](Long a, Long b) { return std::hypot(a, b); }},
    Function{Op::LogAddExp, logAddExp},
};

/// The two terms of logaddexp can cancel to any depth. Below this, the error counts against the larger
/// argument: in f64 the reference has no more digits, and in f32 a pair of floats has none.
double depthOfCancellation(DType dtype, double a, double b) {
  return std::abs(std::max(a, b)) * (dtype == kF32 ? 0x1p-18 : 0x1p-8);
}

}  // namespace

std::span<const Function> transcendentals() { return kFunctions; }

double ulps(DType dtype, double got, Long exact, double least) {
  const double rounded = dtype == kF32 ? static_cast<float>(exact) : static_cast<double>(exact);
  if (std::isnan(rounded) || std::isnan(got)) return std::isnan(rounded) && std::isnan(got) ? 0 : kWrong;
  if (std::isinf(rounded)) return got == rounded ? 0 : kWrong;
  if (least == 0 && (std::signbit(got) != std::signbit(rounded) || (exact == 0 && got != 0))) return kWrong;
  const FloatFormat format = formatOf(dtype.scalar);
  const int exponent = std::max(std::ilogb(std::max<Long>(std::abs(exact), least)), 1 - format.bias());
  return static_cast<double>(std::ldexp(std::abs(got - exact), format.fractionBits - exponent));
}

Worst worstOf(const Function& function, const std::vector<Array>& inputs, const Array& results, double tiny) {
  const auto isTiny = [&](Long x) { return x != 0 && std::abs(x) < tiny; };
  Worst worst;
  for (int64_t i = 0; i < results.size(); ++i) {
    const double a = inputs.front().real(i);
    const double b = inputs.back().real(i);
    const Long exact = function.exact(a, b);
    if (isTiny(a) || isTiny(b) || isTiny(exact)) continue;
    const double least = function.op == Op::LogAddExp ? depthOfCancellation(results.dtype, a, b) : 0;
    if (const double error = ulps(results.dtype, results.real(i), exact, least); error > worst.ulps)
      worst = {error, a, b};
  }
  return worst;
}

}  // namespace ks::test
