// The ops that are not elementwise, alone and mixed.
#include <algorithm>
#include <cmath>

#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/eval/sketch.h"

namespace ks::test {
namespace {

using enum Op;
using Catch::Matchers::ContainsSubstring;

/// [[1, 2, 3], [4, 5, 6]]
Node matrix(Sketch& s) { return s.input({2, 3}, {1, 2, 3, 4, 5, 6}); }
Node asFloat(Node x) { return cast(x, Scalar::F32); }

TEST_CASE_METHOD(Sketch, "movement") {
  const Node x = matrix(*this);
  const Node transposed = op(Permute, {x, list({1, 0})});
  CHECK(result(transposed) == arrayOf(kF32, {3, 2}, {1, 4, 2, 5, 3, 6}));
  CHECK(result(op(Reshape, {x, list({3, 1, 2})})) == arrayOf(kF32, {3, 1, 2}, {1, 2, 3, 4, 5, 6}));
  CHECK(run(op(Reshape, {transposed, list({2, 3})})) == Numbers{1, 4, 2, 5, 3, 6});
  CHECK(run(op(Expand, {input({2, 1}, {7, 8}), list({2, 2})})) == Numbers{7, 7, 8, 8});
  CHECK(run(op(Expand, {real(3), list({2})})) == Numbers{3, 3});
  CHECK(run(op(Pad, {x, list({3, 4}), list({1, 0}), real(9)})) ==
        Numbers{9, 9, 9, 9, 1, 2, 3, 9, 4, 5, 6, 9});
  CHECK(run(op(Shrink, {x, list({1, 2}), list({1, 0}), list({1, 2})})) == Numbers{4, 6});
  CHECK(run(op(Flip, {x, list({1})})) == Numbers{3, 2, 1, 6, 5, 4});
  CHECK(run(op(Window, {x, list({2, 2, 2}), list({1})})) == Numbers{1, 2, 2, 3, 4, 5, 5, 6});
  CHECK(result(graph.make(Arange, kI32, {list({3})})) == arrayOf(kI32, {3}, {0, 1, 2}));
  CHECK(run(op(Label, {x}, {0, "y"})) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK(run(op(Flip, {transposed * real(10) + transposed, list({0, 1})})) == Numbers{66, 33, 55, 22, 44, 11});
}

TEST_CASE_METHOD(Sketch, "reductions and scans of tensors") {
  const Node x = matrix(*this);
  CHECK(run(op(ReduceAxis, {x, list({0})}, argOf(Add))) == Numbers{5, 7, 9});
  CHECK(run(op(ReduceAxis, {x, list({1})}, argOf(Mul))) == Numbers{6, 120});
  CHECK(result(op(ReduceAxis, {x, list({0, 1})}, argOf(Max))) == arrayOf(kF32, {}, {6}));
  CHECK(run(op(ScanAxis, {x, index(0)}, argOf(Add))) == Numbers{1, 2, 3, 5, 7, 9});
  CHECK(run(op(ScanAxis, {x, index(1)}, argOf(Mul))) == Numbers{1, 2, 6, 4, 20, 120});

  const Node empty = input({2, 0}, {});
  CHECK(run(op(ReduceAxis, {empty, list({1})}, argOf(Min))) == Numbers{INFINITY, INFINITY});
  CHECK(run(op(ReduceAxis, {cast(empty, Scalar::I8), list({1})}, argOf(Max))) == Numbers{-128, -128});
  CHECK(run(op(ScanAxis, {op(Reshape, {empty, list({0, 5})}), index(1)}, argOf(Add))).empty());
}

TEST_CASE_METHOD(Sketch, "f32 is reduced in f64 and scanned in f32") {
  const Node x = input({3}, {0x1p24, 1, 1});
  const Node k = range(3);
  const Node i = range(3);
  CHECK(run(op(ReduceAxis, {x, list({0})}, argOf(Add))) == Numbers{0x1p24 + 2});
  CHECK(run(lanes(op(Reduce, {at(x, {k}), k}, argOf(Add)))) == Numbers{0x1p24 + 2});
  const Node sums = op(ScanAxis, {x, index(0)}, argOf(Add));
  CHECK(run(sums) == Numbers{0x1p24, 0x1p24, 0x1p24});
  CHECK(run(stage(op(Scan, {at(x, {i}), i}, argOf(Add)), {i})) == Numbers{0x1p24, 0x1p24, 0x1p24});
  CHECK(result(sums, {.wide = true}) == arrayOf(kF64, {3}, {0x1p24, 0x1p24 + 1, 0x1p24 + 2}));
  CHECK_THAT(failure(bitcast(x, Scalar::I32), {.wide = true}), ContainsSubstring("bitcast"));
}

TEST_CASE("blocks along any axis reduce in row-major order") {
  for (const Shape& shape : {Shape{700, 3, 5}, Shape{3, 700, 5}, Shape{5, 3, 700}}) {
    for (const Shape& axes : {Shape{0}, Shape{1}, Shape{2}, Shape{0, 2}, Shape{0, 1, 2}}) {
      Sketch s;
      const Node x = s.input(randomArray(kF64, shape, "x"));  // In f64, another order shows in the bits.
      const std::vector<Node> ranges{s.range(shape[0]), s.range(shape[1]), s.range(shape[2])};
      std::vector<Node> reduce{Sketch::at(x, ranges)};
      std::vector<Node> kept;
      for (int64_t axis = 0; axis < 3; ++axis)
        (std::ranges::contains(axes, axis) ? reduce : kept).push_back(ranges[axis]);
      CHECK(s.run(s.op(ReduceAxis, {x, s.list(axes)}, argOf(Add))) ==
            s.run(s.stage(s.op(Reduce, reduce, argOf(Add)), kept)));
    }
  }
}

TEST_CASE_METHOD(Sketch, "a broadcast product is never stored") {
  const Node shape = list({1 << 20, 1 << 20});
  const Node count = graph.make(Arange, kI64, {list({1 << 20})});
  const Node rows = op(Expand, {op(Reshape, {count, list({1 << 20, 1})}), shape});
  const Node product = rows * op(Permute, {rows, list({1, 0})});
  CHECK(run(lanes(at(product, {index(1000), index(77)}))) == Numbers{77000});
  CHECK_THAT(failure(product), ContainsSubstring("GiB"));
}

TEST_CASE_METHOD(Sketch, "stages") {
  const Node x = matrix(*this);
  const Node i = range(2);
  const Node j = range(3);
  SECTION("a tile is computed again in each iteration, and tensor ops work on it") {
    const Node k = range(3);
    const Node row = op(Flip, {stage(at(x, {i, k}), {k}) * asFloat(i + index(1)), list({0})});
    CHECK(run(stage(at(row, {j}), {i, j})) == Numbers{3, 2, 1, 12, 10, 8});
  }
  SECTION("what is not written, and what lies outside, is poison") {
    const Numbers gated = run(stage(asFloat(j), list({3}), tuple({j}), apply(Ne, {j, index(1)}), {j}));
    CHECK((gated[0] == 0 && std::isnan(gated[1]) && gated[2] == 2));
    CHECK(std::isnan(run(lanes(at(x, {index(0), index(3)})))[0]));
    CHECK(run(lanes(at(cast(x, Scalar::I16), {index(-1), index(0)}))) == Numbers{0x5A5A});
  }
  SECTION("a write outside the shape is an error") {
    CHECK_THAT(failure(stage(real(1), list({2}), tuple({j}), graph.boolean(true), {j})),
               ContainsSubstring("writes to [2], outside its shape [2]"));
  }
}

TEST_CASE_METHOD(Sketch, "reduce") {
  const Node i = range(4);
  const Node k = range(i - index(1));
  CHECK(run(stage(op(Reduce, {k + index(2), k}, argOf(Mul)), {i})) == Numbers{1, 1, 2, 6});
  const Node both = op(Reduce, {tuple({i, index(5)}), i}, argOf(Add));
  const auto pick = [&](Node values, int position) { return graph.make(Pick, kIndex, {values}, {position}); };
  CHECK(run(lanes(pick(both, 0) * index(100) + pick(both, 1))) == Numbers{620});
  CHECK(run(lanes(pick(tuple({index(3), index(4)}), 1))) == Numbers{4});
  const Node vector = asFloat(graph.make(Ramp, kIndex.withLanes(2), {i, index(10)}));
  CHECK(run(lanes(op(Reduce, {vector, i}, argOf(Add)))) == Numbers{6, 46});
}

TEST_CASE_METHOD(Sketch, "a scan holds the other ranges fixed, wherever they are in the nest") {
  const Node x = matrix(*this);
  const Node i = range(2);
  const Node j = range(3);
  CHECK(run(stage(op(Scan, {at(x, {i, j}), j}, argOf(Add)), {i, j})) == Numbers{1, 3, 6, 4, 9, 15});
  CHECK(run(stage(op(Scan, {at(x, {i, j}), i}, argOf(Add)), {i, j})) == Numbers{1, 2, 3, 5, 7, 9});

  // Column 1 is first visited in row 1, and still sums row 0.
  const Node triangle = range(i + index(1));
  const Node k = range(2);
  const Node twice = op(Reduce, {at(x, {i, triangle}), k}, argOf(Add));
  const Node sums = op(Scan, {twice, i}, argOf(Add));
  CHECK(run(stage(op(Reduce, {sums, triangle}, argOf(Add)), {i})) == Numbers{2, 24});
}

TEST_CASE_METHOD(Sketch, "vectors") {
  const Node v = graph.make(Vectorize, kF32.withLanes(4), {real(0x1p24), real(1), real(-0x1p24), real(2)});
  CHECK(run(lanes(v)) == Numbers{0x1p24, 1, -0x1p24, 2});
  CHECK(run(lanes(splat(lane(v, 3), 2))) == Numbers{2, 2});
  CHECK(run(lanes(graph.make(Horizontal, kF32, {v}, argOf(Add)))) == Numbers{3});  // From the left: 2.
  const Node ramp = graph.make(Ramp, kI32.withLanes(3), {graph.integer(kI32, 5), graph.integer(kI32, -2)});
  CHECK(run(lanes(ramp)) == Numbers{5, 3, 1});
  CHECK(run(lanes(graph.make(Horizontal, kI32, {ramp}, argOf(Mul)))) == Numbers{15});
}

TEST_CASE_METHOD(Sketch, "loads and stores") {
  const Node x = matrix(*this);
  const DType triple = kF32.withLanes(3);
  const Node offsets = graph.make(Ramp, kI32.withLanes(3), {graph.integer(kI32, 6), graph.integer(kI32, -2)});
  const Node inside = apply(Lt, {offsets, graph.integer(offsets.dtype(), 6)});
  CHECK(run(lanes(graph.make(Load, triple, {x, index(2)}))) == Numbers{3, 4, 5});
  CHECK(run(lanes(graph.make(Load, triple, {x, offsets, inside}))) == Numbers{0, 5, 3});
  CHECK(run(lanes(graph.make(Load, triple, {x, index(-1), inside}))) == Numbers{0, 1, 2});
  CHECK(run(lanes(op(Load, {x, index(99), graph.boolean(false)}))) == Numbers{0});
  CHECK_THAT(failure(lanes(graph.make(Load, triple, {x, index(4)}))),
             ContainsSubstring("reads element 6 of n0"));

  const Node out = memory(Buffer, kF32, {list({6})});
  const Node i = range(6);
  const Node cleared = op(After, {out, effect(End, {effect(Store, {out, i, real(0)}), i})});
  const Node stores = effect(Group, {effect(Store, {cleared, offsets, graph.real(triple, 7), inside}),
                                     effect(Store, {cleared, index(0), real(8)})});
  CHECK(run(op(After, {out, kernel(stores)})) == Numbers{8, 0, 7, 0, 7, 0});
  const Node beyond = effect(End, {effect(Store, {out, i + index(2), real(0)}), i});
  CHECK_THAT(failure(op(After, {out, kernel(beyond)})),
             ContainsSubstring("writes element 6") && ContainsSubstring(std::string(i.name()) + " = 4"));
}

TEST_CASE_METHOD(Sketch, "an accumulator, read by a stage, read by a kernel, read by a tensor op") {
  const Node x = matrix(*this);
  const Node i = range(2);
  const Node k = range(3);
  const Node total = memory(DefineReg, kF32, {list({1}), i});
  const Node zero = effect(Store, {total, index(0), real(0)});
  const Node sum = op(Load, {op(After, {total, zero, k}), index(0)}) + at(x, {i, k});
  const Node loop = effect(End, {effect(Store, {total, index(0), sum}), k});
  const Node sums = stage(at(op(After, {total, loop}), {index(0)}), {i});

  const Node j = range(2);
  const Node out = memory(Buffer, kF32, {list({2})});
  const Node filled = op(After, {out, kernel(effect(End, {effect(Store, {out, j, at(sums, {j})}), j}))});
  const Node flipped = op(Flip, {filled, list({0})});
  CHECK(run(flipped) == Numbers{15, 6});

  // A tensor keeps its value when the memory beneath it is written again.
  const Node m = range(2);
  CHECK(run(op(After, {out, effect(End, {effect(Store, {filled, m, at(flipped, {m})}), m})})) ==
        Numbers{15, 6});
}

TEST_CASE_METHOD(Sketch, "local memory is new in each iteration") {
  const Node i = range(2);
  const Node local = memory(DefineLocal, kI32, {list({1}), i});
  const Node first = effect(Store, {local, index(0), graph.integer(kI32, 7), apply(Eq, {i, index(0)})});
  CHECK(run(stage(op(Load, {op(After, {local, first}), index(0)}), {i})) == Numbers{7, 0x5A5A5A5A});
}

TEST_CASE_METHOD(Sketch, "run-time sizes") {
  const Node n = size("n");
  const Node head = op(Shrink, {input({3}, {1, 2, 3}), tuple({n}), list({0}), list({1})});
  arguments.sizes["n"] = 2;
  CHECK(run(head * asFloat(n)) == Numbers{2, 4});
  arguments.sizes["n"] = 4;
  CHECK_THAT(failure(head), ContainsSubstring("do not fit at these sizes"));
}

TEST_CASE_METHOD(Sketch, "deep graphs") {
  constexpr int kDepth = 30000;
  Node tensor = input({1}, {0});
  Node scalar = index(0);
  for (int i = 0; i < kDepth; ++i) {
    tensor = tensor + real(1);
    scalar = scalar + index(1);
  }
  CHECK(run(tensor + asFloat(scalar)) == Numbers{2 * kDepth});
}

TEST_CASE_METHOD(Sketch, "a run can be cancelled") {
  std::stop_source source;
  source.request_stop();
  const Node k = range(int64_t{1} << 60);
  const Node ones = op(Expand, {real(1), list({int64_t{1} << 40})});
  CHECK(failure(lanes(op(Reduce, {k, k}, argOf(Add))), {.stop = source.get_token()}) == "cancelled");
  CHECK(failure(op(ReduceAxis, {ones, list({0})}, argOf(Add)), {.stop = source.get_token()}) == "cancelled");
}

}  // namespace
}  // namespace ks::test
