/// The whole of a scene in a corner of the canvas, with a frame around the part that is in view.
#pragma once

#include "ui/graph/scene_painter.h"

namespace ks::ui {

class Minimap {
 public:
  /// None if the canvas shows nearly all of the scene.
  static std::optional<Minimap> of(const Scene& scene, const SceneLook& look);

  [[nodiscard]] bool contains(ImVec2 point) const { return area_.grown(px(4, 4)).contains(point); }
  /// The point of the scene that is nearest to a point of the screen.
  [[nodiscard]] ImVec2 toScene(ImVec2 point) const;
  void paint(const Scene& scene, const SceneLook& look) const;

 private:
  Minimap(const Rect& bounds, const Rect& area) : bounds_(bounds), area_(area) {}
  [[nodiscard]] Rect toScreen(const Rect& part) const;

  Rect bounds_;
  Rect area_;
};

}  // namespace ks::ui
