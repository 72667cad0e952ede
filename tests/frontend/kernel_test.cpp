// What the front end refuses, and the types that it gives. tests/numpy compares the values with NumPy's.
#include "frontend/kernel.h"

#include <random>

#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "ir/describe.h"
#include "ir/verify.h"

namespace ks {
namespace {

/// The types of the outputs, or the place and the message of the error.
std::string outcome(std::string text, const KernelOptions& options = {}) {
  const Result<Program> program = readKernel({"test.py", std::move(text)}, options);
  if (!program) {
    const Place place = program.error().place.value_or(Place());
    return fmt::format("{}:{}: {}", place.line, place.column, program.error().message);
  }
  if (const Result<> valid = verify(program->root); !valid) FAIL(valid.error().message);
  std::string types;
  for (const Node output : program->root.sources()) types += (types.empty() ? "" : " ") + typeName(output);
  return types;
}

/// `body` starts at line 2, column 2.
std::string outcomeOfBody(std::string_view body) {
  return outcome(fmt::format("def f(x: f32[4, 3], n: i32[3], s: f32[\"m\"]):\n {}\n", body));
}

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

TEST_CASE("a mistake in a kernel has its line, column and cause") {
  for (const auto& [body, expected] : Cases{
           {"return y", "2:9: unknown name `y`"},
           {"return\u00A0x", "2:8: unexpected no-break space"},
           {"return np.exq(x)", "2:9: unknown name `np.exq`"},
           {"return np.sin(x)", "2:9: `np.sin` is not supported yet"},
           {"return x.shap", "2:9: f32[4, 3] has no `shap`"},
           {"return x + x.T", "2:9: cannot broadcast the shapes [4, 3] and [3, 4] together"},
           {"return x + s", "2:9: cannot broadcast the shapes [4, 3] and [m] together"},
           {"return x @ x", "2:9: cannot multiply f32[4, 3] by f32[4, 3]"},
           {"return x.sum(axis=2)", "2:9: there is no axis 2 in an array with 2 axes"},
           {"return x.sum(axes=0)", "2:9: `sum` takes no argument `axes`"},
           {"return x[4]", "2:9: the index 4 is out of range for a length of 4"},
           {"return s[1]", "2:9: the index 1 may be out of range for a length of m"},
           {"return x[0, 0, 0]", "2:9: 3 indices are too many for f32[4, 3]"},
           {"return x[n]", "2:9: an array or a list as an index is not supported yet"},
           {"return x & x", "2:9: `np.bitwise_and` works on integers and bools, not on f32"},
           {"return n + 2**31", "2:9: 2147483648 does not fit i32"},
           {"return n ** -1", "2:9: an integer cannot be raised to a negative power"},
           {"return 1 / 0", "2:9: division by zero"},
           {"n += 0.5", "2:2: cannot write f64[3] into i32[3] in place"},
           {"zip(x, n, strict=True)", "2:2: the arguments of `zip` have different lengths"},
           {"a, b = x", "2:2: cannot assign 4 values to 2 names"},
           {"if x.sum() > 0: return x", "2:5: this condition is not known until the kernel runs"},
           {"for i in range(len(s)): x = x + 1",
            "2:11: a limit of `range` must be an integer that is known at compile time"},
           {"while True: pass", "2:2: `while` is not supported"},
           {"return [v for v in x]", "2:9: a comprehension is not supported"},
           {"assert x.ndim == 1", "2:9: the assertion fails"},
           {"break", "2:2: `break` is outside a loop"},
           {"pass", "1:5: the kernel returns nothing"},
           {"v = x.T; v += 1; return x",
            "2:19: reading an array that was changed in place through another view of its memory is not "
            "supported yet"},
           {"def g(a): return a + a.T\n return g(x)",
            "2:19: cannot broadcast the shapes [4, 3] and [3, 4] together, in `g` called on line 3"},
       }) {
    CAPTURE(body);
    CHECK(outcomeOfBody(body) == expected);
  }
}

TEST_CASE("a mistake in a kernel's signature or options says what it is") {
  for (const auto& [text, expected] : Cases{
           {"", "0:0: the file has no kernel"},
           {"def f(x): return x", "1:5: `f` is not a kernel, because no parameter has a dtype and a shape"},
           {"def f(x: f32, y): return x", "1:15: the parameter `y` has no dtype"},
           {"def f(x: float): return x", "1:10: `float` is not a dtype"},
           {"def f(x: f32[-1]): return x", "1:10: a length cannot be negative, and this is -1"},
           {"def f(x: f32[2] = [1, 2, 3]): return x", "1:19: a default of shape [3] does not fit f32[2]"},
           {"def f(x: u8 = 256): return x", "1:15: 256 does not fit u8"},
           {"# schedule z80: a\n\ndef f(x: f32): return x", "1:12: there is no target `z80`"},
           {"# schedule z80: a\ndef f(x: f32): return x", "1:12: there is no target `z80`"},
       }) {
    CAPTURE(text);
    CHECK(outcome(text) == expected);
  }
  const char* text = "N = 4\nM = N * 2\ndef f(x: f32[M]): return x\ndef g(x: i8[N]): return x";
  CHECK(outcome(text) == "i8[4]");
  CHECK(outcome(text, {.kernel = "f", .values = {{"N", "2 + 3"}}}) == "f32[10]");
  CHECK(outcome(text, {.kernel = "h"}) == "0:0: the file has no kernel `h`");
  CHECK(outcome(text, {.values = {{"K", "1"}}}) ==
        "0:0: `--set K`: the kernel has no constant or run-time size of that name");
}

TEST_CASE("a kernel that would never be read to its end is refused") {
  CHECK(outcomeOfBody("def g(a): return g(a)\n return g(x)").contains("nested more than 200 deep"));
  CHECK(outcomeOfBody("return " + std::string(5000, '(') + "x" + std::string(5000, ')')).contains("deep"));
  CHECK(outcomeOfBody("return 9 ** 9 ** 9").contains("an integer cannot reach 2^126"));
  CHECK(outcomeOfBody("return [0] * 10**12").contains("can hold at most"));
  CHECK(outcomeOfBody("return np.zeros((2**30, 2**30))").contains("more than the limit"));
}

TEST_CASE("dtypes meet as in NumPy 2") {
  // np.result_type(row, column)
  const std::vector<std::vector<std::string>> table{
      {"bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"},
      {"i8", "i8", "i16", "i32", "i64", "i16", "i32", "i64", "f64", "f32", "f64"},
      {"i16", "i16", "i16", "i32", "i64", "i16", "i32", "i64", "f64", "f32", "f64"},
      {"i32", "i32", "i32", "i32", "i64", "i32", "i32", "i64", "f64", "f64", "f64"},
      {"i64", "i64", "i64", "i64", "i64", "i64", "i64", "i64", "f64", "f64", "f64"},
      {"u8", "i16", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"},
      {"u16", "i32", "i32", "i32", "i64", "u16", "u16", "u32", "u64", "f32", "f64"},
      {"u32", "i64", "i64", "i64", "i64", "u32", "u32", "u32", "u64", "f64", "f64"},
      {"u64", "f64", "f64", "f64", "f64", "u64", "u64", "u64", "u64", "f64", "f64"},
      {"f32", "f32", "f32", "f64", "f64", "f32", "f32", "f64", "f64", "f32", "f64"},
      {"f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64"},
  };
  for (const auto& row : table) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string text = fmt::format("def f(a: {}[2], b: {}): return a + b", row[0], table[0][column]);
      CAPTURE(text);
      CHECK(outcome(text) == row[column] + "[2]");
    }
  }
  for (const auto& [body, expected] : Cases{
           {"return n + 1, n + 1.5, n + True, x * 0.1", "i32[3] f64[3] i32[3] f32[4, 3]"},
           {"return x * np.float64(2), n + np.int64(1), x / len(s)", "f64[4, 3] i64[3] f32[4, 3]"},
           {"return n / n, np.sqrt(n), np.sqrt(n.astype(i16))", "f64[3] f64[3] f32[3]"},
           {"return n.cumsum(), (n > 0) * 2, n.astype(u8).cumsum()", "i64[3] i64[3] u64[3]"},
           {"return np.where(x > 0, x, 0), np.where(n > 0, 1, 0.5)", "f32[4, 3] f64[3]"},
       }) {
    CAPTURE(body);
    CHECK(outcomeOfBody(body) == expected);
  }
}

TEST_CASE("a damaged kernel file is refused, or gives a valid graph") {
  const std::string whole = R"(import numpy as np
N = 6
def norm(e, axis=-1):
    return e / e.sum(axis=axis, keepdims=True)
def f(x: f32["m", N], w: i32[N, 2] = [1, 2]):
    for k in range(2):
        if k > 0: x += np.pad(x[:, 1:], ((0, 0), (k, 0)))
    a, b = norm(np.exp(x)) @ w, x.T[::-2, None].reshape(3, -1)
    return np.einsum("ij,kj->ik", a, a), np.concatenate([b, b * 2], 1)
)";
  REQUIRE(outcome(whole).starts_with("f64[m, m] f32[3, "));
  std::mt19937 random(4);  // NOLINT(*-msc*): the same damage in every run
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 4, text.substr(random() % text.size(), random() % 4));
    CAPTURE(text);
    CHECK_FALSE(outcome(text).empty());
  }
}

}  // namespace
}  // namespace ks
