// The LLVM renderer, tested by running what it writes.

#include <algorithm>
#include <ranges>

#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include "tests/device/memory_suite.h"
#include "tests/device/op_suite.h"
#include "tests/device/programs.h"
#include "tests/device/special_values.h"

using namespace ks;
using namespace ks::test;

namespace {

/// The host, and on x86 also a target without masked loads.
std::vector<Target> runnableTargets() {
  std::vector<Target> targets{hostTarget()};
  if (targets[0].family == Family::X86) targets.push_back(must(findTarget("x86-64-v2")));
  return targets;
}

/// c = a @ b for one tile of rows x (vectors * lanes), with `depth` bound at run time.
Program tileProgram(const Target& target, int rows, int vectors, int lanes) {
  ProgramBuilder build(target);
  Graph& graph = build.graph();
  const int columns = vectors * lanes;
  const Node depth = build.size("depth", 4096);
  const Node a = build.input("a", kF32, depth * graph.index(rows));
  const Node b = build.input("b", kF32, depth * graph.index(columns));
  const Node c = build.buffer("c", kF32, int64_t{rows} * columns);
  const Node acc = build.memory(Op::DefineReg, "acc", kF32, graph.index(int64_t{rows} * columns));
  const Node k = graph.range("k", cast(depth, Scalar::I32));
  const auto forTile = [&](auto effect) {
    std::vector<Node> effects;
    for (int at = 0; at < rows * columns; at += lanes)
      effects.push_back(effect(build.i32(at), at / columns, at % columns));
    return build.group(effects);
  };
  const Node zero =
      forTile([&](Node at, int, int) { return build.store(acc, at, graph.real(kF32.withLanes(lanes), 0)); });
  const Node step = forTile([&](Node at, int row, int column) {
    const Node left = splat(build.load(a, (k * build.i32(rows)) + build.i32(row)), lanes);
    const Node right = build.load(b, (k * build.i32(columns)) + build.i32(column), lanes);
    return build.store(acc, at,
                       apply(Op::MulAcc, {left, right, build.load(build.after(acc, {zero, k}), at, lanes)}));
  });
  const Node sums = build.after(acc, {zero, build.end(step, k)});
  build.output(c, "tile",
               forTile([&](Node at, int, int) { return build.store(c, at, build.load(sums, at, lanes)); }));
  return build.finish();
}

Program transposeProgram(const Target& target, int size) {
  ProgramBuilder build(target);
  const Node x = build.input("x", kF32, int64_t{size} * size);
  const Node y = build.buffer("y", kF32, int64_t{size} * size);
  std::vector<Node> stores;
  for (int column = 0; column < size; ++column) {
    std::vector<Node> lanes;
    for (int at = 0; at < size * size; at += size)
      lanes.push_back(lane(build.load(x, build.i32(at), size), column));
    const Node vector = build.graph().make(Op::Vectorize, kF32.withLanes(size), lanes);
    stores.push_back(build.store(y, build.i32(int64_t{column} * size), vector));
  }
  build.output(y, "transpose", build.group(stores));
  return build.finish();
}

int64_t countLines(std::string_view text, std::string_view part) {
  return std::ranges::count_if(std::views::split(text, '\n'),
                               [&](auto line) { return std::string_view(line).contains(part); });
}

/// From the label of the first innermost loop to the branch back to it.
std::string innerLoop(const std::string& text) {
  const size_t start = text.find("Inner Loop Header");
  REQUIRE(start != std::string::npos);
  const size_t label = text.rfind("LBB", start);
  const size_t end = text.find(text.substr(label, text.find(':', label) - label) + '\n', start);
  return text.substr(start, end - start);
}

std::string assemblyOf(const Program& program) {
  return must(assembly(must(render(program)), targetOf(program)));
}

}  // namespace

TEST_CASE("every op gives the interpreter's result") { checkOpSuite(*must(openDevice("cpu")), hostTarget()); }

TEST_CASE("every op on vectors gives the interpreter's result") {
  checkOpSuite(*must(openDevice("cpu")), hostTarget(), {.lanes = 16, .polynomials = Polynomials::WideFloats});
}

TEST_CASE("every op on an odd number of lanes gives the interpreter's result on the oldest target") {
  checkOpSuite(*must(openDevice("cpu")), runnableTargets().back(),
               {.lanes = 3, .polynomials = Polynomials::None});
}

TEST_CASE("no op calls a library on a processor that cannot link it here") {
  for (const char* name : {"x86-64-v4", "neoverse-n1"}) {
    for (const Scalar scalar :
         {Scalar::U8, Scalar::I64, Scalar::U64, Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64}) {
      CAPTURE(name, DType{scalar}.name());
      const Program program =
          opProgram(must(findTarget(name)), {scalar}, {.lanes = 4, .polynomials = Polynomials::None});
      const std::string text = assemblyOf(must(lower(program)).program);
      CHECK(countLines(text, "\tcall") + countLines(text, "\tbl\t") == 0);
    }
  }
}

