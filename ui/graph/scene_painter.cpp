#include "ui/graph/scene_painter.h"

#include <algorithm>
#include <cmath>

namespace ks::ui {
namespace {

/// Source Code Pro's cells are this wide at a size of 1.
constexpr float kCellPerSize = 0.478F;
/// And its baseline is this far down.
constexpr float kAscentPerSize = 0.78F;
/// Below this many pixels a unit, text cannot be read and boxes become plain patches.
constexpr float kSmallestTextScale = 0.38F;
/// Below this, thousands of plain edges would be slow to draw, and would only hide the boxes.
constexpr float kSmallestEdgeScale = 0.06F;

/// The kinds of edge, in the order in which they are drawn.
enum class Layer : uint8_t { Plain, Removed, Added, PointedAt };

class Painter {
 public:
  Painter(const Scene& scene, const SceneLook& look)
      : scene_(scene), look_(look), scale_(look.camera.scale()) {}

  void paint() const {
    for (const Layer layer : {Layer::Plain, Layer::Removed, Layer::Added, Layer::PointedAt}) {
      if (layer == Layer::Plain && scale_ < kSmallestEdgeScale) continue;
      // A range may have hundreds of users, and their trunk is drawn only once.
      std::vector<size_t> trunkRowsDrawn(scene_.boxes.size());
      for (uint32_t user = 0; user < scene_.boxes.size(); ++user) {
        for (size_t port = 0; port < scene_.boxes[user].sources.size(); ++port) {
          const uint32_t source = scene_.boxes[user].sources[port];
          if (layerOf(source, user) == layer) paintEdge(user, port, layer, trunkRowsDrawn[source]);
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

  [[nodiscard]] Layer layerOf(uint32_t source, uint32_t user) const {
    if (standsOut(source) || standsOut(user)) return Layer::PointedAt;
    const auto touches = [&](Change change) {
      return scene_.boxes[source].change == change || scene_.boxes[user].change == change;
    };
    if (touches(Change::Removed)) return Layer::Removed;
    return touches(Change::Added) ? Layer::Added : Layer::Plain;
  }

  [[nodiscard]] static Colour edgeColour(const SceneBox& source, Layer layer) {
    switch (layer) {
      case Layer::PointedAt: return kText;
      case Layer::Removed: return mix(kSurface, kBad, 0.4F);
      case Layer::Added: return mix(kSurface, kGood, 0.55F);
      case Layer::Plain: break;
    }
    return opensScope(source.node.op()) ? mix(kSurface, colourOf(Level::Loop), 0.3F)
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

  void paintEdge(uint32_t userBox, size_t port, Layer layer, size_t& trunkRowsDrawn) const {
    const SceneBox& user = scene_.boxes[userBox];
    const SceneBox& source = scene_.boxes[user.sources[port]];
    const Rect from = screenRect(source);
    const Rect to = screenRect(user);
    if (std::max(from.max.y, to.min.y) < look_.canvas.min.y ||
        std::min(from.max.y, to.min.y) > look_.canvas.max.y)
      return;
    const Colour colour = edgeColour(source, layer);
    const float thickness = std::max(1.0F, scale_ * (layer == Layer::PointedAt ? 1.6F : 1.2F));

    // Where the trunk leaves the source, and then each of the rows below it.
    const auto exitOf = [&](size_t rows) {
      if (rows == 0) return ImVec2(from.centre().x, from.max.y);
      const float y = source.centre.y + kRowPitch * static_cast<float>(rows) + kBoxHeight / 2;
      return toScreen(ImVec2(source.trunk[rows - 1], y) + lag(source));
    };
    const float rowsBetween = std::max(0.0F, std::round((user.centre.y - source.centre.y) / kRowPitch) - 1);
    const size_t rows = std::min(static_cast<size_t>(rowsBetween), source.trunk.size());
    for (; trunkRowsDrawn < rows; ++trunkRowsDrawn) {
      const ImVec2 bottom = exitOf(trunkRowsDrawn + 1);
      const ImVec2 top = bottom - ImVec2(0, kBoxHeight * 0.75F * scale_);
      curve(exitOf(trunkRowsDrawn), top, colour, thickness);
      curve(top, bottom, colour, thickness);
    }
    const ImVec2 point = exitOf(rows);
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
      list_->AddRectFilled(area.min, area.max + ImVec2(1, 1), patchColour(box, look_));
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
    list_->AddRectFilled(grown.min, grown.max, colour, (5 + margin) * scale_);
  }

  void paintText(const SceneBox& box, const Rect& area, Colour hue, float opacity) const {
    ImFont* font = fontOf(Face::ZoomableCode);
    const float titleSize = std::floor(kTitleCell / kCellPerSize * scale_);
    const float detailSize = std::floor(kDetailCell / kCellPerSize * scale_);
    const auto widthOf = [&](float size, const std::string& text) {
      return font->CalcTextSizeA(size, FLT_MAX, 0, text.c_str()).x;
    };
    const float gap = box.detail.empty() ? 0 : kDetailGap * scale_;
    float x = area.centre().x -
              (widthOf(titleSize, box.op + box.argument) + gap + widthOf(detailSize, box.detail)) / 2;
    const auto write = [&](float size, const std::string& text, Colour colour) {
      const float baseline = std::round(area.centre().y + titleSize * (kAscentPerSize - 0.5F));
      list_->AddText(font, size, {x, baseline - std::ceil(size * kAscentPerSize)}, fade(colour, opacity),
                     text.c_str());
      x += widthOf(size, text);
    };
    write(titleSize, box.op, hue == kMuted ? kText : mix(hue, kText, 0.25F));
    write(titleSize, box.argument, kText);
    x += gap;
    write(detailSize, box.detail, kMuted);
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

Rect boundsOf(const Scene& scene) {
  return {{scene.topLeft.x, scene.topLeft.y}, {scene.bottomRight.x, scene.bottomRight.y}};
}

Colour patchColour(const SceneBox& box, const SceneLook& look) {
  if (box.isAmong(look.kin)) return kKin;
  if (box.change != Change::None) return box.change == Change::Removed ? kBad : kGood;
  return mix(kSurface, colourOf(info(box.node.op()).level), 0.5F);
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
