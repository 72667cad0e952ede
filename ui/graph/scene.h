/// The picture of a step: which nodes get a box, what the boxes say, and where they are. It draws nothing.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ui/graph/layered_layout.h"
#include "workspace/snapshot.h"

namespace ks::ui {

/// The widths of a character in a box's title and in its detail, in the layout's units.
inline constexpr float kTitleCell = 7.2F;
inline constexpr float kDetailCell = 6.2F;
inline constexpr float kBoxPadding = 8;
inline constexpr float kDetailGap = 6;

enum class Change : uint8_t {
  None,
  Added,
  Removed,  ///< The box is a ghost: its node was there one step ago.
  Touched,  ///< It stays, but is the step's result or reads that result.
};

struct SceneBox {
  Node node;
  std::string op;
  std::string argument;  ///< Its name and its folded constants: `(·, 0.5)`.
  std::string detail;    ///< Its type.
  Change change = Change::None;
  float width = 0;
  Point centre;
  std::optional<Point> cameFrom;  ///< The centre of the same node in the scene before.
  std::vector<uint32_t> sources;  ///< Constants and tuples have no box; a tuple's items stand in its place.
  std::vector<float> trunk;       ///< See `GraphLayout::trunks`.

  /// A ghost's node is in another graph, where ids name other nodes.
  [[nodiscard]] bool is(std::optional<NodeId> id) const {
    return change != Change::Removed && node.id() == id;
  }
  [[nodiscard]] bool isAmong(std::span<const NodeId> sorted) const {
    return change != Change::Removed && std::ranges::binary_search(sorted, node.id());
  }
};

struct Scene {
  std::shared_ptr<const StepView> view;  ///< Keeps the nodes alive.
  std::vector<SceneBox> boxes;
  std::optional<uint32_t> focus;  ///< The box at which the step happened.
  Point topLeft;
  Point bottomRight;
};

/// Nodes that are also in `previous` stay as near to where they were as they can. It may be null, and
/// must be if it is of another lowering, whose ids name other nodes.
Scene buildScene(std::shared_ptr<const StepView> view, const Scene* previous);

}  // namespace ks::ui
