/// The text under an editor: lines, a caret, a selection and undo. It draws nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ks::ui {

inline constexpr size_t kTabWidth = 4;

/// The bytes [begin, end) of a buffer.
struct TextRange {
  size_t begin = 0;
  size_t end = 0;

  bool operator==(const TextRange&) const = default;
  [[nodiscard]] bool empty() const { return begin == end; }
};

enum class Motion : uint8_t { Left, Right, WordLeft, WordRight, LineStart, LineEnd, TextStart, TextEnd };

/// Offsets count bytes of UTF-8, and columns count the cells of a monospaced font. Both start at 0,
/// as lines do. Bytes that are not UTF-8 take a cell each and are kept as they are.
class TextBuffer {
 public:
  explicit TextBuffer(std::string text = {});

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Rises with every change of the text.
  [[nodiscard]] uint64_t version() const { return version_; }

  [[nodiscard]] size_t lineCount() const { return lineStarts_.size(); }
  /// Without its line ending.
  [[nodiscard]] TextRange lineRange(size_t line) const;
  [[nodiscard]] size_t lineOf(size_t offset) const;
  [[nodiscard]] size_t columnOf(size_t offset) const;
  /// The character boundary nearest to a cell, which may lie outside the text.
  [[nodiscard]] size_t offsetAt(size_t line, size_t column) const;
  /// The bytes of the longest line.
  [[nodiscard]] size_t longestLine() const { return longestLine_; }
  [[nodiscard]] std::string_view slice(TextRange range) const;
  /// The offset of the next character. A line ending is one character.
  [[nodiscard]] size_t after(size_t offset) const;
  /// The run of letters, of spaces or of punctuation at `offset`.
  [[nodiscard]] TextRange wordAt(size_t offset) const;

  [[nodiscard]] size_t caret() const { return cursor_.caret; }
  [[nodiscard]] TextRange selection() const;
  /// With `extend`, the other end of the selection stays where it is.
  void moveTo(size_t offset, bool extend = false);
  void move(Motion motion, bool extend = false);
  /// Keeps its column across shorter lines.
  void moveLines(int lines, bool extend = false);
  void select(TextRange range);

  /// Replaces the selection. A word's worth of typing is undone at once.
  void type(std::string_view text);
  /// Replaces the selection, as an undo step of its own.
  void paste(std::string_view text);
  /// Replaces everything, as an undo step of its own.
  void replaceAll(std::string_view text);
  /// Erases the selection, or else what `motion` would pass over.
  void erase(Motion motion);
  /// Keeps the line's indentation, and adds to it after a colon.
  void newLine();
  void indent();
  void unindent();
  void undo();
  void redo();

 private:
  struct Cursor {
    size_t caret = 0;
    size_t anchor = 0;
  };
  struct Edit {
    size_t offset;
    std::string removed;
    std::string inserted;
    Cursor before;
    Cursor after;
  };

  [[nodiscard]] size_t before(size_t offset) const;
  [[nodiscard]] size_t destination(Motion motion) const;
  /// The spaces and tabs that start a line.
  [[nodiscard]] TextRange indentation(size_t line) const;
  [[nodiscard]] std::string_view lineEnding() const;
  void shiftLines(bool right);
  void edit(TextRange range, std::string_view text);
  void splice(size_t offset, size_t count, std::string_view text);

  std::string text_;
  std::vector<size_t> lineStarts_;
  size_t longestLine_ = 0;
  uint64_t version_ = 0;
  Cursor cursor_;
  std::optional<size_t> wantedColumn_;
  std::vector<Edit> done_;
  std::vector<Edit> undone_;
  bool typing_ = false;  ///< Whether the last edit was typed and the caret has not moved since.
};

/// The column that follows a character which starts with `byte` in `column`.
constexpr size_t advanceColumn(size_t column, char byte) {
  return byte == '\t' ? (column / kTabWidth + 1) * kTabWidth : column + 1;
}

}  // namespace ks::ui
