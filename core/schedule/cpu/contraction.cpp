/// The default CPU schedule for a contraction: a register tile, and packed panels.

#include <algorithm>

#include "schedule/access.h"
#include "schedule/cost.h"
#include "schedule/cpu/loops.h"

namespace ks {
namespace {

/// The row tiles that share one pass over the columns, when the rows' operand is computed on the way.
constexpr int64_t kTilesPerRowBlock = 4;

struct Tile {
  int64_t rows = 1;
  int64_t vectors = 1;
};

/// The tile that takes the fewest cycles, padding included, on a core with two multipliers of latency 4
/// and two load ports. Of equals, the one that loads least.
Tile chooseTile(int64_t rows, int64_t vectors, int64_t registers) {
  constexpr int64_t kMostVectors = 4;
  constexpr int64_t kSumsInFlight = 8;
  Tile best;
  double fewest = std::numeric_limits<double>::infinity();
  for (Tile tile; tile.vectors <= kMostVectors; ++tile.vectors) {
    // The sums, one row of the column operand, and two for a broadcast and a product.
    for (tile.rows = 1; (tile.rows + 1) * tile.vectors + 2 <= registers; ++tile.rows) {
      const int64_t loads = tile.rows + tile.vectors;
      const double slots = static_cast<double>(std::max({tile.rows * tile.vectors, loads, kSumsInFlight})) +
                           0.25 * static_cast<double>(loads);
      const double cycles = slots * static_cast<double>(pieces(rows, tile.rows)) *
                            static_cast<double>(pieces(vectors, tile.vectors));
      if (cycles < fewest) {
        fewest = cycles;
        best = tile;
      }
    }
  }
  return best;
}

class ContractionPlanner {
 public:
  ContractionPlanner(Plan& plan, const Job& job, const Contraction& contraction)
      : plan_(plan),
        job_(job),
        contraction_(contraction),
        rows_(contraction.rows.name()),
        columns_(contraction.columns.name()) {
    const Node stage = plan.value(job.value);
    const int64_t width = typical(contraction.columns[0]);
    lanes_ = std::min<int64_t>(vectorLanes(plan, stage),
                               static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max<int64_t>(width, 2))));
    tile_ = chooseTile(typical(contraction.rows[0]), pieces(width, lanes_), plan.target().vectorRegisters);
    for (const Node loop : stage.loops()) {
      if (loop == contraction.rows || loop == contraction.columns) continue;
      const bool picksPanel =
          std::ranges::any_of(contraction.columnReads, [&](Node read) { return read.dependsOn(loop); });
      (picksPanel ? batches_ : moreRows_).emplace_back(loop.name());
    }
  }

  Arrangement arrange() {
    plan_.add({Verb::Vector, {columns_}, lanes_});
    if (tile_.vectors > 1) plan_.add({Verb::Unroll, {columns_}, tile_.vectors});
    if (tile_.rows > 1) plan_.add({Verb::Unroll, {rows_}, tile_.rows});
    if (!job_.isKernel()) {
      order({batches_, {columns_}, moreRows_, {rows_}});
      packColumns(job_.kernel);
    } else if (rowsAreComputed() ||
               (job_.shared && count(batches_) * extent(columns_) < wantedTasks(plan_))) {
      rowsOutermost();
    } else {
      columnsOutermost();
    }
    return result_;
  }

 private:
  [[nodiscard]] int64_t extent(const std::string& axis) const { return typical(plan_.axis(axis)[0]); }

  [[nodiscard]] int64_t count(const Names& axes) const {
    constexpr int64_t kPlenty = int64_t{1} << 20;
    int64_t product = 1;
    for (const std::string& axis : axes)
      product = std::min(kPlenty, product * std::min(kPlenty, extent(axis)));
    return product;
  }

  [[nodiscard]] bool rowsAreComputed() const {
    return std::ranges::any_of(contraction_.rowReads, [](Node read) { return isUnplaced(read[0]); });
  }

  /// How many slices of an operand, each `width` wide and as deep as the reduction, fill half of L2.
  [[nodiscard]] int64_t slicesInCache(Node read, int64_t width) const {
    const double bytes =
        iterations(contraction_.reduce.loops()) * static_cast<double>(width * read.dtype().bytes());
    return std::max<int64_t>(1,
                             static_cast<int64_t>(static_cast<double>(plan_.target().l2Bytes) / 2 / bytes));
  }

  /// Splits off an inner loop of about `most` iterations, if that is more than one.
  Names splitOff(const std::string& axis, int64_t most) {
    const int64_t size = evenPiece(extent(axis), std::max<int64_t>(most, 1));
    return size > 1 ? Names{plan_.add({Verb::Split, {axis}, size})} : Names{};
  }

  void order(std::initializer_list<Names> groups) {
    Names wanted;
    for (const Names& group : groups) wanted.append_range(group);
    plan_.order(wanted);
  }

  /// Each task packs a panel of columns that stays in L2, and runs all the rows past it.
  void columnsOutermost() {
    int64_t tiles = slicesInCache(contraction_.columnReads[0], tile_.vectors * lanes_);
    if (job_.shared) tiles = std::min(tiles, count(batches_) * extent(columns_) / wantedTasks(plan_));
    const Names inPanel = splitOff(columns_, tiles);
    order({batches_, {columns_}, moreRows_, {rows_}, inPanel});
    result_.tasks = batches_;
    result_.tasks.push_back(columns_);
    packColumns(columns_);
  }

  /// Each task takes a block of rows, which can be computed on the way. All share one packed operand.
  void rowsOutermost() {
    int64_t tiles =
        rowsAreComputed() ? kTilesPerRowBlock : slicesInCache(contraction_.rowReads[0], 2 * tile_.rows);
    if (job_.shared)
      tiles = std::min(tiles, count(batches_) * count(moreRows_) * extent(rows_) / wantedTasks(plan_));
    const Names inBlock = splitOff(rows_, tiles);
    order({batches_, moreRows_, {rows_}, {columns_}, inBlock});
    result_.tasks = batches_;
    result_.tasks.append_range(moreRows_);
    result_.tasks.push_back(rows_);
    packColumns(job_.kernel);
  }

  /// Packing pays if the lanes are scattered, or if several row tiles read the copy.
  void packColumns(const std::string& place) {
    const bool reused = !job_.isKernel() || count(moreRows_) * extent(rows_) > 2;
    std::vector<Node> reads = contraction_.columnReads;
    if (!reused) std::erase_if(reads, [&](Node read) { return strideOf(read, contraction_.columns) == 1; });
    for (const std::string& operand : operandsOf(reads)) {
      result_.added.append_range(plan_.addValues({.verb = Verb::Pack, .operands = {operand}, .at = place}));
    }
  }

  Plan& plan_;
  const Job& job_;
  Contraction contraction_;
  std::string rows_;
  std::string columns_;
  Names batches_;   ///< The other axes along which the column operand changes.
  Names moreRows_;  ///< Those along which it does not.
  int64_t lanes_;
  Tile tile_;
  Arrangement result_;
};

}  // namespace

std::optional<Arrangement> arrangeContraction(Plan& plan, const Job& job) {
  const auto contraction = findContraction(plan.value(job.value));
  if (!contraction) return std::nullopt;
  return ContractionPlanner(plan, job, *contraction).arrange();
}

}  // namespace ks
