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
  for (const char c : name.substr(0, kMaxSymbolLength)) symbol += isLetter(c) || isDigit(c) ? c : '_';
  return symbol;
}

}  // namespace

void CodeWriter::append(const CodeWriter& other) {
  code_.text += other.code_.text;
  code_.lineNodes.append_range(other.code_.lineNodes);
}

void CodeWriter::endLine(size_t start) {
  code_.text += '\n';
  const auto lines = std::ranges::count(std::string_view(code_.text).substr(start), '\n');
  code_.lineNodes.insert(code_.lineNodes.end(), lines, node_);
}

std::string Symbols::claim(std::string_view wanted) {
  const std::string base = sanitise(wanted);
  std::string symbol = base;
  while (!taken_.insert(symbol).second) symbol = fmt::format("{}_{}", base, ++lastSuffix_[base]);
  return symbol;
}

}  // namespace ks