TEST_CASE("a shift that skipped decompose is no poison") {
  ProgramBuilder build;
  const Node x = build.load(build.input("x", specialValues(kI32)), build.i32(0), 16);
  for (const Op op : {Op::Shl, Op::Shr}) {
    for (const Scalar scalar : {Scalar::I32, Scalar::U32}) {
      const std::string name = fmt::format("{}_{}", info(op).name, DType{scalar}.name());
      const Node y = build.buffer(name, {scalar}, 16);
      const Node shifted = apply(op, {build.graph().integer({scalar, 16}, -77), bitcast(x, scalar)});
      build.output(y, name, build.store(y, build.i32(0), shifted));
    }
  }
  const Program program = build.finish();
  checkRuns(*must(openDevice("cpu")), program, randomArguments(program));
}

TEST_CASE("tables, branches and atomics give the interpreter's result") {
  checkMemorySuite(*must(openDevice("cpu", {.threads = 3})), hostTarget());
  for (const Program& program : memoryPrograms(must(findTarget("neoverse-n1")))) {
    CAPTURE(program.name);
    const std::string text = assemblyOf(program);
    CHECK(countLines(text, "\tbl\t") == 0);
  }
}

TEST_CASE("threads that fight over an atomic lose no update") {
  constexpr int64_t kTasks = 64;
  constexpr int64_t kSteps = 20'000;
  ProgramBuilder build;
  Graph& graph = build.graph();
  const Nest nest = build.nest("all", kTasks, kSteps);
  std::vector<Node> atomics;
  for (const DType dtype : {kI32, kU64, kF32, kF64}) {
    const Node total = build.buffer(dtype.name(), dtype, 1);
    const Node cleared =
        build.written(total, dtype.name(), build.store(total, build.i32(0), graph.integer(dtype, 0)));
    const Node always = apply(Op::Le, {build.i32(0), nest.counter});
    atomics.push_back(graph.make(Op::Atomic, dtype, {cleared, build.i32(0), graph.integer(dtype, 1), always},
                                 argOf(Update::Add, dtype.name())));
  }
  for (const Node atomic : atomics)
    build.output(memoryOf(atomic[0]), "count", build.end(build.group(atomics), nest));
  for (const Array& total : runLowered(*must(openDevice("cpu", {.threads = 4})), build.finish(), {})) {
    CHECK(total.real(0) == kTasks * kSteps);
  }
}

TEST_CASE("closed gates touch no memory, also next to a guard page") {
  const auto device = must(openDevice("cpu"));
  const DType dtype = GENERATE(kF32, kI64, kBool);
  const int lanes = GENERATE(1, 8);
  for (const Target& target : runnableTargets()) {
    CAPTURE(dtype.name(), lanes, target.name);
    // With its margins this is one page, which has a guard at both ends. The accesses reach into both.
    const int64_t length = (4096 - 2 * 256) / dtype.bytes();
    ProgramBuilder build(target);
    const Node x = build.input("x", dtype, length);
    const Node copy = build.buffer("copy", dtype, length);
    const Node padded = build.buffer("padded", dtype, 2 * length);
    const Node i = build.graph().range("i", build.i32(2 * length / lanes));
    const Node at = (i * build.i32(lanes)) - build.i32(256 / dtype.bytes() + 11);
    const Node each = lanes > 1 ? build.ramp(at, build.i32(1), lanes) : at;
    const Node gate = apply(Op::And, {apply(Op::Le, {splat(build.i32(0), lanes), each}),
                                      apply(Op::Lt, {each, splat(build.i32(length), lanes)})});
    const Node value = build.load(x, at, lanes, gate);
    const std::array stores{build.store(copy, at, value, gate),
                            build.store(padded, i * build.i32(lanes), value)};
    const Node effect = build.end(build.group(stores), i);
    build.output(copy, "gated", effect);
    build.output(padded, "gated", effect);
    const Program program = build.finish();
    checkRuns(*device, program, randomArguments(program));
  }
}

TEST_CASE("a gate on registers, a scalar gate on a vector, and an unsigned offset") {
  ProgramBuilder build;
  Graph& graph = build.graph();
  const Node x = build.input("x", kI32, 256);
  const Node y = build.buffer("y", kI32, 256);
  const Node i = graph.range("i", graph.integer(DType{Scalar::U8}, 64));
  const Node at = i * graph.integer(i.dtype(), 4);
  const Node held = build.memory(Op::DefineReg, "held", kI32, graph.index(4), {&i, 1});
  const Node value = build.load(x, at, 4, apply(Op::Ne, {i, graph.integer(i.dtype(), 7)}));
  const Node positive = apply(Op::Lt, {splat(build.i32(0), 4), value});
  const Node filled =
      build.after(held, {build.store(held, build.i32(0), build.ramp(lane(value, 1), lane(value, 2), 4))});
  const Node changed = build.after(filled, {build.store(filled, build.i32(0), value, positive)});
  const Node result = build.load(changed, build.i32(0), 4, apply(Op::Ne, {value, splat(build.i32(1), 4)}));
  build.output(y, "gates", build.end(build.store(y, at, result), i));
  const Program program = build.finish();
  checkRuns(*must(openDevice("cpu")), program, randomArguments(program));
}

