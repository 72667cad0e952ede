/// The names of dtypes, their limits, and looking at an array's bits as another dtype.
#include "frontend/numpy/dtypes.h"

#include <array>

#include <fmt/format.h>

#include "eval/leeway.h"
#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "ir/build.h"
#include "ir/floats.h"

namespace ks::frontend {
namespace {

using enum Scalar;

// clang-format off
constexpr auto kNames = std::to_array<std::pair<const char*, Scalar>>({
  {"numpy.bool", Bool}, {"numpy.bool_", Bool}, {"numpy.intp", I64}, {"numpy.int_", I64}, {"numpy.intc", I32},
  {"numpy.int8", I8}, {"numpy.int16", I16}, {"numpy.int32", I32}, {"numpy.int64", I64},
  {"numpy.uint8", U8}, {"numpy.uint16", U16}, {"numpy.uint32", U32}, {"numpy.uint64", U64},
  {"numpy.float16", F16}, {"numpy.float32", F32}, {"numpy.float64", F64},
  {"numpy.half", F16}, {"numpy.single", F32}, {"numpy.double", F64},
  {"ml_dtypes.bfloat16", BF16}, {"ml_dtypes.float8_e4m3fn", F8E4M3}, {"ml_dtypes.float8_e5m2", F8E5M2},
});
// clang-format on

/// Where each of the narrow words in a wide one starts, along a last axis. The lowest comes first.
Node bitPositions(Graph& graph, DType wide, DType narrow) {
  const Node part = convert(indicesAlong(graph, wide.bytes() / narrow.bytes(), 0, 1), wide);
  return part * constantLike(part, narrow.bits());
}

Node splitWords(Node words, DType narrow) {
  Extents extents = extentsOf(words);
  Extents column = extents;
  column.emplace_back(1);
  extents.back() = extents.back() * (words.dtype().bytes() / narrow.bytes());
  const Node parts =
      elementwise(Op::Shr, {reshape(words, column), bitPositions(words.graph(), words.dtype(), narrow)});
  return reshape(convert(parts, narrow), extents);
}

Node joinWords(Node parts, DType wide) {
  const int64_t count = wide.bytes() / parts.dtype().bytes();
  Extents extents = extentsOf(parts);
  if (remainder(extents.back(), count) != 0)
    refuse(
        fmt::format("for this view, the last length of {} must be a multiple of {}", textOf(extents), count));
  extents.back() = floorDivide(extents.back(), count);
  extents.emplace_back(count);
  const Node placed = elementwise(
      Op::Shl, {convert(reshape(parts, extents), wide), bitPositions(parts.graph(), wide, parts.dtype())});
  return reduce(Op::Add, placed, {std::ssize(extents) - 1});
}

Value view(const Call& call) {
  Node x = call.array("a");
  const DType dtype = call.dtypeOr(x.dtype());
  if (dtype == x.dtype()) return call.view(x);
  if (x.dtype().isBool()) x = convert(x, {U8});
  if (dtype.bytes() != x.dtype().bytes()) {
    if (rankOf(x) == 0)
      refuse(fmt::format("a single {} has no view as {}", x.dtype().name(), dtype.name()),
             "`astype` converts the value");
    const Node words = bitcast(x, bitsOf(x.dtype()).scalar);
    x = dtype.bytes() < x.dtype().bytes() ? splitWords(words, bitsOf(dtype))
                                          : joinWords(words, bitsOf(dtype));
  }
  return call.view(dtype.isBool() ? convert(bitcast(x, U8), kBool) : bitcast(x, dtype.scalar));
}

Value limits(const Call& call, bool ofFloat) {
  const DType dtype = toDType(call["dtype"]);
  if (ofFloat ? dtype.isFloat() : dtype.isInteger()) return TypeLimits{dtype};
  refuse(fmt::format("`{}` does not take {}", call.function->name, dtype.name()),
         "`np.finfo` is for floats, and `np.iinfo` for integers");
}

Value commonOfArguments(const Call& call) {
  Values operands = *call["arrays_and_dtypes"].items();
  for (Value& operand : operands) {
    if (operand.is<Type>() || operand.is<std::string>())
      operand = Tensor(call.graph->integer(toDType(operand), 0));
  }
  return Type{resultType(operands)};
}

}  // namespace

std::optional<Value> limitOf(Graph& graph, DType dtype, std::string_view name) {
  if (name == "bits") return dtype.bits();
  if (dtype.isInteger()) {
    const Integer beyond = Integer{1} << (dtype.bits() - (dtype.isSigned() ? 1 : 0));
    if (name == "max") return beyond - 1;
    if (name == "min") return dtype.isSigned() ? -beyond : 0;
    return std::nullopt;
  }
  const auto number = [&](double value) { return Tensor(graph.real(dtype, value)); };
  if (name == "max") return number(largestFloat(dtype));
  if (name == "min") return number(-largestFloat(dtype));
  if (name == "eps") return number(epsilonOf(dtype));
  if (name == "tiny" || name == "smallest_normal") return number(smallestNormal(dtype));
  if (name == "smallest_subnormal") return number(decodeFloat(dtype.scalar, 1));
  return std::nullopt;
}

void defineDTypes(Library& library) {
  for (const auto& [path, scalar] : kNames) {
    library.defineConstant(path, Type{{scalar}});
    if (scalar != Bool) library.defineConstant("builtins." + DType{scalar}.name(), Type{{scalar}});
  }
  library.defineConstant("numpy.newaxis", None());
  library.define("numpy.dtype", "dtype", [](const Call& call) { return Type{toDType(call["dtype"])}; });
  library.define("numpy.result_type", "*arrays_and_dtypes", commonOfArguments);
  for (const char* path : {"numpy.finfo", "ml_dtypes.finfo"})
    library.define(path, "dtype", [](const Call& call) { return limits(call, true); });
  library.define("numpy.iinfo", "dtype", [](const Call& call) { return limits(call, false); });
  library.define("ndarray.view", "a dtype?", view);
}

}  // namespace ks::frontend
