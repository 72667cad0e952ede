#include "ui/layout.h"

#include <cmath>

#include "ui/panels/results_panel.h"
#include "ui/panels/timeline_panel.h"
#include "ui/widgets/pane.h"

namespace ks::ui {
namespace {

constexpr float kBarHeight = 42;
constexpr float kEdge = 6;
constexpr float kZoomStep = 1.1F;

bool control(ImGuiKey key) { return ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | key); }
bool controlShift(ImGuiKey key) { return ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiMod_Shift | key); }

}  // namespace

std::string Layout::title(const Frame& frame) const {
  return windowTitle(frame, source_.isUnsaved(frame.snapshot));
}

float Layout::zoom() const { return std::pow(kZoomStep, static_cast<float>(zoomSteps_)); }

void Layout::draw(Frame& frame) {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(kEdge, 0));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin("Kernelscope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoBackground);
  ImGui::PopStyleVar(2);

  source_.follow(frame);
  if (!ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) useKeys(frame);
  topBar_.draw(frame, {px(kEdge, 0), {size.x - px(kEdge), px(kBarHeight)}}, files_,
               source_.isUnsaved(frame.snapshot));

  const auto rows = split("rows", {px(kEdge, kBarHeight), size - px(kEdge, kEdge)}, Axis::Down, rows_);
  drawUpperRow(frame, rows[0]);
  const auto middle = split("middle", rows[1], Axis::Across, middleColumns_);
  schedule_.draw(frame, middle[0]);
  drawTimeline(frame, middle[1]);
  drawResults(frame, middle[2]);
  repl_.draw(frame, rows[2]);

  files_.draw(frame, source_.isUnsaved(frame.snapshot));
  ImGui::End();
}

void Layout::drawUpperRow(Frame& frame, const Rect& area) {
  if (sourceGrown_) {
    source_.draw(frame, area, sourceGrown_);
  } else if (graphGrown_) {
    graph_.draw(frame, area, graphGrown_);
  } else if (codeGrown_) {
    drawCode(frame, area);
  } else {
    const auto columns = split("upper", area, Axis::Across, upperColumns_);
    source_.draw(frame, columns[0], sourceGrown_);
    graph_.draw(frame, columns[1], graphGrown_);
    drawCode(frame, columns[2]);
  }
}

void Layout::drawCode(Frame& frame, const Rect& area) {
  const auto columns = split("code", area, Axis::Across, codeColumns_);
  for (size_t branch = 0; branch < kBranchCount; ++branch)
    code_[branch].draw(frame, columns[branch], codeGrown_);
}

void Layout::useKeys(Frame& frame) {
  const Document& document = *frame.snapshot.document;
  stepByKeys(frame);
  if (control(ImGuiKey_Enter) || control(ImGuiKey_KeypadEnter)) frame.send(Run{});
  if (ImGui::IsKeyChordPressed(ImGuiKey_Escape)) frame.send(frame.idle ? Command(Select{}) : Cancel{});
  if (ImGui::IsKeyChordPressed(ImGuiKey_F) && !ImGui::GetIO().WantTextInput) graph_.fit();

  if (control(ImGuiKey_O)) files_.askWhatToOpen(document);
  if (control(ImGuiKey_S)) files_.save(frame);
  if (controlShift(ImGuiKey_S)) files_.askWhereToSave(document);
  if (control(ImGuiKey_Q)) files_.leaveFor(CloseWindow{});

  if (control(ImGuiKey_1)) {
    graphGrown_ = codeGrown_ = false;
    source_.focus();
  }
  if (control(ImGuiKey_2)) {
    sourceGrown_ = codeGrown_ = false;
    graph_.focus();
  }
  if (control(ImGuiKey_3)) repl_.focus();

  if (control(ImGuiKey_Equal) || controlShift(ImGuiKey_Equal) || control(ImGuiKey_KeypadAdd))
    zoomSteps_ = std::min(zoomSteps_ + 1, 10);
  if (control(ImGuiKey_Minus) || control(ImGuiKey_KeypadSubtract)) zoomSteps_ = std::max(zoomSteps_ - 1, -5);
  if (control(ImGuiKey_0)) zoomSteps_ = 0;
}

}  // namespace ks::ui
