#include "ui/panels/schedule_panel.h"

#include <algorithm>

#include "ui/widgets/controls.h"
#include "ui/widgets/pane.h"

namespace ks::ui {
namespace {

constexpr float kRowHeight = 18;
constexpr float kIndent = 14;

/// Calls `draw(i, topLeft)` for the rows in view, and returns the one that was clicked.
template <typename Draw>
std::optional<size_t> drawRows(size_t count, Draw draw) {
  const FontScope font(Face::Code, kCodeSize);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  std::optional<size_t> clicked;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(count), px(kRowHeight));
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      const ImVec2 corner = ImGui::GetCursorScreenPos();
      ImGui::PushID(row);
      if (ImGui::Selectable("##row", false, 0, {0, px(kRowHeight)})) clicked = row;
      ImGui::PopID();
      draw(static_cast<size_t>(row), corner + px(0, 1));
    }
  }
  ImGui::PopStyleVar();
  return clicked;
}

void tintRow(Colour colour) {
  ImGui::GetWindowDrawList()->AddRectFilled(itemRect().min, itemRect().max, fade(colour, 0.16F), px(3));
}

/// A line whose first word is its verb. Returns where it ends.
ImVec2 drawStatement(ImVec2 at, std::string_view text, Colour verbColour, float opacity = 1) {
  const std::string_view verb = text.substr(0, text.find(' '));
  drawText(at, fade(verbColour, opacity), verb);
  drawText(at + ImVec2(sizeOf(verb).x, 0), fade(kText, opacity), text.substr(verb.size()));
  if (at.x + sizeOf(text).x > windowRect().max.x) tooltip(text);
  return at + ImVec2(sizeOf(text).x, 0);
}

void drawLoops(Frame& frame, const StepView& view) {
  if (view.outline.empty()) placeholder("There are no loops yet: rangeify makes them.");
  const auto clicked = drawRows(view.outline.size(), [&](size_t row, ImVec2 at) {
    const OutlineLine& line = view.outline[row];
    if (std::ranges::binary_search(frame.snapshot.kin->nodes, line.node)) tintRow(kKin);
    for (int depth = 0; depth < line.depth; ++depth, at.x += px(kIndent)) {
      ImGui::GetWindowDrawList()->AddRectFilled(at + px(3, -1), at + px(4, kRowHeight - 1), kRaised);
    }
    const Level level = info((*view.program().graph)[line.node].op()).level;
    drawText(drawStatement(at, line.text, colourOf(level)) + px(10, 0), colourOf(Level::Vector), line.remark);
  });
  if (clicked) frame.send(Select{SelectedNode{view.outline[*clicked].node}});
}

}  // namespace

void SchedulePanel::draw(Frame& frame, const Rect& area) {
  const Lowering* whole = frame.shownLowering();
  Pane pane("schedule", area);
  if (tab("Schedule", !showsLoops_)) showsLoops_ = false;
  ImGui::SameLine();
  if (tab("Loop nest", showsLoops_)) showsLoops_ = true;
  alignButtons(1);
  if (iconButton(Icon::Copy, "Copy the schedule, as --schedule takes it") && whole != nullptr) {
    ImGui::SetClipboardText(whole->schedule.c_str());
  }
  pane.beginBody(Pane::Body::Padded);
  if (whole == nullptr) {
    placeholder("No schedule yet.");
  } else if (showsLoops_) {
    drawLoops(frame, *frame.snapshot.view);
  } else {
    drawActions(frame, whole->trace);
  }
}

void SchedulePanel::drawActions(Frame& frame, const Trace& trace) {
  const size_t now = frame.snapshot.view->step;
  std::vector<size_t> steps;  // As users count them, from 1.
  for (size_t step = 1; step <= trace.steps.size(); ++step) {
    if (trace.steps[step - 1].detail.empty()) continue;
    if (step == now && revealedStep_ != now) {
      ImGui::SetScrollY(px(kRowHeight) * static_cast<float>(steps.size() + 1) - ImGui::GetWindowHeight() / 2);
    }
    steps.push_back(step);
  }
  revealedStep_ = now;
  if (steps.empty()) placeholder("This lowering has no schedule actions.");
  const auto clicked = drawRows(steps.size(), [&](size_t row, ImVec2 at) {
    if (steps[row] == now) tintRow(kAccent);
    drawStatement(at, trace.steps[steps[row] - 1].detail, colourOf(TokenKind::Function),
                  steps[row] <= now ? 1 : 0.55F);
  });
  if (clicked) frame.send(GoToStep{steps[*clicked]});
}

}  // namespace ks::ui
