#include "device/sim/ptx/tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "device/sim/ptx/formats.h"

namespace ks::sim {
namespace {

bool isWordCharacter(unsigned char c) {
  return std::isalnum(c) != 0 || std::string_view("_$%.").contains(char(c));
}

bool isDigit(unsigned char c) { return std::isdigit(c) != 0; }

/// A word, a string or one character. A directive ends at the next dot, as in `.reg.b32`.
size_t tokenLength(std::string_view text) {
  if (text.starts_with('"')) return std::min(text.find_first_of("\"\n", 1), text.size() - 1) + 1;
  size_t length = 0;
  while (length < text.size()) {
    const char next = text[length];
    const bool signsExponent = (next == '-' || next == '+') && length > 1 &&
                               (text[length - 1] | ' ') == 'e' &&
                               text.find_first_not_of("0123456789.") == length - 1;
    if (length > 0 && text.substr(length).starts_with("::")) {
      length += 2;
    } else if (signsExponent || (isWordCharacter(next) && !(next == '.' && length > 0 && text[0] == '.'))) {
      ++length;
    } else {
      break;
    }
  }
  return std::max<size_t>(length, 1);
}

/// The type whose bits a word such as `0f3F800000` spells.
std::optional<Type> spelledType(std::string_view word) {
  if (word.starts_with("0f") || word.starts_with("0F")) return kF32;
  if (word.starts_with("0d") || word.starts_with("0D")) return kF64;
  return std::nullopt;
}

std::optional<Bits> floatBits(std::string_view word, Type type) {
  if (const std::optional<Type> spelled = spelledType(word)) {
    const std::optional<Bits> bits = parseDigits(word.substr(2), 16);
    if (!bits || std::cmp_not_equal(word.size() - 2, spelled->bits / 4)) return std::nullopt;
    return *spelled == type ? *bits : writeFloat(readFloat(*bits, spelled->format), type.format);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const bool isFloat = word.find_first_of(".eE") != std::string_view::npos;
  if (!isFloat || error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return writeFloat(value, type.format);
}

}  // namespace

std::string_view Tokens::take() {
  if (next_.empty()) refuse("the text ends too early");
  const std::string_view token = next_;
  takenLine_ = nextLine_;
  advance();
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (next_ != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) refuse(fmt::format("expected '{}'", token));
}

uint64_t Tokens::integer() {
  const bool negative = accept("-");
  const std::string_view token = take();
  const std::string_view digits = token.substr(0, token.size() - (token.ends_with('U') ? 1 : 0));
  std::optional<uint64_t> value;
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    value = parseDigits(digits.substr(2), 16);
  } else if (digits.starts_with("0b") || digits.starts_with("0B")) {
    value = parseDigits(digits.substr(2), 2);
  } else {
    value = parseDigits(digits, digits.starts_with('0') ? 8 : 10);
  }
  if (!value) refuse(fmt::format("expected an integer, not {:?}", token));
  return negative ? -*value : *value;
}

int64_t Tokens::size(int64_t most, std::string_view what) {
  const auto value = static_cast<int64_t>(integer());
  if (value < 1 || value > most) refuse(fmt::format("{} must be from 1 to {}", what, most));
  return value;
}

Bits Tokens::number(Type type) {
  if (type.kind == Type::Untyped && spelledType(next_) && spelledType(next_)->bits == type.bits) {
    type = *spelledType(next_);
  }
  if (type.kind == Type::Pred) return Bits{integer() != 0};
  if (type.kind != Type::Float) return integer();
  const Bits sign = accept("-") ? Bits{1} << (type.bits - 1) : 0;
  const std::string_view word = take();
  if (type != kF32 && type != kF64) refuse("only f32 and f64 have constants: move the bits to a register");
  const std::optional<Bits> bits = floatBits(word, type);
  if (!bits) refuse(fmt::format("expected a float such as 1.0 or 0f3F800000, not {:?}", word));
  return *bits ^ sign;
}

bool Tokens::atNumber() const { return next_ == "-" || (!next_.empty() && isDigit(next_.front())); }

void Tokens::skipLine() {
  while (!next_.empty() && nextLine_ == takenLine_) advance();
}

void Tokens::advance() {
  while (true) {
    skip(rest_.find_first_not_of(" \t\r\n"));
    if (rest_.starts_with("//")) {
      skip(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      const size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) throw Fault{nextLine_, "this comment is never closed"};
      skip(end + 2);
    } else {
      break;
    }
  }
  next_ = rest_.substr(0, tokenLength(rest_));
  rest_.remove_prefix(next_.size());
}

void Tokens::skip(size_t count) {
  const std::string_view skipped = rest_.substr(0, count);
  nextLine_ += static_cast<int>(std::ranges::count(skipped, '\n'));
  rest_.remove_prefix(skipped.size());
}

std::optional<uint64_t> parseDigits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

}  // namespace ks::sim
