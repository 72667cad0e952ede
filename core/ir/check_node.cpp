// `checkNode`: the rules that one node must keep.
#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "ir/build.h"
#include "ir/check_shapes.h"
#include "ir/describe.h"
#include "ir/verify.h"

namespace ks {
namespace {

/// A node that does not exist yet.
struct Parts {
  Op op;
  DType dtype;
  Nodes sources;
  Arg arg;

  Node operator[](size_t position) const { return sources[position]; }
};

bool isValue(Node node) { return !node.dtype().isVoid() && !node.shape(); }
bool isScalar(Node node) { return isValue(node) && !node.dtype().isVector(); }
bool isValueOf(Node node, DType dtype) { return isValue(node) && node.dtype() == dtype; }
bool isTensor(Node node) { return static_cast<bool>(node.shape()); }
bool isEffect(Node node) {
  return isWrite(node.op()) || node.is(Op::End) || (node.op() >= Op::Group && node.op() <= Op::Kernel);
}

Result<> need(bool holds, const char* message) { return holds ? Result<>() : fail(message); }

/// "`rule`, not `source`", unless the rule holds.
Result<> need(bool holds, const char* rule, Node source) {
  return holds ? Result<>() : fail(fmt::format("{}, not {}", rule, describe(source)));
}

Result<> needDType(const Parts& node, DType dtype) {
  if (node.dtype == dtype) return {};
  return fail(
      fmt::format("this {} has dtype {}, not {}", info(node.op).name, dtype.name(), node.dtype.name()));
}

Result<> checkArity(const Parts& node) {
  const OpInfo& op = info(node.op);
  const auto count = std::ssize(node.sources);
  if (count >= op.minSources && (op.maxSources == kVariadic || count <= op.maxSources)) return {};
  std::string wanted = std::to_string(op.minSources);
  if (op.maxSources == kVariadic) wanted += " or more";
  if (op.maxSources > op.minSources) wanted += fmt::format(" or {}", op.maxSources);
  return fail(fmt::format("{} takes {} source{}, not {}", op.name, wanted, wanted == "1" ? "" : "s", count),
              fmt::format("write {}({})", op.name, op.sources));
}

Result<> checkArgument(const Parts& node) {
  const OpInfo& op = info(node.op);
  if (op.named == node.arg.name.empty()) {
    return fail(fmt::format("{} {}", op.name, op.named ? "needs a name" : "has no name"));
  }
  const auto number = static_cast<uint64_t>(node.arg.number);
  switch (op.number) {
    case NumberKind::None: return need(number == 0, "this op has no number in its argument");
    case NumberKind::Combiner:
      return need(number < kOpCount && isCombiner(static_cast<Op>(number)),
                  "a combiner is add, mul, max or min");
    case NumberKind::AxisKind:
      return need(number <= static_cast<uint64_t>(AxisKind::Warp), "there is no such kind of axis");
    case NumberKind::Space:
      return need(number <= static_cast<uint64_t>(Space::Register), "there is no such space");
    default: return {};
  }
}

/// Whether the op that the table types is defined on `dtype`.
Result<> checkDomain(Op op, DType dtype) {
  const auto only = [&](bool holds, const char* kinds) -> Result<> {
    if (holds) return {};
    return fail(fmt::format("{} works on {}, not on {}", info(op).name, kinds, dtype.name()));
  };
  switch (info(op).typing) {
    case Typing::Number: return only(dtype.isInteger() || dtype.isFloat(), "numbers");
    case Typing::Float: return only(dtype.isFloat(), "floats");
    case Typing::Integer: return only(dtype.isInteger(), "integers");
    case Typing::Bits: return only(dtype.isInteger() || dtype.isBool(), "integers and bools");
    default: return {};
  }
}

Result<> checkCombiner(const Parts& node, DType values) {
  return checkDomain(static_cast<Op>(node.arg.number), values);
}

Result<> checkPosition(const Parts& node, size_t count) {
  if (static_cast<uint64_t>(node.arg.number) < count) return {};
  return fail(fmt::format("there is no position {} among {}", node.arg.number, count),
              "positions count from 0");
}

/// A number has one spelling in an argument, or equal constants would be two nodes.
bool isCanonical(DType dtype, int64_t number) {
  if (!dtype.isFloat()) return wrapInteger(dtype, number) == number;
  const auto value = std::bit_cast<double>(number);
  if (std::isnan(value)) return number == std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
  return dtype.scalar == Scalar::F64 || static_cast<float>(value) == value;
}

Result<> checkAllocation(const Parts& node) {
  KS_TRY(need(!node.dtype.isVoid() && !node.dtype.isVector(), "a tensor or a memory has a scalar dtype"));
  return checkShape(node[0]);
}

Result<> checkPick(const Parts& node) {
  const Node values = node[0].is(Op::Reduce) ? node[0][0] : node[0];
  KS_TRY(need(values.is(Op::Tuple), "pick takes a tuple or a reduce over one", node[0]));
  KS_TRY(checkPosition(node, values.size()));
  return needDType(node, values[node.arg.number].dtype());
}

Result<> checkValueOp(const Parts& node) {
  switch (node.op) {
    case Op::Const:
      KS_TRY(need(!node.dtype.isVoid(), "a constant cannot be void"));
      return need(isCanonical(node.dtype, node.arg.number), "the constant is not a value of its dtype");
    case Op::Param: return checkAllocation(node);
    case Op::DefineVar:
      for (const Node limit : node.sources) {
        KS_TRY(need(limit.is(Op::Const) && limit.dtype() == kIndex, "a limit is a constant index", limit));
      }
      KS_TRY(need(node[0].integer() <= node[1].integer(), "the lowest value is above the highest"));
      return needDType(node, kIndex);
    case Op::Tuple:
      for (const Node item : node.sources)
        KS_TRY(need(isValue(item), "a tuple holds scalars and vectors", item));
      return needDType(node, kVoid);
    default: return checkPick(node);
  }
}

Result<> checkRanges(Nodes ranges) {
  for (const Node range : ranges) KS_TRY(need(range.is(Op::Range), "expected a range", range));
  return {};
}

/// The ranges that one node closes, outermost first.
Result<> checkLoops(Nodes ranges) {
  KS_TRY(checkRanges(ranges));
  for (size_t outer = 0; outer < ranges.size(); ++outer) {
    for (const Node inner : ranges.subspan(outer + 1)) {
      if (inner == ranges[outer]) return fail(fmt::format("the range {} is given twice", inner.name()));
      if (!ranges[outer].dependsOn(inner)) continue;
      return fail(
          fmt::format("the extent of {} depends on {}, a loop inside it", ranges[outer].name(), inner.name()),
          "the outermost range comes first");
    }
  }
  return {};
}

Result<> checkCoordinates(Nodes indices, Node shape) {
  for (const Node index : indices)
    KS_TRY(need(isValueOf(index, kIndex), "expected a scalar of dtype index", index));
  if (indices.size() == shape.size()) return {};
  return fail(fmt::format("the shape {} takes {} indices, not {}", expressionText(shape), shape.size(),
                          indices.size()));
}

Result<> checkStage(const Parts& node) {
  const Nodes loops = node.sources.subspan(4);
  KS_TRY(need(isScalar(node[0]), "a stage's value is a scalar", node[0]));
  KS_TRY(checkShape(node[1]));
  KS_TRY(checkIndices(node[2], "a stage's `at`"));
  KS_TRY(checkCoordinates(node[2].sources(), node[1]));
  KS_TRY(need(isValueOf(node[3], kBool), "a stage's gate is a scalar bool", node[3]));
  KS_TRY(checkLoops(loops));
  return need(std::ranges::none_of(loops, [&](Node range) { return node[1].dependsOn(range); }),
              "a stage's shape cannot depend on its own ranges");
}

/// The sources of an op that takes a tensor first.
Result<> checkTensorSources(const Parts& node) {
  const Node x = node[0];
  if (node.op == Op::Expand && isScalar(x)) return checkShape(node[1]);
  KS_TRY(need(isTensor(x), "expected a tensor", x));
  if (node.op == Op::Label) return {};
  if (node.op == Op::Index) return checkCoordinates(node.sources.subspan(1), x.shape());
  if (node.op == Op::Pad)
    KS_TRY(need(isValueOf(node[3], x.dtype()), "the fill is a scalar of x's dtype", node[3]));
  if (!isMovement(node.op)) KS_TRY(checkCombiner(node, x.dtype()));
  return checkAgainstShape(node.op, x.shape(), node.sources.subspan(1));
}

Result<> checkTensorOp(const Parts& node) {
  if (node.op == Op::Arange) {
    KS_TRY(checkAllocation(node));
    KS_TRY(need(node.dtype.isInteger(), "arange has an integer dtype"));
    return need(node[0].size() == 1, "arange's shape has one axis", node[0]);
  }
  KS_TRY(node.op == Op::Stage ? checkStage(node) : checkTensorSources(node));
  return needDType(node, node[0].dtype());
}

Result<> checkCombined(const Parts& node) {
  const bool several = node.op == Op::Reduce && node[0].is(Op::Tuple) && node[0].size() > 0;
  const Nodes values = several ? node[0].sources() : node.sources.first(1);
  for (const Node value : values) {
    KS_TRY(need(isValue(value), "expected a scalar or a vector", value));
    KS_TRY(need(value.dtype() == values[0].dtype(), "the values of one reduce share a dtype"));
  }
  return checkCombiner(node, values[0].dtype());
}

Result<> checkLoopOp(const Parts& node) {
  if (node.op == Op::Range) {
    KS_TRY(need(isScalar(node[0]) && node[0].dtype().isInteger(), "an extent is a scalar integer", node[0]));
  } else {
    KS_TRY(node.op == Op::End ? need(isEffect(node[0]), "end takes an effect", node[0])
                              : checkCombined(node));
    KS_TRY(checkLoops(node.sources.subspan(1)));
  }
  return needDType(node, node[0].dtype());
}

/// A load or a store of a value of type `moved`.
Result<> checkAccess(const Parts& node, DType moved, Nodes gate) {
  const Node memory = node[0];
  const Node offset = node[1];
  KS_TRY(need(isMemory(memory), "expected a memory", memory));
  KS_TRY(need(isValue(offset) && offset.dtype().isInteger(), "an offset is an integer", offset));
  if (moved.element() != memory.dtype()) {
    return fail(fmt::format("cannot {} {} in a memory of {}", info(node.op).name, moved.name(),
                            memory.dtype().name()));
  }
  KS_TRY(need(!offset.dtype().isVector() || offset.dtype().lanes == moved.lanes,
              "a vector offset has a lane for each element", offset));
  if (gate.empty()) return {};
  return need(isValueOf(gate[0], kBool) || isValueOf(gate[0], kBool.withLanes(moved.lanes)),
              "a gate is a scalar bool or has a bool for each element", gate[0]);
}

Result<> checkEffectsOrRanges(Nodes sources) {
  for (const Node source : sources) {
    KS_TRY(need(isEffect(source) || source.is(Op::Range), "expected an effect or a range", source));
  }
  return {};
}

Result<> checkCopy(const Parts& node) {
  KS_TRY(need(memoryOf(node[0]).is(Op::DefineShared), "an asynchronous copy writes shared memory", node[0]));
  const Node from = node[2].is(Op::Load) ? memoryOf(node[2][0]) : node[2];
  return need(node[2].is(Op::Load) && (from.is(Op::Param) || from.is(Op::Buffer)),
              "expected a load from main memory", node[2]);
}

Result<> checkMemoryOp(const Parts& node) {
  switch (node.op) {
    case Op::Buffer:
    case Op::DefineLocal:
    case Op::DefineShared:
    case Op::DefineReg: KS_TRY(checkAllocation(node)); return checkRanges(node.sources.subspan(1));
    case Op::Load: return checkAccess(node, node.dtype, node.sources.subspan(2));
    case Op::After:
      KS_TRY(need(isMemory(node[0]), "expected a memory", node[0]));
      KS_TRY(checkEffectsOrRanges(node.sources.subspan(1)));
      return needDType(node, node[0].dtype());
    case Op::Wait:
    case Op::Barrier: KS_TRY(checkEffectsOrRanges(node.sources)); break;
    case Op::CopyAsync: KS_TRY(checkCopy(node)); [[fallthrough]];
    case Op::Store:
      KS_TRY(need(isValue(node[2]), "a store writes a scalar or a vector", node[2]));
      KS_TRY(checkAccess(node, node[2].dtype(), node.sources.subspan(3)));
      break;
    case Op::Sink:
      for (const Node output : node.sources) KS_TRY(need(isTensor(output), "an output is a tensor", output));
      break;
    default:
      for (const Node effect : node.sources) KS_TRY(need(isEffect(effect), "expected an effect", effect));
  }
  return needDType(node, kVoid);
}

Result<> checkVectorOp(const Parts& node) {
  const DType first = node[0].dtype();
  if (node.op == Op::Gep || node.op == Op::Horizontal) {
    KS_TRY(need(first.isVector(), "expected a vector", node[0]));
    KS_TRY(node.op == Op::Gep ? checkPosition(node, first.lanes) : checkCombiner(node, first));
    return needDType(node, first.element());
  }
  for (const Node source : node.sources) {
    KS_TRY(need(isValueOf(source, first.element()), "expected scalars of one dtype", source));
  }
  KS_TRY(need(node.op != Op::Ramp || first.isInteger(), "a ramp is made of integers", node[0]));
  KS_TRY(need(node.dtype.isVector(), "this op has a vector dtype, like f32x8"));
  KS_TRY(need(node.op != Op::Vectorize || node.sources.size() == node.dtype.lanes,
              "vectorize takes a source for each lane"));
  return needDType(node, first.withLanes(node.dtype.lanes));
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

Result<> checkElementwise(const Parts& node) {
  KS_TRY(checkOperands(node));
  if (node.op == Op::Cast || node.op == Op::Bitcast) return checkConversion(node);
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

}  // namespace

Result<> checkNode(Op op, DType dtype, Nodes sources, const Arg& arg) {
  const Parts node{op, dtype, sources, arg};
  KS_TRY(checkArity(node));
  KS_TRY(need(!std::ranges::contains(sources, Node()), "a source is missing"));
  KS_TRY(need(dtype.lanes >= 1 && dtype.lanes <= kMaxLanes, "a vector has too many lanes, or none"));
  KS_TRY(checkArgument(node));
  switch (info(op).level) {
    case Level::Value: return checkValueOp(node);
    case Level::Tensor: return checkTensorOp(node);
    case Level::Loop: return checkLoopOp(node);
    case Level::Memory: return checkMemoryOp(node);
    case Level::Vector: return checkVectorOp(node);
    default: return checkElementwise(node);
  }
}

}  // namespace ks
