#include "ui/panels/code_panel.h"

#include <algorithm>

#include <fmt/format.h>

#include "ui/text/assembly_tokens.h"
#include "ui/text/spirv_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/pane.h"

namespace ks::ui {
namespace {

/// In a narrower pane the room is better spent on code than on line numbers.
constexpr float kWidthForNumbers = 340;

void showWholeLine(const TextBuffer& buffer, size_t line) {
  if (!ImGui::BeginTooltip()) return;
  {
    const FontScope font(Face::Code, kCodeSize);
    const std::string_view text = buffer.slice(buffer.lineRange(line));
    ImGui::PushTextWrapPos(std::min(px(760), ImGui::GetIO().DisplaySize.x - px(40)));
    label(text.substr(std::min(text.find_first_not_of(' '), text.size())));
    ImGui::PopTextWrapPos();
  }
  ImGui::EndTooltip();
}

}  // namespace

void drawBranchTabs(Frame& frame) {
  for (size_t branch = 0; branch < kBranchCount; ++branch) {
    if (tab(kBranchTitles[branch], branch == frame.snapshot.shownBranch)) frame.send(ShowBranch{branch});
    if (const auto& compilation = frame.snapshot.compilation)
      tooltip("Step through the lowering for " + compilation->branches[branch].target);
    ImGui::SameLine(0, px(6));
  }
}

void CodePanel::draw(Frame& frame, const Rect& area, bool& grown, Title title) {
  const Branch* branch =
      frame.snapshot.compilation ? &frame.snapshot.compilation->branches[branch_] : nullptr;
  Pane pane(kBranchTitles[branch_], area);
  title == Title::Tabs ? drawBranchTabs(frame) : paneTitle(kBranchTitles[branch_]);
  if (branch != nullptr) drawRemark(frame, *branch);
  alignButtons(2);
  if (iconButton(Icon::Copy, "Copy the code") && branch != nullptr && branch->code) {
    ImGui::SetClipboardText(branch->code->text.c_str());
  }
  growButton(grown);

  if (branch != nullptr && branch->code) {
    pane.beginBody(Pane::Body::Bare);
    view_.showLineNumbers(area.size().x >= px(kWidthForNumbers));
    drawCode(frame, branch->code);
    return;
  }
  pane.beginBody(Pane::Body::Padded);
  if (branch != nullptr && branch->failure) {
    showDiagnostic(*branch->failure);
  } else {
    placeholder(frame.idle ? "No code yet." : "Lowering…");
  }
}

void CodePanel::drawRemark(Frame& frame, const Branch& branch) {
  const std::vector<size_t>& kin = frame.snapshot.kin->lines[branch_];
  ImGui::AlignTextToFramePadding();
  if (!kin.empty()) {
    badge(fmt::format("{} line{}", kin.size(), kin.size() == 1 ? "" : "s"), kKin);
    if (ImGui::IsItemClicked()) revealKin(kin, revealedLine_ + 1);
    tooltip("These go with the selection. Click for the next run of them.");
  } else if (frame.showsLastGood()) {
    lastGoodBadge();
  } else if (const bool shown = branch_ == kPtxBranch && ptxas_.draw(frame, branch);
             !shown &&
             sizeOf(branch.target).x + 2 * ImGui::GetFrameHeight() < ImGui::GetContentRegionAvail().x) {
    label(branch.target, kFaint);
  }
}

void CodePanel::revealKin(std::span<const size_t> kin, size_t from) {
  const auto next = std::ranges::find_if(
      kin, [&](size_t line) { return line >= from && !std::ranges::binary_search(kin, line - 1); });
  revealedLine_ = next == kin.end() ? kin.front() : *next;
  view_.revealLine(revealedLine_);
}

CodePanel::Listing CodePanel::makeListing(std::shared_ptr<const Code> code, size_t branch) {
  NarrowSpirv shown = branch == kVulkanBranch ? narrowSpirv(code->text) : NarrowSpirv{code->text};
  std::vector<ColourRun> colours = colourRuns(assemblyTokens(shown.text, branch == kPtxBranch ? "//" : ";"));
  return {std::move(code), TextBuffer(std::move(shown.text)), std::move(colours), shown.firstFunctionLine};
}

void CodePanel::drawCode(Frame& frame, const std::shared_ptr<const Code>& code) {
  if (auto listing = nextListing_.take()) listing_ = std::move(*listing);
  if (!nextListing_.busy() && listing_.code != code)
    nextListing_.start([code, branch = branch_] { return makeListing(code, branch); }, frame.wake);
  frame.waiting = frame.waiting || nextListing_.busy();

  const Snapshot& snapshot = frame.snapshot;
  const bool current = listing_.code == code;
  const auto kin = current ? std::span(snapshot.kin->lines[branch_]) : std::span<const size_t>();
  const uint64_t generation = snapshot.compilation->document->generation;
  if (current && std::exchange(generation_, generation) != generation) view_.scrollTo(listing_.bodyLine);
  if (current && std::exchange(selection_, snapshot.selection) != snapshot.selection && !kin.empty()) {
    if (const auto* line = std::get_if<SelectedLine>(&selection_);
        line != nullptr && line->branch == branch_) {
      view_.revealLine(revealedLine_ = line->line);
    } else {
      revealKin(kin, listing_.bodyLine);
    }
  }
  const TextEvents events =
      view_.draw("code", listing_.buffer, {.colours = listing_.colours, .kinLines = kin});
  if (events.clippedLine) showWholeLine(listing_.buffer, *events.clippedLine);
  if (!events.pointed || !current) return;
  const size_t line = listing_.buffer.lineOf(listing_.buffer.caret());
  frame.send(line < code->lineNodes.size() ? Select{SelectedLine{branch_, line}} : Select{});
}

}  // namespace ks::ui