TEST_CASE("one compiled kernel serves every size, on any number of threads") {
  // Each task reverses a row through its local memory; the second loop is empty in the first rows.
  ProgramBuilder build;
  Graph& graph = build.graph();
  const Node rows = build.size("rows");
  const Node width = build.size("width");
  const Node x = build.input("x", kF32, rows * width);
  const Node y = build.buffer("y", kF32, rows * width);
  const Node row = graph.range("row", rows, AxisKind::Thread);
  const Node local = build.memory(Op::DefineLocal, "line", kF32, width, {&row, 1});
  const Node i = graph.range("i", width);
  const Node fill = build.end(build.store(local, i, build.load(x, (row * width) + i)), i);
  const Node j = graph.range("j", width);
  const Node reversed = build.load(build.after(local, {fill}), width - j - graph.index(1));
  const Node write = build.end(build.store(y, (row * width) + j, reversed), j);
  const Node k = graph.range("k", apply(Op::Min, {row - graph.index(2), width}));
  const Node overwrite =
      build.end(build.store(build.after(y, {write}), (row * width) + k, cast(k, Scalar::F32)), k);
  build.output(y, "reverse", build.end(overwrite, row));
  const Program program = build.finish();

  const auto device = must(openDevice("cpu", {.threads = GENERATE(1, 2, 5)}));
  must(device->compile(program, must(render(program)), {}));
  for (const auto& [height, length] : {std::pair{3, 7}, {0, 4}, {1, 1}, {4, 0}, {301, 257}}) {
    CAPTURE(height, length);
    const Arguments arguments = randomArguments(program, {{"rows", height}, {"width", length}});
    must(device->upload(arguments, {}));
    must(device->run({}));
    checkSameAsInterpreter(must(device->download({})), program, arguments);
  }
}

TEST_CASE("any name makes a symbol of its own") {
  ProgramBuilder build;
  const Node x = build.input("größe\"\n", kF32, 4);
  for (const std::string name : {"memset", "a.b", "a_b", "a b", "0", "tasks", "llvm.trap"}) {
    const Node y = build.buffer(name + "%", kF32, 4);
    const Node i = build.graph().range(name + " ", build.i32(4));
    build.output(y, name, build.end(build.store(y, i, build.load(x, i) + cast(i, Scalar::F32)), i));
  }
  const Program program = build.finish();
  checkRuns(*must(openDevice("cpu")), program, randomArguments(program));
}

TEST_CASE("a register tile stays in registers") {
  const Program program = tileProgram(hostTarget(), 6, 2, 8);
  const auto device = must(openDevice("cpu"));
  for (const int64_t depth : {0, 37})
    checkRuns(*device, program, randomArguments(program, {{"depth", depth}}));

  const std::string avx2 = innerLoop(assemblyOf(tileProgram(must(findTarget("x86-64-v3")), 6, 2, 8)));
  INFO(avx2);
  CHECK(countLines(avx2, "vfmadd") == 12);
  CHECK(countLines(avx2, "vbroadcastss") == 6);
  CHECK(countLines(avx2, "vmov") == 2);
  CHECK(countLines(avx2, "%rsp") == 0);
  CHECK(countLines(avx2, "\t") <= 12 + 6 + 2 + 4);

  const std::string avx512 = innerLoop(assemblyOf(tileProgram(must(findTarget("sapphirerapids")), 6, 4, 16)));
  INFO(avx512);
  CHECK(countLines(avx512, "vfmadd") == 24);
  CHECK(countLines(avx512, "%rsp") == 0);

  const std::string neon = innerLoop(assemblyOf(tileProgram(must(findTarget("apple-m1")), 6, 4, 4)));
  INFO(neon);
  CHECK(countLines(neon, "fmla") == 24);
  CHECK(countLines(neon, "[sp") == 0);
}

TEST_CASE("a transpose is made of shuffles") {
  const auto device = must(openDevice("cpu"));
  for (const int size : {2, 3, 8, 16}) {
    const Program program = transposeProgram(hostTarget(), size);
    checkRuns(*device, program, randomArguments(program));
  }
  const std::string text = assemblyOf(transposeProgram(must(findTarget("x86-64-v3")), 8));
  INFO(text);
  CHECK(countLines(text, "insertps") == 0);
  CHECK(countLines(text, "\tv") < 64);  // Fewer instructions than elements.
}

TEST_CASE("every processor has object code, and only some run here") {
  for (const std::string& name : targetNames()) {
    const Target target = must(findTarget(name));
    if (target.isGpu()) continue;
    CAPTURE(name);
    const Program program = transposeProgram(target, 4);
    const Code code = must(render(program));
    CHECK(must(objectFile(code, target)).contains(code.entries[0]));
    const Arguments arguments = randomArguments(program);
    const Result<std::vector<Array>> outputs = must(openDevice("cpu"))->execute(program, code, arguments);
    if (outputs) {
      CHECK(target.family == hostTarget().family);
      CHECK(target.vectorBytes <= hostTarget().vectorBytes);
      checkSameAsInterpreter(*outputs, program, arguments);
    } else {
      CHECK(outputs.error().message.contains("this processor cannot run code for " + name));
    }
  }
}
