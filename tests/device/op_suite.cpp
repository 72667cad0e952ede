#include "tests/device/op_suite.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "tests/device/programs.h"

namespace ks::test {
namespace {

using enum Scalar;
constexpr std::array kScalars{Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64};

template <typename Float>
std::vector<double> specialReals() {
  using Limits = std::numeric_limits<Float>;
  std::vector<double> values{Limits::quiet_NaN()};
  // Ties, and both sides of the limits of integer types.
  for (const double value : std::initializer_list<double>{0.0,
                                                          0.1,
                                                          0.5,
                                                          1.0,
                                                          1.5,
                                                          2.5,
                                                          127.5,
                                                          129.0,
                                                          255.5,
                                                          256.0,
                                                          32768.0,
                                                          65536.0,
                                                          0x1p23 + 1,
                                                          0x1p31 - 128,
                                                          0x1p31,
                                                          0x1p32,
                                                          0x1p63,
                                                          0x1p64,
                                                          Limits::denorm_min(),
                                                          Limits::min(),
                                                          Limits::max(),
                                                          Limits::infinity()}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

std::vector<int64_t> specialIntegers(DType dtype) {
  if (dtype.isBool()) return {0, 1};
  const auto top = static_cast<int64_t>(uint64_t{1} << (dtype.bits() - 1));
  // The last one rounds differently if it reaches f32 by way of f64.
  return {0,
          1,
          -1,
          2,
          -2,
          3,
          7,
          -7,
          100,
          dtype.bits() - 1,
          dtype.bits(),
          top,
          ~top,
          top + 1,
          0x5555'5555'5555'5555,
          (1 << 24) + 1,
          (int64_t{1} << 60) + (int64_t{1} << 36) + 1};
}

Array specialValues(DType dtype) {
  const std::vector<double> reals = dtype == kF32 ? specialReals<float>() : specialReals<double>();
  const std::vector<int64_t> integers = specialIntegers(dtype);
  Array values(dtype, {dtype.isFloat() ? std::ssize(reals) : std::ssize(integers)});
  for (int64_t i = 0; i < values.size(); ++i) {
    dtype.isFloat() ? values.setReal(i, reals[i]) : values.setInteger(i, integers[i]);
  }
  return values;
}

void copyElement(Array& to, int64_t position, const Array& from, int64_t source) {
  const int64_t bytes = to.dtype.bytes();
  std::copy_n(from.bytes.begin() + (source * bytes), bytes, to.bytes.begin() + (position * bytes));
}

/// `a` and `b` hold every pair of the values.
Arguments pairsOf(const Array& values, int64_t length) {
  Arguments arguments;
  for (const char* name : {"a", "b", "c"}) arguments.inputs[name] = Array(values.dtype, {length});
  const int64_t count = values.size();
  for (int64_t i = 0; i < length; ++i) {
    copyElement(arguments.inputs["a"], i, values, i % count);
    copyElement(arguments.inputs["b"], i, values, i / count % count);
    copyElement(arguments.inputs["c"], i, values, (i + (i / count * 7)) % count);
  }
  return arguments;
}

bool reachesRenderer(Op op, DType dtype) {
  if (std::ranges::contains(std::array{Op::Exp, Op::Log, Op::Tanh, Op::IDiv, Op::Mod}, op)) return false;
  if (op == Op::Max || op == Op::Min) return dtype.isInteger();
  return isElementwise(op) && info(op).typing != Typing::Own;
}

Node constantOf(Graph& graph, DType dtype, const Array& values, int64_t i) {
  return dtype.isFloat() ? graph.real(dtype, values.real(i)) : graph.integer(dtype, values.integer(i));
}

/// The second operand, within what the passes promise a renderer.
Node safeOperand(Op op, Node b, const OpSuite& suite) {
  const auto constant = [&](int64_t value) { return b.graph().integer(b.dtype(), value); };
  if (op == Op::TDiv || op == Op::TMod) {
    const Node unsafe = apply(Op::Or, {apply(Op::Eq, {b, constant(0)}), apply(Op::Eq, {b, constant(-1)})});
    return where(unsafe, constant(5), b);
  }
  const bool masks = (op == Op::Shl || op == Op::Shr) && !suite.wideShifts;
  return masks ? apply(Op::And, {b, constant(b.dtype().bits() - 1)}) : b;
}

std::vector<Node> casesOf(Node a, Node b, Node c, const Array& values, const OpSuite& suite) {
  Graph& graph = a.graph();
  const DType dtype = a.dtype();
  std::vector<Node> cases{where(apply(Op::Lt, {a, b}), b, c)};
  for (const OpInfo& row : allOps()) {
    if (!reachesRenderer(row.op, dtype)) continue;
    std::vector<Node> sources{a, b, c};
    sources.resize(row.minSources);
    if (!checkNode(row.op, isComparison(row.op) ? dtype.withScalar(Bool) : dtype, sources)) continue;
    if (sources.size() > 1) sources[1] = safeOperand(row.op, b, suite);
    cases.push_back(apply(row.op, Nodes(sources)));
  }
  for (const Scalar other : kScalars) {
    if (other == dtype.scalar) continue;
    cases.push_back(cast(a, other));
    if (checkNode(Op::Bitcast, dtype.withScalar(other), {&a, 1})) cases.push_back(bitcast(a, other));
  }
  const Node index = dtype.isInteger() ? cast(cast(a, I32), Index) : Node();
  if (index) cases.push_back(cast((index * index) - graph.integer(index.dtype(), 3), I64));
  Node constants = c;  // Each value picks the next one, written as a constant.
  for (int64_t i = 0; i + 1 < values.size(); ++i) {
    const Node matches = apply(Op::Eq, {a, constantOf(graph, dtype, values, i)});
    if (suite.denormals || !dtype.isFloat() || std::abs(values.real(i)) >= 0.1) {
      constants = where(matches, constantOf(graph, dtype, values, i + 1), constants);
    }
  }
  cases.push_back(constants);
  return cases;
}

bool isDenormal(const Array& array, int64_t i) {
  const double value = array.real(i);
  return (array.dtype == kF32 ? std::fpclassify(static_cast<float>(value)) : std::fpclassify(value)) ==
         FP_SUBNORMAL;
}

bool isExtreme(const Array& array, int64_t i) {
  const double size = std::abs(array.real(i));
  return !(size > 1e-30 && size < 1e30);
}

/// Describes the first element that is wrong, if any is.
std::string firstDifference(const Array& got, const Array& expected, const Arguments& arguments, bool inexact,
                            const OpSuite& suite) {
  const std::array<const Array*, 4> involved{&arguments.inputs.at("a"), &arguments.inputs.at("b"),
                                             &arguments.inputs.at("c"), &expected};
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double x = got.real(i);
    const double y = expected.real(i);
    const bool sameReal = (x == y && std::signbit(x) == std::signbit(y)) || (std::isnan(x) && std::isnan(y));
    if (got.dtype.isFloat() ? sameReal : got.integer(i) == expected.integer(i)) continue;
    const auto any = [&](auto holds) {
      return std::ranges::any_of(involved, [&](auto* of) { return holds(*of, i); });
    };
    if (!suite.denormals && any(isDenormal)) continue;
    const double scale = std::max(std::abs(y), std::abs(involved[2]->real(i)));  // A mulacc may cancel.
    if (inexact && (any(isExtreme) || std::abs(x - y) <= 4 * std::numeric_limits<float>::epsilon() * scale))
      continue;
    return fmt::format("a = {}, b = {}, c = {}: got {}, expected {}", involved[0]->real(i),
                       involved[1]->real(i), involved[2]->real(i), x, y);
  }
  return "";
}

void checkDType(Device& device, const Target& target, DType dtype, const OpSuite& suite) {
  const Array values = specialValues(dtype);
  const int64_t steps = ((values.size() * values.size()) + suite.lanes - 1) / suite.lanes;
  const int64_t length = steps * suite.lanes;
  ProgramBuilder build(target);
  const std::array inputs{build.input("a", dtype, length), build.input("b", dtype, length),
                          build.input("c", dtype, length)};
  const AxisKind kind = target.isGpu() ? AxisKind::Grid : AxisKind::Thread;

  // Each case is a kernel, with a range of its own in place of this one.
  const Node step = build.graph().range("step", build.i32(steps), kind);
  const Node offset = step * build.i32(suite.lanes);
  const auto operand = [&](int which) { return build.load(inputs[which], offset, suite.lanes); };
  const std::vector<Node> cases = casesOf(operand(0), operand(1), operand(2), values, suite);
  std::vector<Node> stores;
  for (int number = 0; const Node value : cases) {
    const std::string name = fmt::format("{}_{}", info(value.op()).name, number++);
    const Node out = build.buffer("out_" + name, value.dtype().element(), length);
    stores.push_back(build.store(out, offset, value));
    if (suite.oneKernel) continue;
    const Node own = build.graph().range("i_" + name, step[0], kind);
    build.output(out, name, build.end(substitute(stores.back(), {{step, own}}), own));
  }
  if (suite.oneKernel) {
    for (const Node store : stores) build.output(store[0], "all", build.end(build.group(stores), step));
  }
  const Program program = build.finish();
  const Arguments arguments = pairsOf(values, length);
  const std::vector<Array> got = must(device.execute(program, must(render(program)), arguments));
  const std::vector<Array> expected = must(interpret(program, arguments));
  for (size_t i = 0; i < cases.size(); ++i) {
    INFO(info(cases[i].op()).name << " from " << dtype.name() << " to " << cases[i].dtype().name()
                                  << ", case " << i);
    const bool inexact = std::ranges::contains(suite.inexact, cases[i].op());
    CHECK_THAT(firstDifference(got[i], expected[i], arguments, inexact, suite), Catch::Matchers::Equals(""));
  }
}

}  // namespace

void checkOpSuite(Device& device, const Target& target, const OpSuite& suite) {
  for (const Scalar scalar : kScalars) checkDType(device, target, DType{scalar}, suite);
}

}  // namespace ks::test
