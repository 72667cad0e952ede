// What loop-level kernels do where Python cannot say: refusals, and indices that are out of range.
#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "eval/arguments.h"
#include "eval/interpreter.h"
#include "frontend/session.h"
#include "ir/verify.h"
#include "passes/pipeline.h"

namespace ks {
namespace {

/// `body` starts at line 2, column 2.
Result<Program> read(std::string_view body) {
  return readKernel({"test.py", fmt::format("def f(x: i32[2, 3] = [[1, 2, 3], [4, 5, 6]]):\n {}\n", body)});
}

std::vector<int64_t> firstOutput(const Program& program) {
  if (const Result<> valid = verify(program.root); !valid) FAIL(valid.error().message);
  const Result<std::vector<Array>> outputs = interpret(program, makeArguments(program).value());
  if (!outputs) FAIL(outputs.error().message);
  std::vector<int64_t> numbers;
  for (int64_t i = 0; i < outputs->front().size(); ++i) numbers.push_back(outputs->front().integer(i));
  return numbers;
}

TEST_CASE("what a loop cannot do is refused at its place") {
  const std::pair<const char*, const char*> cases[] = {
      {"for i in ks.loop(1.5): pass", "2:11: a limit of a loop must be an integer, not a float"},
      {"for i in ks.loop(2): x[i] = 0",
       "2:23: inside a loop, i32[2, 3] takes one integer for each of its axes"},
      {"for i in ks.loop(2): y = x[i]",
       "2:27: inside a loop, i32[2, 3] takes one integer for each of its axes"},
      {"for i in ks.loop(2): x[i, 3] = 0", "2:23: the index 3 is out of range for a length of 3"},
      {"for i in ks.loop(2): x[i / 2, 0] = 0", "2:23: an index must be an integer, not f64"},
      {"for i in ks.loop(2): y = x * i", "2:27: this array would change from one iteration"},
      {"for i in ks.loop(2): x[i, 0] = x.sum()", "2:33: this array is written or made inside the loop"},
      {"v = x.T\n for i in ks.loop(2): x[i, 0] = v[0, 0]",
       "3:33: this array is written or made inside the loop"},
      {"for i in ks.loop(2): x += 1", "2:23: `x` is changed in `ks.loop`, which carries only numbers"},
      {"def g(a): a += 1\n for i in ks.loop(2): g(x)", "2:12: a whole array cannot be changed inside a loop"},
      {"for i in ks.loop(2): y = x * 2; y[i, 0] = 1", "2:34: writing to an array that was computed inside"},
      {"for i in ks.loop(2): y = np.zeros(i)", "2:27: an array made inside a loop needs a constant shape"},
      {"for i in ks.loop(2): y = i\n return y", "3:9: `y` has a value only for the rest of the iteration"},
      {"s = x[0, 0]\n for i in ks.loop(2): s = s / 2", "3:27: `s` is i32 before the loop, and f64 after"},
      {"s = 0\n for i in ks.threads(2): s += x[i, 0]", "3:26: `s` is changed in a loop whose iterations run"},
      {"for i in ks.grid(2): x[0, 0] += x[i, 1]", "2:23: every iteration of `i` would write this element"},
      {"for i in ks.grid(2): break", "2:23: `break` cannot end a loop whose iterations run at the same time"},
      {"for i in ks.loop(2):\n  if x[i, 0]: return i", "3:15: `return` cannot leave a loop"},
      {"for i in ks.loop(2):\n  if i: y = 1\n  x[i, 0] = y", "4:13: `y` is not a number on both sides"},
      {"for i in ks.loop(2): y = x if i else 0", "2:32: data cannot choose between i32[2, 3] and an integer"},
      {"for i in ks.loop(2):\n  for g in ks.grid(2): pass", "3:12: `ks.grid` cannot be inside `ks.loop`"},
      {"a = []\n for i in ks.loop(2): a.append(i)", "3:23: this list cannot be changed inside the loop"},
      {"for i in ks.loop(2): np.add(x, 1, out=x)", "2:23: a whole array cannot be changed inside a loop"},
      {"y = [i for i in ks.loop(2)]", "2:18: a comprehension is unrolled"},
      {"s = ks.shared(4, f32)", "2:6: `ks.shared` belongs to a workgroup"},
      {"for t in ks.threads(2): s = ks.shared(4, f32)", "2:30: `ks.shared` cannot be inside `ks.threads`"},
  };
  for (const auto& [body, expected] : cases) {
    const Result<Program> program = read(body);
    CAPTURE(body);
    REQUIRE_FALSE(program);
    const Place place = program.error().place.value();
    const std::string got = fmt::format("{}:{}: {}", place.line, place.column, program.error().message);
    CAPTURE(got);
    CHECK(got.starts_with(expected));
  }
}

// The interpreter stops at any access that is out of bounds.
TEST_CASE("an element out of range reads 0 and is not written, before and after lowering") {
  const std::pair<const char*, std::vector<int64_t>> cases[] = {
      {"for i in ks.loop(-5, 6): x[0, i] += 10", {21, 22, 23, 4, 5, 6}},
      {"for i in ks.threads(3): x[0, i] = x[1, i + 2] + x[-3 * i - 3, 0]", {6, 0, 0, 4, 5, 6}},
      {"y = x * 2\n for i in ks.grid(3): x[0, i] = y[0, x[1, i] - 2] + y[i, 0]", {8, 8, 0, 4, 5, 6}},
      {"for i in ks.loop(16): x[i * 2**60, 0] += 1", {2, 2, 3, 4, 5, 6}},
      {"y = x.copy()\n for i in ks.loop(16): x[0, 0] += y[1, i * 2**60]", {5, 2, 3, 4, 5, 6}},
      {"for i in ks.loop(3): x[0, np.uint64(i) - np.uint64(2)] = 9", {9, 2, 3, 4, 5, 6}},
      {"for i in ks.loop(3): x[1, int(x[0, i]) << 32] = 9", {1, 2, 3, 4, 5, 6}},
      {"for g in ks.grid(1):\n  s = ks.shared(2, i32)\n  for t in ks.threads(3): s[t] = 7\n"
       "  for t in ks.threads(3): x[0, t] = s[t]",
       {7, 7, 0, 4, 5, 6}},
  };
  for (const auto& [body, expected] : cases) {
    CAPTURE(body);
    Program program = read(body).value();
    CHECK(firstOutput(program) == expected);
    for (const char* target : {"haswell", "sm_80"}) {
      program.settings.target = findTarget(target).value();
      CHECK(firstOutput(lower(program, {}).value().program) == expected);
    }
  }
}

TEST_CASE("more shared memory than a GPU has is refused, and a CPU takes it") {
  Program program = read("for g in ks.grid(2): s = ks.shared(60000, i32); x[g, 0] = s[g]").value();
  CHECK(lower(program, {}));
  program.settings.target = findTarget("sm_75").value();
  CHECK(
      lower(program, {}).error().message.starts_with("the kernel for_g needs 240000 bytes of shared memory"));
}

TEST_CASE("the REPL runs loops, and a line that fails inside one leaves nothing behind") {
  const Session session{.lines = {"x: i32[3] = [1, 2, 3]", "s = 0",
                                  "for i in ks.loop(3): s += x[i]; x[i] = s",
                                  "for i in ks.loop(3): s += i; x[i] = missing"}};
  CHECK(firstOutput(readLine(session, "x + s").value().program.value()) == std::vector<int64_t>{7, 9, 12});
}

}  // namespace
}  // namespace ks
