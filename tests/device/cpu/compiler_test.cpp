// What the worker does to LLVM IR before LLVM's own passes: new addresses, and kernels on several threads.

#include <functional>

#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include "tests/device/programs.h"

using namespace ks;
using namespace ks::test;

namespace {

constexpr int64_t kLength = 1024;

/// `y[i] = x[table[i % 4]] + x[i] * k`, in a kernel for each k.
Program manyKernels(int count) {
  ProgramBuilder build;
  Graph& graph = build.graph();
  const Node x = build.input("x", kI32, kLength);
  for (int k = 0; k < count; ++k) {
    const std::string name = fmt::format("y{}", k);
    const Node y = build.buffer(name, kI32, kLength);
    const Node i = graph.range(name + ".i", build.i32(kLength));
    const std::vector items{build.i32(k), build.i32(7), build.i32(k + 100), build.i32(3)};
    const Node table =
        graph.make(Op::Table, kI32, {graph.indexTuple(std::array{int64_t{4}}), graph.tuple(items)});
    const Node picked = build.load(x, build.load(table, apply(Op::And, {i, build.i32(3)})));
    build.output(y, name, build.end(build.store(y, i, picked + (build.load(x, i) * build.i32(k))), i));
  }
  return build.finish();
}

/// Runs `text` in the place of the code of `manyKernels`, whose kernels take y and then x. Here x[i] is i.
std::vector<Array> runInstead(Device& device, int kernels, const std::string& text) {
  const Program program = manyKernels(kernels);
  Code code = must(render(program));
  code.text = code.text.substr(0, code.text.find('\n') + 1) + text;
  Arguments arguments = randomArguments(program);
  for (int64_t i = 0; i < kLength; ++i) arguments.inputs.at("x").setInteger(i, i);
  return must(device.execute(program, code, arguments));
}

/// A kernel that adds up x[%offset] for 3 values of %i, and for %j from `first` until `limit` but at least
/// once.
std::string sumOverLoops(std::string_view offset, int first, int limit) {
  return fmt::format(R"(
    define void @ks_y0(ptr %y, ptr %x, i64 %first, i64 %end) {{
    entry:
      %five.at = getelementptr i32, ptr %x, i32 5
      %five = load i32, ptr %five.at
      br label %outer
    outer:
      %i = phi i32 [0, %entry], [%i.next, %latch]
      br label %inner
    inner:
      %j = phi i32 [{1}, %outer], [%j.next, %inner]
      {0}
      %value = load i32, ptr %at
      %old = load i32, ptr %y
      %mixed = mul i32 %old, 3
      %new = add i32 %mixed, %value
      store i32 %new, ptr %y
      %j.next = add nsw i32 %j, 1
      %j.more = icmp slt i32 %j.next, {2}
      br i1 %j.more, label %inner, label %latch
    latch:
      %i.next = add nsw i32 %i, 1
      %i.more = icmp slt i32 %i.next, 3
      br i1 %i.more, label %outer, label %done
    done:
      ret void
    }})",
                     offset, first, limit);
}

}  // namespace

TEST_CASE("an address is the same after it has been taken apart") {
  struct Case {
    std::string code;
    std::function<int(int i, int j)> offset;
  };
  const std::string at = "\n %at = getelementptr i32, ptr %x, i32 %o";
  const std::vector<Case> cases{
      {"%a = mul nsw i32 %i, 50\n %b = add nsw i32 %a, %j\n %o = add nsw i32 %b, 9" + at,
       [](int i, int j) { return (50 * i) + j + 9; }},
      {"%a = mul nsw i32 %j, 7\n %b = sub nsw i32 900, %a\n %o = sub nsw i32 %b, %i" + at,
       [](int i, int j) { return 900 - (7 * j) - i; }},
      {"%a = mul nsw i32 %five, %j\n %b = mul nsw i32 %j, %i\n %c = add nsw i32 %a, %b\n %o = add nsw i32 "
       "%c, 99" +
           at,
       [](int i, int j) { return (5 * j) + (j * i) + 99; }},
      {"%a = mul nsw i32 %j, %j\n %b = add nsw i32 %a, %j\n %o = add nsw i32 %b, %five" + at,
       [](int, int j) { return (j * j) + j + 5; }},
      {"%a = sub nsw i32 %j, %j\n %o = add nsw i32 %a, %i" + at, [](int i, int) { return i; }},
      // These wrap, so their parts must not be extended one by one.
      {"%a = add i32 %j, 2147483647\n %o = add i32 %a, 2147483647\n %p = getelementptr i32, ptr %x, i32 20\n"
       "%at = getelementptr i32, ptr %p, i32 %o",
       [](int, int j) { return j + 18; }},
      {"%a = trunc i32 %j to i8\n %b = mul i8 %a, 100\n %c = sext i8 %b to i32\n %o = add nsw i32 %c, 128" +
           at,
       [](int, int j) { return static_cast<int8_t>(j * 100) + 128; }},
  };
  const auto device = must(openDevice("cpu"));
  for (const auto& [code, offset] : cases) {
    for (const auto& [first, limit] : {std::pair(-3, 8), std::pair(4, 4), std::pair(6, 2)}) {
      CAPTURE(code, first, limit);
      uint32_t expected = 0;
      for (int i = 0; i < 3; ++i) {
        for (int j = first; j == first || j < limit; ++j) expected = (expected * 3) + offset(i, j);
      }
      CHECK(runInstead(*device, 1, sumOverLoops(code, first, limit))[0].integer(0) ==
            static_cast<int32_t>(expected));
    }
  }
}

TEST_CASE("kernels that are compiled on several threads keep their tables") {
  const auto device = must(openDevice("cpu"));
  for (const int count : {24, 1, 9}) {
    const Program program = manyKernels(count);
    checkRuns(*device, program, randomArguments(program));
  }
}

TEST_CASE("kernels that share a variable are compiled together") {
  constexpr int kKernels = 12;
  std::string text = "@calls = private global i32 0\n";
  for (int k = 0; k < kKernels; ++k) {
    text += fmt::format(R"(
      define void @ks_y{}(ptr %y, ptr %x, i64 %first, i64 %end) {{
        %old = atomicrmw add ptr @calls, i32 1 monotonic
        store i32 %old, ptr %y
        ret void
      }})",
                        k);
  }
  const std::vector<Array> outputs = runInstead(*must(openDevice("cpu")), kKernels, text);
  for (int k = 0; k < kKernels; ++k) CHECK(outputs[k].integer(0) == k);
}
