/// A part of the screen.
#pragma once

#include <imgui.h>

namespace ks::ui {

struct Rect {
  ImVec2 min;
  ImVec2 max;

  [[nodiscard]] ImVec2 size() const { return max - min; }
  [[nodiscard]] ImVec2 centre() const { return (min + max) / 2; }
  [[nodiscard]] Rect grown(ImVec2 margin) const { return {min - margin, max + margin}; }
  [[nodiscard]] bool contains(ImVec2 point) const {
    return point.x >= min.x && point.x <= max.x && point.y >= min.y && point.y <= max.y;
  }
  [[nodiscard]] bool overlaps(const Rect& other) const {
    return other.min.x <= max.x && other.max.x >= min.x && other.min.y <= max.y && other.max.y >= min.y;
  }
};

/// Of the item that was just drawn.
inline Rect itemRect() { return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}; }
inline Rect windowRect() { return {ImGui::GetWindowPos(), ImGui::GetWindowPos() + ImGui::GetWindowSize()}; }

}  // namespace ks::ui
