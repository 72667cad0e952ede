/// The bar along the top: the file, the kernel, the device, Run and the status.
#pragma once

#include "ui/frame.h"
#include "ui/panels/file_dialogs.h"
#include "ui/widgets/rect.h"

namespace ks::ui {

class TopBar {
 public:
  void draw(Frame& frame, const Rect& area, FileDialogs& files, bool unsaved);

 private:
  void drawRefusal(const Snapshot& snapshot, const Rect& bar);

  float rightWidth_ = 0;
  std::shared_ptr<const Diagnostic> dismissed_;
};

/// The file and the status, which can then be followed in a task bar.
std::string windowTitle(const Frame& frame, bool unsaved);

}  // namespace ks::ui
