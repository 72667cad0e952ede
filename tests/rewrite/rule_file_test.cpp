#include "rewrite/rule_file.h"

#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "syntax/uop.h"

namespace ks {
namespace {

constexpr std::string_view kPrelude = R"(version 1
%t = param([4]) : f32
%ints = param([64]) : i32
%huge = param([64]) : u64
%i = range(8)
%j = range(100)
%x = load(%t, 0)
%y = load(%t, 1)
%v = load(%t, 0) : f32x4
%k = load(%ints, 0)
%u = load(%huge, 0)
%b = lt(%x, %y)
%xy = mul(%x, %y)
%ij = mul(%i, %j)
%wide = cast(%k) : i64
%xs = splat(%x) : f32x4
%ys = splat(%y) : f32x4
)";

/// What `rule` makes of the node on the line `subject`, or its reason to decline.
std::string outcome(std::string_view rule, std::string_view subject, const Settings& settings = {}) {
  const std::string text = fmt::format("{}%subject = {}\nsink(%t)\n", kPrelude, subject);
  const Result<Program> program = readUop({"subject.uop", text});
  if (!program) return program.error().render();
  const Result<std::vector<Rule>> rules = readRules({"test.rules", fmt::format("r: {}", rule)});
  if (!rules) return rules.error().render();
  const Graph& graph = *program->graph;
  const Node node = graph[graph.origins().nodesAt(text.find("%subject")).at(0)];
  const Rewrite result = rules->at(0).apply(node, settings);
  if (!result) return std::string(result.error().reason);
  std::string shown = fmt::format("{} : {}", expressionText(*result, 5), typeName(*result));
  for (const auto& [load, name] :
       {std::pair{"load(t, 0)", "x"}, {"load(t, 1)", "y"}, {"load(ints, 0)", "k"}, {"load(huge, 0)", "u"}}) {
    for (size_t at = 0; (at = shown.find(load)) != std::string::npos;)
      shown.replace(at, std::string_view(load).size(), name);
  }
  return shown;
}

struct Case {
  std::string_view rule;
  std::string_view subject;
  std::string_view expected;
};

void checkAll(std::initializer_list<Case> cases) {
  for (const auto& [rule, subject, expected] : cases) {
    CAPTURE(rule, subject);
    CHECK(outcome(rule, subject) == expected);
  }
}

TEST_CASE("a number in a pattern matches constants of exactly that value") {
  checkAll({
      {"mul(a, 1) -> a", "mul(%x, 1.0)", "x : f32"},
      {"mul(a, 1.0) -> a", "mul(%k, 1)", "k : i32"},
      {"mul(a, 1) -> a", "mul(%v, 1.0)", "x : f32x4"},
      {"mul(a, 1) -> a", "mul(%x, 2.0)", "`1` does not match in `mul(a, 1)`"},
      {"add(a, -0.0) -> a", "add(%x, -0.0)", "x : f32"},
      {"add(a, -0.0) -> a", "add(%x, 0.0)", "`-0.0` does not match in `add(a, -0.0)`"},
      {"add(a, -0.0) -> a", "add(%k, 0)", "`-0.0` does not match in `add(a, -0.0)`"},
      {"add(a, 0) -> a", "add(%x, -0.0)", "`0` does not match in `add(a, 0)`"},
      {"add(a, 0.1) -> a", "add(%x, 0.1)", "`0.1` does not match in `add(a, 0.1)`"},
      {"add(a, 16777217) -> a", "add(%x, 16777216.0)", "`16777217` does not match in `add(a, 16777217)`"},
      {"max(a, -inf) -> a", "max(%x, -inf)", "x : f32"},
      {"add(a, nan) -> nan", "add(%x, nan)", "nan : f32"},
      {"and(a, -1) -> a", "and(%u, 0xffffffffffffffff)", "`-1` does not match in `and(a, -1)`"},
      {"and(a, 0xffffffffffffffff) -> a", "and(%u, 18446744073709551615)", "u : u64"},
      {"and(a, true) -> a", "and(%b, true)", "x < y : bool"},
      {"and(a, true) -> a", "and(%k, 1)", "`true` does not match in `and(a, true)`"},
  });
}

TEST_CASE("patterns bind variables, and try both orders of commutative ops") {
  checkAll({
      {"sub(a, a) -> 0", "sub(%k, %k)", "0 : i32"},
      {"sub(a, a) -> 0", "sub(%i, %j)", "`a` would stand for two different nodes"},
      {"where(_, a, a) -> a", "where(%b, %i, %i)", "i : index"},
      {"mul(a, 1) -> a", "mul(1.0, %x)", "x : f32"},
      {"mul(a, 1) -> a", "add(%x, 1.0)", "the node does not match `mul(a, 1)`"},
      {"sub(a, 0) -> a", "sub(0, %k)", "`0` does not match in `sub(a, 0)`"},
      {"max(a, 0) -> a", "max(0, %i)", "i : index"},
      {"max(a, 0) -> a", "max(0.0, %x)", "`0` does not match in `max(a, 0)`"},
      {"add(mul(a, b), b) -> mul(add(a, 1), b)", "add(%i, %ij)", "(j + 1) * i : index"},
      {"min(a, b) -> a if hi(a) < 10", "min(%j, %i)", "i : index"},
      {"cast(cast(a, i64)) -> a", "cast(%wide) : i32", "k : i32"},
      {"cast(cast(a, u8)) -> a", "cast(%wide) : i32", "`cast(a, u8)` does not match in `cast(cast(a, u8))`"},
  });
}

TEST_CASE("results take their dtypes from their siblings or the matched node") {
  checkAll({
      {"log(a) -> log2(a)", "log(%x)", "log2(x) : f32"},
      {"log(a) -> log2(abs(a))", "log(%x)", "log2(abs(x)) : f32"},
      {"not(a) -> bit_insert(a, 5, 0, 8)", "not(%k)", "bit_insert(k, 5, 0, 8) : i32"},
      {"abs(a) -> dot4(cast(a, u32), 1, a)", "abs(%k)", "dot4(u32(k), 1, k) : i32"},
      {"neg(a) -> insert(a, 1, extract(a, 0))", "neg(%v)", "insert(x, 1, extract(x, 0)) : f32x4"},
      {"add(mul(a, b), c) -> mulacc(a, b, c)", "add(%x, %xy)", "mulacc(x, y, x) : f32"},
      {"neg(a) -> mul(-1, a)", "neg(%v)", "-1.0 * x : f32x4"},
      {"neg(a) -> mul(a, 0.1)", "neg(%x)", "x * 0.1 : f32"},
      {"le(a, b) -> not(lt(b, a))", "le(%i, %j)", "~(j < i) : bool"},
      {"eq(a, a) -> true", "eq(%v, %v)", "true : boolx4"},
      {"abs(a) -> where(lt(a, 0), neg(a), a)", "abs(%k)", "where(k < 0, -k, k) : i32"},
      {"cast(a) -> where(a, 1, 0)", "cast(%b) : f64", "where(x < y, 1.0, 0.0) : f64"},
      {"abs(a) -> bitcast(and(bitcast(a, u32), 0x7fffffff))", "abs(%v)",
       "bitcast(bitcast(x) & 2147483647) : f32x4"},
      {"trunc(a) -> cast(cast(a, i32))", "trunc(%x)", "f32(i32(x)) : f32"},
      {"lt(splat(a), splat(b)) -> splat(lt(a, b))", "lt(%xs, %ys)", "splat(x < y) : boolx4"},
      {"abs(a) -> shr(a, bits(a) - 1)", "abs(%k)", "k >> 31 : i32"},
      {"mul(a, n) -> shl(a, log2(n)) if is_power_of_two(n)", "mul(64, %k)", "k << 6 : i32"},
      {"mul(a, n) -> shl(a, log2(n)) if is_power_of_two(n)", "mul(%u, 0x8000000000000000)", "u << 63 : u64"},
      {"mod(a, n) -> and(a, lo(n) - 1)", "mod(%j, 16)", "j & 15 : index"},
  });
}

TEST_CASE("a result that cannot stand for the node declines") {
  checkAll({
      {"neg(a) -> sqrt(a)", "neg(%k)", "`sqrt(a)` would be ill typed"},
      {"neg(a) -> mul(a, 0.5)", "neg(%k)", "`0.5` does not fit the dtype that the result needs"},
      {"neg(a) -> mul(a, -1)", "neg(%u)", "`-1` does not fit the dtype that the result needs"},
      {"neg(a) -> hi(a) + 1", "neg(%k)",
       "`hi(a) + 1` is unknown, or does not fit the dtype that the result needs"},
      {"neg(a) -> splat(a)", "neg(%x)", "`splat(a)` would be ill typed"},
      {"lt(a, _) -> a", "lt(%i, %j)", "the result would have another dtype"},
      {"mul(_, 0) -> 0", "mul(%t, 0.0)", "the result would have another shape"},
      {"mul(a, 1) -> a", "mul(%t, 1.0)", "t : f32[4]"},
      {"sub(a, b) -> sub(a, b)", "sub(%i, %j)", "the result is the node itself"},
  });
}

TEST_CASE("conditions are exact, and what is unknown does not hold") {
  checkAll({
      {"mod(a, n) -> a if lo(a) >= 0 and hi(a) < lo(n)", "mod(%i, 8)", "i : index"},
      {"mod(a, n) -> a if lo(a) >= 0 and hi(a) < lo(n)", "mod(%j, 8)", "`hi(a) < lo(n)` does not hold"},
      {"neg(a) -> a if hi(a) * hi(a) * hi(a) > 0xffffffffffffffff", "neg(%k)", "k : i32"},
      {"neg(a) -> a if -7 // 2 == -4 and -7 % 2 == 1 and 7 % -2 == -1", "neg(%k)", "k : i32"},
      {"neg(a) -> a if 1 + 2 * 3 == 7 and not 1 > 2 or false", "neg(%k)", "k : i32"},
      {"neg(a) -> a if 1 // lo(a) >= 0", "neg(%i)", "`1 // lo(a) >= 0` does not hold"},
      {"neg(a) -> a if lo(a) < 0", "neg(%x)", "`lo(a) < 0` does not hold"},
      {"neg(a) -> a if not lo(a) >= 0", "neg(%x)", "`not lo(a) >= 0` does not hold"},
      {"neg(a) -> a if lo(a) < 0", "neg(%u)", "`lo(a) < 0` does not hold"},
      {"neg(a) -> a if lo(a) < 0 or is_float(a)", "neg(%x)", "x : f32"},
      {"neg(a) -> a if is_vector(a) and lanes(a) == 4 and not is_const(a)", "neg(%v)", "x : f32x4"},
      {"neg(a) -> a if is_int(a) and is_signed(a) and is_index(a)", "neg(%i)", "i : index"},
      {"neg(a) -> a if is_unsigned(a) and not is_bool(a)", "neg(%u)", "u : u64"},
      {"add(_, c) -> c if is_nan(c)", "add(nan, %x)", "nan : f32"},
      {"where(c, a, _) -> a if same_dtype(c, a)", "where(%b, %x, %y)", "`same_dtype(c, a)` does not hold"},
  });
}

TEST_CASE("conditions see the settings") {
  const std::string_view rule = "neg(a) -> a if fast_math and has_fma and not is_gpu";
  const auto on = [](std::string_view target) {
    return Settings{.target = *findTarget(target), .fastMath = true};
  };
  CHECK(outcome(rule, "neg(%x)") == "`fast_math` does not hold");
  CHECK(outcome(rule, "neg(%x)", on("x86-64-v2")) == "`has_fma` does not hold");
  CHECK(outcome(rule, "neg(%x)", on("sm_80")) == "`not is_gpu` does not hold");
  CHECK(outcome(rule, "neg(%x)", on("haswell")) == "x : f32");
}

TEST_CASE("a file gives rules their comments, flags and passes") {
  const Result<std::vector<Rule>> rules = readRules({"my.rules", R"(# About the file.

# One is
# the identity.
mul_one:   mul(x, 1)  -> x   # not a part of it
pass decompose
fuse [reordering, required]: add(mul(a, b), c) -> mulacc(a, b, c)
    if has_fma  # or else
      and is_float(a)
  rough [approximating]: exp(x) -> add(x, 1))"});
  REQUIRE(rules);
  REQUIRE(rules->size() == 3);
  const auto summary = [&](size_t i) {
    const Rule& r = rules->at(i);
    return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}", r.name, r.comment, r.pass, name(r.exactness), r.required,
                       r.definition, info(r.ops.at(0)).name, r.text);
  };
  CHECK(summary(0) == "mul_one|One is the identity.|simplify|exact|false|my.rules:5|mul|mul(x, 1) -> x");
  CHECK(summary(1) ==
        "fuse||decompose|reordering|true|my.rules:7|add|add(mul(a, b), c) -> mulacc(a, b, c) if has_fma and "
        "is_float(a)");
  CHECK(summary(2) == "rough||decompose|approximating|false|my.rules:10|exp|exp(x) -> add(x, 1)");
}

