#include "ui/text/text_buffer.h"

#include <algorithm>
#include <bit>
#include <cctype>

namespace ks::ui {
namespace {

enum class Kind : uint8_t { Space, LineEnding, Letter, Punctuation };

Kind kindOf(char byte) {
  if (byte == ' ' || byte == '\t') return Kind::Space;
  if (byte == '\n' || byte == '\r') return Kind::LineEnding;
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 || byte == '_' || std::isalnum(code) != 0 ? Kind::Letter : Kind::Punctuation;
}

bool isContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// The bytes of the character that `text` starts with: 1 if it is not well formed.
size_t characterLength(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  const auto length = static_cast<size_t>(std::countl_one(static_cast<unsigned char>(text.front())));
  if (length < 2 || length > 4 || length > text.size()) return 1;
  return std::ranges::all_of(text.substr(1, length - 1), isContinuation) ? length : 1;
}

}  // namespace

TextBuffer::TextBuffer(std::string text) : text_(std::move(text)) { splice(0, 0, {}); }

TextRange TextBuffer::lineRange(size_t line) const {
  const size_t begin = lineStarts_[line];
  if (line + 1 == lineCount()) return {begin, text_.size()};
  return {begin, before(lineStarts_[line + 1])};
}

size_t TextBuffer::lineOf(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin()) - 1;
}

size_t TextBuffer::columnOf(size_t offset) const {
  size_t column = 0;
  for (size_t at = lineStarts_[lineOf(offset)]; at < std::min(offset, text_.size()); at = after(at)) {
    column = advanceColumn(column, text_[at]);
  }
  return column;
}

size_t TextBuffer::offsetAt(size_t line, size_t column) const {
  if (line >= lineCount()) return text_.size();
  const TextRange range = lineRange(line);
  size_t at = range.begin;
  for (size_t left = 0; at < range.end; at = after(at)) {
    const size_t right = advanceColumn(left, text_[at]);
    if (2 * column < left + right) break;
    left = right;
  }
  return at;
}

std::string_view TextBuffer::slice(TextRange range) const {
  return std::string_view(text_).substr(range.begin, range.end - range.begin);
}

size_t TextBuffer::after(size_t offset) const {
  if (offset >= text_.size()) return text_.size();
  return offset + characterLength(std::string_view(text_).substr(offset));
}

size_t TextBuffer::before(size_t offset) const {
  for (size_t length = std::min<size_t>(4, offset); length > 1; --length) {
    if (after(offset - length) == offset) return offset - length;
  }
  return offset == 0 ? 0 : offset - 1;
}

TextRange TextBuffer::wordAt(size_t offset) const {
  const TextRange line = lineRange(lineOf(offset));
  if (line.empty()) return line;
  offset = std::min(offset, line.end - 1);
  const Kind kind = kindOf(text_[offset]);
  TextRange word{offset, offset};
  while (word.begin > line.begin && kindOf(text_[word.begin - 1]) == kind) --word.begin;
  while (word.end < line.end && kindOf(text_[word.end]) == kind) ++word.end;
  return word;
}

TextRange TextBuffer::indentation(size_t line) const {
  const size_t begin = lineStarts_[line];
  return {begin, std::min(text_.find_first_not_of(" \t", begin), text_.size())};
}

std::string_view TextBuffer::lineEnding() const {
  return lineCount() > 1 ? slice({lineRange(0).end, lineStarts_[1]}) : "\n";
}

TextRange TextBuffer::selection() const {
  return {std::min(cursor_.caret, cursor_.anchor), std::max(cursor_.caret, cursor_.anchor)};
}

size_t TextBuffer::destination(Motion motion) const {
  size_t at = caret();
  const TextRange line = lineRange(lineOf(at));
  switch (motion) {
    case Motion::Left: return before(at);
    case Motion::Right: return after(at);
    case Motion::WordLeft:
      if (at == line.begin) return before(at);
      while (at > line.begin && kindOf(text_[at - 1]) == Kind::Space) --at;
      return at == line.begin ? at : wordAt(at - 1).begin;
    case Motion::WordRight:
      if (at >= line.end) return after(at);
      while (at < line.end && kindOf(text_[at]) == Kind::Space) ++at;
      return at == line.end ? at : wordAt(at).end;
    case Motion::LineStart: {
      const size_t firstWord = indentation(lineOf(at)).end;
      return at == firstWord ? line.begin : firstWord;
    }
    case Motion::LineEnd: return line.end;
    case Motion::TextStart: return 0;
    case Motion::TextEnd: break;
  }
  return text_.size();
}

void TextBuffer::moveTo(size_t offset, bool extend) {
  cursor_.caret = std::min(offset, text_.size());
  if (!extend) cursor_.anchor = cursor_.caret;
  wantedColumn_.reset();
  typing_ = false;
}

void TextBuffer::move(Motion motion, bool extend) {
  const TextRange selected = selection();
  if (!extend && !selected.empty() && (motion == Motion::Left || motion == Motion::Right)) {
    moveTo(motion == Motion::Left ? selected.begin : selected.end);
  } else {
    moveTo(destination(motion), extend);
  }
}

