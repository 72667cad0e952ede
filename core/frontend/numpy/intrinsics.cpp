/// The `ks.` functions that are one op, for which NumPy has no name. python/kernelscope.py defines them too.
#include <array>

#include <fmt/format.h>

#include "frontend/numpy/conversion.h"
#include "frontend/numpy/ufuncs.h"

namespace ks::frontend {
namespace {

constexpr auto kUfuncs = std::to_array<Ufunc>({
    {"rsqrt", 1, Domain::Float, direct<Op::Rsqrt>},
    {"fma", 3, Domain::Float, direct<Op::MulAcc>},
    {"popcount", 1, Domain::Whole, direct<Op::Popcount>},
    {"clz", 1, Domain::Whole, direct<Op::Clz>},
    {"bit_reverse", 1, Domain::Whole, direct<Op::BitReverse>},
    {"find_msb", 1, Domain::Whole, direct<Op::FindMsb>},
    {"mul_hi", 2, Domain::Whole, direct<Op::MulHi>},
});

/// An op on all the arguments, each wrapped into one dtype.
Value onWords(const Call& call, Op op, DType dtype) {
  std::vector<Node> operands;
  for (const Value& value : call.values) {
    if (!dtypeOf(value).isInteger())
      refuse(fmt::format("`{}` works on integers, not on {}", call.function->name, kindOf(value)));
    const auto* integer = value.as<Integer>();
    operands.push_back(integer != nullptr ? call.graph->integer(dtype, static_cast<int64_t>(*integer))
                                          : toArray(*call.graph, value, dtype));
  }
  return Tensor(elementwise(op, operands));
}

/// The dtype of each operand says whether its parts have a sign, so none is converted.
Value packedDot(const Call& call, Op op) {
  const auto packed = [&](std::string_view name) {
    const DType dtype = dtypeOf(call[name]);
    if (dtype == kI32 || dtype == kU32) return call.array(name);
    refuse(
        fmt::format("`{}` of `{}` must be i32 or u32, not {}", name, call.function->name, kindOf(call[name])),
        "pack bytes with `.view(np.int32)`, or write `np.uint32(...)`");
  };
  const Node a = packed("a");
  const Node b = packed("b");
  const DType sum = a.dtype().isSigned() || b.dtype().isSigned() ? kI32 : kU32;
  return Tensor(
      elementwise(op, {a, b, call["c"].is<Integer>() ? toArray(*call.graph, call["c"], sum) : packed("c")}));
}

}  // namespace

void defineIntrinsics(Library& library) {
  defineUfuncs(library, "kernelscope", kUfuncs);
  library.define("kernelscope.threefry", "counter key",
                 [](const Call& call) { return onWords(call, Op::Threefry, kU64); });
  library.define("kernelscope.bit_extract", "x position length",
                 [](const Call& call) { return onWords(call, Op::BitExtract, dtypeOf(call["x"])); });
  library.define("kernelscope.bit_insert", "x field position length",
                 [](const Call& call) { return onWords(call, Op::BitInsert, dtypeOf(call["x"])); });
  for (const Op op : {Op::Dot4, Op::Dot2Lo, Op::Dot2Hi}) {
    library.define(fmt::format("kernelscope.{}", info(op).name), "a b c=0",
                   [op](const Call& call) { return packedDot(call, op); });
  }
}

}  // namespace ks::frontend
