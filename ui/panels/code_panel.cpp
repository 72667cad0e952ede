#include "ui/panels/code_panel.h"

#include "ui/text/assembly_tokens.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/pane.h"

namespace ks::ui {
namespace {

/// In a narrower pane the room is better spent on code than on line numbers.
constexpr float kWidthForNumbers = 340;

}  // namespace

void CodePanel::draw(Frame& frame, const Rect& area, bool& grown) {
  const Branch* branch =
      frame.snapshot.compilation ? &frame.snapshot.compilation->branches[branch_] : nullptr;
  Pane pane(kBranchTitles[branch_], area);
  paneTitle(kBranchTitles[branch_]);
  if (frame.showsLastGood()) {
    lastGoodBadge();
  } else {
    label(branch != nullptr ? branch->target : "", kFaint);
  }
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

void CodePanel::drawCode(Frame& frame, const std::shared_ptr<const Code>& code) {
  if (auto listing = nextListing_.take()) listing_ = std::move(*listing);
  if (!nextListing_.busy() && listing_.code != code) {
    nextListing_.start(
        [code, comment = branch_ == kPtxBranch ? "//" : ";"] {
          return Listing{code, TextBuffer(code->text), colourRuns(assemblyTokens(code->text, comment))};
        },
        frame.wake);
  }
  frame.waiting = frame.waiting || nextListing_.busy();

  const Snapshot& snapshot = frame.snapshot;
  const bool current = listing_.code == code;
  const auto kin = current ? std::span(snapshot.kin->lines[branch_]) : std::span<const size_t>();
  if (current && std::exchange(selection_, snapshot.selection) != snapshot.selection && !kin.empty()) {
    const auto* line = std::get_if<SelectedLine>(&selection_);
    view_.revealLine(line != nullptr && line->branch == branch_ ? line->line : kin.front());
  }
  const TextEvents events =
      view_.draw("code", listing_.buffer, {.colours = listing_.colours, .kinLines = kin});
  if (events.pointed && current)
    frame.send(Select{SelectedLine{branch_, listing_.buffer.lineOf(listing_.buffer.caret())}});
}

}  // namespace ks::ui
