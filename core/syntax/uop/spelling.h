/// How a `.uop` file spells names, strings, dtypes and constants, in both directions.
#pragma once

#include <string>

#include "ir/node.h"
#include "syntax/suggest.h"
#include "syntax/tree.h"

namespace ks::uop {

/// In double quotes, with `\n`, `\t`, `\"`, `\\` and `\xNN` for what could not stand in a line of UTF-8.
std::string inQuotes(std::string_view text);
/// A name in the header: bare if it is a word, else quoted.
std::string wordOrQuoted(std::string_view name);
/// The text of a word or a string.
Result<std::string> readText(SyntaxNode token);

/// `%name`, or `%name~2` for the second node with that name.
struct Reference {
  std::string name;
  std::string suffix;

  [[nodiscard]] std::string text() const;
};

Result<Reference> readReference(SyntaxNode token);
Result<DType> readDType(SyntaxNode word);

/// The argument of the constant that `token` spells in that dtype.
Result<int64_t> readNumber(SyntaxNode token, DType dtype);
/// The dtype of a number that nothing gives one: `index`, `f32` or `bool`.
Result<DType> spelledDType(SyntaxNode token);

}  // namespace ks::uop
