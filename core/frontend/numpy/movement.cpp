/// The functions that look at an array's elements in another arrangement.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/python/choice.h"
#include "frontend/python/operators.h"
#include "frontend/python/slices.h"

namespace ks::frontend {
namespace {

/// What is left of `total` elements for the axis given as -1, if the others divide it.
Affine missingExtent(Extents total, Extents known) {
  // A sum such as n + 2 divides only itself, so equal extents cancel first.
  std::erase_if(known, [&](const Affine& extent) {
    const auto twin = std::ranges::find(total, extent);
    if (twin == total.end()) return false;
    total.erase(twin);
    return true;
  });
  return floorDivide(product(total), product(known));
}

/// The new shape, with the axis that is `open` filled in, if it has as many elements as the old one.
std::optional<Extents> fitted(const Extents& old, Extents extents, std::optional<size_t> open) {
  if (open && product(extents) == 0) return std::nullopt;
  if (open) extents[*open] = missingExtent(old, extents);
  return product(extents) == product(old) ? std::optional(extents) : std::nullopt;
}

/// The same where only the meaning of `%` shows it. The lengths that were given keep their form.
std::optional<Extents> fittedByQuotients(Extents old, Extents extents, std::optional<size_t> open) {
  Extents spelled = extents;
  std::ranges::transform(old, old.begin(), withoutRemainders);
  std::ranges::transform(spelled, spelled.begin(), withoutRemainders);
  const std::optional<Extents> found = fitted(old, spelled, open);
  if (!found) return std::nullopt;
  if (open) extents[*open] = (*found)[*open];
  return extents;
}

Value reshaped(const Call& call, const Extents& extents) {
  const auto* tensor = call["a"].as<Tensor>();
  const std::string order = call.has("order") ? repr(call["order"]) : "'C'";
  if (order == "'F'") {
    const Node turned =
        transposed(reshape(transposed(call.array("a")), Extents(extents.rbegin(), extents.rend())));
    return tensor != nullptr ? tensor->viewOrCopy(turned) : Tensor(turned);
  }
  if (order != "'C'") refuseUnsupported("the order " + order, "write 'C' or 'F'");
  return tensor != nullptr ? tensor->reshaped(extents) : Tensor(reshape(call.array("a"), extents));
}

Value flattened(const Call& call) { return reshaped(call, {product(extentsOf(call.array("a")))}); }

Value reshapeTo(const Call& call, const Value& shape) {
  const Node x = call.array("a");
  Extents extents;
  std::optional<size_t> open;
  for (const Value& item : toNumbers(shape)) {
    const bool isOpen = toSize(item, "a length") == -1;
    if (isOpen && open) refuse("only one length of a shape can be -1");
    if (isOpen) open = extents.size();
    extents.push_back(isOpen ? Affine(1) : toExtent(item, "a length"));
  }
  std::optional<Extents> found = fitted(extentsOf(x), extents, open);
  if (!found) found = fittedByQuotients(extentsOf(x), extents, open);
  if (!found) {
    const Affine count = product(extentsOf(x));
    refuse(fmt::format("cannot reshape {} to {}", typeOf(x), repr(shape)),
           count.isConstant() ? "" : "the numbers of elements must be equal whatever the run-time sizes are",
           fmt::format("it has {} elements", textOf(count)));
  }
  return reshaped(call, *found);
}

Value transpose(const Call& call, const Value& axes) {
  const Node x = call.array("a");
  if (axes.is<None>()) return call.view(transposed(x));
  const Axes order = toAxes(axes, rankOf(x));
  if (order.size() != rankOf(x))
    refuse(fmt::format("{} does not list all the axes of {}", repr(axes), typeOf(x)));
  return call.view(permute(x, order));
}

/// A method takes `x.reshape(2, 3)` as well as `x.reshape((2, 3))`.
Value spreadOut(const Value& arguments) {
  return arguments.items()->size() == 1 ? arguments.items()->front() : arguments;
}

Value swapAxes(const Call& call) {
  const Node x = call.array("a");
  Axes order = allAxes(rankOf(x));
  std::swap(order[toAxis(call["axis1"], rankOf(x))], order[toAxis(call["axis2"], rankOf(x))]);
  return call.view(permute(x, order));
}

Value moveAxis(const Call& call) {
  const Node x = call.array("a");
  Axes order = allAxes(rankOf(x));
  const Axes sources = toAxes(call["source"], rankOf(x));
  const Axes places = toAxes(call["destination"], rankOf(x));
  if (sources.size() != places.size()) refuse("`np.moveaxis` needs a destination for each source");
  std::erase_if(order, [&](int64_t axis) { return std::ranges::contains(sources, axis); });
  for (const int64_t place : allAxes(rankOf(x))) {
    if (const auto found = std::ranges::find(places, place); found != places.end())
      order.insert(order.begin() + place, sources[found - places.begin()]);
  }
  return call.view(permute(x, order));
}

Value expandDims(const Call& call) {
  const Node x = call.array("a");
  Extents extents = extentsOf(x);
  const Values added = oneOrMany(call["axis"]);
  if (added.size() > kMostAxes) refuse(fmt::format("an array can have at most {} axes", kMostAxes));
  Axes axes = toAxes(tupleValue(added), extents.size() + added.size());
  std::ranges::sort(axes);
  for (const int64_t axis : axes) extents.insert(extents.begin() + axis, 1);
  return call.view(reshape(x, extents));
}

Value withAtLeast(const Call& call, size_t rank) {
  const Node x = call.array("a");
  Extents extents = extentsOf(x);
  extents.insert(extents.begin(), rank - std::min(rank, extents.size()), 1);
  return call.view(reshape(x, extents));
}

Value squeeze(const Call& call) {
  const Node x = call.array("a");
  const Axes axes = toAxes(call["axis"], rankOf(x));
  Extents extents;
  for (const int64_t axis : allAxes(rankOf(x))) {
    const Affine extent = x.shape()[axis];
    const bool chosen = std::ranges::contains(axes, axis);
    if (chosen && extent == 1) continue;
    if (chosen && call.has("axis"))
      refuse(fmt::format("axis {} of {} does not have length 1", axis, typeOf(x)));
    if (chosen && !extent.isConstant() && !atMost(2, extent)) {
      refuse(fmt::format("whether {} is 1 is not known until the kernel runs", textOf(extent)),
             "name the axes with `axis=`");
    }
    extents.push_back(extent);
  }
  return call.view(reshape(x, extents));
}

/// Where the parts start and end: at the given positions, or evenly.
Values bordersOf(const Call& call, const Affine& length, bool mustDivide) {
  const Value& given = call["indices_or_sections"];
  if (!isNumber(given)) {
    Values borders = itemsOf(given);
    borders.insert(borders.begin(), None());
    borders.emplace_back(None());
    return borders;
  }
  const int64_t count = toInteger(given, "the number of parts");
  if (count < 1 || std::cmp_greater(count, kMostParts))
    refuse(fmt::format("the number of parts must be from 1 to {}", kMostParts));
  const Affine longer = remainder(length, count);
  if (mustDivide && longer != 0)
    refuse(fmt::format("a length of {} cannot be split into {} equal parts", textOf(length), count),
           "`np.array_split` allows unequal ones");
  Values borders;
  for (int64_t i = 0; i <= count; ++i)
    borders.push_back(sizeValue(floorDivide(length, count) * i + smaller(longer, i)));
  return borders;
}

Value split(const Call& call, bool mustDivide) {
  const Node x = call.array("ary");
  const int64_t axis = toAxis(call["axis"], rankOf(x));
  const Values borders = bordersOf(call, x.shape()[axis], mustDivide);
  Values index(axis + 1, sliceValue());
  Values parts;
  for (size_t i = 1; i < borders.size(); ++i) {
    index.back() = sliceValue(borders[i - 1], borders[i]);
    parts.push_back(indexArray(*call.view(x).as<Tensor>(), tupleValue(index)));
  }
  return listValue(std::move(parts));
}

/// The elements (i, i + offset) of two axes, along a new last axis.
Node diagonalOf(const Call& call) {
  const Node x = call.array("a");
  const Axes pair = toAxes(tupleValue({call["axis1"], call["axis2"]}), rankOf(x));
  Axes order = allAxes(rankOf(x));
  std::erase_if(order, [&](int64_t axis) { return std::ranges::contains(pair, axis); });
  order.append_range(pair);
  return diagonal(permute(x, order), toInteger(call["offset"], "`offset`"));
}

Value trace(const Call& call) {
  return callNumpy(*call.graph, "sum", {Tensor(diagonalOf(call)), -1, call["dtype"]});
}

/// The diagonal of a matrix, or the matrix that has a vector as its diagonal.
Value diag(const Call& call) {
  const Node x = call.array("v");
  const int64_t offset = toInteger(call["k"], "`k`");
  if (rankOf(x) == 2) return call.view(diagonal(x, offset));
  if (rankOf(x) != 1) refuse(fmt::format("`np.diag` needs a vector or a matrix, not {}", typeOf(x)));
  const Affine length = Affine(x.shape()[0]) + std::abs(offset);
  const Value isOn = callNumpy(*call.graph, "eye", {sizeValue(length), None(), offset, Type{kBool}});
  const Node row = pad(x, {length}, {std::max<int64_t>(offset, 0)}, constantLike(x, 0));
  return Tensor(elementwise(Op::Where, {toArray(*call.graph, isOn), row, constantLike(x, 0)}));
}

Value slidingWindows(const Call& call) {
  const Node x = call.array("x");
  const Extents widths = toExtents(call["window_shape"]);
  Axes axes = call.has("axis") ? Axes() : allAxes(rankOf(x));
  if (call.has("axis")) {
    for (const Value& axis : oneOrMany(call["axis"])) axes.push_back(toAxis(axis, rankOf(x)));
  }
  if (axes.size() != widths.size()) {
    refuse(
        fmt::format("the window {} does not have a length for each of {} axes", textOf(widths), axes.size()),
        "say which axes it slides along with `axis=`");
  }
  Extents extents = extentsOf(x);
  for (size_t i = 0; i < axes.size(); ++i) {
    Affine& positions = extents[axes[i]];
    if (atMost(positions + 1, widths[i])) {
      refuse(fmt::format("a window of {} does not fit axis {} of {}", textOf(widths[i]), axes[i], typeOf(x)));
    }
    positions = larger(positions - widths[i] + 1, 0);
  }
  if (axes.empty()) return call.view(x);
  extents.append_range(widths);
  Graph& graph = *call.graph;
  return call.view(graph.make(Op::Window, x.dtype(), {x, shapeOf(graph, extents), graph.indexTuple(axes)}));
}

}  // namespace

void defineMovement(Library& library) {
  library.define("numpy.reshape", "a shape order?",
                 [](const Call& call) { return reshapeTo(call, call["shape"]); });
  library.define("ndarray.reshape", "a *shape | order?",
                 [](const Call& call) { return reshapeTo(call, spreadOut(call["shape"])); });
  library.defineWithMethod("ravel", "a order?", flattened);
  library.define("ndarray.flatten", "a order?",
                 [](const Call& call) { return Tensor(toArray(*call.graph, flattened(call))); });
  library.define("numpy.transpose", "a axes?",
                 [](const Call& call) { return transpose(call, call["axes"]); });
  library.define("ndarray.transpose", "a *axes", [](const Call& call) {
    return transpose(call, toBool(call["axes"]) ? spreadOut(call["axes"]) : Value());
  });
  library.defineWithMethod("swapaxes", "a axis1 axis2", swapAxes);
  library.define("numpy.moveaxis", "a source destination", moveAxis);
  library.define("numpy.expand_dims", "a axis", expandDims);
  library.define("numpy.atleast_1d", "a", [](const Call& call) { return withAtLeast(call, 1); });
  library.define("numpy.atleast_2d", "a", [](const Call& call) { return withAtLeast(call, 2); });
  library.defineWithMethod("squeeze", "a axis?", squeeze);
  library.define("numpy.broadcast_to", "array shape", [](const Call& call) {
    const Node repeated = broadcastTo(call.array("array"), toExtents(call["shape"]));
    const auto* source = call["array"].as<Tensor>();
    return source != nullptr && source->isArray() ? source->view(repeated) : Tensor::array(repeated);
  });
  library.define("numpy.flip", "m axis?", [](const Call& call) {
    const Node x = call.array("m");
    const Node flipped = flip(x, toAxes(call["axis"], rankOf(x)));
    return rankOf(x) == 0 ? Value(Tensor(flipped)) : call.view(flipped);
  });
  for (const auto& [name, axis] : {std::pair("numpy.flipud", 0), {"numpy.fliplr", 1}}) {
    library.define(name, "m", [axis](const Call& call) {
      return call.view(flip(call.array("m"), {toAxis(axis, rankOf(call.array("m")))}));
    });
  }
  for (const auto& [name, mustDivide] : {std::pair("numpy.split", true), {"numpy.array_split", false}})
    library.define(name, "ary indices_or_sections axis=0",
                   [mustDivide](const Call& call) { return split(call, mustDivide); });
  library.defineWithMethod("diagonal", "a offset=0 axis1=0 axis2=1",
                           [](const Call& call) { return call.view(diagonalOf(call)); });
  library.defineWithMethod("trace", "a offset=0 axis1=0 axis2=1 dtype?", trace);
  library.define("numpy.diag", "v k=0", diag);
  for (const std::string name : {"shape", "ndim", "size"}) {
    library.define("numpy." + name, "a", [name](const Call& call) {
      return attribute(*call.graph, Tensor(call.array("a")), name);
    });
  }
  library.define("numpy.lib.stride_tricks.sliding_window_view", "x window_shape axis?", slidingWindows);
}

}  // namespace ks::frontend
