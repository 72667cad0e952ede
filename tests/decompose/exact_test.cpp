// The exact rules of `decompose`: compiled code must give the bits that the interpreter gives for the op
// itself.
#include <cmath>

#include "eval/check.h"
#include "eval/interpreter.h"
#include "ir/build.h"
#include "ir/floats.h"
#include "ir/walk.h"
#include "tests/decompose/harness/samples.h"
#include "tests/decompose/machines.h"

namespace ks::test {
namespace {

using enum Scalar;
constexpr std::array kNarrowFloats{F16, BF16, F8E4M3, F8E5M2};

void checkExact(Machine& machine, const std::vector<Array>& inputs, const Formula& formula) {
  const std::vector<Array> expected = orThrow(interpret(programOf(inputs, formula), argumentsOf(inputs)));
  const Comparison comparison = compareBits(machine.compute(inputs, formula), expected);
  std::string arguments;
  for (const Array& input : comparison.first ? inputs : std::vector<Array>()) {
    const int64_t at = comparison.first->at[0];
    arguments +=
        input.dtype.isFloat() ? fmt::format(" {:a}", input.real(at)) : fmt::format(" {}", input.integer(at));
  }
  INFO(inputs[0].dtype.name() << arguments << ": " << comparison.message);
  CHECK(comparison.ok);
}

/// Each op, on as many of the inputs as it takes.
Formula eachOf(std::vector<Op> ops) {
  return [ops = std::move(ops)](Nodes x) {
    std::vector<Node> results;
    for (const Op op : ops) results.push_back(apply(op, x.first(info(op).minSources)));
    return results;
  };
}

Array everyValueOf(Scalar type) {
  Array array(bitsOf({type}), {int64_t{1} << DType{type}.bits()});
  for (int64_t i = 0; i < array.size(); ++i) array.setInteger(i, i);
  array.dtype = {type};
  return array;
}

/// The midpoints between the values of a narrow float, and the wide floats on both sides of them.
Array tiesOf(Scalar narrow, DType wide) {
  const uint64_t last = encodeFloat(narrow, highestFloat(narrow));
  const uint64_t stride = DType{narrow}.bits() == 8 ? 1 : 31;
  Array bits(bitsOf(wide), {static_cast<int64_t>(last / stride * 3)});
  for (int64_t i = 0; i < bits.size(); ++i) {
    const uint64_t below = last - 1 - i / 3 * stride;
    const double low = decodeFloat(narrow, below);
    const double high = decodeFloat(narrow, below + 1);
    const double tie = low + (std::isinf(high) ? low - decodeFloat(narrow, below - 1) : high - low) / 2;
    bits.setInteger(i, static_cast<int64_t>(encodeFloat(wide.scalar, i % 2 == 0 ? tie : -tie)) + i % 3 - 1);
  }
  bits.dtype = wide;
  return bits;
}

Formula castsTo(std::vector<Scalar> types) {
  return [types = std::move(types)](Nodes x) {
    std::vector<Node> results;
    for (const Scalar type : types) results.push_back(cast(x[0], type));
    return results;
  };
}

TEST_CASE("integer ops are spelled out exactly") {
  const std::string_view kind = GENERATE("cpu", "ptx-sim", "vulkan");
  CAPTURE(kind);
  Machine machine = machineFor(kind);
  // A software Vulkan driver is slow to compile.
  for (const Scalar type :
       kind == "vulkan" ? std::vector{I8, I32, U64} : std::vector{I8, U16, I32, U32, I64, U64}) {
    checkExact(machine, samplesFor(Op::BitInsert, {type}, 1024),
               eachOf({Op::Popcount, Op::Clz, Op::BitReverse, Op::FindMsb, Op::MulHi, Op::BitExtract,
                       Op::BitInsert, Op::Pow, Op::Sign, Op::Square, Op::Gt, Op::Ge}));
  }
  checkExact(machine, samplesFor(Op::Threefry, kU64, 256), eachOf({Op::Threefry}));
  checkExact(machine, samplesFor(Op::Dot4, kI32, 512), [](Nodes x) {
    const Node a = bitcast(x[0], U32);
    const Node b = bitcast(x[1], U32);
    return std::vector{apply(Op::Dot4, x), apply(Op::Dot4, {a, x[1], x[2]}),
                       apply(Op::Dot2Lo, {x[0], b, x[2]}), apply(Op::Dot2Hi, {a, b, bitcast(x[2], U32)})};
  });
}

TEST_CASE("an integer power with a constant or a small exponent needs no branch") {
  Machine machine("cpu");
  const std::vector<Array> inputs = samplesFor(Op::Pow, kI64, 256);
  const auto powers = [](Nodes x) {
    const auto constant = [&](int64_t value) { return x[0].graph().integer(kI64, value); };
    std::vector results{apply(Op::Pow, {x[0], apply(Op::And, {x[1], constant(7)})})};
    for (const int exponent : {0, 2, 39, 1000, -1, -2})
      results.push_back(apply(Op::Pow, {x[0], constant(exponent)}));
    return results;
  };
  checkExact(machine, inputs, powers);
  CHECK_FALSE(std::ranges::contains(topologicalOrder(machine.lowered(programOf(inputs, powers)).root),
                                    Op::DefineReg, &Node::op));
}

TEST_CASE("a quotient by an odd constant has the divider's bits, also among the denormals") {
  Machine machine("cpu");
  const auto quotients = [](Nodes x) {
    std::vector<Node> results;
    for (const double divisor : {3, 7, 255, 65535, 6})
      results.push_back(apply(Op::FDiv, {x[0], x[0].graph().real(x[0].dtype(), divisor)}));
    return results;
  };
  for (const DType dtype : {kF32, kF64}) {
    checkExact(machine, samplesFor(Op::Sqrt, dtype, 1 << 15), quotients);
    Array denormals(bitsOf(dtype), {1 << 17});
    for (int64_t i = 0; i < denormals.size(); ++i) denormals.setInteger(i, i);
    denormals.dtype = dtype;
    checkExact(machine, {denormals}, quotients);
    const Program lowered = machine.lowered(programOf({denormals}, quotients));
    CHECK(std::ranges::contains(topologicalOrder(lowered.root), Op::MulAcc, &Node::op) ==
          hostTarget().hasFma);
  }
}

TEST_CASE("compiled Threefry gives the known answers of Random123") {
  const auto words = [](std::array<uint64_t, 3> values) {
    Array array(kU64, {3});
    for (int i = 0; i < 3; ++i) array.setInteger(i, static_cast<int64_t>(values[i]));
    return array;
  };
  const std::vector inputs{words({0, ~uint64_t{0}, 0x85a308d3'243f6a88}),
                           words({0, ~uint64_t{0}, 0x03707344'13198a2e})};
  CHECK(Machine("cpu").compute(inputs, eachOf({Op::Threefry}))[0] ==
        words({0x99ba4efe'6b200159, 0xbb002be7'1cb996fc, 0x483df7a0'c4923a9c}));
}

TEST_CASE("fmod, mulacc and the other float ops are exact, with FMA or without") {
  const std::string_view kind = GENERATE("cpu", "x86-64-v2");
  CAPTURE(kind);
  Machine machine = machineFor(kind);
  for (const DType dtype : {kF32, kF64}) {
    checkExact(
        machine, samplesFor(Op::FMod, dtype, 1 << 15),
        eachOf({Op::FMod, Op::CopySign, Op::Sign, Op::Square, Op::Rsqrt, Op::Reciprocal, Op::Gt, Op::Ge}));
    checkExact(machine, samplesFor(Op::MulAcc, dtype, 1 << 17), eachOf({Op::MulAcc}));
  }
}

TEST_CASE("trunc, round and fmod of large numbers are exact on Vulkan") {
  Machine machine = machineFor("vulkan");
  for (const DType dtype : {kF32, kF64}) {
    std::vector<Array> inputs = samplesFor(Op::FMod, dtype, 1 << 14);
    for (Array& input : inputs) {  // No remainder may be a denormal.
      for (int64_t i = 0; i < input.size(); ++i) {
        if (std::abs(input.real(i)) < 0x1p-100) input.setReal(i, 0);
      }
    }
    checkExact(machine, inputs, eachOf({Op::Trunc, Op::Round, Op::FMod}));
  }
}

TEST_CASE("an emulated FMA rounds a denormal result only once") {
  // The product lies just under half of the smallest denormal, by less than 53 digits can show.
  const auto filled = [](double even, double odd) {
    Array array(kF64, {2});
    array.setReal(0, even);
    array.setReal(1, odd);
    return array;
  };
  Machine machine = machineFor("x86-64-v2");
  checkExact(machine,
             {filled(0x1.00000004p-500, -0x1.00000004p-500), filled(0x0.fffffffcp-575, 0x0.fffffffcp-575),
              filled(0x3p-1074, 0x5p-1074)},
             eachOf({Op::MulAcc}));
}

TEST_CASE("casts to and from narrow floats round once") {
  const std::string_view kind = GENERATE("cpu", "x86-64-v2", "vulkan");
  CAPTURE(kind);
  Machine machine = machineFor(kind);
  for (const Scalar narrow : kNarrowFloats) {
    // A bf16 denormal is an f32 denormal, which Vulkan may flush in any further cast.
    const bool flushes = kind == "vulkan" && narrow == BF16;
    checkExact(
        machine, {everyValueOf(narrow)},
        castsTo(flushes ? std::vector{F32, F16, I32} : std::vector{F32, F64, F16, F8E4M3, I32, U8, Bool}));
    checkExact(machine, {tiesOf(narrow, kF32)}, castsTo({narrow}));
    if (!flushes) checkExact(machine, {tiesOf(narrow, kF64)}, castsTo({narrow}));
  }
  for (const DType from : {kF32, kI32, kU64})
    checkExact(machine, samplesFor(Op::Cast, from, 4096), castsTo({std::from_range, kNarrowFloats}));
  checkExact(machine, samplesFor(Op::Cast, kF64, 4096), castsTo({F16, F8E4M3, F8E5M2}));
}

TEST_CASE("arithmetic on narrow floats rounds after every op") {
  Machine machine("cpu");
  for (const Scalar narrow : kNarrowFloats) {
    checkExact(machine, samplesFor(Op::MulAcc, {narrow}, 8192), [](Nodes x) {
      std::vector<Node> results = eachOf(
          {Op::Sub, Op::FDiv, Op::Rsqrt, Op::Min, Op::Gt, Op::Sign, Op::FMod, Op::CopySign, Op::MulAcc})(x);
      results.push_back(x[0] * x[1] + x[2]);
      results.push_back(apply(Op::Floor, {apply(Op::Max, {x[0], x[1]})}) * x[2]);
      return results;
    });
  }
}

TEST_CASE("a value that a narrow float holds is not rounded to it between two ops") {
  const std::vector inputs(2, Array(kF16, {1}));
  const Program program = Machine("interp", "sm_80").lowered(programOf(inputs, [](Nodes x) {
    return std::vector{apply(Op::Neg, {apply(Op::Max, x)}) * x[0]};
  }));
  const auto rounds = [](Node node) { return node.is(Op::Cast) && node.dtype() == kF16; };
  CHECK(std::ranges::count_if(topologicalOrder(program.root), rounds) == 1);
}

}  // namespace
}  // namespace ks::test
