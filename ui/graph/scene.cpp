#include "ui/graph/scene.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/ranges.h>

#include "ir/describe.h"
#include "ir/walk.h"
#include "workspace/timeline.h"

namespace ks::ui {
namespace {

constexpr size_t kLongestText = 30;

bool isFolded(Node node) { return node.is(Op::Const) || node.is(Op::Tuple); }

/// The sources that have boxes. A shape is left out, for the type shows it.
std::vector<Node> shownSources(Node node) {
  std::vector<Node> shown;
  std::vector<Node> pending(node.sources().rbegin(), node.sources().rend());
  while (!pending.empty()) {
    const Node source = pending.back();
    pending.pop_back();
    if (!isFolded(source)) {
      shown.push_back(source);
    } else if (source != node.shape() || node.is(Op::Param)) {
      pending.insert(pending.end(), source.sources().rbegin(), source.sources().rend());
    }
  }
  return shown;
}

/// A constant, or a dot for what has a box and an edge.
std::string operandText(Node node) {
  return node.is(Op::Const) ? numberText(node.dtype(), node.integer()) : "·";
}

std::string foldedText(Node node) {
  std::vector<std::string> parts;
  bool folds = false;
  for (const Node source : node.sources()) {
    if (source == node.shape()) continue;
    std::vector<std::string> items;
    for (const Node item : source.is(Op::Tuple) ? source.sources() : Nodes(&source, 1)) {
      items.push_back(operandText(item));
      folds = folds || item.is(Op::Const);
    }
    parts.push_back(source.is(Op::Tuple) ? fmt::format("[{}]", fmt::join(items, ", ")) : items.front());
  }
  return folds ? fmt::format("({})", fmt::join(parts, ", ")) : "";
}

/// Cuts a text that is too long for a box, and returns its length in characters.
float shorten(std::string& text) {
  size_t characters = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if ((static_cast<unsigned char>(text[at]) & 0xC0) == 0x80 || ++characters <= kLongestText) continue;
    text.replace(at, std::string::npos, "…");
    break;
  }
  return static_cast<float>(characters);
}

SceneBox describeBox(Node node, Change change) {
  SceneBox box{.node = node, .op = std::string(info(node.op()).name), .change = change};
  const std::string word = argumentText(node);
  // Half of a lowered graph is index arithmetic, whose boxes stay small without a type.
  if (!node.dtype().isVoid() && (node.dtype() != kIndex || node.shape())) box.detail = typeName(node);
  if (node.is(Op::Range)) box.detail = "0.." + operandText(node[0]);
  if (!info(node.op()).named) {
    box.argument = (word.empty() ? "" : " " + word) + foldedText(node);
  } else {
    box.argument = " " + std::string(node.name());
    std::ranges::replace(box.argument, '\n', ' ');  // The name of raw code is that code.
    const bool isDefault = (node.is(Op::Range) || node.is(Op::Stage)) && node.integer() == 0;
    if (!word.empty() && !isDefault) box.detail += " " + word;
  }
  const float title = static_cast<float>(box.op.size()) + shorten(box.argument);
  box.width = title * kTitleCell + 2 * kBoxPadding;
  if (!box.detail.empty()) box.width += kDetailGap + shorten(box.detail) * kDetailCell;
  return box;
}

/// Finds the box of a node, or else that of the same node at another step. Each step is replayed in a graph
/// of its own, so nodes are told by their hash and their lineage, and not by their id.
class BoxIndex {
 public:
  void add(Node node, uint32_t box) {
    byHash_[node.hash()] = box;
    byLineage_[identityOf(node)] = box;
  }
  [[nodiscard]] std::optional<uint32_t> find(Node node) const {
    if (const auto same = byHash_.find(node.hash()); same != byHash_.end()) return same->second;
    const auto copy = byLineage_.find(identityOf(node));
    return copy == byLineage_.end() ? std::nullopt : std::optional(copy->second);
  }

 private:
  std::unordered_map<uint64_t, uint32_t> byHash_;
  std::unordered_map<uint64_t, uint32_t> byLineage_;
};

class SceneBuilder {
 public:
  explicit SceneBuilder(std::shared_ptr<const StepView> view) : scene_{.view = std::move(view)} {}

