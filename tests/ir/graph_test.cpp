// The graph, and the index arithmetic that every pass trusts.
#include "ir/graph.h"

#include <array>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include "ir/affine.h"
#include "ir/bind.h"
#include "ir/build.h"
#include "ir/describe.h"
#include "ir/verify.h"

namespace ks {
namespace {

TEST_CASE("equal nodes are one node, and names keep look-alikes apart") {
  Graph graph;
  const Node i = graph.range("i", graph.index(8));
  CHECK(i + graph.index(1) == i + graph.index(1));
  CHECK(i != graph.range("j", graph.index(8)));
  CHECK(graph.real(kF32, 0.0) != graph.real(kF32, -0.0));
  CHECK(graph.real(kF32, 0.1) == graph.real(kF32, 0.1F));
  CHECK(graph.integer({Scalar::U8}, 257) == graph.integer({Scalar::U8}, 1));
  CHECK(graph.freshName("i") == "i_2");
}

TEST_CASE("no walk recurses on a graph's depth") {
  constexpr size_t kDepth = 200'000;
  Graph graph;
  const Node i = graph.range("i", graph.index(8));
  Node chain = cast(i, Scalar::F32);
  for (size_t level = 0; level < kDepth; ++level) chain = apply(Op::Sqrt, {chain});
  const Node end = bindRanges(chain, {{i, graph.index(3)}});
  CHECK(end.openRanges().empty());
  CHECK(topologicalOrder(end).size() == kDepth + 2);
  const Node tensor = graph.make(Op::Expand, kF32, {end, graph.tuple({})});
  CHECK(verify(graph.make(Op::Sink, kVoid, {tensor})).has_value());
  CHECK(graph.clone()->size() == graph.size());
}

/// Random index expressions over two ranges and a run-time size, and their values by plain arithmetic.
class Indices {
 public:
  using Point = std::array<int64_t, 3>;

  Node random(int depth) {
    if (depth == 0) return pick(4) == 0 ? graph.index(pick(13) - 4) : leaves[pick(3)];
    const Node a = random(depth - 1);
    switch (pick(7)) {
      case 0: return a * graph.index(pick(12) - 3);
      case 1: return apply(Op::IDiv, {a, divisor()});
      case 2: return apply(Op::Mod, {a, divisor()});
      case 3: return a - random(depth - 1);
      case 4: return apply(pick(2) == 0 ? Op::Min : Op::Max, {a, random(0)});
      default: return a + random(depth - 1);
    }
  }

  [[nodiscard]] int64_t valueOf(Node node, const Point& point) const {
    for (size_t i = 0; i < leaves.size(); ++i) {
      if (node == leaves[i]) return point[i];
    }
    if (node.is(Op::Const)) return node.integer();
    const int64_t a = valueOf(node[0], point);
    const int64_t b = valueOf(node[1], point);
    const int64_t quotient =
        b == 0 ? 0 : static_cast<int64_t>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
    switch (node.op()) {
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      case Op::Mul: return a * b;
      case Op::IDiv: return quotient;
      case Op::Mod: return b == 0 ? 0 : a - quotient * b;
      case Op::Min: return std::min(a, b);
      default: return std::max(a, b);
    }
  }

  static std::vector<Point> points() {
    std::vector<Point> all;
    for (int64_t n = 1; n <= 5; ++n) {
      for (int64_t k = 0; k < 4 * n; ++k) all.push_back({n, k % 4, k / 4});
    }
    return all;
  }

  Graph graph;
  Node size = graph.make(Op::DefineVar, kIndex, {graph.index(1), graph.index(5)}, {.name = "n"});
  std::array<Node, 3> leaves{size, graph.range("i", graph.index(4)), graph.range("j", size)};

 private:
  int pick(int count) { return static_cast<int>(generator_() % count); }
  Node divisor() { return pick(4) == 0 ? size : graph.index(pick(11) - 2); }

  std::mt19937 generator_{1};
};

Node canonical(Node node) {
  if (!isElementwise(node.op())) return node;
  return canonicalIndex(apply(node.op(), {canonical(node[0]), canonical(node[1])}));
}

TEST_CASE("canonical forms, bounds and proofs agree with plain arithmetic") {
  Indices indices;
  const std::vector<Indices::Point> points = Indices::points();
  int proofs = 0;
  for (int round = 0; round < 1500; ++round) {
    const Node a = indices.random(3);
    const Node b = indices.random(1);
    const Node simple = canonical(a);
    const bool proved = provesAtMost(simple, canonical(b));
    proofs += proved ? 1 : 0;
    const auto holdsAt = [&](const Indices::Point& point) {
      const int64_t value = indices.valueOf(a, point);
      return indices.valueOf(simple, point) == value && Bounds{value, value}.within(a.bounds()) &&
             Bounds{value, value}.within(Affine(simple).bounds()) &&
             (!proved || value <= indices.valueOf(b, point));
    };
    INFO(expressionText(a) << " became " << expressionText(simple) << ", against " << expressionText(b));
    REQUIRE(std::ranges::all_of(points, holdsAt));
  }
  CHECK(proofs > 100);
}

TEST_CASE("splitting and merging loops leaves no division behind") {
  Indices indices;
  const auto [n, i, j] = indices.leaves;
  CHECK(floorDivide(Affine(j) * 4 + i, 4) == Affine(j));
  CHECK(remainder(Affine(j) * 4 + i, 4) == Affine(i));
  CHECK(floorDivide(Affine(i) * n + j, n) == Affine(i));
  CHECK(recombine(floorDivide(j, 3) * 3 + remainder(j, 3)) == Affine(j));
  CHECK(provesAtMost(Affine(j) + 1, n));
  CHECK_FALSE(provesAtMost(Affine(j) + 2, n));
}

}  // namespace
}  // namespace ks
