#include "ui/graph/scene_painter.h"

#include <algorithm>
#include <cmath>

#include "ui/theme.h"

namespace ks::ui {
namespace {

/// Source Code Pro's cells are this wide at a size of 1.
constexpr float kCellPerSize = 0.478F;
/// Below this many pixels a unit, text cannot be read and boxes become plain patches.
constexpr float kSmallestTextScale = 0.38F;

class Painter {
 public:
  Painter(const Scene& scene, const SceneLook& look)
      : scene_(scene), look_(look), scale_(look.camera.scale()) {}

  void paint() const {
    // What the user points at is drawn last, on top.
    for (const bool emphasised : {false, true}) {
      for (uint32_t user = 0; user < scene_.boxes.size(); ++user) {
        for (size_t port = 0; port < scene_.boxes[user].sources.size(); ++port) {
          if ((standsOut(user) || standsOut(scene_.boxes[user].sources[port])) == emphasised)
            paintEdge(user, port, emphasised);
        }
      }
    }
    for (uint32_t box = 0; box < scene_.boxes.size(); ++box) paintBox(box);
  }

  [[nodiscard]] Rect screenRect(const SceneBox& box) const {
    const Rect bounds = boundsOf(box);
    const auto whole = [](ImVec2 point) { return ImVec2(std::round(point.x), std::round(point.y)); };
    return {whole(toScreen(bounds.min + lag(box))), whole(toScreen(bounds.max + lag(box)))};
  }

 private:
  [[nodiscard]] ImVec2 toScreen(ImVec2 point) const {
    return look_.canvas.centre() + (point - look_.camera.centre) * scale_;
  }

  /// How far a moving box still is from its place.
  [[nodiscard]] ImVec2 lag(const SceneBox& box) const {
    const Point from = box.cameFrom.value_or(box.centre);
    return ImVec2(from.x - box.centre.x, from.y - box.centre.y) * (1 - look_.progress);
  }

  [[nodiscard]] bool standsOut(uint32_t box) const {
    return look_.hovered == box || scene_.boxes[box].is(look_.selected);
  }

  [[nodiscard]] static Colour edgeColour(const SceneBox& source, const SceneBox& user) {
    if (source.change == Change::Removed || user.change == Change::Removed) return mix(kSurface, kBad, 0.4F);
    if (source.change == Change::Added || user.change == Change::Added) return mix(kSurface, kGood, 0.6F);
    return source.node.is(Op::Range) ? mix(kSurface, colourOf(Level::Loop), 0.3F)
                                     : mix(kSurface, kFaint, 0.8F);
  }

  /// A curve that leaves and arrives vertically.
  void curve(ImVec2 from, ImVec2 to, Colour colour, float thickness) const {
    const Rect bounds{{std::min(from.x, to.x), std::min(from.y, to.y)},
                      {std::max(from.x, to.x), std::max(from.y, to.y)}};
    if (!bounds.overlaps(look_.canvas)) return;
    const ImVec2 bend{0, std::abs(to.y - from.y) * 0.55F};
    const int segments = bounds.size().x < 1 || scale_ < kSmallestTextScale / 2 ? 1 : 12;
    list_->AddBezierCubic(from, from + bend, to - bend, to, colour, thickness, segments);
  }

  void paintEdge(uint32_t userBox, size_t port, bool emphasised) const {
    const SceneBox& user = scene_.boxes[userBox];
    const SceneBox& source = scene_.boxes[user.sources[port]];
    const Rect from = screenRect(source);
    const Rect to = screenRect(user);
    if (std::max(from.max.y, to.min.y) < look_.canvas.min.y ||
        std::min(from.max.y, to.min.y) > look_.canvas.max.y)
      return;
    const Colour colour = emphasised ? kText : edgeColour(source, user);
    const float thickness = std::max(1.0F, scale_ * (emphasised ? 1.6F : 1.2F));

    ImVec2 point{from.centre().x, from.max.y};
    const auto rowsBetween =
        static_cast<size_t>(std::max(0.0F, std::round((user.centre.y - source.centre.y) / kRowPitch) - 1));
    for (size_t row = 0; row < std::min(rowsBetween, source.trunk.size()); ++row) {
      const float y = source.centre.y + kRowPitch * static_cast<float>(row + 1);
      const ImVec2 top = toScreen(ImVec2(source.trunk[row], y - kBoxHeight / 4) + lag(source));
      curve(point, top, colour, thickness);
      point = top + ImVec2(0, kBoxHeight / 2 * scale_);
      if (row + 1 == rowsBetween) point.y += kBoxHeight / 4 * scale_;
      curve(top, point, colour, thickness);
    }
    // Sources arrive side by side, in their order.
    const auto ports = static_cast<float>(user.sources.size());
    const float spacing = std::min(to.size().x / (ports + 1), 18 * scale_);
    curve(point, {to.centre().x + spacing * (static_cast<float>(port) - (ports - 1) / 2), to.min.y}, colour,
          thickness);
  }

