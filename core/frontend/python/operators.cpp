#include "frontend/python/operators.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>

#include <fmt/format.h>

#include "frontend/function.h"
#include "frontend/numpy/conversion.h"
#include "frontend/numpy/ufuncs.h"

namespace ks::frontend {
namespace {

// clang-format off
constexpr auto kNumpyNames = std::to_array<std::pair<std::string_view, std::string_view>>({
  {"+", "add"}, {"-", "subtract"}, {"*", "multiply"}, {"/", "divide"}, {"//", "floor_divide"},
  {"%", "remainder"}, {"**", "power"}, {"@", "matmul"},
  {"&", "bitwise_and"}, {"|", "bitwise_or"}, {"^", "bitwise_xor"}, {"<<", "left_shift"}, {">>", "right_shift"},
  {"<", "less"}, {"<=", "less_equal"}, {">", "greater"}, {">=", "greater_equal"}, {"==", "equal"},
  {"!=", "not_equal"},
});
// clang-format on

Integer multiply(Integer a, Integer b) {
  Integer product = 0;
  const bool overflowed = __builtin_mul_overflow(a, b, &product);
  return bounded(product, overflowed);
}

Integer raise(Integer base, Integer exponent) {
  Integer result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = multiply(result, base);
    if (exponent > 1) base = multiply(base, base);
  }
  return result;
}

std::optional<Value> onReals(std::string_view symbol, double a, double b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "**") {
    if (a == 0 && b < 0) refuse("division by zero");
    if (a < 0 && std::isfinite(a) && std::trunc(b) < b) refuse("a negative number has no real root");
    return std::pow(a, b);
  }
  if (symbol != "/" && symbol != "//" && symbol != "%") return std::nullopt;
  if (b == 0) refuse("division by zero", "infinity is `np.inf`");
  if (symbol == "/") return a / b;
  const double cut = std::fmod(a, b);
  const bool crosses = cut != 0 && (cut < 0) != (b < 0);
  if (symbol == "%") return std::copysign(crosses ? cut + b : cut, b);
  return std::round((a - cut) / b) - (crosses ? 1 : 0);
}

std::optional<Value> onBits(std::string_view symbol, Integer a, Integer b) {
  if (symbol == "&") return a & b;
  if (symbol == "|") return a | b;
  if (symbol == "^") return a ^ b;
  if (symbol != "<<" && symbol != ">>") return std::nullopt;
  if (b < 0) refuse("cannot shift by a negative count");
  return symbol == "<<" ? multiply(a, raise(2, b)) : a >> std::min<Integer>(b, kIntegerBits);
}

std::optional<Value> onIntegers(std::string_view symbol, Integer a, Integer b) {
  if (symbol == "+") return bounded(a + b);
  if (symbol == "-") return bounded(a - b);
  if (symbol == "*") return multiply(a, b);
  if (symbol == "**" && b >= 0) return raise(a, b);
  if (symbol == "/" || symbol == "**") return onReals(symbol, static_cast<double>(a), static_cast<double>(b));
  if (symbol != "//" && symbol != "%") return onBits(symbol, a, b);
  if (b == 0) refuse("division by zero");
  const Integer quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  return symbol == "//" ? quotient : a - quotient * b;
}

bool isOrdering(std::string_view symbol) {
  return symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=";
}

bool holds(std::string_view symbol, std::partial_ordering order) {
  if (symbol == "!=") return std::is_neq(order);
  return (symbol.starts_with('<') && std::is_lt(order)) || (symbol.starts_with('>') && std::is_gt(order)) ||
         (symbol.ends_with('=') && std::is_eq(order));
}

/// Nothing if the result is not a size, or depends on the sizes' values.
std::optional<Value> onSizes(std::string_view symbol, const Affine& a, const Affine& b) {
  if (symbol == "+") return sizeValue(a + b);
  if (symbol == "-") return sizeValue(a - b);
  if (symbol == "*") return sizeValue(a * b);
  if (symbol == "**" && b.isConstant() && b.bounds().within({0, kMostAxes}))
    return sizeValue(product(Extents(b.constant(), a)));
  if ((symbol == "//" || symbol == "%") && b == 0) refuse("division by zero");
  if (symbol == "//") return sizeValue(floorDivide(a, b));
  if (symbol == "%") return sizeValue(remainder(a, b));
  if (!isOrdering(symbol) && symbol != "==" && symbol != "!=") return std::nullopt;
  // The answer is known if it is the same for every order that the two may be in.
  std::vector<bool> answers;
  if (!atMost(b, a)) answers.push_back(holds(symbol, std::partial_ordering::less));
  if (!atMost(a, b)) answers.push_back(holds(symbol, std::partial_ordering::greater));
  if (!atMost(a + 1, b) && !atMost(b + 1, a))
    answers.push_back(holds(symbol, std::partial_ordering::equivalent));
  if (std::ranges::contains(answers, !answers[0])) return std::nullopt;
  return static_cast<bool>(answers[0]);
}

