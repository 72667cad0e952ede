/// Python's module `math`. On constants it is computed at once, and on data it is NumPy's function in f64.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/python/operators.h"

namespace ks::frontend {
namespace {

struct MathFunction {
  std::string_view name;
  double (*ofOne)(double) = nullptr;
  double (*ofTwo)(double, double) = nullptr;
  DType result = kF64;
};

// clang-format off
constexpr auto kMath = std::to_array<MathFunction>({
  {"sqrt", ::sqrt}, {"cbrt", ::cbrt}, {"fabs", ::fabs}, {"erf", ::erf}, {"erfc", ::erfc},
  {"exp", ::exp}, {"exp2", ::exp2}, {"expm1", ::expm1}, {"log2", ::log2}, {"log10", ::log10}, {"log1p", ::log1p},
  {"sin", ::sin}, {"cos", ::cos}, {"tan", ::tan}, {"asin", ::asin}, {"acos", ::acos}, {"atan", ::atan},
  {"sinh", ::sinh}, {"cosh", ::cosh}, {"tanh", ::tanh}, {"asinh", ::asinh}, {"acosh", ::acosh}, {"atanh", ::atanh},
  {"gamma", ::tgamma},
  {"radians", [](double x) { return x * (std::numbers::pi / 180); }},
  {"degrees", [](double x) { return x * (180 / std::numbers::pi); }},
  {"atan2", nullptr, ::atan2}, {"hypot", nullptr, ::hypot}, {"pow", nullptr, ::pow}, {"fmod", nullptr, ::fmod},
  {"copysign", nullptr, ::copysign},
  {"floor", ::floor, nullptr, kI64}, {"ceil", ::ceil, nullptr, kI64}, {"trunc", ::trunc, nullptr, kI64},
  {"isnan", [](double x) -> double { return std::isnan(x); }, nullptr, kBool},
  {"isinf", [](double x) -> double { return std::isinf(x); }, nullptr, kBool},
  {"isfinite", [](double x) -> double { return std::isfinite(x); }, nullptr, kBool},
});
// clang-format on

constexpr MathFunction kLog{"log", ::log};

Value onConstants(const MathFunction& function, double x, double y) {
  const double result = function.ofOne != nullptr ? function.ofOne(x) : function.ofTwo(x, y);
  if (std::isfinite(x) && std::isfinite(y) && !std::isfinite(result))
    refuse(fmt::format("`math.{}` has no value at {}", function.name, x));
  return result;
}

Value onData(Graph& graph, std::string_view name, const Values& arguments) {
  const Value* function =
      library().find(fmt::format("{}.{}", name == "erf" ? "scipy.special" : "numpy", name));
  if (function == nullptr)
    refuse(fmt::format("`math.{}` takes only a number that is known at compile time", name));
  return (**function->as<const Function*>())(graph, {arguments});
}

Value callMath(Graph& graph, const MathFunction& function, Values arguments) {
  if (function.result == kI64 && (arguments[0].is<Integer>() || arguments[0].is<Size>())) return arguments[0];
  for (Value& argument : arguments) {
    if (argument.is<Tensor>() && rankOf(toArray(graph, argument)) > 0) {
      refuse(fmt::format("`math.{}` takes one number", function.name),
             "write the `np.` function for an array");
    }
    argument = construct(graph, {kF64, true}, argument);
  }
  const auto* x = arguments.front().as<double>();
  const auto* y = arguments.back().as<double>();
  return construct(
      graph, {function.result, true},
      x != nullptr && y != nullptr ? onConstants(function, *x, *y) : onData(graph, function.name, arguments));
}

Value logarithm(const Call& call) {
  const Value natural = callMath(*call.graph, kLog, {call["x"]});
  return call.has("base") ? binary(*call.graph, "/", natural, callMath(*call.graph, kLog, {call["base"]}))
                          : natural;
}

int64_t toCount(const Call& call, std::string_view name) {
  const int64_t count = toInteger(call[name], fmt::format("an argument of `{}`", call.function->name));
  if (count < 0) refuse(fmt::format("`{}` has no value at {}", call.function->name, count));
  return count;
}

Value factorial(const Call& call) {
  Value total = 1;
  for (int64_t factor = 2; factor <= toCount(call, "n"); ++factor)
    total = binary(*call.graph, "*", total, factor);
  return total;
}

Value combinations(const Call& call) {
  const int64_t n = toCount(call, "n");
  const int64_t k = toCount(call, "k");
  Value total = k <= n ? 1 : 0;
  for (int64_t i = 0; i < std::min(k, n - k); ++i)
    total = binary(*call.graph, "//", binary(*call.graph, "*", total, n - i), i + 1);
  return total;
}

Value integerRoot(const Call& call) {
  const int64_t n = toCount(call, "n");
  auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(n))) + 1;
  while (root * root > n) --root;
  return root;
}

Value commonDivisor(const Call& call) {
  int64_t divisor = 0;
  for (const Value& item : *call["integers"].items())
    divisor = std::gcd(divisor, toInteger(item, "an argument of `math.gcd`"));
  return divisor;
}

}  // namespace

void defineMath(Library& library) {
  for (const MathFunction& function : kMath) {
    library.define("math." + std::string(function.name), function.ofOne != nullptr ? "x" : "x y",
                   [&function](const Call& call) { return callMath(*call.graph, function, call.values); });
  }
  library.define("math.log", "x base?", logarithm);
  library.define("math.factorial", "n", factorial);
  library.define("math.comb", "n k", combinations);
  library.define("math.isqrt", "n", integerRoot);
  library.define("math.gcd", "*integers", commonDivisor);
  library.defineConstant("math.tau", 2 * std::numbers::pi);
  for (const std::string module : {"math", "numpy"}) {
    library.defineConstant(module + ".pi", std::numbers::pi);
    library.defineConstant(module + ".e", std::numbers::e);
    library.defineConstant(module + ".inf", std::numeric_limits<double>::infinity());
    library.defineConstant(module + ".nan", std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace ks::frontend
