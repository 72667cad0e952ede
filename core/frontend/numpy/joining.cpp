/// The functions that put a new array together from others, or from copies of one.
#include <utility>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"

namespace ks::frontend {
namespace {

std::vector<Node> partsOf(const Call& call) {
  const Value& arrays = call["arrays"];
  if (arrays.items() == nullptr || arrays.items()->empty()) {
    refuse(fmt::format("`{}` needs a list of arrays", call.function->name),
           fmt::format("write `{}([a, b])`", call.function->name));
  }
  std::vector<Node> parts;
  const DType dtype = dtypeOf(arrays);
  for (const Value& item : *arrays.items()) parts.push_back(toArray(*call.graph, item, dtype));
  return parts;
}

Value concatenateArrays(const Call& call) {
  std::vector<Node> parts = partsOf(call);
  if (!call.has("axis")) {
    for (Node& part : parts) part = ravel(part);
  }
  const Extents extents = extentsOf(parts[0]);
  const int64_t axis = call.has("axis") ? toAxis(call["axis"], extents.size()) : 0;
  for (const Node part : parts) {
    Extents other = extentsOf(part);
    if (other.size() == extents.size()) other[axis] = extents[axis];
    if (other == extents) continue;
    refuse(fmt::format("cannot join {} and {} along axis {}", typeOf(parts[0]), typeOf(part), axis),
           "all the other axes must have equal lengths");
  }
  return Tensor(concatenate(parts, axis, extents));
}

Value stack(const Call& call) {
  std::vector<Node> parts = partsOf(call);
  const Node first = parts[0];
  Extents extents = extentsOf(first);
  const int64_t axis = toAxis(call["axis"], extents.size() + 1);
  extents.insert(extents.begin() + axis, 1);
  for (Node& part : parts) {
    if (extentsOf(part) != extentsOf(first)) {
      refuse(fmt::format("cannot stack {} and {}", typeOf(first), typeOf(part)), "they must have one shape");
    }
    part = reshape(part, extents);
  }
  return Tensor(concatenate(parts, axis, extents));
}

/// A value for before and after each axis, from one value, one pair, or a pair for each axis.
std::vector<std::pair<Value, Value>> sidesOf(const Value& value, size_t rank, std::string_view role) {
  const Nested nested(value);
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

Value padArray(const Call& call) {
  if (call.has("mode") && repr(call["mode"]) != "'constant'")
    refuseForNow("the padding mode " + repr(call["mode"]));
  Node x = call.array("array");
  const auto widths = sidesOf(call["pad_width"], rankOf(x), "`pad_width`");
  const auto fills = sidesOf(call["constant_values"], rankOf(x), "`constant_values`");

  // Later sides cover the corners. Neighbouring sides with one fill are one `pad`.
  Extents extents = extentsOf(x);
  Extents before(extents.size(), 0);
  Node fill;
  const auto addSide = [&](size_t axis, const Value& width, const Value& value, bool isBefore) {
    const Node next = toArray(*call.graph, value, x.dtype());
    if (next.shape())
      refuseForNow("padding with a value from an array", "pad with 0, then choose with `np.where`");
    if (fill && next != fill) x = pad(x, extents, std::exchange(before, Extents(extents.size(), 0)), fill);
    fill = next;
    const Affine added = toExtent(width, "a width of padding");
    extents[axis] = extents[axis] + added;
    if (isBefore) before[axis] = added;
  };
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    addSide(axis, widths[axis].first, fills[axis].first, true);
    addSide(axis, widths[axis].second, fills[axis].second, false);
  }
  return Tensor(pad(x, extents, before, fill));
}

/// Repeats each element of an axis, or with `whole` the axis from end to end.
Node repeatAxis(Node x, int64_t axis, const Affine& times, bool whole) {
  if (times == 1) return x;
  Extents merged = extentsOf(x);
  Extents apart = merged;
  const int64_t added = whole ? axis : axis + 1;
  apart.insert(apart.begin() + added, 1);
  x = reshape(x, apart);
  apart[added] = times;
  merged[axis] = product({merged[axis], times});
  return reshape(broadcastTo(x, apart), merged);
}

Value repeat(const Call& call) {
  const Node x = call.has("axis") ? call.array("a") : ravel(call.array("a"));
  const int64_t axis = call.has("axis") ? toAxis(call["axis"], rankOf(x)) : 0;
  return Tensor(repeatAxis(x, axis, toExtent(call["repeats"], "`repeats`"), false));
}

Value tile(const Call& call) {
  Node x = call.array("A");
  Extents times = toExtents(call["reps"]);
  Extents extents = extentsOf(x);
  Extents& shorter = times.size() < extents.size() ? times : extents;
  shorter.insert(shorter.begin(), std::max(times.size(), extents.size()) - shorter.size(), 1);
  x = reshape(x, extents);
  for (const int64_t axis : allAxes(extents.size())) x = repeatAxis(x, axis, times[axis], true);
  return Tensor(x);
}

/// A window on two copies of the axis.
Node rollAxis(Node x, int64_t axis, const Value& shift) {
  const Affine length = x.shape()[axis];
  const Affine start = remainder(0 - toSize(shift, "a shift"), length);
  return start == 0 ? x : shrinkAxis(repeatAxis(x, axis, 2, true), axis, start, length);
}

Value roll(const Call& call) {
  const Node original = call.array("a");
  Node x = call.has("axis") ? original : ravel(original);
  const Values shifts = oneOrMany(call["shift"]);
  const Values axes = call.has("axis") ? oneOrMany(call["axis"]) : Values{0};
  const size_t count = shifts.size() == 1 ? axes.size() : shifts.size();
  if (axes.size() != count && axes.size() != 1) refuse("`np.roll` needs as many shifts as axes");
  for (size_t i = 0; i < count; ++i)
    x = rollAxis(x, toAxis(axes[i % axes.size()], rankOf(x)), shifts[i % shifts.size()]);
  return Tensor(reshape(x, extentsOf(original)));
}

}  // namespace

void defineJoining(Library& library) {
  library.define("numpy.concatenate", "arrays axis=0", concatenateArrays);
  library.define("numpy.stack", "arrays axis=0", stack);
  library.define("numpy.pad", "array pad_width mode? | constant_values=0", padArray);
  library.defineWithMethod("repeat", "a repeats axis?", repeat);
  library.define("numpy.tile", "A reps", tile);
  library.define("numpy.roll", "a shift axis?", roll);
}

}  // namespace ks::frontend
