/// Icons, drawn as lines and triangles so that they are sharp at any scale.
#pragma once

#include "ui/theme.h"

namespace ks::ui {

enum class Icon : uint8_t {
  None,
  Logo,
  Open,
  Save,
  Play,
  Stop,
  Dropdown,
  Check,
  Cross,
  Fit,
  Grow,
  Shrink,
  Copy,
  First,
  PreviousPass,
  Previous,
  Next,
  NextPass,
  Last,
};

inline constexpr float kIconSize = 16;

void drawIcon(Icon icon, ImVec2 centre, Colour colour);

}  // namespace ks::ui
