// The transcendental functions in compiled code, against the C library in a wider type.
#include <algorithm>
#include <cmath>

#include "ir/build.h"
#include "ir/floats.h"
#include "ir/nest.h"
#include "ir/walk.h"
#include "tests/decompose/harness/references.h"
#include "tests/decompose/harness/samples.h"
#include "tests/decompose/machines.h"

namespace ks::test {
namespace {

constexpr int64_t kSamples = 1 << 14;

Formula formulaOf(Op op) {
  return [op](Nodes x) { return std::vector{apply(op, x)}; };
}

Array arrayOf(DType dtype, const std::vector<double>& values) {
  Array array(dtype, {std::ssize(values)});
  for (int64_t i = 0; i < array.size(); ++i) array.setReal(i, values[i]);
  return array;
}

const Function& functionOf(Op op) { return *std::ranges::find(transcendentals(), op, &Function::op); }

void checkWithin4(const Function& function, const std::vector<Array>& inputs, const Array& results,
                  double tiny = 0) {
  const Worst worst = worstOf(function, inputs, results, tiny);
  INFO(info(function.op).name << " of " << results.dtype.name() << " at " << std::hexfloat << worst.a << ", "
                              << worst.b);
  CHECK(worst.ulps <= 4);
}

/// Below this, a device that flushes denormals need not be right. docs/accuracy.md names these functions.
double flushedBelow(Op op, DType dtype) {
  const double lowestNormal = std::ldexp(1, 1 - formatOf(dtype.scalar).bias());
  if (op == Op::LogAddExp) return lowestNormal * 0x1p54;
  return op == Op::Erf || op == Op::Atan2 || op == Op::Hypot ? lowestNormal * 0x1p24 : 0;
}

TEST_CASE("each transcendental function is within 4 ULP, and has C's special values") {
  const std::string_view kind = GENERATE("cpu", "x86-64-v2", "vulkan");
  CAPTURE(kind);
  Machine machine = machineFor(kind);
  for (const Function& function : transcendentals()) {
    for (const DType dtype : {kF32, kF64}) {
      const std::vector<Array> inputs = samplesFor(function.op, dtype, kSamples);
      checkWithin4(function, inputs, machine.compute(inputs, formulaOf(function.op))[0],
                   kind == "vulkan" ? flushedBelow(function.op, dtype) : 0);
    }
  }
}

/// The program as the worst driver that Vulkan allows would run it: no FMA fuses, and every quotient and
/// root is two floats further off.
Program onCarelessDriver(Program program, int error) {
  Graph& graph = *program.graph;
  NodeMap<Node> done;
  for (const Node node : topologicalOrder(program.root)) {
    std::vector<Node> sources;
    for (const Node source : node.sources()) sources.push_back(done.get(source));
    Node result = node.is(Op::MulAcc) ? sources[0] * sources[1] + sources[2] : graph.copy(node, sources);
    if (node.is(Op::FDiv) || node.is(Op::Sqrt)) {
      const Node size = apply(Op::Abs, {result});
      const Node isNormal = apply(Op::And, {apply(Op::Lt, {graph.real(kF32, 0x1p-126), size}),
                                            apply(Op::Lt, {size, graph.real(kF32, 0x1p127)})});
      result = where(isNormal,
                     bitcast(bitcast(result, Scalar::I32) + graph.integer(kI32, error), Scalar::F32), result);
    }
    done[node] = result;
  }
  program.root = done.get(program.root);
  program.kernels = linearOrder(program.root);
  return program;
}

TEST_CASE("the f32 functions need no f64, no fused FMA and no exact division on Vulkan") {
  Machine machine("interp", "vulkan");
  for (const Function& function : transcendentals()) {
    const std::vector<Array> inputs = samplesFor(function.op, kF32, 4096);
    const Program program = machine.lowered(programOf(inputs, formulaOf(function.op)));
    CHECK_FALSE(std::ranges::contains(topologicalOrder(program.root), kF64, &Node::dtype));
    for (const int error : {-2, 2}) {
      machine.compile(onCarelessDriver(program, error));
      checkWithin4(function, inputs, machine.run(inputs)[0], flushedBelow(function.op, kF32));
    }
  }
}

TEST_CASE("results that a float holds come out exactly") {
  struct Known {
    Op op;
    std::vector<std::vector<double>> arguments;
    std::vector<double> results;
  };
  const std::vector<Known> cases{
      {Op::Exp, {{0, -INFINITY}}, {1, 0}},
      {Op::Exp2, {{0, 3, -7, 127, -149}}, {1, 8, 0x1p-7, 0x1p127, 0x1p-149}},
      {Op::Expm1, {{-INFINITY}}, {-1}},
      {Op::Log2, {{8, 0x1p-140}}, {3, -140}},
      {Op::Log10, {{10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e10}}, {1, 2, 3, 4, 5, 6, 7, 10}},
      {Op::Cos, {{0}}, {1}},
      {Op::Cosh, {{0}}, {1}},
      {Op::Tanh, {{INFINITY, -50}}, {1, -1}},
      {Op::Erf, {{INFINITY, -7}}, {1, -1}},
      {Op::Pow, {{2, 10, 3, -5, 7, 9, 6}, {10, 2, 13, 3, 1, 0.5, 5}}, {1024, 100, 1594323, -125, 7, 3, 7776}},
      {Op::Hypot, {{3, 0x5p120, 0x3p-140}, {4, 0xcp120, 0x4p-140}}, {5, 0xdp120, 0x5p-140}},
  };
  Machine machine("cpu");
  for (const Known& known : cases) {
    for (const DType dtype : {kF32, kF64}) {
      CAPTURE(info(known.op).name, dtype.name());
      std::vector<Array> inputs;
      for (const std::vector<double>& values : known.arguments) inputs.push_back(arrayOf(dtype, values));
      CHECK(machine.compute(inputs, formulaOf(known.op))[0] == arrayOf(dtype, known.results));
    }
  }
}

TEST_CASE("logaddexp keeps its digits where long double has lost them") {
  // The right answers were worked out with 80 decimal digits.
  const std::vector inputs{arrayOf(kF64, {-0x1.a7f741d143323p-5, -0x1.b7ef8c03bde91p-1}),
                           arrayOf(kF64, {-0x1.7e56db63b16e8p+1, -0x1.19fb3c18c10c7p-1})};
  const Array results = Machine("cpu").compute(inputs, formulaOf(Op::LogAddExp))[0];
  CHECK(ulps(kF64, results.real(0), 0x1.5d981736036a5p-46) <= 4);
  CHECK(ulps(kF64, results.real(1), 0x1.5f8f5ade478bap-41) <= 4);
}

TEST_CASE("pow with a constant is within 4 ULP too") {
  Machine machine("cpu");
  const std::vector<Array> x = samplesFor(Op::Exp2, kF32, kSamples);
  const std::vector<double> constants{0, 1, 2, 3, 4, -1, 0.5, 2.2, -3};
  const std::vector<Array> results = machine.compute(x, [&](Nodes inputs) {
    const auto constant = [&](double value) { return inputs[0].graph().real(kF32, value); };
    std::vector<Node> powers;
    for (const double exponent : constants) powers.push_back(apply(Op::Pow, {inputs[0], constant(exponent)}));
    powers.push_back(apply(Op::Pow, {constant(2), inputs[0]}));
    return powers;
  });
  const auto filled = [](double value) { return arrayOf(kF32, std::vector(kSamples, value)); };
  for (size_t i = 0; i < constants.size(); ++i)
    checkWithin4(functionOf(Op::Pow), {x[0], filled(constants[i])}, results[i]);
  checkWithin4(functionOf(Op::Pow), {filled(2), x[0]}, results.back());
}

TEST_CASE("a lane's result does not depend on whether its neighbours take the long path") {
  Machine machine("cpu");
  std::vector<double> angles(64);
  for (size_t i = 0; i < angles.size(); ++i) angles[i] = 100.0 * static_cast<double>(i);
  const Array alone = machine.compute({arrayOf(kF32, angles)}, formulaOf(Op::Tan))[0];
  for (size_t i = 0; i < angles.size(); i += 2) angles[i] = 1e30;
  const Array mixed = machine.run({arrayOf(kF32, angles)})[0];
  for (int64_t i = 1; i < alone.size(); i += 2) CHECK(alone.real(i) == mixed.real(i));
}

int64_t instructionsOf(const Machine& machine, Op op) {
  // A bitcast is no instruction, and a negation becomes part of its FMA.
  const auto costs = [](Node node) {
    return isElementwise(node.op()) && !node.is(Op::Bitcast) && !node.is(Op::Neg);
  };
  const std::vector<Array> inputs(info(op).minSources, Array(kF32, {1}));
  return std::ranges::count_if(topologicalOrder(machine.lowered(programOf(inputs, formulaOf(op))).root),
                               costs);
}

TEST_CASE("the f32 exp and tanh are short") {
  const Machine machine("interp", "x86-64-v3");
  // Each side of the clamp is a comparison and a choice here, and one instruction in the end.
  CHECK(instructionsOf(machine, Op::Exp) == 16 + 2);
  CHECK(instructionsOf(machine, Op::Tanh) == 15 + 2);
}

TEST_CASE("fast math makes functions shorter, and keeps them close for ordinary arguments") {
  const Machine careful("cpu");
  Machine fast("cpu", {}, true);
  const Array x = arrayOf(kF32, {0.001, 0.3, 1, 1.7, 5, 30});
  for (const Op op : {Op::Log, Op::Log1p, Op::Sin, Op::Tan, Op::Pow, Op::Atan2, Op::Hypot, Op::LogAddExp}) {
    CAPTURE(info(op).name);
    CHECK(instructionsOf(fast, op) < instructionsOf(careful, op));
    std::vector<Array> inputs{x, arrayOf(kF32, {0.25, 2, -3, 1.5, 0.7, -0.4})};
    inputs.resize(info(op).minSources);
    checkWithin4(functionOf(op), inputs, fast.compute(inputs, formulaOf(op))[0]);
  }
}

}  // namespace
}  // namespace ks::test
