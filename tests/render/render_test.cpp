// What all renderers share: the line map, and the refusal of programs that skipped a pass.

#include <algorithm>
#include <ranges>

#include "render/writer.h"
#include "tests/device/programs.h"

using namespace ks;
using namespace ks::test;

namespace {

/// y[i] = value(x, i), over a range of the given kind.
Program mapProgram(const Target& target, AxisKind kind, Node (*value)(ProgramBuilder&, Node x, Node i)) {
  ProgramBuilder build(target);
  const Node x = build.input("x", kF32, 64);
  const Node y = build.buffer("y", kF32, 64);
  const Node i = build.graph().range("i", build.i32(8), kind);
  build.output(y, "map", build.end(build.store(y, i, value(build, x, i)), i));
  return build.finish();
}

Node square(ProgramBuilder& build, Node x, Node i) { return build.load(x, i) * build.load(x, i); }

std::string refusal(const Program& program) {
  const Diagnostic error = failure(render(program));
  CHECK(error.cause == Diagnostic::Cause::Input);
  return error.message;
}

}  // namespace

TEST_CASE("every instruction has its lines in the code") {
  for (const char* name : {"x86-64-v3", "apple-m1", "sm_80", "vulkan"}) {
    CAPTURE(name);
    const Program program = mapProgram(must(findTarget(name)), AxisKind::Loop, square);
    const Code code = must(render(program));
    CHECK(std::ssize(code.lineNodes) == std::ranges::count(code.text, '\n'));
    for (const Node node : program.kernels[0].order) CHECK(std::ranges::contains(code.lineNodes, node.id()));
    int multiplies = 0;
    for (const auto [line, id] : std::views::zip(std::views::split(code.text, '\n'), code.lineNodes)) {
      if (!id || !(*program.graph)[*id].is(Op::Mul)) continue;
      if (std::string_view(line).contains("mul") || std::string_view(line).contains("Mul")) ++multiplies;
    }
    CHECK(multiplies == 1);
  }
}

TEST_CASE("symbols are identifiers, and never the same twice") {
  Symbols symbols;
  CHECK(symbols.claim("a_1") == "a_1");
  CHECK(symbols.claim("a") == "a");
  CHECK(symbols.claim("a") == "a_2");
  CHECK(symbols.claim("a.2") == "a_2_1");
  CHECK(symbols.claim("") == "x");
  CHECK(symbols.claim("1\n\"") == "x1__");
}

TEST_CASE("what a renderer cannot take is refused by name") {
  const Target cpu = must(findTarget("x86-64-v2"));
  CHECK(refusal(mapProgram(cpu, AxisKind::Grid, square)) ==
        "cannot render the range 'i' in kernel 'map': a CPU has no grid or block axis");
  CHECK(refusal(mapProgram(must(findTarget("sm_80")), AxisKind::Thread, square))
            .ends_with("a GPU has no thread axis"));
  CHECK(refusal(mapProgram(cpu, AxisKind::Loop, [](ProgramBuilder& build, Node x, Node i) {
          return apply(Op::Exp, {build.load(x, i)});
        })) == "cannot render the exp of f32 in kernel 'map': the target has no such instruction");
  CHECK(refusal(mapProgram(cpu, AxisKind::Loop, [](ProgramBuilder& build, Node x, Node i) {
          return build.load(x, build.ramp(i, i, 4), 4);
        })).ends_with("its offset is a vector"));
  CHECK(refusal(mapProgram(cpu, AxisKind::Loop, [](ProgramBuilder& build, Node x, Node i) {
          return apply(Op::MulAcc, {build.load(x, i), build.load(x, i), build.load(x, i)});
        })).ends_with("x86-64-v2 has no fused multiply-add"));
  CHECK(refusal(mapProgram(cpu, AxisKind::Loop, [](ProgramBuilder& build, Node, Node i) {
          return build.load(build.memory(Op::DefineReg, "big", kF32, build.graph().index(1 << 20)), i);
        })).contains("registers must have a constant size of at most"));

  Program unfinished = mapProgram(cpu, AxisKind::Loop, square);
  unfinished.nextPass = "decompose";
  CHECK(refusal(unfinished) == "cannot render 'test' before it is lowered to the end");
}

TEST_CASE("a renderer names the ops and dtypes that decompose should have removed") {
  struct Missing {
    const char* target;
    Op op;
    Scalar from;
    Scalar to;
  };
  using enum Scalar;
  for (const Missing& row : std::initializer_list<Missing>{{"haswell", Op::Neg, F16, F16},
                                                           {"haswell", Op::Cast, F64, F16},
                                                           {"haswell", Op::Cast, F32, BF16},
                                                           {"haswell", Op::FindMsb, I32, I32},
                                                           {"x86-64-v2", Op::Cast, F16, F32},
                                                           {"sm_75", Op::Cast, BF16, F32},
                                                           {"sm_80", Op::Clz, U16, U16},
                                                           {"vulkan", Op::Popcount, U32, U32},
                                                           {"opencl", Op::Sin, F32, F32}}) {
    CAPTURE(row.target, info(row.op).name);
    ProgramBuilder build(must(findTarget(row.target)));
    const Node x = build.load(build.input("x", {row.from}, 1), build.i32(0));
    const Node y = build.buffer("y", {row.to}, 1);
    build.output(y, "one", build.store(y, build.i32(0), build.graph().make(row.op, {row.to}, {x})));
    CHECK(refusal(build.finish()).ends_with("the target has no such instruction"));
  }
}

TEST_CASE("a range of at most one iteration is no loop") {
  const auto positive = [](ProgramBuilder& build, Node x, Node i) {
    Graph& graph = build.graph();
    const Node held = build.memory(Op::DefineReg, "held", kF32, graph.index(1), {&i, 1});
    const Node filled = build.after(held, {build.store(held, build.i32(0), build.load(x, i))});
    const Node taken = graph.range("taken", cast(apply(Op::Lt, {i, build.i32(3)}), Scalar::I32));
    const Node cleared = build.end(build.store(filled, taken, graph.real(kF32, 0)), taken);
    return build.load(build.after(filled, {cleared}), build.i32(0));
  };
  for (const auto& [name, sign] :
       {std::pair("haswell", " phi "), {"sm_80", "bra $loop"}, {"vulkan", "OpLoopMerge"}}) {
    const std::string text = must(render(mapProgram(must(findTarget(name)), AxisKind::Loop, positive))).text;
    INFO(text);
    CHECK((text.contains(sign) && text.find(sign) == text.rfind(sign)));
  }
}

TEST_CASE("a kernel cannot read what its own parallel loop writes") {
  ProgramBuilder build;
  const Node parts = build.buffer("parts", kI32, 8);
  const Node last = build.buffer("last", kI32, 1);
  const Node i = build.graph().range("i", build.i32(8), AxisKind::Thread);
  const Node filled = build.after(parts, {build.end(build.store(parts, i, i), i)});
  build.output(last, "race", build.store(last, build.i32(0), build.load(filled, build.i32(7))));
  CHECK(refusal(build.finish()).ends_with("it reads what a parallel loop of the same kernel writes"));
}