  void paintBox(uint32_t index) const {
    const SceneBox& box = scene_.boxes[index];
    const Rect area = screenRect(box);
    if (!area.grown(px(8, 8)).overlaps(look_.canvas)) return;
    const bool ghost = box.change == Change::Removed;
    const Colour hue = ghost ? kBad : colourOf(info(box.node.op()).level);
    const bool isKin = box.isAmong(look_.kin);
    if (scale_ < kSmallestTextScale) {
      const Colour patch = box.change == Change::Added ? kGood : mix(kSurface, hue, 0.6F);
      list_->AddRectFilled(area.min, area.max + ImVec2(1, 1), isKin ? kKin : patch);
      return;
    }
    if (isKin || box.is(look_.selected)) {
      fill(area, 4, box.is(look_.selected) ? kKin : mix(kSurface, kKin, 0.6F));
      fill(area, 2, kSurface);
    }
    Colour border = mix(kSurface, hue, look_.hovered == index ? 0.9F : 0.45F);
    if (box.change == Change::Added || box.change == Change::Touched) border = kGood;
    fill(area, 0, border);
    fill(area, -1, mix(kSurface, hue, ghost ? 0.04F : 0.13F));
    paintText(box, area, hue, ghost ? 0.7F : 1);
    if (ghost || box.change == Change::Added) paintSign(area, ghost);
  }

  void fill(const Rect& area, float margin, Colour colour) const {
    const float pixels = std::copysign(std::ceil(std::abs(margin) * scale_ - 0.25F), margin);
    const Rect grown = area.grown({pixels, pixels});
    list_->AddRectFilled(grown.min, grown.max, colour, (6 + margin) * scale_);
  }

  void paintText(const SceneBox& box, const Rect& area, Colour hue, float opacity) const {
    ImFont* font = fontOf(Face::ZoomableCode);
    const auto write = [&](float cell, float y, const std::string& head, Colour colour,
                           const std::string& tail) {
      const float size = std::floor(cell / kCellPerSize * scale_);
      const float headWidth = font->CalcTextSizeA(size, FLT_MAX, 0, head.c_str()).x;
      const float width = headWidth + font->CalcTextSizeA(size, FLT_MAX, 0, tail.c_str()).x;
      const ImVec2 start = area.centre() + ImVec2(-width / 2, y * scale_ - size / 2);
      list_->AddText(font, size, start, fade(colour, opacity), head.c_str());
      list_->AddText(font, size, start + ImVec2(headWidth, 0), fade(kText, opacity), tail.c_str());
    };
    write(kTitleCell, box.detail.empty() ? 0 : -7, box.op, mix(hue, kText, 0.25F), box.argument);
    write(kDetailCell, 8, box.detail, kMuted, "");
  }

  /// A plus or a minus on the corner, so that the change does not rest on colour alone.
  void paintSign(const Rect& area, bool minus) const {
    const ImVec2 centre = area.min + ImVec2(1, 1) * scale_;
    list_->AddCircleFilled(centre, 6.5F * scale_, minus ? kBad : kGood);
    const ImVec2 arm = ImVec2(3.6F, 0.9F) * scale_;
    list_->AddRectFilled(centre - arm, centre + arm, kBackdrop);
    if (!minus) list_->AddRectFilled(centre - ImVec2(arm.y, arm.x), centre + ImVec2(arm.y, arm.x), kBackdrop);
  }

  const Scene& scene_;
  const SceneLook& look_;
  float scale_;
  ImDrawList* list_ = ImGui::GetWindowDrawList();
};

}  // namespace

Rect boundsOf(const SceneBox& box) {
  const ImVec2 centre{box.centre.x, box.centre.y};
  return Rect{centre, centre}.grown(ImVec2(box.width, kBoxHeight) / 2);
}

std::optional<uint32_t> boxAt(const Scene& scene, const SceneLook& look, ImVec2 point) {
  const Painter painter(scene, look);
  for (uint32_t box = 0; box < scene.boxes.size(); ++box) {
    if (painter.screenRect(scene.boxes[box]).contains(point)) return box;
  }
  return std::nullopt;
}

void paintScene(const Scene& scene, const SceneLook& look) { Painter(scene, look).paint(); }

}  // namespace ks::ui
