/// The functions that look at an array's elements in another arrangement.
#include <algorithm>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"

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

Value reshapeTo(const Call& call, const Value& shape) {
  const Node x = call.array("a");
  Extents extents;
  std::optional<size_t> open;
  for (const Value& item : oneOrMany(shape)) {
    const bool isOpen = toSize(item, "a length") == -1;
    if (isOpen && open) refuse("only one length of a shape can be -1");
    if (isOpen) open = extents.size();
    extents.push_back(isOpen ? Affine(1) : toExtent(item, "a length"));
  }
  const Affine count = product(extentsOf(x));
  const bool isAmbiguous = open && product(extents) == 0;
  if (open && !isAmbiguous) extents[*open] = missingExtent(extentsOf(x), extents);
  if (isAmbiguous || product(extents) != count) {
    refuse(fmt::format("cannot reshape {} to {}", typeOf(x), repr(shape)),
           count.isConstant() ? "" : "the numbers of elements must be equal whatever the run-time sizes are",
           fmt::format("it has {} elements", textOf(count)));
  }
  return call.view(reshape(x, extents));
}

Value transpose(const Call& call, const Value& axes) {
  const Node x = call.array("a");
  Axes order = toAxes(axes, rankOf(x));
  if (axes.is<None>()) std::ranges::reverse(order);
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
  const int64_t source = toAxis(call["source"], rankOf(x));
  std::erase(order, source);
  order.insert(order.begin() + toAxis(call["destination"], rankOf(x)), source);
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
  library.define("numpy.reshape", "a shape", [](const Call& call) { return reshapeTo(call, call["shape"]); });
  library.define("ndarray.reshape", "a *shape",
                 [](const Call& call) { return reshapeTo(call, spreadOut(call["shape"])); });
  library.defineWithMethod("ravel", "a", [](const Call& call) { return call.view(ravel(call.array("a"))); });
  library.define("ndarray.flatten", "a", [](const Call& call) { return Tensor(ravel(call.array("a"))); });
  library.define("numpy.transpose", "a axes?",
                 [](const Call& call) { return transpose(call, call["axes"]); });
  library.define("ndarray.transpose", "a *axes", [](const Call& call) {
    return transpose(call, toBool(call["axes"]) ? spreadOut(call["axes"]) : Value());
  });
  library.defineWithMethod("swapaxes", "a axis1 axis2", swapAxes);
  library.define("numpy.moveaxis", "a source destination", moveAxis);
  library.define("numpy.expand_dims", "a axis", expandDims);
  library.defineWithMethod("squeeze", "a axis?", squeeze);
  library.define("numpy.broadcast_to", "array shape", [](const Call& call) {
    return call.view(broadcastTo(call.array("array"), toExtents(call["shape"])));
  });
  library.define("numpy.flip", "m axis?", [](const Call& call) {
    const Node x = call.array("m");
    return call.view(flip(x, toAxes(call["axis"], rankOf(x))));
  });
  library.define("numpy.lib.stride_tricks.sliding_window_view", "x window_shape axis?", slidingWindows);
}

}  // namespace ks::frontend
