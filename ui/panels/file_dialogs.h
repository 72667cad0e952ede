/// Opening, saving and closing, and the questions that keep them from losing text.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ui/frame.h"
#include "ui/widgets/text_view.h"

namespace ks::ui {

struct CloseWindow {};
/// What leaves the present document behind.
using Departure = std::variant<Open, OpenExample, CloseWindow>;

class FileDialogs {
 public:
  /// Goes ahead when it is next drawn, or asks first if there is unsaved text.
  void leaveFor(Departure departure);
  void askWhatToOpen(const Document& document) { askForPath(Question::OpenPath, document); }
  void askWhereToSave(const Document& document) { askForPath(Question::SavePath, document); }
  void save(Frame& frame);

  void draw(Frame& frame, bool unsaved);
  [[nodiscard]] bool isAsking() const { return question_ != Question::None; }
  [[nodiscard]] bool mayClose() const { return mayClose_; }

 private:
  enum class Question : uint8_t { None, Unsaved, OpenPath, SavePath };

  void askForPath(Question question, const Document& document);
  void depart(Frame& frame, bool discard);
  void cancel();
  void drawUnsaved(Frame& frame);
  void drawPathDialog(Frame& frame);
  void setPath(const std::string& path);
  void listFolder();
  void acceptPath(Frame& frame);

  Question question_ = Question::None;
  std::optional<Departure> departure_;
  bool saving_ = false;  ///< The departure waits for a save.
  bool mayClose_ = false;

  TextBuffer path_;
  TextView pathView_{{.mode = TextMode::Prompt, .lineNumbers = false}};
  std::filesystem::path folder_;
  std::vector<std::string> entries_;  ///< A folder's name ends in a slash.
  bool replaces_ = false;             ///< The user has been told that the file exists.
};

}  // namespace ks::ui
