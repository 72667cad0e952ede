/// From an op on single numbers to a loop over many. Each loop is typed, so the compiler vectorises it.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "eval/arithmetic.h"
#include "ir/diagnostic.h"

namespace ks::eval {

// Each of these gives no loop for an op or a type that is not its business. None takes a narrow float.

Loop floatLoop(Op op, Scalar type);
Loop integerLoop(Op op, Scalar type);
/// The ops that count, move or mix bits.
Loop bitLoop(Op op, Scalar type);
Loop packedDotLoop(Op op, Scalar a, Scalar b);
Loop castLoop(Scalar from, Scalar to);

/// Calls `visit` with a zero of the C++ type that holds the integer type `type`.
template <typename Visitor>
auto withInteger(Scalar type, Visitor visit) {
  switch (type) {
    case Scalar::I8: return visit(int8_t{});
    case Scalar::I16: return visit(int16_t{});
    case Scalar::I32: return visit(int32_t{});
    case Scalar::I64:
    case Scalar::Index: return visit(int64_t{});
    case Scalar::U8: return visit(uint8_t{});
    case Scalar::U16: return visit(uint16_t{});
    case Scalar::U32: return visit(uint32_t{});
    case Scalar::U64: return visit(uint64_t{});
    default: throw InternalError("an op has a dtype that it is defined on");
  }
}

/// The same for any type that C++ has.
template <typename Visitor>
auto withType(Scalar type, Visitor visit) {
  if (type == Scalar::Bool) return visit(bool{});
  if (type == Scalar::F32) return visit(float{});
  if (type == Scalar::F64) return visit(double{});
  return withInteger(type, visit);
}

template <typename T>
T at(const void* elements, size_t position) {
  return static_cast<const T*>(elements)[position];
}

template <typename T, typename F>
Loop unary(F /*op*/) {
  return [](void* __restrict out, const Sources& in, size_t count) {
    const void* a = in[0];
    for (size_t i = 0; i < count; ++i) static_cast<decltype(F{}(T{}))*>(out)[i] = F{}(at<T>(a, i));
  };
}

template <typename T, typename F>
Loop binary(F /*op*/) {
  return [](void* __restrict out, const Sources& in, size_t count) {
    const auto [a, b, c, d] = in;
    auto* results = static_cast<decltype(F{}(T{}, T{}))*>(out);
    for (size_t i = 0; i < count; ++i) results[i] = F{}(at<T>(a, i), at<T>(b, i));
  };
}

template <typename T, typename First = T, typename F>
Loop ternary(F /*op*/) {
  return [](void* __restrict out, const Sources& in, size_t count) {
    const auto [a, b, c, d] = in;
    for (size_t i = 0; i < count; ++i)
      static_cast<T*>(out)[i] = F{}(at<First>(a, i), at<T>(b, i), at<T>(c, i));
  };
}

/// An integer as an unsigned one that is not promoted to `int`, so that it wraps. A float as it is.
template <typename T>
auto wrapping(T x) {
  if constexpr (std::floating_point<T>) {
    return x;
  } else {
    return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
  }
}

// NOLINTBEGIN(misc-redundant-expression): `b != b` is the test for NaN that suits integers too.
constexpr auto kMax = []<typename T>(T a, T b) { return a < b || b != b ? b : a; };
constexpr auto kMin = []<typename T>(T a, T b) { return b < a || b != b ? b : a; };
// NOLINTEND(misc-redundant-expression)
constexpr auto kAdd = []<typename T>(T a, T b) { return static_cast<T>(wrapping(a) + wrapping(b)); };
constexpr auto kSub = []<typename T>(T a, T b) { return static_cast<T>(wrapping(a) - wrapping(b)); };
constexpr auto kMul = []<typename T>(T a, T b) { return static_cast<T>(wrapping(a) * wrapping(b)); };
constexpr auto kNeg = []<typename T>(T x) { return static_cast<T>(-wrapping(x)); };

/// The ops that floats and signed and unsigned integers each do in their own way.
template <typename T>
Loop orderLoop(Op op) {
  switch (op) {
    case Op::Max: return binary<T>(kMax);
    case Op::Min: return binary<T>(kMin);
    case Op::Lt: return binary<T>([](T a, T b) { return a < b; });
    case Op::Le: return binary<T>([](T a, T b) { return a <= b; });
    case Op::Gt: return binary<T>([](T a, T b) { return a > b; });
    case Op::Ge: return binary<T>([](T a, T b) { return a >= b; });
    default: return nullptr;
  }
}

/// The ops that are written alike for all numbers, and in which an integer's sign plays no part.
template <typename T>
Loop ringLoop(Op op) {
  switch (op) {
    case Op::Neg: return unary<T>(kNeg);
    case Op::Square: return unary<T>([](T x) { return kMul(x, x); });
    case Op::Add: return binary<T>(kAdd);
    case Op::Sub: return binary<T>(kSub);
    case Op::Mul: return binary<T>(kMul);
    case Op::Eq: return binary<T>([](T a, T b) { return a == b; });
    case Op::Ne: return binary<T>([](T a, T b) { return a != b; });
    default: return nullptr;
  }
}

}  // namespace ks::eval
