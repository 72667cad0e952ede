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

TEST_CASE("a kernel cannot read what its own parallel loop writes") {
  ProgramBuilder build;
  const Node parts = build.buffer("parts", kI32, 8);
  const Node last = build.buffer("last", kI32, 1);
  const Node i = build.graph().range("i", build.i32(8), AxisKind::Thread);
  const Node filled = build.after(parts, {build.end(build.store(parts, i, i), i)});
  build.output(last, "race", build.store(last, build.i32(0), build.load(filled, build.i32(7))));
  CHECK(refusal(build.finish()).ends_with("it reads what a parallel loop of the same kernel writes"));
}
