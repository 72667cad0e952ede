#include "ir/diagnostic.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace ks {
namespace {

bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

int countCharacters(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, startsCharacter));
}

/// The byte at which a character of the text starts, counted from 0.
size_t offsetOf(std::string_view text, int character) {
  size_t offset = 0;
  while (offset < text.size() && (!startsCharacter(text[offset]) || character-- > 0)) ++offset;
  return offset;
}

/// The line and a caret beneath it. Of a line that a program wrote, only the part around the caret.
std::string underlined(const Place& place) {
  constexpr int kReach = 120;
  const std::string_view line = place.lineText;
  const int skipped = std::max(0, place.column - 1 - kReach);
  const size_t begin = offsetOf(line, skipped);
  const size_t end = offsetOf(line, skipped + 2 * kReach);
  const std::string_view cut = skipped > 0 ? "..." : "";
  return fmt::format("{}{}{}\n{}^{}", cut, line.substr(begin, end - begin), end < line.size() ? "..." : "",
                     std::string(cut.size() + place.column - 1 - skipped, ' '),
                     std::string(std::min(place.width, kReach) - 1, '~'));
}

/// Levenshtein's distance, one row at a time. Two letters that have swapped places count as one slip.
size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  for (size_t i = 0; i < a.size(); ++i) {
    const std::vector<size_t> twoAbove = std::exchange(above, row);
    ++row[0];
    for (size_t j = 1; j < row.size(); ++j) {
      row[j] = std::min({above[j - 1] + (a[i] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 0 && j > 1 && a[i] == b[j - 2] && a[i - 1] == b[j - 1])
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

Place locate(const SourceFile& file, Span span) {
  const std::string_view text = file.text;
  const size_t begin = std::min<size_t>(span.begin, text.size());
  const size_t lineStart = text.substr(0, begin).rfind('\n') + 1;
  const size_t lineEnd = std::min(text.find_first_of("\r\n", begin), text.size());
  const size_t end = std::clamp<size_t>(span.end, begin, lineEnd);
  Place place{.file = file.name,
              .span = span,
              .line = 1 + static_cast<int>(std::ranges::count(text.substr(0, begin), '\n')),
              .column = 1 + countCharacters(text.substr(lineStart, begin - lineStart)),
              .width = std::max(1, countCharacters(text.substr(begin, end - begin))),
              .lineText = std::string(text.substr(lineStart, lineEnd - lineStart))};
  // Tabs would move the caret off its column, and other control bytes would drive the terminal.
  std::ranges::replace_if(place.lineText, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return place;
}

std::string Diagnostic::render() const {
  std::string text;
  if (place) {
    text = place->line > 0 ? fmt::format("{}:{}:{}: ", place->file, place->line, place->column)
                           : fmt::format("{}: ", place->file);
  }
  text += fmt::format("{}: {}\n", cause == Cause::Internal ? "internal error" : "error", message);
  if (place && place->line > 0) {
    text += fmt::format("{}{}{}\n", underlined(*place), label.empty() ? "" : " ", label);
  }
  if (!hint.empty()) text += fmt::format("  hint: {}\n", hint);
  return text;
}

std::unexpected<Diagnostic> fail(std::string message, std::string hint) {
  return std::unexpected(Diagnostic{.message = std::move(message), .hint = std::move(hint)});
}

std::unexpected<Diagnostic> failAt(const SourceFile& file, Span span, std::string message, std::string hint) {
  return std::unexpected(
      Diagnostic{.message = std::move(message), .place = locate(file, span), .hint = std::move(hint)});
}

std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> candidates) {
  std::optional<std::string> nearest;
  size_t best = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = editDistance(name, candidate);
    if (distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace ks
