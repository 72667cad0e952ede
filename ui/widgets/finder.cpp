#include "ui/widgets/finder.h"

#include <algorithm>

#include "ui/theme.h"

namespace ks::ui {
namespace {

constexpr const char* kPopup = "find";

/// Where the search for another match starts.
size_t nextStart(const TextBuffer& buffer, bool backwards) {
  const TextRange selected = buffer.selection();
  return selected.begin + (backwards || selected.empty() ? 0 : 1);
}

}  // namespace

Search Finder::search(const TextBuffer& buffer) const {
  const Search typed{query_.data()};
  const TextRange selected = buffer.selection();
  const std::string_view text = buffer.slice(selected);
  if (open_ || (text.size() == typed.needle.size() && !typed.matches(buffer.text(), selected).empty()))
    return typed;
  const bool blank = text.find_first_not_of(' ') == std::string_view::npos;
  return blank || text.contains('\n') ? Search{} : Search{text, true};
}

void Finder::selectMatch(TextBuffer& buffer, size_t from, bool backwards) {
  Search wanted = search(buffer);
  if (wanted.needle.empty()) wanted = {query_.data()};
  const std::optional<TextRange> match = wanted.next(buffer.text(), from, backwards);
  if (match) buffer.select(*match);
  missing_ = !match;
}

void Finder::update(TextBuffer& buffer, const Rect& view, bool focused) {
  const bool backwards = ImGui::GetIO().KeyShift;
  if ((focused || open_) && ImGui::IsKeyPressed(ImGuiKey_F3))
    selectMatch(buffer, nextStart(buffer, backwards), backwards);
  if (focused && ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_F)) ImGui::OpenPopup(kPopup);
  open_ = ImGui::IsPopupOpen(kPopup);
  if (!open_) return;
  ImGui::SetNextWindowPos({view.max.x - px(2), view.min.y + px(2)}, ImGuiCond_Always, {1, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(4, 4));
  if (ImGui::BeginPopup(kPopup)) {
    ImGui::SetNextItemWidth(std::clamp(view.size().x - px(14), px(60), px(180)));
    drawField(buffer);
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar();
}

void Finder::drawField(TextBuffer& buffer) {
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::PushStyleColor(ImGuiCol_Text, missing_ ? kBad : kText);
  if (ImGui::InputTextWithHint("##query", "Find", query_.data(), query_.size(),
                               ImGuiInputTextFlags_AutoSelectAll))
    selectMatch(buffer, buffer.selection().begin, false);
  ImGui::PopStyleColor();
  const bool backwards = ImGui::GetIO().KeyShift;
  if (ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter))
    selectMatch(buffer, nextStart(buffer, backwards), backwards);
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
}

}  // namespace ks::ui
