#include "syntax/highlight.h"

#include <algorithm>
#include <array>

#include "syntax/tree.h"

extern "C" const TSLanguage* tree_sitter_kernel();
extern "C" const TSLanguage* tree_sitter_graph();
extern "C" const TSLanguage* tree_sitter_rules();

namespace ks {
namespace embedded {
std::string_view kernelHighlights();
std::string_view graphHighlights();
std::string_view rulesHighlights();
}  // namespace embedded

namespace {

struct Grammar {
  const TSLanguage* (*language)();
  std::string_view (*highlights)();
};

/// In the order of `Notation`.
constexpr auto kGrammars = std::to_array<Grammar>({
    {tree_sitter_kernel, embedded::kernelHighlights},
    {tree_sitter_graph, embedded::graphHighlights},
    {tree_sitter_rules, embedded::rulesHighlights},
});

/// In the order of `TokenKind`.
constexpr auto kCaptures =
    std::to_array<std::string_view>({"keyword", "function", "type", "variable", "constant", "number",
                                     "string", "comment", "operator", "punctuation"});

using Query = TreeSitterHandle<TSQuery, ts_query_delete>;

Query compile(const Grammar& grammar) {
  const std::string_view text = grammar.highlights();
  uint32_t offset = 0;
  TSQueryError error{};
  Query query(
      ts_query_new(grammar.language(), text.data(), static_cast<uint32_t>(text.size()), &offset, &error));
  ensure(query != nullptr, "highlights.scm fits its grammar");
  return query;
}

/// Compiling a query takes far longer than running it, so each is compiled once, on first use.
template <Notation kNotation>
const TSQuery* compiled() {
  static const Query query = compile(kGrammars[static_cast<size_t>(kNotation)]);
  return query.get();
}

const TSQuery* queryFor(Notation notation) {
  if (notation == Notation::Kernel) return compiled<Notation::Kernel>();
  return notation == Notation::Graph ? compiled<Notation::Graph>() : compiled<Notation::Rules>();
}

TokenKind kindOf(const TSQuery* query, uint32_t capture) {
  uint32_t length = 0;
  const char* name = ts_query_capture_name_for_id(query, capture, &length);
  const auto* found = std::ranges::find(kCaptures, std::string_view(name, length));
  ensure(found != kCaptures.end(), "a capture in highlights.scm is named after a token kind");
  return static_cast<TokenKind>(found - kCaptures.begin());
}

struct Capture {
  Token token;
  int pattern;
};

std::vector<Capture> findCaptures(const TSQuery* query, SyntaxNode root) {
  const TreeSitterHandle<TSQueryCursor, ts_query_cursor_delete> cursor(ts_query_cursor_new());
  ts_query_cursor_exec(cursor.get(), query, root.raw());
  std::vector<Capture> captures;
  for (TSQueryMatch match; ts_query_cursor_next_match(cursor.get(), &match);) {
    for (const TSQueryCapture& capture : std::span(match.captures, match.capture_count)) {
      const Span span{ts_node_start_byte(capture.node), ts_node_end_byte(capture.node)};
      captures.push_back({{span, kindOf(query, capture.index)}, match.pattern_index});
    }
  }
  return captures;
}

}  // namespace

std::vector<Token> highlight(Notation notation, std::string_view text) {
  const SyntaxTree tree(kGrammars[static_cast<size_t>(notation)].language(), {.text = std::string(text)});
  std::vector<Capture> captures = findCaptures(queryFor(notation), tree.root());
  std::ranges::sort(captures, {}, [](const Capture& c) { return std::pair(c.token.span.begin, -c.pattern); });
  std::vector<Token> tokens;
  for (const Capture& capture : captures) {
    const auto [begin, end] = capture.token.span;
    if (begin < end && (tokens.empty() || tokens.back().span.end <= begin)) tokens.push_back(capture.token);
  }
  return tokens;
}

}  // namespace ks
