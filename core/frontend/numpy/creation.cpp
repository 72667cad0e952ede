/// New arrays, dtypes, and conversions between them.
#include <cmath>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

DType dtypeOr(const Call& call, DType fallback) {
  return call.has("dtype") ? toDType(call["dtype"]) : fallback;
}

Value filled(const Call& call, const Extents& extents, const Value& fill, DType dtype) {
  return Tensor::array(broadcastTo(toArray(*call.graph, fill, dtypeOr(call, dtype)), extents));
}

Value filledLike(const Call& call, const Value& fill) {
  const Node x = call["a"].is<Tensor>() ? call["a"].as<Tensor>()->declared() : call.array("a");
  return filled(call, extentsOf(x), fill, x.dtype());
}

Value array(const Call& call) {
  return Tensor::array(toArray(*call.graph, call["a"], dtypeOr(call, dtypeOf(call["a"]))));
}

/// The array itself where it has the dtype already.
Value asArray(const Call& call) {
  const auto* tensor = call["a"].as<Tensor>();
  const DType dtype = dtypeOf(call["a"]);
  return tensor != nullptr && tensor->isArray() && dtypeOr(call, dtype) == dtype ? call["a"] : array(call);
}

Value view(const Call& call) {
  const Node x = call.array("a");
  const DType dtype = toDType(call["dtype"]);
  if (dtype.bytes() != x.dtype().bytes() || (dtype.isBool() && !x.dtype().isBool())) {
    refuseForNow(fmt::format("a view of {} as {}", x.dtype().name(), dtype.name()),
                 "`astype` converts the values");
  }
  return call.view(x.dtype().isBool() ? convert(x, dtype) : bitcast(x, dtype.scalar));
}

/// start + i * step for each index i, in the dtype of `start`.
Node ramp(const Affine& count, Node start, Node step) {
  Node x = convert(indicesAlong(start.graph(), count, 0, 1), start.dtype());
  if (step != constantLike(step, 1)) x = x * step;
  return start == constantLike(start, 0) ? x : x + start;
}

Node integerRange(Graph& graph, const Values& limits) {
  const Affine start = toSize(limits[0], "the start");
  const Affine distance = toSize(limits[1], "the stop") - start;
  const int64_t step = toInteger(limits[2], "the step");
  const Affine count = ceilDivide(larger(step > 0 ? distance : 0 - distance, 0), std::abs(step));
  return ramp(count, start.node(graph), graph.index(step));
}

/// As NumPy fills it: the step is the distance between the first two elements, once they are rounded.
Node realRange(Graph& graph, const Values& limits, DType dtype) {
  if (!dtype.isFloat()) refuseForNow("`np.arange` of floats in " + dtype.name());
  const double start = toReal(limits[0], "the start");
  const double step = toReal(limits[2], "the step");
  const double count = std::max(std::ceil((toReal(limits[1], "the stop") - start) / step), 0.0);
  if (std::isnan(count) || count > static_cast<double>(kMostElements)) refuse("the range has no end");
  const Node first = graph.real(dtype, start);
  return ramp(static_cast<int64_t>(count), first,
              graph.real(dtype, graph.real(dtype, start + step).real() - first.real()));
}

Value arange(const Call& call) {
  Values limits{call["start"], call["stop"], call["step"]};
  if (!call.has("stop")) std::swap(limits[0], limits[1]);
  if (limits[0].is<None>()) limits[0] = 0;
  if (toReal(limits[2], "the step") == 0) refuse("the step cannot be 0");
  if (commonType(limits).isFloat()) return Tensor(realRange(*call.graph, limits, dtypeOr(call, kF64)));
  return Tensor(convert(integerRange(*call.graph, limits), dtypeOr(call, kI64)));
}

Value linspace(const Call& call) {
  Graph& graph = *call.graph;
  const DType dtype = commonType({call["start"], call["stop"], 1.0});
  const Node start = toArray(graph, call["start"], dtype);
  const Node stop = toArray(graph, call["stop"], dtype);
  if (rankOf(start) + rankOf(stop) > 0) refuseForNow("`np.linspace` between arrays");
  const Affine count = toExtent(call["num"], "`num`");
  const Affine gaps = larger(count - (toBool(call["endpoint"]) ? 1 : 0), 1);
  const Node position = indicesAlong(graph, count, 0, 1);
  const Node step =
      elementwise(Op::FDiv, {elementwise(Op::Sub, {stop, start}), toArray(graph, sizeValue(gaps), dtype)});
  Node x = elementwise(Op::Add, {elementwise(Op::Mul, {convert(position, dtype), step}), start});
  x = elementwise(Op::Where, {apply(Op::Eq, {position, gaps.node(graph)}), stop, x});
  const DType wanted = dtypeOr(call, dtype);
  return Tensor(convert(wanted.isInteger() ? apply(Op::Floor, {x}) : x, wanted));
}

