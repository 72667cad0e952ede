#include "render/raw.h"

#include <charconv>
#include <limits>
#include <vector>

#include <fmt/format.h>

namespace ks {
namespace {

struct Piece {
  std::string_view text;
  std::optional<size_t> number;  ///< If it is a placeholder.
};

std::vector<Piece> piecesOf(std::string_view code) {
  std::vector<Piece> pieces;
  for (size_t dollar = 0; (dollar = code.find('$')) != std::string_view::npos;) {
    size_t number = std::numeric_limits<size_t>::max();  // What one with too many digits stays.
    const size_t end = std::from_chars(code.begin() + dollar + 1, code.end(), number).ptr - code.begin();
    if (end > dollar + 1) {
      pieces.insert(pieces.end(), {{code.substr(0, dollar)}, {code.substr(dollar, end - dollar), number}});
      code.remove_prefix(end);
    } else {
      pieces.push_back({code.substr(0, end)});
      code.remove_prefix(code.substr(end).starts_with('$') ? end + 1 : end);
    }
  }
  pieces.push_back({code});
  return pieces;
}

Language languageOf(const Target& target) {
  if (!target.isGpu()) return Language::Llvm;
  return target.family == Family::Ptx ? Language::Ptx : Language::Spirv;
}

}  // namespace

std::optional<std::string> rawCodeFault(Node raw, const Target& target) {
  if (raw.language() != languageOf(target)) {
    const auto word = [](Language language) {
      return wordsOf(NumberKind::Language)[static_cast<size_t>(language)];
    };
    return fmt::format("it is raw.{}, and the target {} takes raw.{}", word(raw.language()), target.name,
                       word(languageOf(target)));
  }
  if (raw.name().contains('\0')) return "it has a zero byte in it";
  bool hasResult = false;
  for (const Piece& piece : piecesOf(raw.name())) {
    hasResult = hasResult || piece.number == 0U;
    if (piece.number <= raw.size()) continue;
    return fmt::format("it names {}, but has {} operand{}", piece.text, raw.size(),
                       raw.size() == 1 ? "" : "s");
  }
  if (!hasResult) return "it never sets $0, its result";
  return std::nullopt;
}

std::string fillIn(Node raw, std::span<const std::string> names) {
  std::string text;
  for (const Piece& piece : piecesOf(raw.name())) text += piece.number ? names[*piece.number] : piece.text;
  return text;
}

}  // namespace ks