void TextBuffer::moveLines(int lines, bool extend) {
  const size_t column = wantedColumn_.value_or(columnOf(caret()));
  const int64_t line = static_cast<int64_t>(lineOf(caret())) + lines;
  moveTo(line < 0 ? 0 : offsetAt(static_cast<size_t>(line), column), extend);
  wantedColumn_ = column;
}

void TextBuffer::select(TextRange range) {
  moveTo(range.begin);
  moveTo(range.end, true);
}

void TextBuffer::type(std::string_view text) {
  if (text.empty()) return;
  const bool joins =
      typing_ && (kindOf(text.front()) != Kind::Space || kindOf(done_.back().inserted.back()) == Kind::Space);
  edit(selection(), text);
  if (joins) {
    done_.pop_back();
    done_.back().inserted += text;
    done_.back().after = cursor_;
  }
  typing_ = true;
}

void TextBuffer::paste(std::string_view text) { edit(selection(), text); }

void TextBuffer::replaceAll(std::string_view text) {
  if (text == text_) return;
  const size_t line = lineOf(caret());
  edit({0, text_.size()}, text);
  moveTo(offsetAt(line, 0));
}

void TextBuffer::erase(Motion motion) {
  if (!selection().empty()) {
    edit(selection(), {});
    return;
  }
  size_t other = destination(motion);
  const TextRange leading{lineStarts_[lineOf(caret())], caret()};
  if (motion == Motion::Left && !leading.empty() &&
      slice(leading).find_first_not_of(' ') == std::string_view::npos) {
    other = leading.begin + (leading.end - leading.begin - 1) / kTabWidth * kTabWidth;
  }
  edit({std::min(other, caret()), std::max(other, caret())}, {});
}

void TextBuffer::newLine() {
  const TextRange selected = selection();
  const std::string_view head = slice({lineStarts_[lineOf(selected.begin)], selected.begin});
  const size_t firstWord = head.find_first_not_of(" \t");
  std::string text = std::string(lineEnding()).append(head.substr(0, firstWord));
  if (firstWord != std::string_view::npos && head[firstWord] != '#' &&
      head[head.find_last_not_of(" \t")] == ':') {
    text += head.front() == '\t' ? "\t" : std::string(kTabWidth, ' ');
  }
  edit(selected, text);
}

void TextBuffer::indent() {
  if (selection().empty()) {
    paste(std::string(kTabWidth - columnOf(caret()) % kTabWidth, ' '));
  } else {
    shiftLines(true);
  }
}

void TextBuffer::unindent() { shiftLines(false); }

void TextBuffer::shiftLines(bool right) {
  const TextRange selected = selection();
  const size_t first = lineOf(selected.begin);
  // A selection that stops at the start of a line does not hold that line.
  const size_t last = lineOf(selected.empty() ? selected.end : selected.end - 1);
  const TextRange block{lineStarts_[first], after(lineRange(last).end)};
  std::string shifted;
  for (size_t line = first; line <= last; ++line) {
    TextRange kept{lineStarts_[line], after(lineRange(line).end)};
    if (!right) {
      kept.begin = std::min(indentation(line).end, offsetAt(line, kTabWidth));
    } else if (!lineRange(line).empty()) {
      shifted.append(kTabWidth, ' ');
    }
    shifted += slice(kept);
  }
  if (shifted == slice(block)) return;
  const size_t fromEnd = block.end - caret();
  edit(block, shifted);
  if (selected.empty()) {
    moveTo(caret() - std::min(fromEnd, shifted.size()));
  } else {
    select({block.begin, caret()});
  }
  done_.back().after = cursor_;
}

void TextBuffer::undo() {
  if (done_.empty()) return;
  const Edit& last = undone_.emplace_back(std::move(done_.back()));
  done_.pop_back();
  splice(last.offset, last.inserted.size(), last.removed);
  moveTo(last.before.anchor);
  moveTo(last.before.caret, true);
}

void TextBuffer::redo() {
  if (undone_.empty()) return;
  const Edit& next = done_.emplace_back(std::move(undone_.back()));
  undone_.pop_back();
  splice(next.offset, next.removed.size(), next.inserted);
  moveTo(next.after.anchor);
  moveTo(next.after.caret, true);
}

void TextBuffer::edit(TextRange range, std::string_view text) {
  if (range.empty() && text.empty()) return;
  Edit made{range.begin, std::string(slice(range)), std::string(text), cursor_, {}};
  splice(made.offset, made.removed.size(), made.inserted);
  moveTo(made.offset + made.inserted.size());
  made.after = cursor_;
  done_.push_back(std::move(made));
  undone_.clear();
}

void TextBuffer::splice(size_t offset, size_t count, std::string_view text) {
  text_.replace(offset, count, text);
  ++version_;
  lineStarts_.assign(1, 0);
  longestLine_ = 0;
  for (size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    longestLine_ = std::max(longestLine_, at - lineStarts_.back());
    lineStarts_.push_back(at + 1);
  }
  longestLine_ = std::max(longestLine_, text_.size() - lineStarts_.back());
}

}  // namespace ks::ui