std::string errorOf(std::string text) {
  const Result<std::vector<Rule>> rules = readRules({"bad.rules", std::move(text)});
  if (rules) return "no error";
  const Diagnostic& error = rules.error();
  return fmt::format("{}:{}: {}; {}", error.place->line, error.place->column, error.message, error.hint);
}

TEST_CASE("a mistake in a rule has its place and a hint") {
  const std::pair<const char*, const char*> cases[] = {
      {"r: mull(x, 1) -> x", "1:4: there is no op 'mull'; did you mean 'mul'?"},
      {"r: load(x, 1) -> x", "1:4: a rule cannot use the op 'load'"},
      {"r: mul(x) -> x", "1:4: mul takes 2 sources, not 1; write mul(a, b)"},
      {"r: mul(x, 1) -> y", "1:17: 'y' is not a variable of the pattern"},
      {"r: mul(_, 1) -> _", "1:17: '_' is not a variable of the pattern"},
      {"r: neg(x) -> x\nr: abs(x) -> x",
       "2:1: there is a rule 'r' already; rename this one, or the one at bad.rules:1"},
      {"r: x -> x", "1:4: a pattern starts with an op"},
      {"r: neg(x + 1) -> x", "1:8: a pattern has no operators"},
      {"r: neg(x) -> 0 - x", "1:18: 'x' is a node, not a number"},
      {"r: neg(x) -> x if lo(x)", "1:19: expected a condition, not a number"},
      {"r: neg(x) -> x if 0 < lo(x) < 4", "1:19: expected a number, not a condition"},
      {"r: neg(x) -> x if lo(x) < 0.5", "1:27: only integers can be computed with"},
      {"r: neg(x) -> x if is_flaot(x)", "1:19: there is no function 'is_flaot'; did you mean 'is_float'?"},
      {"r: neg(x) -> x if same_dtype(x)", "1:19: same_dtype takes 2 arguments, not 1"},
      {"r: neg(x) -> cast(x, int)", "1:22: 'int' is not a scalar dtype"},
      {"r: neg(x) -> 1e999", "1:14: no dtype holds 1e999"},
      {"r [requird]: neg(x) -> x", "1:4: there is no flag 'requird'; did you mean 'required'?"},
      {"r [reordering, approximating]: neg(x) -> x", "1:16: the rule is reordering already"},
      {"r: neg(x) ->\ns: abs(x) -> x", "1:13: the line ends too early"},
      {"r: neg(x -> x", "1:10: unexpected `->`"},
  };
  for (const auto& [text, expected] : cases) {
    CHECK(errorOf(text).substr(0, std::string_view(expected).size()) == expected);
  }
}

TEST_CASE("deep nesting is refused, not followed") {
  std::string calls;
  std::string signs;
  for (int i = 0; i < 5000; ++i) {
    calls += "neg(";
    signs += "- ";
  }
  calls += "x" + std::string(5000, ')');
  CHECK(errorOf("r: " + calls + " -> x").contains("at most 48 parts"));
  CHECK(errorOf("r: neg(x) -> " + calls).contains("more than 64 deep"));
  CHECK(errorOf("r: neg(x) -> x if " + signs + "1 < 0").contains("more than 64 deep"));
}

}  // namespace
}  // namespace ks