  Scene build(const Scene* previous) && {
    const StepView& view = *scene_.view;
    // Ghosts come first: the layout starts from the last box, which is then the sink.
    for (const NodeId removed : view.removed)
      addBox((*view.previous->program.graph)[removed], Change::Removed);
    const std::vector<Node> nodes = topologicalOrder(view.program().root);
    for (const Node node : nodes)
      addBox(node, std::ranges::binary_search(view.added, node.id()) ? Change::Added : Change::None);
    if (view.last) linkGhosts(*view.last, view.previous->program);
    for (const Node node : nodes) {
      if (isFolded(node)) continue;
      for (const Node source : shownSources(node)) link(index_.find(source), index_.find(node));
    }
    if (previous != nullptr) recall(*previous);
    place();
    return std::move(scene_);
  }

 private:
  void addBox(Node node, Change change) {
    if (isFolded(node)) return;
    index_.add(node, static_cast<uint32_t>(scene_.boxes.size()));
    scene_.boxes.push_back(describeBox(node, change));
  }

  void link(std::optional<uint32_t> source, std::optional<uint32_t> user) {
    if (!source || !user || source == user) return;
    std::vector<uint32_t>& sources = scene_.boxes[*user].sources;
    if (!std::ranges::contains(sources, *source)) sources.push_back(*source);
  }

  [[nodiscard]] bool isGhost(std::optional<uint32_t> box) const {
    return box && scene_.boxes[*box].change == Change::Removed;
  }

  /// Gives the ghosts the edges that they had one step ago, and finds where the step happened.
  void linkGhosts(const Step& step, const Program& previous) {
    const Graph& graph = *scene_.view->program().graph;
    const Node before = graph[step.before];
    scene_.focus = index_.find(graph[step.after]);
    for (const Node node : topologicalOrder(previous.root)) {
      if (isFolded(node)) continue;
      const auto user = index_.find(node);
      for (const Node source : shownSources(node)) {
        const auto from = index_.find(source);
        if (isGhost(from) || isGhost(user)) link(from, user);
        if (!scene_.focus && source.hash() == before.hash()) scene_.focus = user;  // It became a constant.
      }
    }
    if (!scene_.focus) scene_.focus = index_.find(before);
    if (scene_.focus && scene_.boxes[*scene_.focus].change == Change::None) {
      scene_.boxes[*scene_.focus].change = Change::Touched;
    }
  }

  void recall(const Scene& previous) {
    BoxIndex earlier;
    for (uint32_t i = 0; i < previous.boxes.size(); ++i) earlier.add(previous.boxes[i].node, i);
    for (SceneBox& box : scene_.boxes) {
      if (const auto same = earlier.find(box.node)) box.cameFrom = previous.boxes[*same].centre;
    }
  }

  /// The move that leaves the typical box where it was.
  [[nodiscard]] float medianShift(const GraphLayout& layout, float Point::* axis) const {
    std::vector<float> shifts;
    for (size_t i = 0; i < scene_.boxes.size(); ++i) {
      if (const auto& from = scene_.boxes[i].cameFrom)
        shifts.push_back((*from).*axis - layout.centres[i].*axis);
    }
    if (shifts.empty()) return 0;
    const auto middle = shifts.begin() + std::ssize(shifts) / 2;
    std::ranges::nth_element(shifts, middle);
    return *middle;
  }

  void place() {
    std::vector<LayoutBox> boxes;
    boxes.reserve(scene_.boxes.size());
    for (const SceneBox& box : scene_.boxes) {
      boxes.push_back({box.width, box.sources, box.cameFrom.transform([](Point from) { return from.x; })});
    }
    GraphLayout layout = layOutGraph(boxes);
    const Point shift{medianShift(layout, &Point::x), medianShift(layout, &Point::y)};
    const auto moved = [&](Point point) { return Point{point.x + shift.x, point.y + shift.y}; };
    for (size_t i = 0; i < boxes.size(); ++i) {
      scene_.boxes[i].centre = moved(layout.centres[i]);
      scene_.boxes[i].trunk = std::move(layout.trunks[i]);
      for (float& x : scene_.boxes[i].trunk) x += shift.x;
    }
    scene_.topLeft = moved(layout.topLeft);
    scene_.bottomRight = moved(layout.bottomRight);
  }

  BoxIndex index_;
  Scene scene_;
};

}  // namespace

Scene buildScene(std::shared_ptr<const StepView> view, const Scene* previous) {
  return SceneBuilder(std::move(view)).build(previous);
}

}  // namespace ks::ui
