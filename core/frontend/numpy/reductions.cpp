/// Sums and their kin, along axes.
#include <utility>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "ir/build.h"

namespace ks::frontend {
namespace {

/// Narrow integers add up and multiply in 64 bits.
Node widened(const Call& call) {
  const Node x = call.array("a");
  if (call.has("dtype")) return convert(x, toDType(call["dtype"]));
  if (x.dtype().isFloat()) return x;
  return convert(x, x.dtype().isUnsigned() ? DType{Scalar::U64} : kI64);
}

/// Statistics of integers are f64.
Node floated(const Call& call) {
  const Node x = call.array("a");
  if (!call.has("dtype")) return x.dtype().isFloat() ? x : convert(x, kF64);
  const DType dtype = toDType(call["dtype"]);
  if (!dtype.isFloat()) refuseForNow(fmt::format("`{}` in {}", call.function->name, dtype.name()));
  return convert(x, dtype);
}

/// The axes that a call reduces.
class Reduction {
 public:
  Reduction(const Call& call, Node x)
      : extents_(extentsOf(x)), axes_(toAxes(call["axis"], rankOf(x))), keeps_(toBool(call["keepdims"])) {}

  /// How many elements go into each result.
  [[nodiscard]] Affine count() const {
    Extents reduced;
    for (const int64_t axis : axes_) reduced.push_back(extents_[axis]);
    return product(reduced);
  }
  [[nodiscard]] Node combine(Op combiner, Node x) const { return reduce(combiner, x, axes_); }
  [[nodiscard]] Node average(Node x, const Affine& count) const {
    Graph& graph = x.graph();
    return apply(Op::FDiv, {combine(Op::Add, x), toArray(graph, sizeValue(count), x.dtype())});
  }
  /// Puts the reduced axes back, with length 1.
  [[nodiscard]] Node withAxes(Node reduced) const {
    Extents extents = extents_;
    for (const int64_t axis : axes_) extents[axis] = 1;
    return reshape(reduced, extents);
  }
  [[nodiscard]] Value result(Node reduced) const { return Tensor(keeps_ ? withAxes(reduced) : reduced); }

 private:
  Extents extents_;
  Axes axes_;
  bool keeps_;
};

Value combine(const Call& call, Op combiner, Node x) {
  const Reduction reduction(call, x);
  if ((combiner == Op::Max || combiner == Op::Min) && reduction.count() == 0) {
    refuse(fmt::format("`{}` of no elements has no value", call.function->name), {},
           "the array is " + typeOf(x));
  }
  return reduction.result(reduction.combine(combiner, x));
}

Value mean(const Call& call) {
  const Node x = floated(call);
  const Reduction reduction(call, x);
  return reduction.result(reduction.average(x, reduction.count()));
}

/// In two passes, so that it stays accurate far from zero.
Value spread(const Call& call, bool takesRoot) {
  const Node x = floated(call);
  const Reduction reduction(call, x);
  const Affine lost = toSize(call["ddof"], "`ddof`");
  const Node centred = elementwise(Op::Sub, {x, reduction.withAxes(reduction.average(x, reduction.count()))});
  const Node variance = reduction.average(centred * centred, larger(reduction.count() - lost, 0));
  return reduction.result(takesRoot ? apply(Op::Sqrt, {variance}) : variance);
}

Value norm(const Call& call) {
  Node x = call.array("x");
  if (!x.dtype().isFloat()) x = convert(x, kF64);
  const Reduction reduction(call, x);
  const double order = call.has("ord") ? toReal(call["ord"], "`ord`") : 2;
  if (call.has("ord") && toAxes(call["axis"], rankOf(x)).size() != 1)
    refuseForNow("a matrix norm with `ord`");
  if (order == 2) return reduction.result(apply(Op::Sqrt, {reduction.combine(Op::Add, x * x)}));
  if (order == 1) return combine(call, Op::Add, apply(Op::Abs, {x}));
  if (order > std::numeric_limits<double>::max()) return combine(call, Op::Max, apply(Op::Abs, {x}));
  refuseForNow(fmt::format("the norm of order {}", order), "`ord` can be 1, 2 or `np.inf`");
}

Value running(const Call& call, Op combiner) {
  const Node x = widened(call);
  return Tensor(call.has("axis") ? scan(combiner, x, toAxis(call["axis"], rankOf(x)))
                                 : scan(combiner, ravel(x), 0));
}

Value differences(const Call& call) {
  Node x = call.array("a");
  const int64_t axis = toAxis(call["axis"], rankOf(x));
  const int64_t order = toInteger(call["n"], "`n`");
  if (order < 0 || std::cmp_greater(order, kMostParts))
    refuse(fmt::format("`n` must be from 0 to {}", kMostParts));
  for (int64_t i = 0; i < order; ++i) {
    const Affine count = larger(extentsOf(x)[axis] - 1, 0);
    x = apply(x.dtype().isBool() ? Op::Ne : Op::Sub,
              {shrinkAxis(x, axis, 1, count), shrinkAxis(x, axis, 0, count)});
  }
  return order == 0 ? call.view(x) : Tensor(x);
}

}  // namespace

void defineReductions(Library& library) {
  for (const auto& [name, op] : {std::pair<std::string, Op>("sum", Op::Add), {"prod", Op::Mul}}) {
    library.defineWithMethod(name, "a axis? dtype? | keepdims?",
                             [op](const Call& call) { return combine(call, op, widened(call)); });
    library.defineWithMethod("cum" + name, "a axis? dtype?",
                             [op](const Call& call) { return running(call, op); });
  }
  for (const auto& [name, op] : {std::pair<std::string, Op>("max", Op::Max), {"min", Op::Min}}) {
    const auto extreme = [op](const Call& call) { return combine(call, op, call.array("a")); };
    library.defineWithMethod(name, "a axis? | keepdims?", extreme);
    library.define("numpy.a" + name, "a axis? | keepdims?", extreme);
  }
  for (const auto& [name, op] : {std::pair("any", Op::Add), {"all", Op::Mul}}) {
    library.defineWithMethod(name, "a axis? | keepdims?", [op](const Call& call) {
      return combine(call, op, convert(call.array("a"), kBool));
    });
  }
  for (const auto& [name, takesRoot] : {std::pair("var", false), {"std", true}}) {
    library.defineWithMethod(name, "a axis? dtype? | ddof=0 keepdims?",
                             [takesRoot](const Call& call) { return spread(call, takesRoot); });
  }
  library.defineWithMethod("mean", "a axis? dtype? | keepdims?", mean);
  library.define("numpy.linalg.norm", "x ord? axis? keepdims?", norm);
  library.define("numpy.diff", "a n=1 axis=-1", differences);
}

}  // namespace ks::frontend
