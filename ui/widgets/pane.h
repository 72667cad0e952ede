/// The card that a panel is drawn on: a row of titles and buttons above a body.
#pragma once

#include <span>
#include <vector>

#include "ui/widgets/rect.h"

namespace ks::ui {

/// What is drawn after making one goes into its header, and after `beginBody` into its body.
class Pane {
 public:
  enum class Body : unsigned char {
    Bare,    ///< For a widget that fills it.
    Padded,  ///< It scrolls down if it must.
    Wide,    ///< It also scrolls sideways.
  };

  Pane(const char* id, const Rect& area);
  ~Pane();
  Pane(const Pane&) = delete;
  Pane& operator=(const Pane&) = delete;

  void beginBody(Body body);

 private:
  Rect area_;
};

void paneTitle(const char* title);
/// Marks a pane that shows the last good result.
void lastGoodBadge();
/// The button that enlarges a pane, and gives the room back.
void growButton(bool& grown);
/// Moves the cursor so that this many icon buttons end at the header's right edge.
void alignButtons(int count);

enum class Axis : unsigned char { Across, Down };

/// Cuts `area` into parts in proportion to `shares`, which sum to 1. Dragging a gap changes the shares.
std::vector<Rect> split(const char* id, const Rect& area, Axis axis, std::span<float> shares);

}  // namespace ks::ui
