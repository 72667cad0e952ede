#include "ui/widgets/icons.h"

#include <initializer_list>
#include <vector>

namespace ks::ui {
namespace {

/// Draws on a grid from -8 to 8.
struct Pen {
  ImVec2 centre;
  Colour colour;
  ImVec2 unit = ImVec2(1, 1) * px(kIconSize) / kIconSize;
  ImDrawList* list = ImGui::GetWindowDrawList();

  [[nodiscard]] Pen mirrored(ImVec2 signs) const { return {centre, colour, unit * signs}; }

  void line(std::initializer_list<ImVec2> points) const {
    std::vector<ImVec2> placed;
    for (const ImVec2 point : points) placed.push_back(centre + point * unit);
    // The order of AddPolyline's arguments differs among the releases of 1.92; AddLine's does not.
    const ImVec2 shift(0.5F, 0.5F);
    for (size_t i = 1; i < placed.size(); ++i) {
      list->AddLine(placed[i - 1] - shift, placed[i] - shift, colour, px(kIconSize) / 11);
    }
  }
  void fill(std::initializer_list<ImVec2> points) const {
    for (const ImVec2 point : points) list->PathLineTo(centre + point * unit);
    list->PathFillConvex(colour);
  }
  void dot(ImVec2 point, float radius) const {
    list->AddCircleFilled(centre + point * unit, radius * unit.y, colour);
  }
  void chevron(float x) const { line({{x - 2.5F, -5}, {x + 2.5F, 0}, {x - 2.5F, 5}}); }
};

}  // namespace

void drawIcon(Icon icon, ImVec2 centre, Colour colour) {
  const bool pointsBack = icon == Icon::First || icon == Icon::PreviousPass || icon == Icon::Previous;
  const Pen pen = Pen{centre, colour}.mirrored({pointsBack ? -1.0F : 1.0F, 1});
  switch (icon) {
    case Icon::None: break;
    case Icon::Logo:
      pen.line({{-6, -6}, {0, 0}, {6, -6}});
      pen.line({{0, 0}, {0, 7}});
      for (const ImVec2 node : {ImVec2(-6, -6), ImVec2(6, -6), ImVec2(0, 0), ImVec2(0, 7)})
        pen.dot(node, 2.6F);
      break;
    case Icon::Open:
      pen.line({{-6.5F, 5.5F},
                {-6.5F, -5.5F},
                {-2, -5.5F},
                {0, -3.5F},
                {6.5F, -3.5F},
                {6.5F, 5.5F},
                {-6.5F, 5.5F}});
      break;
    case Icon::Save:
      pen.line({{-6.5F, 1.5F}, {-6.5F, 5.5F}, {6.5F, 5.5F}, {6.5F, 1.5F}});
      pen.line({{0, -6.5F}, {0, 2}});
      pen.line({{-3.5F, -1.5F}, {0, 2}, {3.5F, -1.5F}});
      break;
    case Icon::Play: pen.fill({{-4, -5.5F}, {5.5F, 0}, {-4, 5.5F}}); break;
    case Icon::Stop: pen.fill({{-4.5F, -4.5F}, {4.5F, -4.5F}, {4.5F, 4.5F}, {-4.5F, 4.5F}}); break;
    case Icon::Dropdown: pen.line({{-3.5F, -1.5F}, {0, 2}, {3.5F, -1.5F}}); break;
    case Icon::Check: pen.line({{-5, 0.5F}, {-1.5F, 4}, {5.5F, -4}}); break;
    case Icon::Cross:
      pen.line({{-4, -4}, {4, 4}});
      pen.line({{-4, 4}, {4, -4}});
      break;
    case Icon::Fit:
      for (const ImVec2 corner : {ImVec2(1, 1), ImVec2(1, -1), ImVec2(-1, 1), ImVec2(-1, -1)}) {
        pen.mirrored(corner).line({{2, 5.5F}, {5.5F, 5.5F}, {5.5F, 2}});
      }
      break;
    case Icon::Grow:
    case Icon::Shrink:
      for (const ImVec2 corner : {ImVec2(1, -1), ImVec2(-1, 1)}) {
        const float tip = icon == Icon::Grow ? 5.5F : 1.5F;
        const float barb = 7 - tip;
        pen.mirrored(corner).line({{1.5F, 1.5F}, {5.5F, 5.5F}});
        pen.mirrored(corner).line({{barb, tip}, {tip, tip}, {tip, barb}});
      }
      break;
    case Icon::Copy:
      pen.line({{-2.5F, -2.5F}, {5.5F, -2.5F}, {5.5F, 5.5F}, {-2.5F, 5.5F}, {-2.5F, -2.5F}});
      pen.line({{-5.5F, 2.5F}, {-5.5F, -5.5F}, {2.5F, -5.5F}});
      break;
    case Icon::Previous:
    case Icon::Next: pen.chevron(0); break;
    case Icon::PreviousPass:
    case Icon::NextPass:
      pen.chevron(-2.5F);
      pen.chevron(3);
      break;
    case Icon::First:
    case Icon::Last:
      pen.chevron(-2);
      pen.line({{4.5F, -5}, {4.5F, 5}});
      break;
  }
}

}  // namespace ks::ui
