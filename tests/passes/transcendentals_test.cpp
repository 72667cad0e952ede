// The expansions of exp, tanh and log, interpreted, against the C library in a wider type.
#include "passes/transcendentals.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <catch2/catch_template_test_macros.hpp>

#include "ir/walk.h"
#include "tests/eval/sketch.h"

namespace ks::test {
namespace {

struct Function {
  Op op;
  long double (*exact)(long double);
  double low;  ///< Between these lies all that is not flat, in f64.
  double high;
};

constexpr std::array kFunctions{
    Function{Op::Exp, [](long double x) { return std::exp(x); }, -750, 750},
    Function{Op::Tanh, [](long double x) { return std::tanh(x); }, -21, 21},
    Function{Op::Log, [](long double x) { return std::log(x); }, 0, 8},
};

Node expanded(Op op, Node x, const Target& target) {
  const std::vector<Rule> rules = transcendentalRules();
  const auto rule = std::ranges::find(rules, std::vector{op}, &Rule::ops);
  return rule->apply(apply(op, {x}), {.target = target}).value();
}

/// Bit patterns at an odd stride, finer and finer grids over the interesting part, and the edges.
template <typename T>
std::vector<T> probes(const Function& function) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr Bits kCount = 30011;
  std::vector<T> values;
  for (Bits i = 0; i < kCount; ++i) {
    values.push_back(std::bit_cast<T>(i * (std::numeric_limits<Bits>::max() / kCount)));
    const double x = std::lerp(function.low, function.high, static_cast<double>(i) / kCount);
    for (const double scale : {1.0, 0.14, 0.02}) values.push_back(static_cast<T>(x * scale));
  }
  for (const T edge : {T{0}, T{1}, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::min(),
                       std::log(Limits::max()), std::log(Limits::min()), std::log(Limits::denorm_min())}) {
    for (const T x : {edge, std::nextafter(edge, Limits::max()), std::nextafter(edge, Limits::lowest())}) {
      values.insert(values.end(), {x, -x});
    }
  }
  return values;
}

/// Infinite unless a NaN, an infinity and the sign are exactly right.
template <typename T>
double ulps(T got, long double exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(rounded)) return std::isnan(got) ? 0 : INFINITY;
  if (std::isnan(got) || std::signbit(got) != std::signbit(rounded)) return INFINITY;
  if (std::isinf(rounded) || exact == 0) return got == rounded ? 0 : INFINITY;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(got - exact), Limits::digits - 1 - exponent));
}

TEMPLATE_TEST_CASE("exp, tanh and log are within 4 ULP", "", float, double) {
  const DType dtype = sizeof(TestType) == 4 ? kF32 : kF64;
  for (const Function& function : kFunctions) {
    const std::vector<TestType> values = probes<TestType>(function);
    Array input(dtype, {std::ssize(values)});
    std::memcpy(input.bytes.data(), values.data(), input.bytes.size());
    for (const Target& target :
         {Target{.hasFma = true}, Target{.hasFma = false}, Target{.family = Family::Vulkan}}) {
      Sketch s;
      const Numbers results = s.run(expanded(function.op, s.input(input), target));
      std::pair<double, TestType> worst;
      for (size_t i = 0; i < values.size(); ++i) {
        worst =
            std::max(worst, {ulps(static_cast<TestType>(results[i]), function.exact(values[i])), values[i]});
      }
      INFO(info(function.op).name << " of " << dtype.name() << " at " << worst.second << ", FMA "
                                  << target.hasFma);
      CHECK(worst.first <= 4);
    }
  }
}

TEST_CASE_METHOD(Sketch, "the expansions work on vectors, and are exact at their limits") {
  const Node x =
      graph.make(Op::Load, kF32.withLanes(4), {input({4}, {-INFINITY, 0, 200, INFINITY}), index(0)});
  CHECK(run(lanes(expanded(Op::Exp, x, {}))) == Numbers{0, 1, INFINITY, INFINITY});
  CHECK(run(lanes(expanded(Op::Tanh, x, {}))) == Numbers{-1, 0, 1, 1});
  const Node one = graph.real(kF64.withLanes(2), 1);
  CHECK(run(lanes(expanded(Op::Log, one, {}))) == Numbers{0, 0});
}

TEST_CASE_METHOD(Sketch, "the f32 exp and tanh are short") {
  // A bitcast is no instruction, and a negation becomes part of its FMA.
  const auto costs = [](Node node) {
    return isElementwise(node.op()) && !node.is(Op::Bitcast) && !node.is(Op::Neg);
  };
  const Node x = input({1}, {0});
  CHECK(std::ranges::count_if(topologicalOrder(expanded(Op::Exp, x, {})), costs) == 16);
  CHECK(std::ranges::count_if(topologicalOrder(expanded(Op::Tanh, x, {})), costs) == 15);
}

}  // namespace
}  // namespace ks::test
