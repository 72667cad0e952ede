/// A canvas that shows the graph at the current step, with pan, zoom, tooltips and selection.
#pragma once

#include "ui/background.h"
#include "ui/frame.h"
#include "ui/graph/minimap.h"

namespace ks::ui {

class GraphView {
 public:
  void draw(Frame& frame, const Rect& canvas);
  /// Shows the whole graph when it is next drawn.
  void fit() { wantsFit_ = true; }
  /// Of the program that is shown, without constants and tuples.
  [[nodiscard]] size_t boxCount() const;

 private:
  void followSnapshot(Frame& frame);
  void followSelection(const Snapshot& snapshot);
  /// Returns whether the mouse is the minimap's.
  bool useMinimap(const Minimap& minimap, SceneLook& look);
  void useMouse(Frame& frame, SceneLook& look);
  void glide(Frame& frame);
  [[nodiscard]] Camera framing(const Rect& bounds, float smallestZoom) const;
  /// Moves the camera, unless these boxes can be read already. If they do not all fit, `main` is preferred.
  void bringIntoView(std::span<const uint32_t> boxes, uint32_t main);
  void showStep(bool continued);

  std::shared_ptr<const Scene> scene_;
  Background<std::shared_ptr<const Scene>> nextScene_;
  std::shared_ptr<const Lowering> lowering_;  ///< The whole lowering that the latest scene is a step of.
  bool continues_ = false;                    ///< Whether the scene before it was too.
  Selection selection_;

  Rect canvas_;
  Camera camera_;
  Camera target_;  ///< Where the camera is gliding to.
  bool wantsFit_ = false;
  double sceneTime_ = 0;
  double lastTime_ = 0;
};

}  // namespace ks::ui
