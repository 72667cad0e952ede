/// The search for a faster schedule: the button that starts it, and the strip that shows how it goes.
#pragma once

#include "ui/frame.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

inline constexpr float kTuneButtonWidth = 52;

/// At the cursor.
void drawTuneButton(Frame& frame);

class TuneStrip {
 public:
  /// Draws at the top of `area` if there is a search to show, and returns what is left of it.
  Rect draw(Frame& frame, const Rect& area);

 private:
  void drawButtons(Frame& frame, const TuneResult& result);

  std::shared_ptr<const TuneResult> dismissed_;
};

}  // namespace ks::ui
