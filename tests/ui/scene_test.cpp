#include "ui/graph/scene.h"

#include <catch2/catch_test_macros.hpp>

#include "workspace/workspace.h"

namespace ks::ui {
namespace {

std::shared_ptr<const StepView> viewAt(Workspace& workspace, size_t step) {
  REQUIRE(workspace.perform(GoToStep{step}));
  return workspace.snapshot()->view;
}

TEST_CASE("constants are written into their users") {
  Workspace workspace;
  REQUIRE(workspace.perform(OpenText{.text = "def f(x: f32[4, 2]):\n    return 0.5 - x.T\n"}));
  std::vector<std::string> texts;
  for (const SceneBox& box : buildScene(viewAt(workspace, 0), nullptr).boxes) {
    texts.push_back(box.op + box.argument + " " + box.detail);
  }
  CHECK(texts == std::vector<std::string>{"param x f32[4, 2]", "permute(·, [1, 0]) f32[2, 4]",
                                          "sub(0.5, ·) f32[2, 4]", "sink "});
}

TEST_CASE("every step shows where it happened, and what stays is recognised") {
  Workspace workspace;
  REQUIRE(workspace.perform(OpenText{.text = "def f(x: f32[4, 8]):\n    return (x.T * 2).sum(axis=1)\n"}));
  const size_t steps = workspace.snapshot()->compilation->branches[kCpuBranch].lowering->trace.steps.size();
  REQUIRE(steps > 0);
  Scene before = buildScene(viewAt(workspace, 0), nullptr);
  for (size_t step = 1; step <= steps; ++step) {
    CAPTURE(step);
    Scene scene = buildScene(viewAt(workspace, step), &before);
    CHECK(std::ranges::any_of(scene.boxes, [](const SceneBox& box) { return box.change != Change::None; }));
    CHECK(std::ranges::all_of(
        scene.boxes, [](const SceneBox& box) { return box.cameFrom || box.change == Change::Added; }));
    before = std::move(scene);
  }
}

}  // namespace
}  // namespace ks::ui
