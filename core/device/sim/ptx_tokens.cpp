#include "device/sim/ptx_tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

namespace ks::sim {
namespace {

bool isWordCharacter(unsigned char c) {
  return std::isalnum(c) != 0 || std::string_view("_$%.").contains(char(c));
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
  const size_t word = std::ranges::find_if_not(rest_, isWordCharacter) - rest_.begin();
  next_ = rest_.substr(0, std::max<size_t>(word, 1));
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