std::optional<Value> onNumbers(std::string_view symbol, const Value& left, const Value& right, double a,
                               double b) {
  const std::optional<Integer> i = asInteger(left);
  const std::optional<Integer> j = asInteger(right);
  if (isOrdering(symbol) || symbol == "==" || symbol == "!=") {
    return holds(symbol, i && j ? std::partial_ordering(*i <=> *j) : a <=> b);
  }
  if (!i || !j) return onReals(symbol, a, b);
  const std::optional<Value> result = onIntegers(symbol, *i, *j);
  const bool isLogic = left.is<bool>() && right.is<bool>() && std::string_view("&|^").contains(symbol);
  return isLogic && result ? toBool(*result) : result;
}

bool equal(Graph& graph, const Value& a, const Value& b) {
  if (a.is<Type>() && b.is<std::string>()) return toDType(a) == toDType(b);
  if (b.is<Type>() && a.is<std::string>()) return equal(graph, b, a);
  if (!a.is<Sequence>() || !b.is<Sequence>()) return a.index() == b.index() && repr(a) == repr(b);
  return a.is(b.as<Sequence>()->kind()) &&
         std::ranges::equal(
             a.as<Sequence>()->items(), b.as<Sequence>()->items(),
             [&](const Value& x, const Value& y) { return toBool(binary(graph, "==", x, y)); });
}

bool contains(Graph& graph, const Value& whole, const Value& item) {
  if (whole.is<std::string>() && item.is<std::string>())
    return whole.as<std::string>()->contains(*item.as<std::string>());
  return std::ranges::any_of(itemsOf(whole),
                             [&](const Value& x) { return toBool(binary(graph, "==", x, item)); });
}

bool identical(Graph& graph, const Value& a, const Value& b) {
  const auto isUnique = [](const Value& x) { return x.is<None>() || x.is<Ellipsis>() || x.is<bool>(); };
  if (!isUnique(a) && !isUnique(b)) refuse("`is` works only with None, True and False", "write `==`");
  return equal(graph, a, b);
}

/// Strings, tuples and lists can be joined and repeated.
std::optional<Value> onSequences(std::string_view symbol, const Value& left, const Value& right) {
  const auto isJoinable = [](const Value& x) { return x.is<std::string>() || x.items() != nullptr; };
  if (symbol == "*" && asInteger(left) && isJoinable(right)) return onSequences(symbol, right, left);
  const bool joins = symbol == "+" && kindOf(left) == kindOf(right);
  if (!isJoinable(left) || (!joins && (symbol != "*" || !asInteger(right)))) return std::nullopt;

  Values items = itemsOf(left);
  const Values added = itemsOf(joins ? right : left);
  const int64_t times = joins ? 1 : toInteger(right, "a count");
  if (!joins) items.clear();
  if (Integer{times} * std::ssize(added) + std::ssize(items) > kMostItems) {
    refuse(fmt::format("{} can hold at most {} items", kindOf(left), kMostItems));
  }
  for (int64_t i = 0; i < times && !added.empty(); ++i) items.append_range(added);
  if (const auto* sequence = left.as<Sequence>()) return Sequence(sequence->kind(), std::move(items));
  std::string text;
  for (const Value& letter : items) text += *letter.as<std::string>();
  return text;
}

/// Nothing if the kernel has to compute it, or if the operands do not fit the operator.
std::optional<Value> atCompileTime(Graph& graph, std::string_view symbol, const Value& left,
                                   const Value& right) {
  if (symbol == "in" || symbol == "not in") return contains(graph, right, left) == (symbol == "in");
  if (symbol == "is" || symbol == "is not") return identical(graph, left, right) == (symbol == "is");
  if (left.is<Tensor>() || right.is<Tensor>()) return std::nullopt;
  if (const auto a = asReal(left), b = asReal(right); a && b) return onNumbers(symbol, left, right, *a, *b);
  if (isWeak(left) && isWeak(right)) {
    if (left.is<double>() || right.is<double>()) return std::nullopt;
    return onSizes(symbol, toSize(left, "a size"), toSize(right, "a size"));
  }
  if (symbol == "==" || symbol == "!=") return equal(graph, left, right) == (symbol == "==");
  return onSequences(symbol, left, right);
}

