#include "eval/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstring>
#include <limits>
#include <utility>

#include "ir/diagnostic.h"

namespace ks::eval {
namespace {

/// Calls `visit` with a zero of the C++ type that holds `type`.
template <typename Visitor>
auto withType(Scalar type, Visitor visit) {
  switch (type) {
    case Scalar::Bool: return visit(bool{});
    case Scalar::I8: return visit(int8_t{});
    case Scalar::I16: return visit(int16_t{});
    case Scalar::I32: return visit(int32_t{});
    case Scalar::I64:
    case Scalar::Index: return visit(int64_t{});
    case Scalar::U8: return visit(uint8_t{});
    case Scalar::U16: return visit(uint16_t{});
    case Scalar::U32: return visit(uint32_t{});
    case Scalar::U64: return visit(uint64_t{});
    case Scalar::F32: return visit(float{});
    case Scalar::F64: return visit(double{});
    case Scalar::Void: break;
  }
  throw InternalError("a void has no arithmetic");
}

// The ops on single numbers.

/// An integer as an unsigned one that is not promoted to `int`, so that it wraps. A float as it is.
template <typename T>
auto wrapping(T x) {
  if constexpr (std::floating_point<T>) {
    return x;
  } else {
    return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
  }
}

/// The type that the C library computes `exp` and its kin in.
template <typename T>
using Wider = std::conditional_t<std::same_as<T, float>, double, long double>;

// NOLINTBEGIN(misc-redundant-expression): `b != b` is the test for NaN that suits integers too.
constexpr auto kMax = []<typename T>(T a, T b) { return a < b || b != b ? b : a; };
constexpr auto kMin = []<typename T>(T a, T b) { return b < a || b != b ? b : a; };
// NOLINTEND(misc-redundant-expression)
constexpr auto kAdd = []<typename T>(T a, T b) { return static_cast<T>(wrapping(a) + wrapping(b)); };
constexpr auto kSub = []<typename T>(T a, T b) { return static_cast<T>(wrapping(a) - wrapping(b)); };
constexpr auto kMul = []<typename T>(T a, T b) { return static_cast<T>(wrapping(a) * wrapping(b)); };
constexpr auto kNeg = []<typename T>(T x) { return static_cast<T>(-wrapping(x)); };

template <typename T>
bool isNegative(T x) {
  return std::cmp_less(x, 0);
}

template <typename T>
bool divisionTraps(T a, T b) {
  return b == 0 || (std::cmp_equal(b, -1) && a == std::numeric_limits<T>::min());
}

template <typename T>
T poison() {
  T value{};
  std::memset(&value, poisonByte(Scalar::I64), sizeof value);
  return value;
}

template <typename T>
T floorDivide(T a, T b) {
  if (divisionTraps(a, b)) return b == 0 ? T{0} : a;
  return static_cast<T>(a / b - (a % b != 0 && isNegative(a) != isNegative(b) ? 1 : 0));
}

template <typename T>
T floorModulo(T a, T b) {
  return b == 0 ? T{0} : kSub(a, kMul(floorDivide(a, b), b));
}

template <typename T>
bool shiftsAllOut(T count) {
  return isNegative(count) || std::cmp_greater_equal(count, 8 * sizeof(T));
}

template <typename To, typename From>
To castTo(From x) {
  if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x)) return 0;
    if (x <= static_cast<From>(Limits::min())) return Limits::min();
    if (x >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(x);  // NOLINT(bugprone-signed-char-misuse): an i8 is a number.
}

// From an op on single numbers to a loop over many. Each loop is typed, so the compiler vectorises it.

template <typename T>
T at(const void* elements, size_t position) {
  return static_cast<const T*>(elements)[position];
}

template <typename T, typename F>
Function unary(F /*op*/) {
  return [](void* __restrict out, const void* a, const void*, const void*, size_t count) {
    for (size_t i = 0; i < count; ++i) static_cast<decltype(F{}(T{}))*>(out)[i] = F{}(at<T>(a, i));
  };
}

template <typename T, typename F>
Function binary(F /*op*/) {
  return [](void* __restrict out, const void* a, const void* b, const void*, size_t count) {
    auto* results = static_cast<decltype(F{}(T{}, T{}))*>(out);
    for (size_t i = 0; i < count; ++i) results[i] = F{}(at<T>(a, i), at<T>(b, i));
  };
}

template <typename First, typename T, typename F>
Function ternary(F /*op*/) {
  return [](void* __restrict out, const void* a, const void* b, const void* c, size_t count) {
    for (size_t i = 0; i < count; ++i)
      static_cast<T*>(out)[i] = F{}(at<First>(a, i), at<T>(b, i), at<T>(c, i));
  };
}

template <std::floating_point T>
Function floatFunction(Op op) {
  switch (op) {
    case Op::Abs: return unary<T>([](T x) { return std::abs(x); });
    case Op::Sqrt: return unary<T>([](T x) { return std::sqrt(x); });
    case Op::Exp: return unary<T>([](Wider<T> x) { return static_cast<T>(std::exp(x)); });
    case Op::Log: return unary<T>([](Wider<T> x) { return static_cast<T>(std::log(x)); });
    case Op::Tanh: return unary<T>([](Wider<T> x) { return static_cast<T>(std::tanh(x)); });
    case Op::Floor: return unary<T>([](T x) { return std::floor(x); });
    case Op::Ceil: return unary<T>([](T x) { return std::ceil(x); });
    case Op::Trunc: return unary<T>([](T x) { return std::trunc(x); });
    case Op::Round: return unary<T>([](T x) { return std::nearbyint(x); });
    case Op::FDiv: return binary<T>([](T a, T b) { return a / b; });
    case Op::MulAcc: return ternary<T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
    default: return nullptr;
  }
}

template <std::integral T>
Function bitsFunction(Op op) {
  switch (op) {
    case Op::Not: return unary<T>([](T x) { return static_cast<T>(x ^ static_cast<T>(-1)); });
    case Op::And: return binary<T>([](T a, T b) { return static_cast<T>(a & b); });
    case Op::Or: return binary<T>([](T a, T b) { return static_cast<T>(a | b); });
    case Op::Xor: return binary<T>([](T a, T b) { return static_cast<T>(a ^ b); });
    default: return nullptr;
  }
}

template <std::integral T>
Function integerFunction(Op op) {
  switch (op) {
    case Op::Abs: return unary<T>([](T x) { return isNegative(x) ? kNeg(x) : x; });
    case Op::IDiv: return binary<T>([](T a, T b) { return floorDivide(a, b); });
    case Op::Mod: return binary<T>([](T a, T b) { return floorModulo(a, b); });
    case Op::TDiv: return binary<T>([](T a, T b) -> T { return divisionTraps(a, b) ? poison<T>() : a / b; });
    case Op::TMod: return binary<T>([](T a, T b) -> T { return divisionTraps(a, b) ? poison<T>() : a % b; });
    case Op::Shl: return binary<T>([](T a, T b) -> T { return shiftsAllOut(b) ? 0 : wrapping(a) << b; });
    case Op::Shr:
      return binary<T>([](T a, T b) -> T { return shiftsAllOut(b) ? -T{isNegative(a)} : a >> b; });
    default: return bitsFunction<T>(op);
  }
}

template <typename T>
Function numberFunction(Op op) {
  if (op == Op::Neg) return unary<T>(kNeg);
  if (op == Op::Add) return binary<T>(kAdd);
  if (op == Op::Sub) return binary<T>(kSub);
  if (op == Op::Mul) return binary<T>(kMul);
  if constexpr (std::floating_point<T>) {
    return floatFunction<T>(op);
  } else {
    return integerFunction<T>(op);
  }
}

template <typename T>
Function typedFunction(Op op, Scalar result) {
  switch (op) {
    case Op::Cast:
      return withType(result, []<typename To>(To) { return unary<T>([](T x) { return castTo<To>(x); }); });
    case Op::Bitcast:
      return [](void* out, const void* a, const void*, const void*, size_t count) {
        std::memcpy(out, a, count * sizeof(T));
      };
    case Op::Max: return binary<T>(kMax);
    case Op::Min: return binary<T>(kMin);
    case Op::Lt: return binary<T>([](T a, T b) { return a < b; });
    case Op::Le: return binary<T>([](T a, T b) { return a <= b; });
    case Op::Eq: return binary<T>([](T a, T b) { return a == b; });
    case Op::Ne: return binary<T>([](T a, T b) { return a != b; });
    case Op::Where: return ternary<bool, T>([](bool condition, T a, T b) { return condition ? a : b; });
    default: break;
  }
  if constexpr (std::same_as<T, bool>) {
    return bitsFunction<T>(op);
  } else {
    return numberFunction<T>(op);
  }
}

template <typename T>
Cell toCell(T value) {
  Cell cell = 0;
  std::memcpy(&cell, &value, sizeof value);
  return cell;
}

template <typename T, typename Total, typename F>
Combiner combinerFrom(F /*op*/, Scalar accumulator, Total identity) {
  const Function lanewise = [](void* __restrict out, const void* a, const void*, const void*, size_t count) {
    auto* totals = static_cast<Total*>(out);
    for (size_t i = 0; i < count; ++i) totals[i] = F{}(totals[i], Total{at<T>(a, i)});
  };
  const Function serial = [](void* out, const void* a, const void*, const void*, size_t count) {
    Total total = at<Total>(out, 0);
    for (size_t i = 0; i < count; ++i) total = F{}(total, Total{at<T>(a, i)});
    *static_cast<Total*>(out) = total;
  };
  return {accumulator, toCell(identity), lanewise, serial};
}

template <typename T, typename Total>
Combiner typedCombiner(Op op, Scalar accumulator) {
  using Limits = std::numeric_limits<Total>;
  const Total highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const Total lowest = Limits::has_infinity ? kNeg(highest) : Limits::min();
  switch (op) {
    case Op::Add: return combinerFrom<T>(kAdd, accumulator, Total{0});
    case Op::Mul: return combinerFrom<T>(kMul, accumulator, Total{1});
    case Op::Max: return combinerFrom<T>(kMax, accumulator, lowest);
    case Op::Min: return combinerFrom<T>(kMin, accumulator, highest);
    default: throw InternalError("a combiner is add, mul, max or min");
  }
}

}  // namespace

