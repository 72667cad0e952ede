// Every elementwise op against answers worked out from its definition: folded, as a vector and as a tensor.
#include <cmath>
#include <numbers>
#include <set>

#include "eval/check.h"
#include "eval/fold.h"
#include "ir/describe.h"
#include "tests/eval/sketch.h"

namespace ks::test {
namespace {

using enum Op;
using Scalar::BF16, Scalar::F16, Scalar::F8E4M3, Scalar::F8E5M2;
using Scalar::Bool, Scalar::F32, Scalar::F64, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::I8;
using Scalar::U16, Scalar::U32, Scalar::U64, Scalar::U8, Scalar::Void;

/// A number that is exact as a 64-bit integer or as a double.
struct Number {
  template <std::integral T>
  Number(T value) : integer(static_cast<int64_t>(value)) {}  // NOLINT(google-explicit-constructor)
  Number(double value) : real(value) {}                      // NOLINT(google-explicit-constructor)

  Node constant(Graph& graph, DType dtype) const {
    return real ? graph.real(dtype, *real) : graph.integer(dtype, integer);
  }

  int64_t integer = 0;
  std::optional<double> real;
};

struct Case {
  Op op;
  Scalar type;
  std::vector<Number> sources;
  Number expected;
  Scalar result = Void;  ///< Where it differs from `type`.
};

constexpr double kInf = INFINITY;
constexpr double kNaN = NAN;
constexpr double kPi = std::numbers::pi;

// clang-format off
std::vector<Case> cases() {
  return {
    {Neg, F32, {0.0}, -0.0}, {Neg, I8, {-128}, -128}, {Neg, U16, {1}, 65535}, {Neg, Scalar::Index, {5}, -5},
    {Not, Bool, {true}, false}, {Not, Bool, {false}, true}, {Not, I32, {5}, -6}, {Not, U8, {5}, 250},
    {Abs, F64, {-0.0}, 0.0}, {Abs, I32, {-7}, 7}, {Abs, I32, {INT32_MIN}, INT32_MIN}, {Abs, U8, {200}, 200},
    {Sqrt, F32, {2.25}, 1.5}, {Sqrt, F64, {-1}, kNaN}, {Sqrt, F32, {-0.0}, -0.0},
    {Exp, F32, {1}, 2.718281828}, {Exp, F64, {1}, 2.718281828459045}, {Exp, F32, {89}, kInf},
    {Log, F32, {2}, 0.6931471806}, {Log, F64, {0}, -kInf}, {Log, F32, {-1}, kNaN},
    {Tanh, F32, {0.5}, 0.4621171573}, {Tanh, F64, {-kInf}, -1},
    {Floor, F32, {-1.5}, -2}, {Ceil, F32, {-0.5}, -0.0}, {Trunc, F64, {-1.9}, -1},
    {Round, F32, {2.5}, 2}, {Round, F64, {3.5}, 4}, {Round, F32, {-0.5}, -0.0},

    {Cast, F32, {-2.9}, -2, I32}, {Cast, F32, {3e9}, INT32_MAX, I32}, {Cast, F64, {-1e30}, INT64_MIN, I64},
    {Cast, F32, {kNaN}, 0, I32}, {Cast, F32, {-5}, 0, U8}, {Cast, F64, {kInf}, UINT64_MAX, U64},
    {Cast, F32, {2147483648.0}, INT32_MAX, I32}, {Cast, F32, {kNaN}, true, Bool}, {Cast, F32, {0.5}, true, Bool},
    {Cast, I32, {256}, true, Bool}, {Cast, I32, {300}, 44, U8}, {Cast, I8, {-1}, UINT32_MAX, U32},
    {Cast, U8, {255}, 255, I64}, {Cast, Bool, {true}, 1.0, F32}, {Cast, U64, {UINT64_MAX}, 0x1p64, F64},
    {Cast, I64, {0x4000004000000001}, 0x1.000002p62, F32}, {Cast, F64, {1e300}, kInf, F32},
    {Bitcast, F32, {1}, 0x3F800000, I32}, {Bitcast, U64, {0xC000000000000000}, -2.0, F64},

    {Add, F32, {16777216, 1}, 16777216}, {Add, F64, {16777216, 1}, 16777217}, {Add, I32, {INT32_MAX, 1}, INT32_MIN},
    {Sub, U8, {1, 2}, 255}, {Sub, F32, {kInf, kInf}, kNaN},
    {Mul, U16, {65535, 65535}, 1}, {Mul, I64, {INT64_MAX, 2}, -2}, {Mul, F32, {-3, 0}, -0.0},
    {FDiv, F32, {1, -0.0}, -kInf}, {FDiv, F64, {3, 4}, 0.75},
    {IDiv, I32, {-7, 2}, -4}, {IDiv, I32, {7, -2}, -4}, {IDiv, I32, {-7, -2}, 3}, {IDiv, I32, {-8, 2}, -4},
    {IDiv, I32, {7, 0}, 0}, {IDiv, I64, {INT64_MIN, -1}, INT64_MIN}, {IDiv, U32, {UINT32_MAX, 2}, INT32_MAX},
    {Mod, I32, {-7, 2}, 1}, {Mod, I32, {7, -2}, -1}, {Mod, I8, {7, 0}, 0}, {Mod, I32, {INT32_MIN, -1}, 0},
    {Mod, U64, {UINT64_MAX, 10}, 5},
    {TDiv, I32, {-7, 2}, -3}, {TDiv, U8, {0, 255}, 0}, {TMod, I32, {-7, 2}, -1}, {TMod, I32, {7, -2}, 1},
    {Max, F32, {1, kNaN}, kNaN}, {Max, F32, {kNaN, 1}, kNaN}, {Max, F32, {-0.0, 0.0}, -0.0},
    {Max, U32, {UINT32_MAX, 1}, UINT32_MAX}, {Max, Bool, {false, true}, true},
    {Min, F64, {1, kNaN}, kNaN}, {Min, F64, {kNaN, 1}, kNaN}, {Min, F32, {0.0, -0.0}, 0.0}, {Min, I8, {1, -1}, -1},
    {Lt, F32, {kNaN, 1}, false, Bool}, {Lt, I32, {-1, 0}, true, Bool}, {Lt, U64, {UINT64_MAX, 0}, false, Bool},
    {Le, F32, {0.0, -0.0}, true, Bool}, {Le, F64, {kNaN, kNaN}, false, Bool}, {Le, Bool, {true, false}, false, Bool},
    {Eq, F32, {kNaN, kNaN}, false, Bool}, {Eq, I16, {3, 3}, true, Bool},
    {Ne, F32, {kNaN, kNaN}, true, Bool}, {Ne, F32, {0.0, -0.0}, false, Bool},
    {And, I32, {12, 10}, 8}, {Or, U8, {12, 10}, 14}, {Xor, I64, {12, -1}, -13}, {Xor, Bool, {true, true}, false},
    {Shl, I32, {1, 31}, INT32_MIN}, {Shl, I32, {1, 32}, 0}, {Shl, I8, {1, -1}, 0}, {Shl, U8, {129, 1}, 2},
    {Shr, I32, {-8, 1}, -4}, {Shr, I32, {-8, 40}, -1}, {Shr, I64, {8, -1}, 0}, {Shr, U32, {UINT32_MAX, 31}, 1},
    {Shr, U32, {UINT32_MAX, 32}, 0},
    {Where, F32, {true, 1, 2}, 1}, {Where, I8, {false, 1, 2}, 2},
    // (1 + e)^2 - (1 + 2e) is e^2, which a rounded product loses.
    {MulAcc, F32, {1 + 0x1p-20, 1 + 0x1p-20, -1 - 0x1p-19}, 0x1p-40},
    {MulAcc, F64, {1 + 0x1p-40, 1 + 0x1p-40, -1 - 0x1p-39}, 0x1p-80},

    {Sign, F32, {-0.0}, 0.0}, {Sign, F64, {kNaN}, kNaN}, {Sign, F32, {-1e-40}, -1}, {Sign, I8, {-128}, -1},
    {Sign, U8, {200}, 1}, {Square, I8, {20}, -112}, {Square, F32, {-3}, 9},
    {Rsqrt, F32, {4}, 0.5}, {Rsqrt, F64, {-0.0}, -kInf}, {Reciprocal, F32, {-kInf}, -0.0},
    {Exp2, F32, {-149}, 0x1p-149}, {Expm1, F64, {1e-300}, 1e-300}, {Expm1, F32, {1}, 1.718281828},
    {Log2, F64, {0x1p-1074}, -1074}, {Log10, F32, {1000}, 3}, {Log1p, F32, {1e-30}, 1e-30}, {Log1p, F64, {-1}, -kInf},
    {Sin, F64, {1e22}, -0.8522008497671888}, {Cos, F32, {1}, 0.5403023059}, {Tan, F32, {1}, 1.5574077247},
    {Asin, F64, {1}, kPi / 2}, {Acos, F32, {-1}, kPi}, {Acos, F32, {2}, kNaN}, {Atan, F64, {1}, kPi / 4},
    {Sinh, F32, {1}, 1.1752011936}, {Cosh, F32, {1}, 1.5430806348}, {Erf, F32, {0.5}, 0.5204998778},
    {Atan2, F64, {-0.0, -1}, -kPi}, {Hypot, F64, {0x3p1000, 0x4p1000}, 0x5p1000}, {Hypot, F32, {kNaN, -kInf}, kInf},
    {LogAddExp, F32, {1000, 1000}, 1000.6931472}, {LogAddExp, F32, {0, 1}, 1.3132616875},
    {LogAddExp, F64, {-kInf, -kInf}, -kInf}, {LogAddExp, F64, {kInf, -kInf}, kInf}, {LogAddExp, F32, {kNaN, 1}, kNaN},
    {FMod, F32, {-7.5, 2}, -1.5}, {FMod, F64, {1e22, 3}, 1}, {FMod, F32, {1, 0}, kNaN}, {CopySign, F32, {2, -0.0}, -2},
    {Pow, F32, {-2, 3}, -8}, {Pow, F64, {kNaN, 0}, 1}, {Pow, F32, {-8, 0.5}, kNaN},
    {Pow, I64, {3, 39}, 4052555153018976267}, {Pow, I8, {3, 5}, -13}, {Pow, I32, {0, 0}, 1}, {Pow, I32, {2, -1}, 0},
    {Pow, I32, {-1, -3}, -1}, {Pow, I16, {-1, -2}, 1}, {Pow, I32, {0, -1}, 0}, {Pow, U8, {255, 255}, 255},
    {Gt, F32, {kNaN, 1}, false, Bool}, {Gt, U8, {200, 1}, true, Bool}, {Gt, Bool, {true, false}, true, Bool},
    {Ge, F64, {kNaN, kNaN}, false, Bool}, {Ge, I8, {-1, -1}, true, Bool},

    {Popcount, I8, {-1}, 8}, {Popcount, U64, {0xF000000000000001}, 5}, {Clz, U16, {0}, 16}, {Clz, I32, {5}, 29},
    {BitReverse, U8, {3}, 192}, {BitReverse, I64, {1}, INT64_MIN},
    {FindMsb, U32, {0}, UINT32_MAX}, {FindMsb, U8, {255}, 7}, {FindMsb, I32, {-1}, -1}, {FindMsb, I16, {-9}, 3},
    {MulHi, U64, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1}, {MulHi, I64, {-1, 1}, -1}, {MulHi, I8, {-128, -128}, 64},
    {BitExtract, U32, {0xABCD, 4, 8}, 0xBC}, {BitExtract, I32, {0xABCD, 4, 8}, -0x44}, {BitExtract, I32, {-1, 3, 0}, 0},
    {BitExtract, I8, {-100, 9, 1}, -1}, {BitExtract, U16, {0xF000, 14, 200}, 3}, {BitExtract, U64, {0xF0, 0x104, 0x102}, 3},
    {BitInsert, U32, {0xABCD, 0x112, 4, 8}, 0xA12D}, {BitInsert, I8, {0, -1, 6, 100}, -64},
    {BitInsert, U64, {7, 0, 64, 8}, 7}, {BitInsert, I16, {7, 0, 0, 256}, 7},
    {Dot4, U32, {0xFF020304, 0x01010102, 10}, 278}, {Dot4, I32, {0xFF020304, 0x01010102, 10}, 22},
    {Dot2Lo, I32, {0xFFFE0003, 0x7F7F05FF, 0}, -13}, {Dot2Hi, U32, {0xFFFF0003, 0xFF020000, 1}, 16711432},
    // The known answers of Random123.
    {Threefry, U64, {0, 0}, 0x99BA4EFE6B200159}, {Threefry, U64, {UINT64_MAX, UINT64_MAX}, 0xBB002BE71CB996FC},
    {Threefry, U64, {0x85A308D3243F6A88, 0x0370734413198A2E}, 0x483DF7A0C4923A9C},

    {Add, F16, {2048, 1}, 2048}, {Add, F16, {2050, 1}, 2052}, {Add, BF16, {256, 3}, 260}, {Mul, F16, {256, 256}, kInf},
    {Mul, F8E4M3, {32, 16}, kNaN}, {Mul, F8E5M2, {256, 256}, kInf}, {FDiv, F16, {0x1p-23, 4}, 0.0},
    {Exp, F16, {1}, 2.71875}, {Lt, BF16, {-2, -1}, true, Bool}, {Eq, F16, {0.0, -0.0}, true, Bool},
    {Max, F8E5M2, {1, kNaN}, kNaN}, {Where, F16, {false, 1, 2}, 2}, {Neg, BF16, {0.0}, -0.0},
    {MulAcc, F16, {1 + 0x1p-10, 1 + 0x1p-10, -1 - 0x1p-9}, 0x1p-20},
    // Just above a tie, which NumPy sees for an f16, and ml_dtypes loses on the way through f32.
    {Cast, F64, {1 + 0x1p-11 + 0x1p-40}, 1 + 0x1p-10, F16}, {Cast, F64, {1 + 0x1p-8 + 0x1p-40}, 1, BF16},
    {Cast, F64, {1 + 0x1p-4 + 0x1p-40}, 1, F8E4M3}, {Cast, F64, {1 + 0x1p-3 + 0x1p-40}, 1, F8E5M2},
    {Cast, F32, {464}, 448, F8E4M3}, {Cast, F32, {465}, kNaN, F8E4M3}, {Cast, I32, {65520}, kInf, F16},
    {Cast, F16, {-300.5}, -128, I8}, {Cast, F16, {kNaN}, true, Bool}, {Cast, F16, {1.375}, 1.5, F8E5M2},
    {Cast, BF16, {0x1p100}, 0x1p100, F64}, {Bitcast, F16, {1}, 0x3C00, U16}, {Bitcast, U8, {0x7E}, 448, F8E4M3},
  };
}
// clang-format on

Array filledWith(Node constant, int64_t count) {
  Array array(constant.dtype().element(), {count});
  for (int64_t i = 0; i < count; ++i) {
    if (array.dtype.isFloat()) {
      array.setReal(i, constant.real());
    } else {
      array.setInteger(i, constant.integer());
    }
  }
  return array;
}

TEST_CASE("every elementwise op gives its answer") {
  constexpr int kLanes = 19;  // Enough for the processor's vectors and for a remainder.
  std::set<Op> covered;
  for (const Case& test : cases()) {
    Sketch s;
    const DType dtype{test.result == Void ? test.type : test.result};
    std::vector<Node> scalars;
    std::vector<Node> vectors;
    std::vector<Node> tensors;
    for (const Number& source : test.sources) {
      const bool isCondition = test.op == Where && scalars.empty();
      scalars.push_back(source.constant(s.graph, isCondition ? kBool : DType{test.type}));
      vectors.push_back(splat(scalars.back(), kLanes));
      tensors.push_back(s.input(filledWith(scalars.back(), kLanes)));
    }
    const Node scalar = s.graph.make(test.op, dtype, scalars);
    const Node vector = s.graph.make(test.op, dtype.withLanes(kLanes), vectors);
    const Node expected = test.expected.constant(s.graph, dtype);
    INFO(describe(scalar));
    CHECK((foldConstants(scalar) == expected));
    CHECK((foldConstants(vector) == splat(expected, kLanes)));
    for (const Node output : {s.lanes(vector), s.graph.make(test.op, dtype, tensors)}) {
      CHECK(compareBits(std::array{s.result(output)}, std::array{filledWith(expected, kLanes)})
                .message.empty());
    }
    covered.insert(test.op);
  }
  for (const OpInfo& op : allOps()) CHECK(covered.contains(op.op) == isElementwise(op.op));
}

TEST_CASE("a packed dot product takes each source's sign from its own dtype") {
  Sketch s;
  const Node allOnes = s.graph.integer(kU32, -1);
  const Node minusOnes = s.graph.integer(kI32, -1);
  const Node zero = s.graph.integer(kI32, 0);
  CHECK(foldConstants(apply(Dot4, {allOnes, minusOnes, zero})).integer() == -4 * 255);
  CHECK(foldConstants(apply(Dot2Lo, {minusOnes, allOnes, zero})).integer() == -2 * 255);
  CHECK(foldConstants(apply(Dot2Hi, {allOnes, minusOnes, zero})).integer() == -2 * 65535);
}

TEST_CASE("what is undefined is not folded, and does not trap") {
  Sketch s;
  const auto i32 = [&](int64_t value) { return s.graph.integer(kI32, value); };
  for (const Node node : {apply(TDiv, {i32(1), i32(0)}), apply(TMod, {i32(INT32_MIN), i32(-1)})}) {
    CHECK(!foldConstants(node));
    CHECK(s.run(s.lanes(node)) == Numbers{0x5A5A5A5A});
  }
  const Node signallingNaN = bitcast(i32(0x7F800001), F32);
  CHECK(!foldConstants(signallingNaN));
  CHECK(s.run(s.lanes(bitcast(signallingNaN, I32))) == Numbers{0x7F800001});
  CHECK(!foldConstants(s.index(1) + s.size("n")));
}

}  // namespace
}  // namespace ks::test
