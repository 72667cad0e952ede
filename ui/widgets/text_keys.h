/// What the keyboard does to a text.
#pragma once

#include "ui/text/text_buffer.h"

namespace ks::ui {

enum class TextMode : uint8_t {
  Editor,
  Listing,  ///< It can be selected and copied, but not changed.
  Prompt,   ///< Enter, Tab, Up and Down are left to the caller.
};

/// Carries out this frame's keys and typed characters.
void applyKeys(TextBuffer& buffer, TextMode mode, int linesInPage);

}  // namespace ks::ui
