/// The latest run: its time, its check and its outputs.
#pragma once

#include <string>

#include "ui/frame.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

void drawResults(Frame& frame, const Rect& area);

/// `1.21 ms`, `48.0 µs`.
std::string durationText(double milliseconds);

}  // namespace ks::ui
