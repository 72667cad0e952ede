/// The functions that put a new array together from others, or from copies of one.
#include <fmt/format.h>

#include "frontend/constants.h"
#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/numpy/gathers.h"
#include "frontend/python/choice.h"
#include "frontend/python/operators.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

std::vector<Node> partsOf(const Call& call) {
  const Value& arrays = call["arrays"];
  const Values items = arrays.items() != nullptr || arrays.is<Tensor>() ? itemsOf(arrays) : Values();
  if (items.empty()) {
    refuse(fmt::format("`{}` needs a list of arrays", call.function->name),
           fmt::format("write `{}([a, b])`", call.function->name));
  }
  std::vector<Node> parts;
  const DType dtype = call.dtypeOr(dtypeOf(arrays));
  for (const Value& item : items) parts.push_back(toArray(*call.graph, item, dtype));
  return parts;
}

Value joinAlong(const std::vector<Node>& parts, int64_t axis) {
  const Extents extents = extentsOf(parts[0]);
  for (const Node part : parts) {
    Extents other = extentsOf(part);
    if (other.size() == extents.size()) other[axis] = extents[axis];
    if (other == extents) continue;
    refuse(fmt::format("cannot join {} and {} along axis {}", typeOf(parts[0]), typeOf(part), axis),
           "all the other axes must have equal lengths");
  }
  return Tensor(concatenate(parts, axis, extents));
}

Value concatenateArrays(const Call& call) {
  std::vector<Node> parts = partsOf(call);
  if (call.has("axis")) return joinAlong(parts, toAxis(call["axis"], rankOf(parts[0])));
  for (Node& part : parts) part = ravel(part);
  return joinAlong(parts, 0);
}

/// The parts with at least `rank` axes. New ones of length 1 come first, or with `atEnd` last.
std::vector<Node> partsOfRank(const Call& call, size_t rank, bool atEnd = false) {
  std::vector<Node> parts = partsOf(call);
  for (Node& part : parts) {
    Extents extents = extentsOf(part);
    extents.insert(atEnd ? extents.end() : extents.begin(), rank - std::min(rank, extents.size()), 1);
    part = reshape(part, extents);
  }
  return parts;
}

Value stackHorizontally(const Call& call) {
  const std::vector<Node> parts = partsOfRank(call, 1);
  return joinAlong(parts, rankOf(parts[0]) == 1 ? 0 : 1);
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

/// For each element of the result, the one that it repeats. The counts decide a shape, so they are constants.
Node repeatedPositions(Node counts, const Affine& length) {
  const std::optional<Array> known = constantElements(counts);
  if (!known || !counts.dtype().isInteger() || extentsOf(counts) != Extents{length})
    refuse(fmt::format("`repeats` must be one integer or {} of them, known at compile time", textOf(length)));
  std::vector<Node> positions;
  for (int64_t i = 0; i < known->size(); ++i) {
    const int64_t count = known->integer(i);
    if (count < 0 || count > kMostItems - std::ssize(positions))
      refuse(fmt::format("`repeats` cannot be negative, nor add up to more than {}", kMostItems));
    positions.insert(positions.end(), count, counts.graph().integer(kI32, i));
  }
  if (positions.empty()) return broadcastTo(counts.graph().integer(kI32, 0), {0});
  return table(positions, {std::ssize(positions)});
}

Value repeat(const Call& call) {
  const Node x = call.has("axis") ? call.array("a") : ravel(call.array("a"));
  const int64_t axis = call.has("axis") ? toAxis(call["axis"], rankOf(x)) : 0;
  const Values counts = oneOrMany(call["repeats"]);
  if (counts.size() == 1 && isNumber(counts[0]))
    return Tensor(repeatAxis(x, axis, toExtent(counts[0], "`repeats`"), false));
  return Tensor(gatherAxis(x, axis, repeatedPositions(call.array("repeats"), x.shape()[axis])));
}

Value tile(const Call& call) {
  Node x = call.array("A");
  Extents times = toExtents(call["reps"]);
  Extents extents = extentsOf(x);
  Extents& shorter = times.size() < extents.size() ? times : extents;
  shorter.insert(shorter.begin(), std::max(times.size(), extents.size()) - shorter.size(), 1);
  x = reshape(x, extents);
  for (const int64_t axis : allAxes(extents.size())) x = repeatAxis(x, axis, times[axis], true);
  return Tensor::array(x);
}

/// A window on two copies of the axis, unless the shift is data.
Node rollAxis(Node x, int64_t axis, const Value& shift) {
  const Affine length = x.shape()[axis];
  if (known(shift).is<Tensor>() && isNumber(shift) && dtypeOf(shift).isInteger()) {
    const Node from = elementwise(
        Op::Sub, {convert(indicesAlong(x.graph(), length, 0, 1), kI64), toArray(x.graph(), shift, kI64)});
    return gatherAxis(x, axis, apply(Op::Mod, {from, toArray(x.graph(), sizeValue(length), kI64)}));
  }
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
  return Tensor::array(reshape(x, extentsOf(original)));
}

}  // namespace

void defineJoining(Library& library) {
  library.define("numpy.concatenate", "arrays axis=0 | dtype?", concatenateArrays);
  library.define("numpy.stack", "arrays axis=0 | dtype?", stack);
  library.define("numpy.concat", "arrays axis=0 | dtype?", concatenateArrays);
  library.define("numpy.hstack", "arrays | dtype?", stackHorizontally);
  library.define("numpy.vstack", "arrays | dtype?",
                 [](const Call& call) { return joinAlong(partsOfRank(call, 2), 0); });
  library.define("numpy.column_stack", "arrays | dtype?",
                 [](const Call& call) { return joinAlong(partsOfRank(call, 2, true), 1); });
  library.defineWithMethod("repeat", "a repeats axis?", repeat);
  library.define("numpy.tile", "A reps", tile);
  library.define("numpy.roll", "a shift axis?", roll);
}

}  // namespace ks::frontend
