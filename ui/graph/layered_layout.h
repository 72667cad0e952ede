/// Places the boxes of a directed graph in rows, so that edges run downwards and seldom cross.
/// It knows nothing of UOps and draws nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace ks::ui {

struct Point {
  float x = 0;
  float y = 0;
  bool operator==(const Point&) const = default;
};

struct LayoutBox {
  float width = 0;
  std::vector<uint32_t> sources;  ///< The boxes that it hangs from, left to right.
  /// Where its centre was in the picture before this one. Such boxes keep their order if they can.
  std::optional<float> previousX;
};

inline constexpr float kBoxHeight = 24;
inline constexpr float kRowPitch = 44;
inline constexpr float kBoxGap = 12;

struct GraphLayout {
  std::vector<Point> centres;
  /// The edges from one box share a trunk, which passes between the boxes of the rows below it: this is
  /// its x in each. An edge leaves the trunk in the row above its user, or where the trunk ends.
  std::vector<std::vector<float>> trunks;
  Point topLeft;
  Point bottomRight;
  uint64_t crossings = 0;  ///< Among the edges that stay on their trunk to the end.
};

/// Sugiyama's method, in O(n log n) for n boxes and edges. An edge that would close a cycle is ignored.
GraphLayout layOutGraph(std::span<const LayoutBox> boxes);

}  // namespace ks::ui
