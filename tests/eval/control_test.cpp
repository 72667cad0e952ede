// The ops that choose, address and exchange: gathers, branches, pairs, pointers, atomics, lanes and shuffles.
#include <cmath>

#include <catch2/matchers/catch_matchers_string.hpp>

#include "eval/check.h"
#include "tests/eval/sketch.h"

namespace ks::test {
namespace {

using enum Op;
using Catch::Matchers::ContainsSubstring;

struct Control : Sketch {
  Node integers(const Numbers& values) { return input(arrayOf(kI32, {std::ssize(values)}, values)); }
  Node floats(const Numbers& values) { return input({std::ssize(values)}, values); }
  Node i32(int64_t value) { return graph.integer(kI32, value); }
  Node less(Node a, int64_t b) { return apply(Lt, {a, graph.integer(a.dtype(), b)}); }
  Node load(int lanes, const std::vector<Node>& sources) {
    return graph.make(Load, memoryOf(sources[0]).dtype().withLanes(lanes), sources);
  }
  Node vector(const Numbers& values) {
    return load(static_cast<int>(values.size()), {integers(values), index(0)});
  }
  Node pick(Node pair, int position, DType dtype) { return graph.make(Pick, dtype, {pair}, {position}); }
  Node warp(int64_t lanes) { return graph.range(freshName(), index(lanes), AxisKind::Warp); }
  /// An i32 buffer that starts with these values.
  Node buffer(const Numbers& values) {
    const Node empty = memory(Buffer, kI32, {list({std::ssize(values)})});
    return op(After, {empty, effect(Store, {empty, index(0), vector(values)})});
  }
  Strays straysOf(Node output) {
    Strays strays;
    result(output, {.strays = &strays});
    return strays;
  }
};

TEST_CASE_METHOD(Control, "tables, gathers and bound sizes") {
  const Node table = graph.make(Table, kF32, {list({2, 2}), tuple({real(1), real(2), real(3), real(4)})});
  CHECK(run(lanes(load(2, {table, index(1)}))) == Numbers{2, 3});
  CHECK(result(table, {.wide = true}) == arrayOf(kF64, {2, 2}, {1, 2, 3, 4}));

  const Node gather = op(Gather, {table * table, integers({1, 0, 2, 0}), integers({0, 1, 0, -1})});
  CHECK(run(gather) == Numbers{9, 4, 0, 0});
  const Strays strays = straysOf(gather);
  CHECK((strays.count == 2 && strays.access == gather.id() && strays.index == 2 && strays.length == 2));

  const Node huge = graph.make(Arange, kI64, {list({int64_t{1} << 40})});
  CHECK(run(op(Gather, {op(Flip, {huge, list({0})}), integers({1})})) == Numbers{0x1p40 - 2});

  arguments.sizes["n"] = 5;
  CHECK(run(lanes(op(Bind, {size("n"), index(3)}))) == Numbers{5});
}

TEST_CASE_METHOD(Control, "a failed bounds check is noted only where its access is reached") {
  const Node i = range(3);
  const Node position = cast(at(integers({1, 7, 9}), {i}), Scalar::Index);
  const Node fits = apply(Lt, {cast(position, Scalar::U64), cast(index(2), Scalar::U64)});
  const auto strays = [&](Node gate) {
    return straysOf(stage(load(1, {floats({5, 6}), position, gate}), {i}));
  };
  CHECK(strays(fits).count == 2);
  CHECK(strays(fits).index == 7);
  CHECK(strays(apply(And, {less(i, 2), fits})).count == 1);
  CHECK(strays(less(position, 2)).count == 0);
}

TEST_CASE_METHOD(Control, "nothing in an untaken branch runs") {
  const Node x = floats({5, 6});
  const Node i = range(4);
  const auto read = [&](Node inside) { return load(1, {x, inside}); };
  CHECK(run(stage(branch("b", less(i, 2), i, read, real(-1)), {i})) == Numbers{5, 6, -1, -1});

  const Node out = buffer({0, 0});
  const Node inside = graph.make(If, kVoid, {less(i, 1)}, {0, "c"});
  const Node store = effect(Store, {op(After, {out, inside}), i, i32(7)});
  CHECK(run(op(After, {out, effect(End, {effect(EndIf, {store, inside}), i})})) == Numbers{7, 0});
}

TEST_CASE_METHOD(Control, "pairs") {
  const auto position = [&](Op combiner, const Numbers& values) {
    const Node k = range(std::ssize(values));
    const Node pair = tuple({at(floats(values), {k}), k});
    return run(lanes(pick(graph.make(Reduce, kVoid, {pair, k}, argOf(combiner)), 1, kIndex)))[0];
  };
  CHECK(position(ArgMax, {1, 3, 3, 2}) == 1);
  CHECK(position(ArgMin, {1, 3, -2, -2}) == 2);
  CHECK(position(ArgMax, {INFINITY, NAN, NAN}) == 1);
  CHECK(position(ArgMax, {-INFINITY, -INFINITY}) == 0);
  const Node chosen =
      effect(ArgMin, {vector({1, 5, 4}), vector({0, 0, 9}), vector({2, 3, 4}), vector({1, 1, 2})});
  CHECK(run(lanes(pick(chosen, 0, kI32.withLanes(3)))) == Numbers{1, 3, 4});
  CHECK(run(lanes(pick(chosen, 1, kI32.withLanes(3)))) == Numbers{0, 1, 2});

  const Node k = range(4);
  const Node pair = tuple({at(floats({-INFINITY, 999, 1000, 1000}), {k}), real(1)});
  const Node online = graph.make(Reduce, kVoid, {pair, k}, argOf(Softmax));
  CHECK(run(lanes(pick(online, 0, kF32))) == Numbers{1000});
  CHECK(run(lanes(pick(online, 1, kF32))) == Numbers{static_cast<float>(2 + std::exp(-1))});
  const Node nothing = real(-INFINITY);
  CHECK(run(lanes(pick(effect(Softmax, {nothing, real(2), nothing, real(3)}), 1, kF32))) == Numbers{5});
}

TEST_CASE_METHOD(Control, "narrow floats are reduced wide and scanned in their own dtype") {
  const Node x = input(arrayOf(kF16, {3}, {2048, 1, 1}));
  const Node k = range(3);
  CHECK(run(op(ReduceAxis, {x, list({0})}, argOf(Add))) == Numbers{2050});
  CHECK(run(lanes(op(Reduce, {at(x, {k}), k}, argOf(Add)))) == Numbers{2050});
  CHECK(run(op(ScanAxis, {x, index(0)}, argOf(Add))) == Numbers{2048, 2048, 2048});
  CHECK(run(op(ReduceAxis, {input(arrayOf({Scalar::F8E4M3}, {0}, {})), list({0})}, argOf(Max))) ==
        Numbers{-448});
  const Node longer = op(Expand, {op(Reshape, {x, list({3, 1})}), list({3, 1000})});
  CHECK(run(op(ReduceAxis, {cast(longer + longer, Scalar::F64), list({0, 1})}, argOf(Add))) ==
        Numbers{4100000});
}

TEST_CASE_METHOD(Control, "pointers and a load's other value") {
  const Node x = integers({10, 11, 12, 13, 14, 15});
  const Node third = effect(Pointer, {effect(Pointer, {x, index(1)}), i32(2)});
  const Node closed = effect(Pointer, {x, index(99), graph.boolean(false)});
  CHECK(run(lanes(load(2, {third, vector({2, -3})}))) == Numbers{15, 10});
  CHECK(run(lanes(load(3, {third, index(1), less(vector({0, 0, 1}), 1), vector({7, 8, 9})}))) ==
        Numbers{14, 15, 9});
  CHECK(run(lanes(load(4, {effect(PointerCat, {closed, third}), index(1), graph.boolean(true),
                           vector({1, 2, 3, 4})}))) == Numbers{1, 2, 14, 15});

  const Node out = buffer({0, 0, 0});
  const Node ends = effect(PointerCat, {effect(Pointer, {out, index(2)}), effect(Pointer, {out, index(0)})});
  CHECK(run(op(After, {out, effect(Store, {ends, index(0), vector({1, 2})})})) == Numbers{2, 0, 1});
}

TEST_CASE_METHOD(Control, "atomics update one lane after another") {
  const Node out = buffer({6, 20});
  const Node offsets = vector({0, 0, 9});
  const Node values = vector({3, 12, 1});
  const std::vector<std::pair<Update, double>> cases{
      {Update::Add, 21}, {Update::Max, 12}, {Update::Min, 3},      {Update::And, 0},
      {Update::Or, 15},  {Update::Xor, 9},  {Update::Exchange, 12}};
  for (const auto& [update, last] : cases) {
    const Node atomic =
        graph.make(Atomic, values.dtype(), {out, offsets, values, less(offsets, 2)}, argOf(update, "a"));
    CHECK(run(op(After, {out, atomic})) == Numbers{last, 20});
    if (update == Update::Add) CHECK(run(lanes(atomic)) == Numbers{6, 9, 0});
  }
  const Node swap =
      graph.make(CompareSwap, kI32.withLanes(2), {out, index(0), vector({1, 2}), vector({5, 20})}, {0, "s"});
  CHECK(run(op(After, {out, swap})) == Numbers{6, 2});
  CHECK(run(lanes(swap)) == Numbers{6, 20});
}

TEST_CASE_METHOD(Control, "lanes by position") {
  const Node v = vector({4, 5, 6});
  const Node i = range(5);
  CHECK(run(lanes(graph.make(Cat, kI32.withLanes(7), {v, i32(0), v}))) == Numbers{4, 5, 6, 0, 4, 5, 6});
  CHECK(run(stage(graph.make(Extract, kI32, {v, i - index(1)}), {i})) == Numbers{0, 4, 5, 6, 0});
  CHECK(run(lanes(op(Insert, {v, i32(1), i32(9)}) + v)) == Numbers{8, 14, 12});
  CHECK(run(lanes(op(Insert, {v, i32(3), i32(9)}))) == Numbers{4, 5, 6});
  const Node k = range(3);
  const Node scaled = graph.make(Unroll, kI32, {v, k}) * cast(k, Scalar::I32);
  CHECK(run(lanes(graph.make(Contract, v.dtype(), {scaled, k}))) == Numbers{0, 5, 12});
}

TEST_CASE_METHOD(Control, "the lanes of a warp shuffle in lockstep") {
  const Node w = warp(4);
  const Node x = at(integers({1, 20, 300, 4000}), {w});
  CHECK(run(stage(op(Shuffle, {x, w - index(1), w}), {w})) == Numbers{4000, 1, 20, 300});
  CHECK(run(stage(op(Shuffle, {op(Scan, {x, w}, argOf(Add)), index(2), w}), {w})) ==
        Numbers{321, 321, 321, 321});

  // A butterfly, in which each lane carries its sum through a loop in a register.
  const Node k = range(2);
  const Node sum = memory(DefineReg, kI32, {list({1}), w});
  const Node mine = load(1, {op(After, {sum, effect(Store, {sum, index(0), x}), k}), index(0)});
  const Node theirs = op(Shuffle, {mine, apply(Xor, {w, k + index(1)}), w});
  const Node loop = effect(End, {effect(Store, {sum, index(0), mine + theirs}), k});
  CHECK(run(stage(load(1, {op(After, {sum, loop}), index(0)}), {w})) == Numbers{4321, 4321, 4321, 4321});

  const auto shuffled = [&](Node inside) { return op(Shuffle, {inside, index(0), w}); };
  CHECK_THAT(failure(stage(branch("b", less(w, 2), x, shuffled, x), {w})),
             ContainsSubstring("lanes 0 and 2"));
}

TEST_CASE_METHOD(Control, "raw code is refused") {
  CHECK_THAT(failure(lanes(op(Raw, {i32(1)}, argOf(Language::Ptx, "mov.b32 $0, $1;")))),
             ContainsSubstring("cannot be interpreted"));
}

TEST_CASE_METHOD(Control, "a check allows what the program can make of the promised errors, and no more") {
  const auto accepts = [&](Node output, double value) {
    const Result<Comparison> comparison =
        check(returning(output), arguments, std::array{arrayOf(output.dtype(), {1}, {value})});
    return comparison.value().ok;
  };
  const Node one = floats({1});
  const Node e = apply(Exp, {one});
  CHECK(accepts(cast(e, Scalar::F16), 2.71875 - 0x1p-9));
  CHECK(!accepts(cast(e, Scalar::F16), 2.68));
  CHECK(!accepts(cast(one, Scalar::F8E4M3), 1.125));
  CHECK(accepts(cast(cast(e, Scalar::F16), Scalar::F32), 2.71875 - 0x1p-9));
  CHECK(!accepts(apply(Exp, {cast(cast(one, Scalar::F16), Scalar::F32)}), 2.71875));
  CHECK(accepts(cast(e, Scalar::F64), std::exp(1.0)));
  CHECK(!accepts(apply(Exp, {cast(one, Scalar::F64)}), std::exp(1.0F)));

  // One ULP of exp(10) is 0.002, and the sine passes that on.
  const Node wave = apply(Sin, {apply(Exp, {floats({10})})});
  CHECK(accepts(wave, std::sin(std::exp(10.0F) + 0x1p-8)));
  CHECK(!accepts(wave, std::sin(std::exp(10.0F) + 0x1p-4)));
}

}  // namespace
}  // namespace ks::test
