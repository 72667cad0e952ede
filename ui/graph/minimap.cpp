#include "ui/graph/minimap.h"

#include <algorithm>

namespace ks::ui {
namespace {

constexpr float kLongestSide = 112;
/// A very long scene is stretched to this width, or there would be nothing to see or to click.
constexpr float kShortestSide = 30;

ImVec2 clamped(ImVec2 point, const Rect& area) {
  return {std::clamp(point.x, area.min.x, area.max.x), std::clamp(point.y, area.min.y, area.max.y)};
}

}  // namespace

std::optional<Minimap> Minimap::of(const Scene& scene, const SceneLook& look) {
  const Rect bounds = boundsOf(scene);
  const Rect view = look.camera.view(look.canvas).grown(ImVec2(2, 2) * kRowPitch);
  if (view.contains(bounds.min) && view.contains(bounds.max)) return std::nullopt;
  const float longest = std::min({px(kLongestSide), look.canvas.size().x / 4, look.canvas.size().y / 3});
  if (longest < px(kShortestSide)) return std::nullopt;
  const ImVec2 size = bounds.size() * longest / std::max(bounds.size().x, bounds.size().y);
  const ImVec2 corner = look.canvas.max - px(10, 6);
  return Minimap(bounds,
                 {corner - clamped(size, {px(kShortestSide, kShortestSide), {longest, longest}}), corner});
}

ImVec2 Minimap::toScene(ImVec2 point) const {
  return bounds_.min + (clamped(point, area_) - area_.min) / area_.size() * bounds_.size();
}

Rect Minimap::toScreen(const Rect& part) const {
  const auto place = [&](ImVec2 point) {
    return clamped(area_.min + (point - bounds_.min) / bounds_.size() * area_.size(), area_);
  };
  return {place(part.min), place(part.max)};
}

void Minimap::paint(const Scene& scene, const SceneLook& look) const {
  ImDrawList* list = ImGui::GetWindowDrawList();
  const Rect card = area_.grown(px(4, 4));
  list->AddRectFilled(card.min - px(1, 1), card.max + px(1, 1), kBorder, px(5));
  list->AddRectFilled(card.min, card.max, kBackdrop, px(4));
  // What has changed or is selected goes on top, and is large enough to be seen.
  for (const bool marked : {false, true}) {
    for (const SceneBox& box : scene.boxes) {
      if ((box.change != Change::None || box.isAmong(look.kin)) != marked) continue;
      const Rect patch = toScreen(boundsOf(box)).grown(ImVec2(0.5F, 0.5F) * (marked ? px(1) : 0.7F));
      list->AddRectFilled(patch.min, patch.max, patchColour(box, look));
    }
  }
  const Rect view = toScreen(look.camera.view(look.canvas)).grown(px(1, 1));
  list->AddRectFilled(view.min, view.max, fade(kAccent, 0.14F));
  list->AddRect(view.min, view.max, kAccent);
}

}  // namespace ks::ui
