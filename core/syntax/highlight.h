/// The colours that an editor gives a text's syntax. They work on broken text too.
#pragma once

#include <string_view>
#include <vector>

#include "ir/diagnostic.h"

namespace ks {

enum class Notation : uint8_t { Kernel, Graph, Rules };

/// A grammar's highlights.scm captures these under their names in lower case, such as `@keyword`.
/// Where several patterns capture one token, the last one in the file wins.
enum class TokenKind : uint8_t {
  Keyword,
  Function,
  Type,
  Variable,
  Constant,
  Number,
  String,
  Comment,
  Operator,
  Punctuation,
};

struct Token {
  Span span;
  TokenKind kind;
  bool operator==(const Token&) const = default;
};

/// In the order of the text, and never overlapping. Text between tokens is plain.
std::vector<Token> highlight(Notation notation, std::string_view text);

}  // namespace ks
