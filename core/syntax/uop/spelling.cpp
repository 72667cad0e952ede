#include "syntax/uop/spelling.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "syntax/file.h"
#include "syntax/literal.h"

namespace ks::uop {
namespace {

/// The letter after a backslash, and at the same position the byte that it stands for.
constexpr std::string_view kEscapeLetters = "nt\"\\";
constexpr std::string_view kEscapedBytes = "\n\t\"\\";

bool isAscii(unsigned char c) { return c < 0x80; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || !isAscii(c); }
bool isInName(char c) { return isLetter(c) || (c >= '0' && c <= '9') || c == '.'; }
bool isUtf8(std::string_view text) { return std::ranges::all_of(text, isAscii) || decodeText({}, text); }

/// `text` is a string with its quotes, or a bare name.
Result<std::string> unquoted(SyntaxNode token, std::string_view text) {
  if (!text.starts_with('"')) return std::string(text);
  std::string plain;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] != '\\') {
      plain += text[i];
    } else if (const size_t known = kEscapeLetters.find(text[++i]); known != std::string_view::npos) {
      plain += kEscapedBytes[known];
    } else {
      const std::string_view digits = text.substr(i + 1, 2);
      uint8_t byte = 0;
      if (text[i] != 'x' ||
          std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        return token.fail("this string has an unknown escape", R"(the escapes are \n, \t, \", \\ and \xNN)");
      }
      plain += static_cast<char>(byte);
      i += 2;
    }
  }
  return plain;
}

Result<Literal> readLiteral(SyntaxNode token) {
  if (const std::optional<Literal> literal = Literal::parse(token.text())) return *literal;
  if (token.is("number")) return token.fail("no dtype holds this number");
  if (!token.is("word")) return token.fail("expected a number");
  return token.fail(fmt::format("'{}' is not a number", token.text()),
                    fmt::format("a node is written %{}", token.text()));
}

}  // namespace

std::string inQuotes(std::string_view text) {
  const bool readable = isUtf8(text);
  std::string spelt = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (const size_t known = kEscapedBytes.find(c); known != std::string_view::npos) {
      spelt += {'\\', kEscapeLetters[known]};
    } else if (byte < ' ' || byte == 0x7F || (!readable && !isAscii(byte))) {
      spelt += fmt::format("\\x{:02x}", byte);
    } else {
      spelt += c;
    }
  }
  return spelt + '"';
}

std::string wordOrQuoted(std::string_view name) {
  const bool isWord = !name.empty() && isLetter(name[0]) && isUtf8(name) &&
                      std::ranges::all_of(name, [](char c) { return isInName(c) || c == '-'; });
  return isWord ? std::string(name) : inQuotes(name);
}

Result<std::string> readText(SyntaxNode token) {
  if (!token.is("word") && !token.is("string")) return token.fail("expected a name or a string");
  return unquoted(token, token.text());
}

std::string Reference::text() const {
  const bool bare = !name.empty() && std::ranges::all_of(name, isInName) && isUtf8(name);
  return fmt::format("%{}{}", bare ? name : inQuotes(name), suffix);
}

Result<Reference> readReference(SyntaxNode token) {
  const std::string_view text = token.text().substr(1);
  const size_t end = text.starts_with('"') ? text.rfind('"') + 1 : std::min(text.find('~'), text.size());
  return unquoted(token, text.substr(0, end)).transform([&](std::string name) {
    return Reference{std::move(name), std::string(text.substr(end))};
  });
}

Result<DType> readDType(SyntaxNode word) {
  if (const std::optional<DType> dtype = parseDType(word.text())) return *dtype;
  return word.fail(
      fmt::format("there is no dtype '{}'", word.text()),
      fmt::format("write one like bool, i32, u8, f32 or index, or like f32x8 for 2 to {} lanes", kMaxLanes));
}

Result<int64_t> readNumber(SyntaxNode token, DType dtype) {
  return readLiteral(token).and_then([&](const Literal& literal) -> Result<int64_t> {
    if (const std::optional<int64_t> number = literal.nearestIn(dtype)) return *number;
    return token.fail(fmt::format("{} is not a value of {}", token.text(), dtype.element().name()));
  });
}

Result<DType> spelledDType(SyntaxNode token) { return readLiteral(token).transform(&Literal::spelledDType); }

}  // namespace ks::uop