/// Python's bools are integers in arithmetic, and NumPy's are not.
Value asNumber(Graph& graph, const Value& value) {
  return dtypeOf(value).isBool() ? Tensor::weak(toArray(graph, value, kI64)) : value;
}

}  // namespace

Value callNumpy(Graph& graph, std::string_view name, const Values& arguments) {
  const Function& function = **libraryValue("numpy." + std::string(name)).as<const Function*>();
  const Value result = function(graph, {arguments});
  return std::ranges::all_of(arguments, isWeak) ? Tensor::weak(result.as<Tensor>()->node()) : result;
}

Value unary(Graph& graph, std::string_view symbol, const Value& operand) {
  if (operand.is<Tensor>() && !isWeak(operand)) {
    if (symbol == "~") return callNumpy(graph, "invert", {operand});
    return callNumpy(graph, symbol == "-" ? "negative" : "positive", {operand});
  }
  if (!isWeak(operand) || (symbol == "~" && dtypeOf(operand).isFloat())) {
    refuse(fmt::format("cannot apply `{}` to {}", symbol, kindOf(operand)));
  }
  if (symbol == "~") return binary(graph, "-", -1, operand);
  return binary(graph, "*", operand, symbol == "-" ? -1 : 1);
}

Value binary(Graph& graph, std::string_view symbol, const Value& left, const Value& right) {
  if (std::optional<Value> known = atCompileTime(graph, symbol, left, right)) return std::move(*known);
  const auto isComputed = [](const Value& x) { return x.is<Tensor>() || x.is<Size>(); };
  const bool bothWeak = isWeak(left) && isWeak(right);
  if (bothWeak ? !isComputed(left) && !isComputed(right) : !left.is<Tensor>() && !right.is<Tensor>()) {
    refuse(fmt::format("cannot apply `{}` to {} and {}", symbol, kindOf(left), kindOf(right)));
  }
  const std::string_view name =
      std::ranges::find(kNumpyNames, symbol, [](const auto& row) { return row.first; })->second;
  if (bothWeak && !name.starts_with("bitwise")) {
    const bool isInverse = symbol == "**" && asReal(right) < 0 && asReal(right).has_value();
    return callNumpy(
        graph, name,
        {asNumber(graph, left), isInverse ? Value(toReal(right, "an exponent")) : asNumber(graph, right)});
  }
  // NumPy takes this short cut, and for bools it changes the dtype.
  if (symbol == "**" && right.is<Integer>() && asInteger(right) == 2 && left.is<Tensor>() &&
      left.as<Tensor>()->isArray()) {
    return callNumpy(graph, "square", {left});
  }
  return callNumpy(graph, name, {left, right});
}

Value augmented(Graph& graph, std::string_view symbol, const Value& target, const Value& operand) {
  Value result = binary(graph, symbol, target, operand);
  const auto* array = target.as<Tensor>();
  if (array == nullptr || !array->isArray()) return result;
  writeInPlace(*array, toArray(graph, result), fmt::format("write `a = a {} b` for a new array", symbol));
  return target;
}

Value construct(Graph& graph, const Type& type, const Value& value) {
  if (!type.extents.empty())
    refuse("a type with a shape cannot be called", "write `np.full(shape, value, dtype)`");
  if (!type.isPython && value.is<Tensor>() && rankOf(value.as<Tensor>()->node()) > 0) {
    return callNumpy(graph, "asarray", {value, type});
  }
  if (!type.isPython && value.is<std::string>())
    return construct(graph, type, construct(graph, {kF64, true}, value));
  if (!type.isPython) return Tensor(toArray(graph, value, type.dtype));
  if (value.is<Size>() && type.dtype == kI64) return value;
  if (const Value known = plain(value); known.is<Tensor>() || known.is<Size>()) {
    const Node x = toArray(graph, value, type.dtype);
    if (rankOf(x) > 0)
      refuse(fmt::format("{} is not one number", kindOf(value)), "convert an array with `astype`");
    return Tensor::weak(x);
  }
  if (type.dtype.isBool()) return toBool(value);
  if (const auto* text = value.as<std::string>(); text != nullptr && type.dtype.isFloat()) {
    if (*text == "inf" || *text == "+inf" || *text == "-inf" || *text == "nan") return std::stod(*text);
  }
  const double real = toReal(value, "the argument");
  if (type.dtype.isFloat()) return real;
  if (const auto integer = asInteger(plain(value))) return *integer;
  if (!std::isfinite(real)) refuse(fmt::format("{} is not an integer", real));
  return bounded(static_cast<Integer>(std::clamp(real, -0x1p126, 0x1p126)));
}

}  // namespace ks::frontend
