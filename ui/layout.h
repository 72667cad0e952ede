/// The panels, where each one goes, and the keys that work in all of them.
#pragma once

#include <array>

#include "ui/panels/code_panel.h"
#include "ui/panels/graph_panel.h"
#include "ui/panels/repl_panel.h"
#include "ui/panels/schedule_panel.h"
#include "ui/panels/source_panel.h"
#include "ui/panels/top_bar.h"

namespace ks::ui {

class Layout {
 public:
  Layout() { source_.focus(); }

  void draw(Frame& frame);

  FileDialogs& files() { return files_; }
  [[nodiscard]] std::string title(const Frame& frame) const;
  /// What the user has asked for with Ctrl and + or -, on top of the monitor's scale.
  [[nodiscard]] float zoom() const;

 private:
  void useKeys(Frame& frame);
  void drawUpperRow(Frame& frame, const Rect& area);
  void drawCode(Frame& frame, const Rect& area);

  TopBar topBar_;
  FileDialogs files_;
  SourcePanel source_;
  GraphPanel graph_;
  std::array<CodePanel, kBranchCount> code_{CodePanel(kCpuBranch), CodePanel(kPtxBranch),
                                            CodePanel(kVulkanBranch)};
  SchedulePanel schedule_;
  ReplPanel repl_;

  std::array<float, 3> rows_{0.575F, 0.245F, 0.18F};
  std::array<float, 3> upperColumns_{0.26F, 0.27F, 0.47F};
  std::array<float, 3> middleColumns_{0.26F, 0.46F, 0.28F};
  std::array<float, kBranchCount> codeColumns_{0.36F, 0.32F, 0.32F};
  bool sourceGrown_ = false;
  bool graphGrown_ = false;
  bool codeGrown_ = false;
  int zoomSteps_ = 0;
};

}  // namespace ks::ui
