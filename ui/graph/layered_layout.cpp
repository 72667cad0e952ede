#include "ui/graph/layered_layout.h"

#include <algorithm>
#include <ranges>

namespace ks::ui {
namespace {

constexpr float kTrunkGap = 8;
constexpr int kOrderingSweeps = 8;
constexpr int kPlacingSweeps = 16;
/// Trunks could take boxes times rows of places. The longest are left out, to stay within this many a box.
constexpr size_t kTrunkSlotsPerBox = 8;

/// A place in a row: a box, or a trunk on its way through. Slot i is box i; the trunks' come after.
struct Slot {
  uint32_t row = 0;
  float width = 0;
  bool trunk = false;
  std::vector<uint32_t> above;
  std::vector<uint32_t> below;
  float x = 0;
  uint32_t position = 0;  ///< In its row.
};

using Row = std::vector<uint32_t>;

/// The neighbours that a slot is drawn towards.
enum class Pull : uint8_t { None, Below, Both };

/// Every box after its sources, the leftmost source first.
std::vector<uint32_t> depthFirstOrder(std::span<const LayoutBox> boxes) {
  struct Visit {
    uint32_t box;
    size_t nextSource = 0;
  };
  std::vector<uint32_t> order;
  std::vector<bool> seen(boxes.size());
  std::vector<Visit> stack;
  for (auto root = static_cast<uint32_t>(boxes.size()); root-- > 0;) {
    if (!seen[root]) stack.push_back({root});
    seen[root] = true;
    while (!stack.empty()) {
      Visit& visit = stack.back();
      if (visit.nextSource == boxes[visit.box].sources.size()) {
        order.push_back(visit.box);
        stack.pop_back();
      } else if (const uint32_t source = boxes[visit.box].sources[visit.nextSource++]; !seen[source]) {
        seen[source] = true;
        stack.push_back({source});
      }
    }
  }
  return order;
}

class Layouter {
 public:
  explicit Layouter(std::span<const LayoutBox> boxes)
      : boxes_(boxes), order_(depthFirstOrder(boxes)), slots_(boxes.size()), trunks_(boxes.size()) {}

  GraphLayout run() {
    assignRows();
    addTrunks();
    linkSlots();
    orderAsBefore();
    const uint64_t crossings = reduceCrossings();
    for (int sweep = 0; sweep < kPlacingSweeps; ++sweep) {
      for (size_t i = 0; i < rows_.size(); ++i) {
        place(rows_[sweep % 2 == 0 ? rows_.size() - 1 - i : i], sweep == 0 ? Pull::Below : Pull::Both);
      }
    }
    return result(crossings);
  }

 private:
  /// Each box goes in the row above its highest user, so that an expression stays close to its use.
  void assignRows() {
    std::vector<uint32_t> height(boxes_.size());
    std::vector<bool> placed(boxes_.size());
    for (const uint32_t box : order_ | std::views::reverse) {
      placed[box] = true;
      for (const uint32_t source : boxes_[box].sources) {
        if (!placed[source]) height[source] = std::max(height[source], height[box] + 1);
      }
    }
    const uint32_t top = std::ranges::max(height);
    rows_.resize(top + 1);
    for (const uint32_t box : order_) slots_[box] = {.row = top - height[box], .width = boxes_[box].width};
  }

  void addTrunks() {
    std::vector<uint32_t> length(boxes_.size());
    for (const uint32_t box : order_) {
      for (const uint32_t source : boxes_[box].sources) {
        if (slots_[source].row >= slots_[box].row) continue;
        length[source] = std::max(length[source], slots_[box].row - slots_[source].row - 1);
      }
    }
    std::vector<uint32_t> shortestFirst = order_;
    std::ranges::stable_sort(shortestFirst, {}, [&](uint32_t box) { return length[box]; });
    size_t budget = kTrunkSlotsPerBox * boxes_.size();
    for (const uint32_t box : shortestFirst) {
      if (length[box] > budget) break;
      budget -= length[box];
      for (uint32_t i = 0, last = box; i < length[box]; ++i) {
        const auto slot = static_cast<uint32_t>(slots_.size());
        slots_.push_back({.row = slots_[box].row + i + 1, .trunk = true});
        trunks_[box].push_back(slot);
        link(last, slot);
        last = slot;
      }
    }
  }

