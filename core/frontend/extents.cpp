#include "frontend/extents.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/refusal.h"
#include "ir/build.h"
#include "ir/describe.h"

namespace ks::frontend {
namespace {

constexpr size_t kMostSizesInSum = 256;

Graph& graphOf(const Affine& a, const Affine& b) { return (a.isConstant() ? b : a).terms()[0].atom.graph(); }

Affine extreme(Op op, const Affine& a, const Affine& b) {
  Graph& graph = graphOf(a, b);
  Node first = a.node(graph);
  Node second = b.node(graph);
  if (a.isConstant() || (!b.isConstant() && second.hash() < first.hash())) std::swap(first, second);
  return apply(op, {first, second});
}

}  // namespace

Extents extentsOf(Node x) { return x.shape() ? Extents(std::from_range, x.shape().sources()) : Extents(); }

size_t rankOf(Node x) { return x.shape() ? x.shape().size() : 0; }

Node tupleOf(Graph& graph, const Extents& items) {
  std::vector<Node> nodes;
  for (const Affine& item : items) nodes.push_back(item.node(graph));
  return graph.tuple(nodes);
}

Node shapeOf(Graph& graph, const Extents& extents) {
  if (extents.size() > kMostAxes) refuse(fmt::format("an array can have at most {} axes", kMostAxes));
  double elements = 1;
  for (const Affine& extent : extents) elements *= std::max(1.0, static_cast<double>(extent.bounds().lo));
  if (elements > static_cast<double>(kMostElements)) {
    refuse(fmt::format("the shape {} has more than 2^60 elements", textOf(extents)));
  }
  product(extents);
  return tupleOf(graph, extents);
}

Affine checked(Affine sum) {
  const auto fits = [](int64_t number) { return number >= -kMostElements && number <= kMostElements; };
  if (!fits(sum.constant()) || !std::ranges::all_of(sum.terms(), fits, &Affine::Term::factor)) {
    refuse("a size cannot be above 2^60");
  }
  size_t sizes = 0;
  for (const Affine::Term& term : sum.terms()) {
    for (Node rest = term.atom; rest; rest = rest.is(Op::Mul) ? rest[0] : Node()) ++sizes;
  }
  if (sizes > kMostSizesInSum) {
    refuse(fmt::format("a size can be made of at most {} run-time sizes", kMostSizesInSum));
  }
  return sum;
}

Affine product(const Extents& factors) {
  Affine total = 1;
  for (const Affine& factor : factors) total = checked(total * factor);
  return total;
}

Affine withoutRemainders(const Affine& extent) {
  Affine sum = extent;
  for (const auto& [atom, factor] : extent.terms()) {
    const int64_t divisor = atom.is(Op::Mod) ? atom[1].asInteger().value_or(0) : 0;
    if (divisor > 0 && divisor <= kLargestSize && std::abs(factor) <= kLargestSize)
      sum = sum + (Affine(atom[0]) - floorDivide(atom[0], divisor) * divisor - atom) * factor;
  }
  return sum;
}

bool atMost(const Affine& a, const Affine& b) {
  // n // 2 <= n is proved as 2 * (n // 2) <= 2 * n.
  const Affine excess = a - b;
  return provesAtMost(excess, 0) || provesAtMost(withoutRemainders(excess), 0) ||
         std::ranges::any_of(excess.terms(), [&](const Affine::Term& term) {
           const int64_t divisor = term.atom.is(Op::IDiv) ? term.atom[1].asInteger().value_or(0) : 0;
           return divisor > 0 && provesAtMost(excess * divisor, divisor - 1);
         });
}

Affine larger(const Affine& a, const Affine& b) {
  if (atMost(b, a)) return a;
  if (atMost(a, b)) return b;
  // max(max(x, 0) - c, 0) is max(x - c, 0), so a slice of a slice has the extent of one slice.
  if (b == 0 && a.constant() < 0 && a.terms().size() == 1 && a.terms()[0].factor == 1) {
    const Node inner = a.terms()[0].atom;
    if (inner.is(Op::Max) && inner[1].asInteger() == 0)
      return extreme(Op::Max, a.constant() + Affine(inner[0]), 0);
  }
  return extreme(Op::Max, a, b);
}

Affine smaller(const Affine& a, const Affine& b) {
  if (atMost(a, b)) return a;
  return atMost(b, a) ? b : extreme(Op::Min, a, b);
}

std::optional<Extents> commonShape(const Extents& a, const Extents& b) {
  Extents common = a.size() >= b.size() ? a : b;
  const Extents& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    Affine& extent = common[common.size() - shorter.size() + axis];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) return std::nullopt;
  }
  return common;
}

std::string textOf(const Affine& extent) {
  if (extent.isConstant()) return std::to_string(extent.constant());
  if (extent.constant() >= 0) return expressionText(extent.node(graphOf(extent, extent)));
  return fmt::format("{} - {}", textOf(extent - extent.constant()), -extent.constant());
}

std::string textOf(const Extents& extents) {
  std::string text;
  for (const Affine& extent : extents) text += (text.empty() ? "" : ", ") + textOf(extent);
  return "[" + text + "]";
}

}  // namespace ks::frontend
