#include "ui/widgets/graph_view.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "ir/describe.h"
#include "ui/widgets/controls.h"

namespace ks::ui {
namespace {

constexpr float kReadableZoom = 0.8F;
constexpr float kSmallestZoom = 0.002F;
constexpr float kLargestZoom = 3;
constexpr float kZoomPerNotch = 1.2F;
constexpr float kMoveSeconds = 0.22F;
constexpr float kMargin = 16;

Rect boundsOf(const Scene& scene, std::span<const uint32_t> boxes) {
  Rect all = boundsOf(scene.boxes[boxes.front()]);
  for (const uint32_t box : boxes) {
    const Rect one = boundsOf(scene.boxes[box]);
    all = {{std::min(all.min.x, one.min.x), std::min(all.min.y, one.min.y)},
           {std::max(all.max.x, one.max.x), std::max(all.max.y, one.max.y)}};
  }
  return all;
}

template <typename Test>
std::vector<uint32_t> boxesWhere(const Scene& scene, Test test) {
  std::vector<uint32_t> found;
  for (uint32_t box = 0; box < scene.boxes.size(); ++box) {
    if (test(scene.boxes[box])) found.push_back(box);
  }
  return found;
}

/// Those of `boxes` that a view of this size shows when it is centred on `middle`, which is always one.
std::vector<uint32_t> boxesAround(const Scene& scene, std::span<const uint32_t> boxes, uint32_t middle,
                                  ImVec2 size) {
  const ImVec2 centre = boundsOf(scene.boxes[middle]).centre();
  const Rect view = Rect{centre, centre}.grown(size / 2);
  std::vector<uint32_t> found{middle};
  for (const uint32_t box : boxes) {
    if (box != middle && view.contains(boundsOf(scene.boxes[box]).centre())) found.push_back(box);
  }
  return found;
}

/// The part of `boxes` to show if they do not all fit. It is that around `main`, unless another is much
/// fuller: a step that rebuilds a kernel is rooted far from what it changes.
std::vector<uint32_t> bestPart(const Scene& scene, std::span<const uint32_t> boxes, uint32_t main,
                               ImVec2 size) {
  constexpr size_t kMostTries = 64;
  std::vector<uint32_t> best = boxesAround(scene, boxes, main, size);
  size_t toBeat = 3 * best.size();
  for (size_t i = 0; i < boxes.size(); i += boxes.size() / kMostTries + 1) {
    std::vector<uint32_t> part = boxesAround(scene, boxes, boxes[i], size);
    if (part.size() <= toBeat) continue;
    toBeat = part.size();
    best = std::move(part);
  }
  return best;
}

void describeInTooltip(const SceneBox& box) {
  if (!ImGui::BeginTooltip()) return;
  const OpInfo& op = info(box.node.op());
  ImGui::PushTextWrapPos(px(440));
  {
    const FontScope font(Face::Code, kCodeSize);
    label(fmt::format("{}({})", op.name, op.sources), colourOf(op.level));
  }
  label(op.help, kMuted);
  ImGui::Separator();
  {
    const FontScope font(Face::Code, kCodeSize);
    label(describe(box.node));
  }
  if (box.change == Change::Added) label("This step added it.", kGood);
  if (box.change == Change::Removed) label("This step removed it.", kBad);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

}  // namespace

void GraphView::draw(Frame& frame, const Rect& canvas) {
  const ImVec2 room = canvas.size();
  ImGui::InvisibleButton("canvas", {std::max(room.x, 1.0F), std::max(room.y, 1.0F)},
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  canvas_ = itemRect();
  followSnapshot(frame);
  if (!scene_) return;
  followSelection(frame.snapshot);
  if (std::exchange(wantsFit_, false)) target_ = framing(boundsOf(*scene_), kSmallestZoom);
  glide(frame);

  const float time = std::min(static_cast<float>(ImGui::GetTime() - sceneTime_) / kMoveSeconds, 1.0F);
  frame.animating = frame.animating || time < 1;
  SceneLook look{.canvas = canvas_, .camera = camera_, .progress = time * time * (3 - 2 * time)};
  if (scene_->view == frame.snapshot.view) {
    look.kin = frame.snapshot.kin->nodes;
    if (const auto* selected = std::get_if<SelectedNode>(&selection_)) look.selected = selected->node;
  }
  const std::optional<Minimap> minimap = Minimap::of(*scene_, look);
  if (!minimap || !useMinimap(*minimap, look)) useMouse(frame, look);
  paintScene(*scene_, look);
  if (minimap) minimap->paint(*scene_, look);
}

size_t GraphView::boxCount() const {
  if (!scene_) return 0;
  return scene_->boxes.size() - std::ranges::count(scene_->boxes, Change::Removed, &SceneBox::change);
}

void GraphView::followSnapshot(Frame& frame) {
  if (auto scene = nextScene_.take()) {
    scene_ = std::move(*scene);
    sceneTime_ = ImGui::GetTime();
    showStep(continues_);
  }
  const auto& view = frame.snapshot.view;
  if (!view) scene_.reset();
  if (view && !nextScene_.busy() && (!scene_ || scene_->view != view)) {
    const auto& lowering = frame.snapshot.compilation->branches[view->branch].lowering;
    continues_ = std::exchange(lowering_, lowering) == lowering && scene_;
    nextScene_.start(
        [view, previous = continues_ ? scene_ : nullptr] {
          return std::make_shared<const Scene>(buildScene(view, previous.get()));
        },
        frame.wake);
  }
  frame.waiting = frame.waiting || nextScene_.busy();
}

void GraphView::showStep(bool continued) {
  const auto changed = boxesWhere(*scene_, [](const SceneBox& box) { return box.change != Change::None; });
  if (!continued || changed.empty()) target_ = framing(boundsOf(*scene_), kReadableZoom);
  if (!changed.empty()) bringIntoView(changed, scene_->focus.value_or(changed.back()));
  if (!continued) camera_ = target_;
}

void GraphView::followSelection(const Snapshot& snapshot) {
  if (scene_->view != snapshot.view || snapshot.selection == selection_) return;
  selection_ = snapshot.selection;
  const auto* selected = std::get_if<SelectedNode>(&selection_);
  const auto boxes = boxesWhere(*scene_, [&](const SceneBox& box) {
    return selected != nullptr ? box.is(selected->node) : box.isAmong(snapshot.kin->nodes);
  });
  if (!boxes.empty()) bringIntoView(boxes, boxes.back());
}

Camera GraphView::framing(const Rect& bounds, float smallestZoom) const {
  const ImVec2 fits = canvas_.size() / Camera{}.scale() / bounds.grown({kMargin, kMargin}).size();
  Camera camera{bounds.centre(), std::clamp(std::min(fits.x, fits.y), smallestZoom, 1.0F)};
  // What is too tall to fit is read from its top.
  camera.centre.y = std::min(camera.centre.y, bounds.min.y - kMargin + canvas_.size().y / 2 / camera.scale());
  return camera;
}

void GraphView::bringIntoView(std::span<const uint32_t> boxes, uint32_t main) {
  Rect bounds = boundsOf(*scene_, boxes);
  const Rect seen = target_.view(canvas_);
  if (target_.zoom >= kReadableZoom && seen.contains(bounds.min) && seen.contains(bounds.max)) return;
  target_.zoom = std::clamp(target_.zoom, kReadableZoom, framing(bounds, kReadableZoom).zoom);
  const ImVec2 size = target_.view(canvas_).size();
  if (bounds.size().x > size.x || bounds.size().y > size.y)
    bounds = boundsOf(*scene_, bestPart(*scene_, boxes, main, size * 0.8F));
  // Empty ground beyond the graph's edge is not worth the room.
  const Rect whole = boundsOf(*scene_).grown({kMargin, kMargin});
  for (const auto axis : {&ImVec2::x, &ImVec2::y}) {
    const float middle = whole.centre().*axis;
    target_.centre.*axis =
        std::clamp(bounds.centre().*axis, std::min(whole.min.*axis + size.*axis / 2, middle),
                   std::max(whole.max.*axis - size.*axis / 2, middle));
  }
}

void GraphView::glide(Frame& frame) {
  // The first frame after a pause must not count the pause as time spent gliding.
  const double elapsed = lastTime_ > 0 ? ImGui::GetTime() - lastTime_ : 0;
  const float share = 1 - std::exp(-4 * static_cast<float>(elapsed) / kMoveSeconds);
  camera_.centre += (target_.centre - camera_.centre) * share;
  camera_.zoom *= std::pow(target_.zoom / camera_.zoom, share);
  const ImVec2 left = (target_.centre - camera_.centre) * camera_.scale();
  const bool arrived = std::hypot(left.x, left.y) < 1 && std::abs(target_.zoom / camera_.zoom - 1) < 0.005F;
  if (arrived) camera_ = target_;
  lastTime_ = arrived ? 0 : ImGui::GetTime();
  frame.animating = frame.animating || !arrived;
}

bool GraphView::useMinimap(const Minimap& minimap, SceneLook& look) {
  const ImGuiIO& io = ImGui::GetIO();
  if (!ImGui::IsItemActive() && !ImGui::IsItemDeactivated()) return minimap.contains(io.MousePos);
  if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) ||
      !minimap.contains(io.MouseClickedPos[ImGuiMouseButton_Left]))
    return false;
  camera_.centre = minimap.toScene(io.MousePos);
  look.camera = target_ = camera_;
  return true;
}

void GraphView::useMouse(Frame& frame, SceneLook& look) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool dragged = io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] > px(4) * px(4);
  if (ImGui::IsItemActive() && (dragged || ImGui::IsMouseDown(ImGuiMouseButton_Middle))) {
    camera_.centre -= io.MouseDelta / camera_.scale();
    look.camera = target_ = camera_;
    return;
  }
  if (!ImGui::IsItemHovered()) return;
  if (io.MouseWheel != 0) {
    const ImVec2 cursor = io.MousePos - canvas_.centre();
    const ImVec2 fixed = camera_.centre + cursor / camera_.scale();
    camera_.zoom =
        std::clamp(camera_.zoom * std::pow(kZoomPerNotch, io.MouseWheel), kSmallestZoom, kLargestZoom);
    camera_.centre = fixed - cursor / camera_.scale();
    look.camera = target_ = camera_;
  }
  look.hovered = boxAt(*scene_, look, io.MousePos);
  if (look.hovered && ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip))
    describeInTooltip(scene_->boxes[*look.hovered]);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && !look.hovered) fit();
  if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !dragged &&
      scene_->view == frame.snapshot.view) {
    const bool onNode = look.hovered && scene_->boxes[*look.hovered].change != Change::Removed;
    frame.send(onNode ? Select{SelectedNode{scene_->boxes[*look.hovered].node.id()}} : Select{});
  }
}

}  // namespace ks::ui
