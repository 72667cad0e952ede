#include "syntax/literal.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "ir/bounds.h"
#include "ir/floats.h"

namespace ks {
namespace {

template <typename T, typename... Base>
std::optional<T> parseWhole(std::string_view text, Base... base) {
  T value{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, base...);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

}  // namespace

Literal::Literal(Int128 value)
    : integer_(value), real_(static_cast<double>(value)), single_(static_cast<float>(value)) {}

std::optional<Literal> Literal::parse(std::string_view text) {
  if (text == "true" || text == "false") {
    Literal truth(text == "true" ? 1 : 0);
    truth.spelled_ = kBool;
    return truth;
  }
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  const auto magnitude = digits.starts_with("0x") ? parseWhole<uint64_t>(digits.substr(2), 16)
                                                  : parseWhole<uint64_t>(digits, 10);
  if (magnitude) return Literal(negative ? -Int128{*magnitude} : Int128{*magnitude});
  // from_chars would also take `Infinity` and `NaN`, which are names here.
  const bool isWord = digits.find_first_of("0123456789.") != 0;
  if (isWord && digits != "inf" && text != "nan") return std::nullopt;
  return parseReal(text);
}

std::optional<Literal> Literal::parseReal(std::string_view text) {
  const auto value = parseWhole<double>(text);
  if (!value) return std::nullopt;
  const bool whole = std::abs(*value) < 0x1p64 && std::trunc(*value) == *value;
  Literal literal(whole ? static_cast<Int128>(*value) : 0);
  if (!whole || (*value == 0 && std::signbit(*value))) literal.integer_.reset();
  literal.spelled_ = kF32;
  literal.real_ = *value;
  literal.single_ = parseWhole<float>(text).value_or(static_cast<float>(*value));
  return literal;
}

std::optional<int64_t> Literal::nearestIn(DType dtype) const {
  if (dtype.isVoid() || (spelled_.isBool() && !dtype.isBool())) return std::nullopt;
  if (dtype.isFloat()) {
    if (std::isnan(real_)) return std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
    const double value = dtype.scalar == Scalar::F32 ? single_ : roundTo(dtype.scalar, real_);
    if (!std::isfinite(value) && value != real_) return std::nullopt;
    return std::bit_cast<int64_t>(value);
  }
  if (!integer_) return std::nullopt;
  const Bounds bounds = boundsOf(dtype);
  const bool fits = dtype.scalar == Scalar::U64 ? *integer_ >= 0 && *integer_ <= UINT64_MAX
                                                : *integer_ >= bounds.lo && *integer_ <= bounds.hi;
  return fits ? std::optional(static_cast<int64_t>(*integer_)) : std::nullopt;
}

std::optional<int64_t> Literal::exactlyIn(DType dtype) const {
  const std::optional<int64_t> number = nearestIn(dtype);
  if (!number || !dtype.isFloat() || std::isnan(real_)) return number;
  const auto value = std::bit_cast<double>(*number);
  const bool exact = integer_ ? static_cast<Int128>(value) == *integer_ : value == real_;
  return exact ? number : std::nullopt;
}

}  // namespace ks
