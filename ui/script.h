/// `--script`: types lines into the REPL, and copies the transcript to the standard streams.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "ui/frame.h"

namespace ks::ui {

class Script {
 public:
  explicit Script(std::string_view text);

  /// Sends the next line if the workspace is idle and the panels have caught up with it.
  void advance(Frame& frame);

 private:
  std::deque<std::string> lines_;
  uint64_t lastPrinted_ = 0;
};

}  // namespace ks::ui