/// For each element of a matrix, the diagonal that it lies on: 0 for the main one, rising to the right.
Node diagonalsOf(Graph& graph, const Affine& rows, const Affine& columns) {
  return elementwise(Op::Sub, {indicesAlong(graph, columns, 1, 2), indicesAlong(graph, rows, 0, 2)});
}

Value eye(const Call& call) {
  const Node diagonals = diagonalsOf(*call.graph, toExtent(call["N"], "a length"),
                                     toExtent(call[call.has("M") ? "M" : "N"], "a length"));
  return Tensor(
      convert(apply(Op::Eq, {diagonals, toSize(call["k"], "`k`").node(*call.graph)}), dtypeOr(call, kF64)));
}

Value triangle(const Call& call, bool lower) {
  const Node x = call.array("m");
  const Extents extents = extentsOf(x);
  if (extents.empty()) refuse(fmt::format("`{}` needs a matrix, not {}", call.function->name, typeOf(x)));
  const Node diagonals =
      diagonalsOf(*call.graph, extents[std::max<size_t>(extents.size(), 2) - 2], extents.back());
  const Node last = toSize(call["k"], "`k`").node(*call.graph);
  const Node kept = lower ? apply(Op::Le, {diagonals, last}) : apply(Op::Le, {last, diagonals});
  return Tensor(elementwise(Op::Where, {kept, x, constantLike(x, 0)}));
}

void defineTypes(Library& library) {
  for (auto scalar = static_cast<int>(Scalar::I8); scalar <= static_cast<int>(Scalar::F64); ++scalar) {
    const DType dtype{static_cast<Scalar>(scalar)};
    const std::string_view family = dtype.isFloat() ? "float" : "int";
    library.defineConstant("builtins." + dtype.name(), Type{dtype});
    library.defineConstant(fmt::format("numpy.{}{}{}", dtype.isUnsigned() ? "u" : "", family, dtype.bits()),
                           Type{dtype});
  }
  for (const auto& [name, dtype] :
       {std::pair("bool", kBool), {"bool_", kBool}, {"intp", kI64}, {"single", kF32}, {"double", kF64}}) {
    library.defineConstant(std::string("numpy.") + name, Type{dtype});
  }
  library.defineConstant("numpy.newaxis", None());
}

}  // namespace

void defineCreation(Library& library) {
  defineTypes(library);
  for (const auto& [name, fill] :
       {std::pair<std::string, int>("numpy.zeros", 0), {"numpy.empty", 0}, {"numpy.ones", 1}}) {
    library.define(name, "shape dtype?",
                   [fill](const Call& call) { return filled(call, toExtents(call["shape"]), fill, kF64); });
    library.define(name + "_like", "a dtype?", [fill](const Call& call) { return filledLike(call, fill); });
  }
  library.define("numpy.full", "shape fill_value dtype?", [](const Call& call) {
    return filled(call, toExtents(call["shape"]), call["fill_value"], dtypeOf(call["fill_value"]));
  });
  library.define("numpy.full_like", "a fill_value dtype?",
                 [](const Call& call) { return filledLike(call, call["fill_value"]); });
  library.define("numpy.array", "a dtype?", array);
  library.define("numpy.asarray", "a dtype?", asArray);
  library.define("numpy.ascontiguousarray", "a", [](const Call& call) {
    const Node x = call.array("a");
    return call.view(rankOf(x) == 0 ? ravel(x) : x);
  });
  library.defineWithMethod("astype", "a dtype", [](const Call& call) {
    return Tensor(convert(call.array("a"), toDType(call["dtype"])));
  });
  library.defineWithMethod("copy", "a", [](const Call& call) { return Tensor(call.array("a")); });
  library.define("ndarray.view", "a dtype", view);
  library.define("numpy.arange", "start? stop? step=1 dtype?", arange);
  library.define("numpy.linspace", "start stop num=50 endpoint=1 | dtype?", linspace);
  library.define("numpy.eye", "N M? k=0 dtype?", eye);
  library.define("numpy.tril", "m k=0", [](const Call& call) { return triangle(call, true); });
  library.define("numpy.triu", "m k=0", [](const Call& call) { return triangle(call, false); });
}

}  // namespace ks::frontend
