#include "ui/graph/layered_layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include <catch2/catch_test_macros.hpp>

namespace ks::ui {
namespace {

std::vector<LayoutBox> randomGraph(uint32_t size, uint32_t reach, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<LayoutBox> boxes(size);
  for (uint32_t box = 0; box < size; ++box) {
    boxes[box].width = static_cast<float>(40 + random() % 150);
    for (int i = 0; i < 2 && box > 0; ++i)
      boxes[box].sources.push_back(box - 1 - random() % std::min(box, reach));
  }
  return boxes;
}

/// Edges run downwards, and nothing in a row overlaps: neither boxes nor the trunks between them.
bool isSound(std::span<const LayoutBox> boxes, const GraphLayout& layout) {
  std::map<long, std::vector<std::pair<float, float>>> rows;
  for (size_t box = 0; box < boxes.size(); ++box) {
    const auto [x, y] = layout.centres[box];
    if (std::ranges::any_of(boxes[box].sources,
                            [&](uint32_t source) { return layout.centres[source].y >= y; }))
      return false;
    if (x < layout.topLeft.x || x > layout.bottomRight.x || y > layout.bottomRight.y) return false;
    long row = std::lround(y / kRowPitch);
    rows[row].emplace_back(x - boxes[box].width / 2, x + boxes[box].width / 2);
    for (const float trunk : layout.trunks[box]) rows[++row].emplace_back(trunk, trunk);
  }
  return std::ranges::all_of(rows, [](auto& row) {
    std::ranges::sort(row.second);
    return std::ranges::adjacent_find(row.second, [](auto left, auto right) {
             return left.second >= right.first;
           }) == row.second.end();
  });
}

TEST_CASE("boxes hang below their sources and never overlap") {
  CHECK(layOutGraph({}).centres.empty());
  for (unsigned seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const auto boxes = randomGraph(1 + seed * 7, 1 + seed, seed);
    CHECK(isSound(boxes, layOutGraph(boxes)));
  }
}

TEST_CASE("a tree has no crossings, and its operands read from left to right") {
  std::vector<LayoutBox> boxes(63, {.width = 50});
  for (uint32_t box = 32; box < 63; ++box) boxes[box].sources = {2 * (box - 32) + 1, 2 * (box - 32)};
  const GraphLayout layout = layOutGraph(boxes);
  CHECK(layout.crossings == 0);
  for (uint32_t box = 32; box < 63; ++box) {
    CHECK(layout.centres[boxes[box].sources[0]].x < layout.centres[boxes[box].sources[1]].x);
  }
}

TEST_CASE("crossings are counted, and removed where they can be") {
  std::vector<LayoutBox> boxes(6, {.width = 50});
  boxes[3].sources = boxes[4].sources = boxes[5].sources = {0, 1, 2};
  CHECK(layOutGraph(boxes).crossings == 9);

  std::vector<LayoutBox> ladder(12);
  for (uint32_t rung = 0; rung < 6; ++rung) {
    ladder[rung] = {.width = 50, .previousX = -100.0F * static_cast<float>(rung)};
    ladder[6 + rung] = {.width = 50, .sources = {rung}, .previousX = 100.0F * static_cast<float>(rung)};
  }
  CHECK(layOutGraph(ladder).crossings == 0);
}

TEST_CASE("boxes keep the order that they had in the picture before") {
  const std::vector<LayoutBox> boxes{{.width = 50, .previousX = 80},
                                     {.width = 50, .previousX = -80},
                                     {.width = 50, .sources = {0, 1}, .previousX = 0}};
  const GraphLayout layout = layOutGraph(boxes);
  CHECK(layout.centres[1].x < layout.centres[0].x);
}

TEST_CASE("a very deep graph with long edges takes room in proportion to its size") {
  constexpr uint32_t kSize = 20'000;
  std::vector<LayoutBox> boxes(kSize, {.width = 50});
  for (uint32_t box = 1; box < kSize; ++box) boxes[box].sources = {box - 1, box / 2};
  const GraphLayout layout = layOutGraph(boxes);
  size_t trunkSlots = 0;
  for (const auto& trunk : layout.trunks) trunkSlots += trunk.size();
  CHECK(trunkSlots <= 8 * kSize);
  CHECK(layout.centres.back().y == kRowPitch * (kSize - 1));
}

TEST_CASE("an edge that closes a cycle is ignored") {
  const std::vector<LayoutBox> boxes{
      {.width = 50, .sources = {2}}, {.width = 50, .sources = {0, 1}}, {.width = 50, .sources = {1}}};
  const GraphLayout layout = layOutGraph(boxes);
  CHECK(layout.centres[0].y < layout.centres[1].y);
  CHECK(layout.centres[1].y < layout.centres[2].y);
}

}  // namespace
}  // namespace ks::ui
