// The tokens of a kernel file that depend on what came before: line ends, indentation and brackets.
//
// Of the line breaks between two lines of code, the last is the NEWLINE and measures the indentation
// that follows. The others, and all inside brackets, are LINE_BREAKs, which the grammar passes over.

#include <stddef.h>
#include <string.h>

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

// In the order of the grammar's externals. No rule takes RECOVERING, so it is valid only after an error.
enum Token { NEWLINE, INDENT, DEDENT, LINE_BREAK, SKIPPED, RECOVERING, FIRST_BRACKET };

enum { MOST_LEVELS = 100, TAB_WIDTH = 8, OPENING_BRACKETS = 3 };
static const char BRACKETS[] = "([{)]}";

typedef struct {
  uint32_t brackets;  // How many are open.
  uint32_t column;    // Where the present line of code starts.
  uint32_t ended;     // Whether the last line has had its NEWLINE.
  uint32_t levels;
  uint32_t indents[MOST_LEVELS];
} Scanner;

static bool isOneOf(int32_t letter, const char* set) {
  while (*set != '\0' && *set != letter) ++set;
  return *set != '\0';
}

static bool accept(TSLexer* lexer, int32_t letter) {
  if (lexer->lookahead != letter) return false;
  lexer->advance(lexer, false);
  return true;
}

static bool emit(TSLexer* lexer, int token) {
  lexer->result_symbol = (TSSymbol)token;
  return true;
}

static uint32_t blockColumn(const Scanner* scanner) {
  return scanner->levels > 0 ? scanner->indents[scanner->levels - 1] : 0;
}

static uint32_t readIndentation(TSLexer* lexer) {
  uint32_t column = 0;
  for (; isOneOf(lexer->lookahead, " \t\f"); lexer->advance(lexer, false)) {
    if (lexer->lookahead == ' ') ++column;
    if (lexer->lookahead == '\t') column += TAB_WIDTH - column % TAB_WIDTH;
  }
  return column;
}

static bool atCode(TSLexer* lexer) { return !lexer->eof(lexer) && !isOneOf(lexer->lookahead, "#\r\n"); }

// No expression holds these words, so they end the damage of a bracket that was left open.
static bool startsStatement(TSLexer* lexer) {
  const char* word = lexer->lookahead == 'd' ? "def " : "return ";
  while (*word != '\0' && accept(lexer, *word)) ++word;
  return *word == '\0';
}

static bool scanLineEnd(Scanner* scanner, TSLexer* lexer) {
  accept(lexer, '\r');
  accept(lexer, '\n');
  lexer->mark_end(lexer);
  const uint32_t column = readIndentation(lexer);
  if (!atCode(lexer) || (scanner->brackets > 0 && !startsStatement(lexer))) return emit(lexer, LINE_BREAK);
  scanner->brackets = 0;
  scanner->column = column;
  return emit(lexer, NEWLINE);
}

static void skipString(TSLexer* lexer) {
  const int32_t quote = lexer->lookahead;
  int opening = 0;
  while (opening < 3 && accept(lexer, quote)) ++opening;
  if (opening == 2) return;
  for (int closing = 0; closing < opening && !lexer->eof(lexer); lexer->advance(lexer, false)) {
    if (lexer->lookahead == '\n' && opening == 1) return;
    closing = lexer->lookahead == quote ? closing + 1 : 0;
    if (accept(lexer, '\\')) accept(lexer, '\r');
  }
}

// Up to the line break that ends a line of code, however many lines of text that takes.
static void skipLine(TSLexer* lexer) {
  for (int open = 0; !lexer->eof(lexer) && (lexer->lookahead != '\n' || open > 0);) {
    if (isOneOf(lexer->lookahead, "\"'")) {
      skipString(lexer);
    } else if (lexer->lookahead == '#') {
      while (!lexer->eof(lexer) && lexer->lookahead != '\n') lexer->advance(lexer, false);
    } else {
      open += isOneOf(lexer->lookahead, "([{") - isOneOf(lexer->lookahead, ")]}");
      if (accept(lexer, '\\')) accept(lexer, '\r');
      lexer->advance(lexer, false);
    }
  }
}

static bool scanSkipped(const Scanner* scanner, TSLexer* lexer) {
  for (bool isCode = true;;) {
    skipLine(lexer);
    if (isCode) lexer->mark_end(lexer);
    if (!accept(lexer, '\n')) break;
    const uint32_t column = readIndentation(lexer);
    isCode = atCode(lexer);
    if (isCode && column <= blockColumn(scanner)) break;
  }
  return emit(lexer, SKIPPED);
}

// Spaces, and line breaks after a backslash. False at any other backslash.
static bool skipSpace(TSLexer* lexer) {
  for (; isOneOf(lexer->lookahead, " \t\f\\"); lexer->advance(lexer, true)) {
    if (lexer->lookahead != '\\') continue;
    lexer->advance(lexer, true);
    if (lexer->lookahead == '\r') lexer->advance(lexer, true);
    if (lexer->lookahead != '\n') return false;
  }
  return true;
}

static bool scanBracket(Scanner* scanner, TSLexer* lexer) {
  const int position = (int)(strchr(BRACKETS, lexer->lookahead) - BRACKETS);
  if (position < OPENING_BRACKETS) {
    ++scanner->brackets;
  } else if (scanner->brackets > 0) {
    --scanner->brackets;
  }
  lexer->advance(lexer, false);
  return emit(lexer, FIRST_BRACKET + position);
}

bool tree_sitter_kernel_external_scanner_scan(void* payload, TSLexer* lexer, const bool* valid) {
  Scanner* scanner = payload;
  if (scanner->column > blockColumn(scanner) && scanner->levels < MOST_LEVELS) {
    scanner->indents[scanner->levels++] = scanner->column;
    return emit(lexer, INDENT);
  }
  if (scanner->column < blockColumn(scanner)) {
    --scanner->levels;
    return emit(lexer, DEDENT);
  }
  if (valid[SKIPPED] && !valid[RECOVERING]) return scanSkipped(scanner, lexer);
  if (!skipSpace(lexer)) return false;
  if (isOneOf(lexer->lookahead, "\r\n")) return scanLineEnd(scanner, lexer);
  if (isOneOf(lexer->lookahead, BRACKETS)) return scanBracket(scanner, lexer);
  if (!lexer->eof(lexer) || scanner->ended) return false;
  scanner->ended = true;
  scanner->column = 0;
  return emit(lexer, NEWLINE);
}

void* tree_sitter_kernel_external_scanner_create(void) { return ts_calloc(1, sizeof(Scanner)); }

void tree_sitter_kernel_external_scanner_destroy(void* payload) { ts_free(payload); }

unsigned tree_sitter_kernel_external_scanner_serialize(void* payload, char* buffer) {
  const Scanner* scanner = payload;
  const size_t length = sizeof(Scanner) - (MOST_LEVELS - scanner->levels) * sizeof(uint32_t);
  memcpy(buffer, scanner, length);
  return (unsigned)length;
}

void tree_sitter_kernel_external_scanner_deserialize(void* payload, const char* buffer, unsigned length) {
  memset(payload, 0, offsetof(Scanner, indents));
  if (length > 0) memcpy(payload, buffer, length);
}
