/// The schedule's actions, and the loop nest at the current step.
#pragma once

#include "ui/frame.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

class SchedulePanel {
 public:
  void draw(Frame& frame, const Rect& area);

 private:
  void drawActions(Frame& frame, const Trace& trace);

  bool showsLoops_ = false;
  size_t revealedStep_ = 0;
};

}  // namespace ks::ui
