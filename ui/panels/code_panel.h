/// The generated code of one branch: LLVM IR, PTX or SPIR-V.
#pragma once

#include <array>

#include "ui/background.h"
#include "ui/frame.h"
#include "ui/widgets/rect.h"
#include "ui/widgets/text_view.h"

namespace ks::ui {

inline constexpr std::array<const char*, kBranchCount> kBranchTitles{"LLVM", "PTX", "SPIR-V"};

class CodePanel {
 public:
  explicit CodePanel(size_t branch) : branch_(branch) {}

  void draw(Frame& frame, const Rect& area, bool& grown);

 private:
  struct Listing {
    std::shared_ptr<const Code> code;
    TextBuffer buffer;
    std::vector<ColourRun> colours;
  };

  void drawCode(Frame& frame, const std::shared_ptr<const Code>& code);

  size_t branch_;
  TextView view_{{}};
  Listing listing_;
  Background<Listing> nextListing_;
  Selection selection_;
};

}  // namespace ks::ui