Function functionOf(Op op, Scalar source, Scalar result) {
  const Function function = withType(source, [&]<typename T>(T) { return typedFunction<T>(op, result); });
  ensure(function != nullptr, "an elementwise op has a dtype that it is defined on");
  return function;
}

Function splatFunction(Scalar type) {
  return withType(type, []<typename T>(T) -> Function {
    return [](void* out, const void* a, const void*, const void*, size_t count) {
      std::fill_n(static_cast<T*>(out), count, at<T>(a, 0));
    };
  });
}

Cell convert(Cell value, Scalar from, Scalar to) {
  return withType(from, [&]<typename From>(From number) {
    std::memcpy(&number, &value, sizeof number);
    return withType(to, [&]<typename To>(To) { return toCell(castTo<To>(number)); });
  });
}

Cell cellOf(Node constant) {
  const DType dtype = constant.dtype();
  return convert(static_cast<Cell>(constant.integer()), dtype.isFloat() ? Scalar::F64 : Scalar::I64,
                 dtype.scalar);
}

Cell compute(Node node, std::span<const Cell> sources) {
  const Function function = functionOf(node.op(), node.sources().back().dtype().scalar, node.dtype().scalar);
  // Bytes, because a `Function` may not read a `Cell` as another type.
  alignas(Cell) std::array<std::byte, 4 * sizeof(Cell)> bytes{};
  const auto cell = [&](size_t position) { return &bytes[position * sizeof(Cell)]; };
  std::memcpy(cell(1), sources.data(), sources.size_bytes());
  function(cell(0), cell(1), cell(2), cell(3), 1);
  Cell result = 0;
  std::memcpy(&result, cell(0), sizeof result);
  return result;
}

Combiner scanCombiner(Op op, Scalar element) {
  return withType(element, [&]<typename T>(T) { return typedCombiner<T, T>(op, element); });
}

Combiner reduceCombiner(Op op, Scalar element) {
  return element == Scalar::F32 ? typedCombiner<float, double>(op, Scalar::F64) : scanCombiner(op, element);
}

}  // namespace ks::eval
