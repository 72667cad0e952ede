#include "render/writer.h"

#include <algorithm>

namespace ks {
namespace {

/// Well below what any assembler or driver allows.
constexpr size_t kMaxSymbolLength = 100;

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

std::string sanitise(std::string_view name) {
  std::string symbol = name.empty() || !isLetter(name.front()) ? "x" : "";
  symbol += name.substr(0, kMaxSymbolLength);
  std::ranges::replace_if(symbol, [](char c) { return !isLetter(c) && !isDigit(c); }, '_');
  return symbol;
}

}  // namespace

void CodeWriter::append(const CodeWriter& other) {
  code_.text += other.code_.text;
  code_.lineNodes.append_range(other.code_.lineNodes);
}

void CodeWriter::addLines(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer buffer;  // Formatting straight into the string would resize it for every piece.
  fmt::vformat_to(fmt::appender(buffer), format, args);
  buffer.push_back('\n');
  const std::string_view lines(buffer.data(), buffer.size());
  code_.text += lines;
  for (size_t start = 0; start < lines.size(); start = lines.find('\n', start) + 1)
    code_.lineNodes.push_back(node_);
}

std::string Symbols::claim(std::string_view wanted) {
  const auto [entry, isNew] = taken_.try_emplace(sanitise(wanted));
  auto& [base, lastSuffix] = *entry;
  if (isNew) return base;
  while (true) {
    std::string symbol = base;
    symbol.append("_").append(fmt::format_int(++lastSuffix).c_str());
    if (taken_.try_emplace(symbol).second) return symbol;
  }
}

}  // namespace ks
