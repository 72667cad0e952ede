#include "ui/panels/file_dialogs.h"

#include <algorithm>

#include <fmt/format.h>

#include "ui/widgets/controls.h"

namespace ks::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPopup = "file";
constexpr float kButtonWidth = 96;

bool enterPressed() {
  return ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
}

void heading(std::string_view text) {
  const FontScope font(Face::Strong, 18);
  wrappedLabel(text);
  ImGui::Spacing();
}

void alignButtonRow(float buttons) {
  ImGui::Spacing();
  ImGui::Dummy({});
  alignRight(buttons * px(kButtonWidth) + (buttons - 1) * ImGui::GetStyle().ItemSpacing.x);
}

bool plainButton(const char* text) {
  const bool clicked = ImGui::Button(text, {px(kButtonWidth), 0});
  ImGui::SameLine();
  return clicked;
}

}  // namespace

void FileDialogs::leaveFor(Departure departure) {
  departure_ = std::move(departure);
  question_ = Question::None;
  saving_ = false;
}

void FileDialogs::save(Frame& frame) {
  if (frame.snapshot.document->path.empty()) {
    askWhereToSave(*frame.snapshot.document);
    return;
  }
  frame.send(Save{});
  question_ = Question::None;
}

void FileDialogs::depart(Frame& frame, bool discard) {
  if (const auto* file = std::get_if<Open>(&*departure_)) frame.send(Open{file->path, discard});
  if (const auto* example = std::get_if<OpenExample>(&*departure_))
    frame.send(OpenExample{example->name, discard});
  mayClose_ = std::holds_alternative<CloseWindow>(*departure_);
  cancel();
}

void FileDialogs::cancel() {
  departure_.reset();
  question_ = Question::None;
  saving_ = false;
}

void FileDialogs::draw(Frame& frame, bool unsaved) {
  if (departure_ && !isAsking()) {
    if (!unsaved) {
      depart(frame, false);
    } else if (!saving_) {
      question_ = Question::Unsaved;
    } else if (frame.idle) {
      cancel();  // The save failed, and the top bar says why.
    }
  }
  if (isAsking() && !ImGui::IsPopupOpen(kPopup)) ImGui::OpenPopup(kPopup);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos(screen * ImVec2(0.5F, 0.42F), ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({std::min(px(question_ == Question::Unsaved ? 440 : 620), screen.x), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(18, 16));
  const bool open =
      ImGui::BeginPopupModal(kPopup, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!open) return;
  if (question_ == Question::Unsaved) {
    drawUnsaved(frame);
  } else if (isAsking()) {
    drawPathDialog(frame);
  }
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) cancel();
  if (!isAsking()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void FileDialogs::drawUnsaved(Frame& frame) {
  heading(fmt::format("Save the changes to {}?",
                      fs::path(frame.snapshot.document->file.name).filename().string()));
  wrappedLabel("They will be lost if you don't.", kMuted);
  alignButtonRow(3);
  if (plainButton("Don't save")) depart(frame, true);
  if (plainButton("Cancel")) cancel();
  if (primaryButton(Icon::None, "Save", kAccent, px(kButtonWidth)) || enterPressed()) {
    saving_ = true;
    save(frame);
  }
}

void FileDialogs::askForPath(Question question, const Document& document) {
  question_ = question;
  std::error_code ignored;
  const fs::path file = fs::absolute(document.path.empty() ? document.file.name : document.path, ignored);
  setPath(question == Question::SavePath ? file : file.parent_path() / "");
  folder_.clear();
}

void FileDialogs::setPath(const std::string& path) {
  path_ = TextBuffer(path);
  path_.move(Motion::TextEnd);
  pathView_.revealCaret();
  replaces_ = false;
}

void FileDialogs::listFolder() {
  const fs::path folder = fs::path(path_.text()).parent_path() / "";
  if (std::exchange(folder_, folder) == folder) return;
  entries_.assign(1, "../");
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code ignored;
    if (name.starts_with('.')) continue;
    if (entry->is_directory(ignored)) {
      entries_.push_back(name + "/");
    } else if (name.ends_with(".py") || name.ends_with(".uop")) {
      entries_.push_back(name);
    }
  }
  std::ranges::sort(entries_, {}, [](const std::string& name) {
    return std::pair(!name.ends_with('/'), std::string_view(name));
  });
}

void FileDialogs::drawPathDialog(Frame& frame) {
  const bool opens = question_ == Question::OpenPath;
  heading(opens ? "Open a kernel or a graph" : "Save as");
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kBackdrop);
  ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, px(4));
  if (!ImGui::IsAnyMouseDown() && !ImGui::IsMouseReleased(ImGuiMouseButton_Left)) pathView_.focus();
  if (pathView_.draw("path", path_, {}, pathView_.heightFor(1)).edited) replaces_ = false;
  bool accepted = enterPressed();

  listFolder();
  ImGui::BeginChild("entries", {0, std::min(px(260), ImGui::GetIO().DisplaySize.y / 3)},
                    ImGuiChildFlags_AlwaysUseWindowPadding);
  const std::string chosen = fs::path(path_.text()).filename();
  for (const std::string& entry : entries_) {
    if (pickerItem(entry, {}, entry == chosen)) {
      accepted = entry == chosen;
      setPath((folder_ / entry).lexically_normal());
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();

  if (replaces_) label("There is a file of that name already.", kWarning);
  alignButtonRow(2);
  if (plainButton("Cancel")) cancel();
  const char* verb = opens ? "Open" : replaces_ ? "Replace" : "Save";
  if (primaryButton(Icon::None, verb, replaces_ ? kWarning : kAccent, px(kButtonWidth)) || accepted)
    acceptPath(frame);
}

void FileDialogs::acceptPath(Frame& frame) {
  const std::string path = path_.text();
  std::error_code ignored;
  if (path.empty() || fs::is_directory(path, ignored)) {
    setPath(fs::path(path) / "");
  } else if (question_ == Question::OpenPath) {
    leaveFor(Open{path});
  } else if (!replaces_ && fs::exists(path, ignored) &&
             !fs::equivalent(path, frame.snapshot.document->path, ignored)) {
    replaces_ = true;
  } else {
    frame.send(Save{path});
    question_ = Question::None;
  }
}

}  // namespace ks::ui
