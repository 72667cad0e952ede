/// Comparing arrays, and choosing between their elements.
#include <algorithm>
#include <array>

#include "frontend/numpy/conversion.h"
#include "frontend/numpy/ufuncs.h"

namespace ks::frontend {
namespace {

struct Comparison {
  std::string_view name;
  Op op;
  bool swapped;
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"less", Op::Lt, false},
    {"less_equal", Op::Le, false},
    {"greater", Op::Lt, true},
    {"greater_equal", Op::Le, true},
    {"equal", Op::Eq, false},
    {"not_equal", Op::Ne, false},
});

/// What a comparison gives when the sign of left - right is known and is not 0.
bool holdsIf(Op op, bool leftIsLess) { return op == Op::Ne || (op != Op::Eq && leftIsLess); }

/// Integers compare by value, even where no dtype holds both.
Node compare(Graph& graph, Op op, const Values& sides) {
  DType dtype = commonType(sides);
  for (const int side : {0, 1}) {
    const auto* integer = sides[side].as<Integer>();
    if (integer != nullptr && dtype.isInteger() && !fits(*integer, dtype)) {
      return broadcastTo(graph.boolean(holdsIf(op, (*integer < 0) == (side == 0))),
                         extentsOf(toArray(graph, sides[1 - side])));
    }
  }
  if (std::ranges::any_of(sides, &Value::is<Size>) &&
      std::ranges::all_of(sides, [](const Value& x) { return x.is<Size>() || x.is<Integer>(); })) {
    return apply(op, {toSize(sides[0], "a size").node(graph), toSize(sides[1], "a size").node(graph)});
  }
  const DType left = dtypeOf(sides[0]);
  const DType right = dtypeOf(sides[1]);
  if (left.isInteger() && right.isInteger() && !sides[0].is<Integer>() && !sides[1].is<Integer>()) {
    dtype = promote(left, right);
    if (dtype.isFloat()) {  // A u64 and a signed integer.
      const Node withSign = toArray(graph, sides[left.isSigned() ? 0 : 1]);
      const Node ifPositive =
          elementwise(op, {toArray(graph, sides[0], kU64), toArray(graph, sides[1], kU64)});
      return elementwise(Op::Where, {apply(Op::Lt, {withSign, constantLike(withSign, 0)}),
                                     graph.boolean(holdsIf(op, left.isSigned())), ifPositive});
    }
  }
  return elementwise(op, {toArray(graph, sides[0], dtype), toArray(graph, sides[1], dtype)});
}

Value clip(const Call& call) {
  Node x = call.array("a");
  Values operands{Tensor(x)};
  std::vector<Op> ops;
  for (const auto& [name, oldName, op] : {std::tuple("min", "a_min", Op::Max), {"max", "a_max", Op::Min}}) {
    const Value& limit = call[call.has(name) ? name : oldName];
    const auto* integer = limit.as<Integer>();
    const bool limitsNothing = integer != nullptr && x.dtype().isInteger() && !fits(*integer, x.dtype()) &&
                               (*integer < 0) == (op == Op::Max);
    if (limit.is<None>() || limitsNothing) continue;
    operands.push_back(limit);
    ops.push_back(op);
  }
  // NumPy's own loop for two limits does not know ml_dtypes, as `maximum` and `minimum` do.
  const DType dtype = commonType(operands);
  x = convert(x, ops.size() == 2 && isFromMlDtypes(dtype) ? kF32 : dtype);
  for (size_t i = 0; i < ops.size(); ++i)
    x = elementwise(ops[i], {x, toArray(*call.graph, operands[i + 1], x.dtype())});
  return delivered(call, x);
}

Value choose(const Call& call) {
  Graph& graph = *call.graph;
  if (!call.has("x") || !call.has("y")) {
    refuse("`np.where` needs a condition and two values",
           "no shape can depend on data, so there is no list of positions");
  }
  const DType dtype = resultType({call["x"], call["y"]});
  return Tensor::array(
      elementwise(Op::Where, {toArray(graph, call["condition"], kBool), toArray(graph, call["x"], dtype),
                              toArray(graph, call["y"], dtype)}));
}

}  // namespace

void defineComparisons(Library& library) {
  for (const Comparison& comparison : kComparisons) {
    library.define("numpy." + std::string(comparison.name), "x y", [&comparison](const Call& call) {
      return Tensor(compare(*call.graph, comparison.op,
                            comparison.swapped ? Values{call["y"], call["x"]} : call.values));
    });
  }
  library.defineWithMethod("clip", "a a_min? a_max? out? | min? max?", clip);
  library.define("numpy.where", "condition x? y?", choose);
}

}  // namespace ks::frontend
