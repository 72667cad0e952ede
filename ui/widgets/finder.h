/// Ctrl+F and F3 in a text view.
#pragma once

#include <array>

#include "ui/text/search.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

class Finder {
 public:
  /// Takes this frame's keys, draws the field if it is open, and selects what was found.
  void update(TextBuffer& buffer, const Rect& view, bool focused);
  /// What is being looked for: the text in the field, or else a selection within one line.
  [[nodiscard]] Search search(const TextBuffer& buffer) const;

 private:
  void drawField(TextBuffer& buffer);
  void selectMatch(TextBuffer& buffer, size_t from, bool backwards);

  std::array<char, 128> query_{};
  bool open_ = false;
  bool missing_ = false;
};

}  // namespace ks::ui
