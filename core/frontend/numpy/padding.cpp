/// `np.pad`, with a constant or with the array's own elements.
#include <utility>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/numpy/gathers.h"
#include "frontend/python/choice.h"
#include "frontend/python/operators.h"
#include "frontend/sizes.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

/// A value for before and after each axis, from one value, one pair, or a pair for each axis.
std::vector<std::pair<Value, Value>> sidesOf(const Value& value, size_t rank, std::string_view role) {
  const Nested nested(value.is<Tensor>() && !isNumber(value) ? tupleValue(itemsOf(value)) : value);
  const int64_t columns = nested.shape.empty() ? 1 : nested.shape.back();
  const int64_t rows = nested.shape.size() < 2 ? 1 : nested.shape[0];
  if (nested.shape.size() > 2 || (columns != 1 && columns != 2) ||
      (rows != 1 && std::cmp_not_equal(rows, rank))) {
    refuse(fmt::format("{} must be a number, a pair, or a pair for each of the {} axes", role, rank));
  }
  std::vector<std::pair<Value, Value>> sides;
  for (const int64_t axis : allAxes(rank)) {
    const int64_t first = axis % rows * columns;
    sides.emplace_back(nested.leaves[first], nested.leaves[first + columns - 1]);
  }
  return sides;
}

/// The op's fill is a scalar, so one from an array is chosen afterwards.
Node padWith(Node x, const Extents& extents, const Extents& before, Node fill) {
  if (!fill.shape()) return pad(x, extents, before, fill);
  Graph& graph = x.graph();
  const Node isInside =
      pad(broadcastTo(graph.boolean(true), extentsOf(x)), extents, before, graph.boolean(false));
  return elementwise(Op::Where,
                     {isInside, pad(x, extents, before, constantLike(x, 0)), broadcastTo(fill, {})});
}

Node padConstant(const Call& call, Node x) {
  const auto widths = sidesOf(call["pad_width"], rankOf(x), "`pad_width`");
  const auto fills = sidesOf(call["constant_values"], rankOf(x), "`constant_values`");

  // Later sides cover the corners. Neighbouring sides with one fill are one `pad`.
  Extents extents = extentsOf(x);
  Extents before(extents.size(), 0);
  Node fill;
  const auto addSide = [&](size_t axis, const Value& width, const Value& value, bool isBefore) {
    const Node next = toArray(*call.graph, value, x.dtype());
    if (fill && next != fill)
      x = padWith(x, extents, std::exchange(before, Extents(extents.size(), 0)), fill);
    fill = next;
    const Affine added = toExtent(width, "a width of padding");
    extents[axis] = extents[axis] + added;
    if (isBefore) before[axis] = added;
  };
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    addSide(axis, widths[axis].first, fills[axis].first, true);
    addSide(axis, widths[axis].second, fills[axis].second, false);
  }
  return fill ? padWith(x, extents, before, fill) : x;
}

/// The element that stands at each position `at`, which may lie beyond either end.
Node sourceOf(std::string_view mode, Node at, const Affine& length) {
  const auto number = [&](const Affine& size) { return size.node(at.graph()); };
  if (mode == "'edge'") return apply(Op::Min, {apply(Op::Max, {at, number(0)}), number(length - 1)});
  if (mode == "'wrap'") return apply(Op::Mod, {at, number(length)});
  // There and back again, where only `symmetric` takes the ends twice.
  const bool repeatsEnds = mode == "'symmetric'";
  const Affine period = repeatsEnds ? length * 2 : larger(length * 2 - 2, 1);
  const Node phase = apply(Op::Mod, {at, number(period)});
  return apply(Op::Min, {phase, number(period - (repeatsEnds ? 1 : 0)) - phase});
}

Node padFromItself(const Call& call, Node x, std::string_view mode) {
  const auto widths = sidesOf(call["pad_width"], rankOf(x), "`pad_width`");
  std::vector<Node> indices;
  for (const int64_t axis : allAxes(rankOf(x))) {
    const Affine length = x.shape()[axis];
    const Affine before = toExtent(widths[axis].first, "a width of padding");
    const Affine padded = before + length + toExtent(widths[axis].second, "a width of padding");
    if (padded != length && !requireAtMost(1, length))
      refuse(fmt::format("axis {} of {} has no elements to pad with", axis, typeOf(x)));
    const Node at = indicesAlong(*call.graph, padded, axis, rankOf(x));
    indices.push_back(padded == length ? at : sourceOf(mode, at - before.node(*call.graph), length));
  }
  return indices.empty() ? x : gather(x, indices);
}

Value padArray(const Call& call) {
  const std::string mode = call.has("mode") ? repr(call["mode"]) : "'constant'";
  if (mode == "'constant'") return Tensor::array(padConstant(call, call.array("array")));
  if (mode != "'edge'" && mode != "'wrap'" && mode != "'reflect'" && mode != "'symmetric'")
    refuseUnsupported("the padding mode " + mode,
                      "write 'constant', 'edge', 'wrap', 'reflect' or 'symmetric'");
  return Tensor::array(padFromItself(call, call.array("array"), mode));
}

}  // namespace

void definePadding(Library& library) {
  library.define("numpy.pad", "array pad_width mode? | constant_values=0", padArray);
}

}  // namespace ks::frontend
