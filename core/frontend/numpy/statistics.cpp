/// Means, variances and norms. Those of narrow floats are computed in f32, and rounded once.
#include <cmath>

#include <fmt/format.h>

#include "frontend/numpy/conversion.h"
#include "frontend/numpy/reductions.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

/// Statistics of integers are f64.
Node samplesOf(const Call& call) {
  const Node x = call.array("a");
  return convert(x, call.dtypeOr(x.dtype().isFloat() ? x.dtype() : kF64));
}

/// With an integer `dtype=`, NumPy adds in that, divides in f64 and cuts the quotient.
Node average(const Reduction& reduction, Node x, const Value& count) {
  const Node total = convert(reduction.combine(Op::Add, x), x.dtype().isFloat() ? x.dtype() : kF64);
  return convert(apply(Op::FDiv, {total, toArray(x.graph(), count, total.dtype())}), x.dtype());
}

Value mean(const Call& call) {
  const Node x = samplesOf(call);
  const Reduction reduction(call, x);
  return reduction.result(convert(average(reduction, widened(x), sizeValue(reduction.count())), x.dtype()));
}

Value degreesOfFreedom(const Call& call, const Affine& count) {
  if (!call["ddof"].is<double>()) return sizeValue(larger(count - toSize(call["ddof"], "`ddof`"), 0));
  const Node left = toArray(*call.graph, sizeValue(count), kF64) - call.array("ddof");
  return Tensor(apply(Op::Max, {left, constantLike(left, 0)}));
}

/// In two passes, so that it stays accurate far from zero.
Value spread(const Call& call, bool takesRoot) {
  const Node samples = samplesOf(call);
  if (!samples.dtype().isFloat())
    refuseUnsupported(fmt::format("`{}` in {}", call.function->name, samples.dtype().name()),
                      "give it a float `dtype`");
  const Node x = widened(samples);
  const Reduction reduction(call, x);
  const Node centred =
      elementwise(Op::Sub, {x, reduction.withAxes(average(reduction, x, sizeValue(reduction.count())))});
  const Node variance = average(reduction, centred * centred, degreesOfFreedom(call, reduction.count()));
  return reduction.result(convert(takesRoot ? apply(Op::Sqrt, {variance}) : variance, samples.dtype()));
}

Node vectorNorm(const Reduction& reduction, Node x, double order) {
  if (order == 2) return apply(Op::Sqrt, {reduction.combine(Op::Add, x * x)});
  if (order == 0) return reduction.combine(Op::Add, convert(convert(x, kBool), x.dtype()));
  const Node size = apply(Op::Abs, {x});
  if (order == 1) return reduction.combine(Op::Add, size);
  if (std::isinf(order)) {
    reduction.checkNotEmpty();
    return reduction.combine(order > 0 ? Op::Max : Op::Min, size);
  }
  const auto raised = [](Node y, double power) {
    return apply(Op::Pow, {y, y.graph().real(y.dtype(), power)});
  };
  return raised(reduction.combine(Op::Add, raised(size, order)), 1 / order);
}

/// The extreme sum of a column for an order of 1 or -1, and of a row for an infinite one.
Node matrixNorm(const Reduction& reduction, Node x, double order) {
  if (std::abs(order) != 1 && !std::isinf(order))
    refuseUnsupported(fmt::format("the matrix norm of order {}", order),
                      "`ord` can be 'fro', 1, -1, `np.inf` or `-np.inf`");
  reduction.checkNotEmpty();
  const int64_t summed = reduction.axes()[std::isinf(order) ? 1 : 0];
  const int64_t other = reduction.axes()[std::isinf(order) ? 0 : 1];
  const Node sums = reduce(Op::Add, apply(Op::Abs, {x}), {summed});
  return reduce(order > 0 ? Op::Max : Op::Min, sums, {other > summed ? other - 1 : other});
}

Value norm(const Call& call) {
  const Node given = call.array("x");
  const DType dtype = given.dtype().isFloat() && !isFromMlDtypes(given.dtype()) ? given.dtype() : kF64;
  const Node x = widened(convert(given, dtype));
  const Reduction reduction(call, x);
  const size_t axes = reduction.axes().size();
  if (call.has("ord") && axes != 1 && axes != 2)
    refuse("a norm with `ord` is over one or two axes", "name them with `axis=`");
  const bool isPlain = !call.has("ord") || (axes == 2 && repr(call["ord"]) == "'fro'");
  const double order = isPlain ? 2 : toReal(call["ord"], "`ord`");
  return reduction.result(
      convert((isPlain || axes == 1 ? vectorNorm : matrixNorm)(reduction, x, order), dtype));
}

}  // namespace

void defineStatistics(Library& library) {
  library.defineWithMethod("mean", "a axis? dtype? | keepdims?", mean);
  for (const auto& [name, takesRoot] : {std::pair("var", false), {"std", true}}) {
    library.defineWithMethod(name, "a axis? dtype? | ddof=0 keepdims?",
                             [takesRoot](const Call& call) { return spread(call, takesRoot); });
  }
  library.define("numpy.linalg.norm", "x ord? axis? keepdims?", norm);
}

}  // namespace ks::frontend
