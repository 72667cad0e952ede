// The checks of vector ops and of elementwise ops.

#include <fmt/format.h>

#include "ir/check/parts.h"
#include "ir/check/shapes.h"
#include "ir/describe.h"

namespace ks::check {
namespace {

/// A splat, a ramp or a vectorize.
Result<> checkMadeOfScalars(const Parts& node) {
  const DType first = node[0].dtype();
  for (const Node source : node.sources) {
    KS_TRY(need(isValueOf(source, first.element()), "expected scalars of one dtype", source));
  }
  KS_TRY(need(node.op != Op::Ramp || first.isInteger(), "a ramp is made of integers", node[0]));
  KS_TRY(need(node.dtype.isVector(), "this op has a vector dtype, like f32x8"));
  KS_TRY(need(node.op != Op::Vectorize || node.sources.size() == node.dtype.lanes,
              "vectorize takes a source for each lane"));
  return needDType(node, first.withLanes(node.dtype.lanes));
}

Result<> checkCat(const Parts& node) {
  int lanes = 0;
  for (const Node part : node.sources) {
    KS_TRY(need(isValue(part) && part.dtype().scalar == node[0].dtype().scalar,
                "expected vectors and scalars of one element type", part));
    lanes += part.dtype().lanes;
    KS_TRY(need(lanes <= kMaxLanes, "the parts have more lanes than a vector may"));
  }
  return needDType(node, node[0].dtype().withLanes(lanes));
}

/// The extent of a range if it is a constant, else 0.
int64_t constantExtent(Node range) { return range.is(Op::Range) ? range[0].asInteger().value_or(0) : 0; }

Result<> checkContract(const Parts& node) {
  const int64_t lanes = constantExtent(node[1]);
  KS_TRY(need(isScalar(node[0]), "contract takes a scalar", node[0]));
  KS_TRY(need(lanes >= 2 && lanes <= kMaxLanes, "expected a range with a constant extent from 2 to 64",
              node[1]));
  return needDType(node, node[0].dtype().withLanes(static_cast<int>(lanes)));
}

Result<> checkShuffle(const Parts& node) {
  KS_TRY(need(isValue(node[0]), "expected a scalar or a vector", node[0]));
  KS_TRY(need(isScalarInteger(node[1]), "a lane is a scalar integer", node[1]));
  KS_TRY(need(constantExtent(node[2]) >= 1 && node[2].axisKind() == AxisKind::Warp,
              "expected a warp range with a constant extent", node[2]));
  return needDType(node, node[0].dtype());
}

Result<> checkTakesVector(const Parts& node) {
  const DType vector = node[0].dtype();
  KS_TRY(need(vector.isVector(), "expected a vector", node[0]));
  switch (node.op) {
    case Op::Gep: KS_TRY(checkPosition(node, vector.lanes)); break;
    case Op::Horizontal: KS_TRY(checkCombiner(node, vector)); break;
    case Op::Unroll:
      KS_TRY(need(constantExtent(node[1]) == vector.lanes, "expected a range with an iteration for each lane",
                  node[1]));
      break;
    default: KS_TRY(need(isScalarInteger(node[1]), "a lane is a scalar integer", node[1]));
  }
  if (node.op != Op::Insert) return needDType(node, vector.element());
  KS_TRY(
      need(isValueOf(node[2], vector.element()), "expected a scalar of the vector's element type", node[2]));
  return needDType(node, vector);
}

Result<> checkPackedDot(const Parts& node) {
  for (const Node source : node.sources) {
    KS_TRY(need(source.dtype().isInteger() && source.dtype().bits() == 32, "expected i32 or u32", source));
  }
  return needDType(node, node[2].dtype());
}

std::unexpected<Diagnostic> mismatch(const Parts& node, std::string_view what, Node a, Node b) {
  return fail(fmt::format("the sources of {} differ in {}: {} and {}", info(node.op).name, what, typeName(a),
                          typeName(b)));
}

/// Tensors of one shape and scalars, or else values with equal lanes.
Result<> checkOperands(const Parts& node) {
  Node tensor;
  for (const Node source : node.sources) {
    KS_TRY(need(!source.dtype().isVoid(), "expected a value or a tensor", source));
    if (source.dtype().lanes != node[0].dtype().lanes) return mismatch(node, "lanes", node[0], source);
    if (!isTensor(source)) continue;
    if (tensor && !provesSameShape(tensor.shape(), source.shape()))
      return mismatch(node, "shape", tensor, source);
    tensor = source;
  }
  return {};
}

Result<> checkConversion(const Parts& node) {
  const DType from = node[0].dtype();
  KS_TRY(need(!node.dtype.isVoid(), "cannot convert to void"));
  KS_TRY(needDType(node, node.dtype.withLanes(from.lanes)));
  const auto hasBits = [](DType dtype) { return !dtype.isBool() && !dtype.isIndex(); };
  if (node.op == Op::Cast || (hasBits(from) && hasBits(node.dtype) && from.bits() == node.dtype.bits()))
    return {};
  return fail(fmt::format("cannot bitcast {} to {}", from.name(), node.dtype.name()),
              "both must have the same width, and neither may be bool or index");
}

}  // namespace

Result<> checkVectorOp(const Parts& node) {
  switch (node.op) {
    case Op::Splat:
    case Op::Ramp:
    case Op::Vectorize: return checkMadeOfScalars(node);
    case Op::Cat: return checkCat(node);
    case Op::Contract: return checkContract(node);
    case Op::Shuffle: return checkShuffle(node);
    default: return checkTakesVector(node);
  }
}

Result<> checkElementwise(const Parts& node) {
  KS_TRY(checkOperands(node));
  if (node.op == Op::Cast || node.op == Op::Bitcast) return checkConversion(node);
  if (isPackedDot(node.op)) return checkPackedDot(node);
  KS_TRY(
      need(node.op != Op::Threefry || node[0].dtype().element() == kU64, "threefry works on u64", node[0]));
  const bool chooses = node.op == Op::Where;
  KS_TRY(need(!chooses || node[0].dtype().isBool(), "a condition is a bool", node[0]));
  const Nodes operands = node.sources.subspan(chooses ? 1 : 0);
  const DType dtype = operands[0].dtype();
  for (const Node operand : operands) {
    if (operand.dtype() != dtype) return mismatch(node, "dtype", operands[0], operand);
  }
  KS_TRY(checkDomain(node.op, dtype));
  return needDType(node, isComparison(node.op) ? dtype.withScalar(Scalar::Bool) : dtype);
}

}  // namespace ks::check