  void linkSlots() {
    for (const uint32_t box : order_) {
      for (const uint32_t source : boxes_[box].sources) {
        if (slots_[source].row >= slots_[box].row) continue;
        const uint32_t between = slots_[box].row - slots_[source].row - 1;
        if (between <= trunks_[source].size())
          link(between == 0 ? source : trunks_[source][between - 1], box);
      }
    }
  }

  void link(uint32_t upper, uint32_t lower) {
    slots_[upper].below.push_back(lower);
    slots_[lower].above.push_back(upper);
  }

  /// From the bottom up, each slot starts where it was in the last picture, or else above its users.
  void orderAsBefore() {
    for (uint32_t slot = 0; slot < slots_.size(); ++slot) rows_[slots_[slot].row].push_back(slot);
    for (Row& row : rows_ | std::views::reverse) {
      for (const uint32_t slot : row) {
        const auto previous = slot < boxes_.size() ? boxes_[slot].previousX : std::nullopt;
        const auto users = static_cast<float>(std::max<size_t>(slots_[slot].below.size(), 1));
        slots_[slot].x = previous.value_or(slots_[slot].x / users);
      }
      sortByX(row);
      place(row, Pull::None);
      for (const uint32_t slot : row) {
        const Slot& user = slots_[slot];
        // Sources fan out in their own order, so that `a - b` reads from left to right.
        float x = user.x - (static_cast<float>(user.above.size()) - 1) / 2;
        for (const uint32_t source : user.above) slots_[source].x += x++;
      }
    }
  }

  void sortByX(Row& row) {
    std::ranges::stable_sort(row, {}, [&](uint32_t slot) { return slots_[slot].x; });
    for (uint32_t i = 0; i < row.size(); ++i) slots_[row[i]].position = i;
  }

  /// Sorts rows by the mean position of their neighbours, downwards and upwards in turn. A new order
  /// must save a good part of the crossings, or it is not worth moving the picture for.
  uint64_t reduceCrossings() {
    const bool hasPast =
        std::ranges::any_of(boxes_, [](const LayoutBox& box) { return box.previousX.has_value(); });
    std::vector<Row> best = rows_;
    uint64_t fewest = countCrossings();
    const uint64_t worthMoving = hasPast ? fewest - std::min(fewest, 2 + fewest / 4) : fewest;
    for (int sweep = 0; sweep < kOrderingSweeps && fewest > 0; ++sweep) {
      const bool down = sweep % 2 == 0;
      for (size_t i = 1; i < rows_.size(); ++i) {
        sortByNeighbours(rows_[down ? i : rows_.size() - 1 - i], down ? &Slot::above : &Slot::below);
      }
      if (const uint64_t crossings = countCrossings(); crossings < fewest && crossings <= worthMoving) {
        fewest = crossings;
        best = rows_;
      }
    }
    rows_ = std::move(best);
    return fewest;
  }

  void sortByNeighbours(Row& row, std::vector<uint32_t> Slot::* side) {
    float last = 0;  // A slot without neighbours stays beside the one before it.
    for (const uint32_t slot : row) {
      const std::vector<uint32_t>& neighbours = slots_[slot].*side;
      float sum = 0;
      for (const uint32_t neighbour : neighbours) sum += static_cast<float>(slots_[neighbour].position);
      if (!neighbours.empty()) last = sum / static_cast<float>(neighbours.size());
      slots_[slot].x = last;
    }
    sortByX(row);
  }

