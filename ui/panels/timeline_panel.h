/// Where in the lowering the window stands, what the last rewrite did, and the ways to move.
#pragma once

#include "ui/frame.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

void drawTimeline(Frame& frame, const Rect& area);
/// The keys that step. They work whether or not the timeline has the focus.
void stepByKeys(Frame& frame);

}  // namespace ks::ui
