/// Draws a scene, as far as it is in view.
#pragma once

#include <optional>
#include <span>

#include "ui/graph/scene.h"
#include "ui/theme.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

/// Which part of a scene is shown.
struct Camera {
  ImVec2 centre;
  float zoom = 1;

  /// Pixels for one of the scene's units.
  [[nodiscard]] float scale() const { return zoom * ImGui::GetStyle().FontScaleDpi; }
  /// What a canvas shows of the scene.
  [[nodiscard]] Rect view(const Rect& canvas) const {
    return Rect{centre, centre}.grown(canvas.size() / 2 / scale());
  }
};

struct SceneLook {
  Rect canvas;
  Camera camera;
  float progress = 1;  ///< Of the boxes on their way from the scene before, from 0 to 1.
  std::span<const NodeId> kin;
  std::optional<NodeId> selected;
  std::optional<uint32_t> hovered;
};

/// In the scene's units.
Rect boundsOf(const SceneBox& box);
Rect boundsOf(const Scene& scene);
/// Of a box that is too small for its text.
Colour patchColour(const SceneBox& box, const SceneLook& look);
/// The box at a point of the screen.
std::optional<uint32_t> boxAt(const Scene& scene, const SceneLook& look, ImVec2 point);
void paintScene(const Scene& scene, const SceneLook& look);

}  // namespace ks::ui