  /// Counts the inversions among the edges' lower ends with a Fenwick tree.
  [[nodiscard]] uint64_t countCrossings() const {
    uint64_t crossings = 0;
    std::vector<uint32_t> tree;
    for (size_t row = 0; row + 1 < rows_.size(); ++row) {
      tree.assign(rows_[row + 1].size() + 1, 0);
      uint64_t edges = 0;
      for (const uint32_t slot : rows_[row]) {
        for (const uint32_t user : slots_[slot].below) {
          crossings += edges;
          for (size_t i = slots_[user].position + 1; i > 0; i &= i - 1) crossings -= tree[i];
        }
        for (const uint32_t user : slots_[slot].below) {
          for (size_t i = slots_[user].position + 1; i < tree.size(); i += i & (~i + 1)) ++tree[i];
          ++edges;
        }
      }
    }
    return crossings;
  }

  /// Where a slot would like to be, and how much.
  struct Wish {
    double weightedX = 0;
    double weight = 0;
    [[nodiscard]] double x() const { return weightedX / weight; }
  };

  [[nodiscard]] Wish wishOf(const Slot& slot, Pull pull) const {
    Wish wish;
    const auto lean = [&](const std::vector<uint32_t>& neighbours) {
      for (const uint32_t neighbour : neighbours) {
        // Trunks look best straight, and a box beside the boxes that it works with.
        const double weight = slots_[neighbour].trunk ? (slot.trunk ? 4 : 0.1) : 1;
        wish.weightedX += weight * slots_[neighbour].x;
        wish.weight += weight;
      }
    };
    if (pull != Pull::None) lean(slot.below);
    if (pull == Pull::Both) lean(slot.above);
    return wish.weight > 0 ? wish : Wish{slot.x, 1};
  }

  /// Moves a row's slots as near to their wishes as their order and widths allow. Less the room that the
  /// slots before it need, each x must only rise: an isotonic regression, solved by pooling neighbours.
  void place(const Row& row, Pull pull) {
    struct Pool {
      Wish wish;
      size_t first;
    };
    std::vector<Pool> pools;
    std::vector<double> room(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      const Slot& slot = slots_[row[i]];
      if (i > 0) {
        const Slot& left = slots_[row[i - 1]];
        room[i] =
            room[i - 1] + (left.width + slot.width) / 2 + (left.trunk && slot.trunk ? kTrunkGap : kBoxGap);
      }
      Pool pool{wishOf(slot, pull), i};
      pool.wish.weightedX -= pool.wish.weight * room[i];
      for (; !pools.empty() && pools.back().wish.x() > pool.wish.x(); pools.pop_back()) {
        const Pool& last = pools.back();
        pool = {{last.wish.weightedX + pool.wish.weightedX, last.wish.weight + pool.wish.weight}, last.first};
      }
      pools.push_back(pool);
    }
    for (size_t i = row.size(); i-- > 0;) {
      if (i < pools.back().first) pools.pop_back();
      slots_[row[i]].x = static_cast<float>(pools.back().wish.x() + room[i]);
    }
  }

  [[nodiscard]] GraphLayout result(uint64_t crossings) const {
    GraphLayout layout{
        .topLeft = {slots_[0].x, -kBoxHeight / 2},
        .bottomRight = {slots_[0].x, static_cast<float>(rows_.size() - 1) * kRowPitch + kBoxHeight / 2},
        .crossings = crossings};
    for (const Slot& slot : slots_) {
      layout.topLeft.x = std::min(layout.topLeft.x, slot.x - slot.width / 2);
      layout.bottomRight.x = std::max(layout.bottomRight.x, slot.x + slot.width / 2);
    }
    for (size_t box = 0; box < boxes_.size(); ++box) {
      layout.centres.push_back({slots_[box].x, static_cast<float>(slots_[box].row) * kRowPitch});
      std::vector<float>& trunk = layout.trunks.emplace_back();
      for (const uint32_t slot : trunks_[box]) trunk.push_back(slots_[slot].x);
    }
    return layout;
  }

  std::span<const LayoutBox> boxes_;
  std::vector<uint32_t> order_;
  std::vector<Slot> slots_;
  std::vector<std::vector<uint32_t>> trunks_;
  std::vector<Row> rows_;
};

}  // namespace

GraphLayout layOutGraph(std::span<const LayoutBox> boxes) {
  return boxes.empty() ? GraphLayout{} : Layouter(boxes).run();
}

}  // namespace ks::ui
