/// The default CPU schedule for a value that reads each of its operands about once: elementwise
/// maps, reductions, stencils, transposes and running sums.

#include <algorithm>

#include "ir/affine.h"
#include "ir/build.h"
#include "schedule/access.h"
#include "schedule/cost.h"
#include "schedule/cpu/loops.h"

namespace ks {
namespace {

/// Independent sums, which hide the latency of an addition.
constexpr int64_t kAccumulators = 4;
/// The terms of one partial result, when a long reduction is shared among cores.
constexpr int64_t kTermsPerTask = 16384;
/// The rows that are computed together for a stencil, whose tiles overlap, or for a contraction.
constexpr int64_t kRowsPerTile = 24;
constexpr int64_t kVectorsPerChunk = 128;
constexpr int64_t kTransposedTile = 64;

class StreamPlanner {
 public:
  StreamPlanner(Plan& plan, const Job& job) : plan_(plan), job_(job), lanes_(vectorLanes(plan, stage())) {}

  Arrangement arrange() {
    if (!bodyOf(stage(), Op::Scan).empty()) return arrangeScan();
    mergeContiguousLoops(plan_, job_.value);
    const bool alongReductions = readsAlongReductions();
    if (job_.isKernel() && job_.shared && shareLongReductions(alongReductions)) return result_;

    Names loops = namesOf(stage().loops());
    if (alongReductions) {
      const int64_t rows = rowsShareOperand() ? kAccumulators : 1;
      for (const std::string& axis : firstAxesOfReductions(stage()))
        vectorizeReduction(axis, rows > 1 ? 2 : kAccumulators);
      if (rows > 1) unroll(loops.back(), rows);
    } else if (!loops.empty()) {
      vectorizeResult(loops);
    }
    if (job_.isKernel() && !loops.empty()) chooseTasks(loops, !alongReductions);
    return result_;
  }

 private:
  [[nodiscard]] Node stage() const { return plan_.value(job_.value); }
  [[nodiscard]] int64_t extent(const std::string& axis) const { return typical(plan_.axis(axis)[0]); }

  [[nodiscard]] bool readsAlongReductions() const {
    const std::vector<Node> reduces = bodyOf(stage(), Op::Reduce);
    if (reduces.empty()) return false;
    const Node reduce = reduces.back();
    const Node terms = reduce.loops().back();
    if (!bodyOf(reduce, Op::Reduce).empty()) return false;  // Nested vectors do not exist.
    if (stage().loops().empty()) return true;
    const Node results = stage().loops().back();
    return typical(terms[0]) >= lanes_ && (contiguity(reduce, terms) > contiguity(reduce, results) ||
                                           (contiguity(reduce, terms) > 0 && typical(results[0]) < lanes_));
  }

  /// Whether neighbouring rows read the same terms, like the vector in a matrix-vector product. Rows that
  /// are computed together load those once, and keep more streams from memory going.
  [[nodiscard]] bool rowsShareOperand() const {
    const std::vector<Node> reduces = bodyOf(stage(), Op::Reduce);
    if (!job_.isKernel() || stage().loops().empty() || reduces.size() != 1 ||
        !unplacedProducers(stage()).empty())
      return false;
    const Node rows = stage().loops().back();
    return typical(rows[0]) >= kAccumulators * wantedTasks(plan_) &&
           std::ranges::any_of(bodyOf(reduces[0], Op::Index), [&](Node read) {
             return read.dependsOn(reduces[0].loops().back()) && !read.dependsOn(rows);
           });
  }

  /// With too few results to share, the cores share the terms. The partial results are a new value.
  bool shareLongReductions(bool alongReductions) {
    const double perTask = alongReductions ? 1 : static_cast<double>(lanes_ * kAccumulators);
    if (iterations(stage().loops()) >= perTask * static_cast<double>(wantedTasks(plan_))) return false;
    for (const std::string& axis : firstAxesOfReductions(stage())) {
      const Node reduce = plan_.survey().nest().closer(plan_.axis(axis));
      const Node first = reduce.loops()[0];
      const double inner =
          iterations(reduce.loops().subspan(1)) * (alongReductions ? 1 : iterations(stage().loops()));
      const auto size = std::max<int64_t>(1, static_cast<int64_t>(kTermsPerTask / inner));
      if (first[0].bounds().hi < 4 * size || !unplacedProducers(reduce).empty()) continue;
      result_.added.push_back(
          plan_.add({Verb::Factor, {axis}, size > 1 || reduce.loops().size() == 1 ? size : 0}));
    }
    if (result_.added.empty()) return false;
    const Names added = result_.added;
    result_ = StreamPlanner(plan_, {job_.value, job_.kernel, false}).arrange();
    result_.tasks.clear();
    result_.added = added;
    return true;
  }

  /// A short axis gets fewer lanes.
  void vectorize(const std::string& axis) {
    const auto longest = static_cast<uint64_t>(std::min(plan_.axis(axis)[0].bounds().hi, lanes_));
    const auto lanes = static_cast<int64_t>(std::bit_ceil(longest));
    if (lanes > 1) plan_.add({Verb::Vector, {axis}, lanes});
  }

  /// Up to `most` copies, if that pads the axis little.
  void unroll(const std::string& axis, int64_t most) {
    const int64_t vectors = extent(axis);
    const int64_t copies = vectors >= 8 * most ? most : evenPiece(vectors, most);
    if (copies > 1) plan_.add({Verb::Unroll, {axis}, copies});
  }

  void vectorizeReduction(const std::string& firstAxis, int64_t accumulators) {
    const Node reduce = plan_.survey().nest().closer(plan_.axis(firstAxis));
    if (!bodyOf(reduce, Op::Reduce).empty()) return;
    const std::string axis(reduce.loops().back().name());
    vectorize(axis);
    unroll(axis, accumulators);
  }

  void vectorizeResult(const Names& loops) {
    const Node across = bodyOf(stage(), Op::Reduce).empty() ? transposedAxis(stage(), lanes_) : Node();
    std::vector<Node> crossing = bodyOf(stage(), Op::Index);
    std::erase_if(crossing, [&](Node read) {
      return !across || !read[0].is(Op::Param) || strideOf(read, across) != 1;
    });
    vectorize(loops.back());
    if (!bodyOf(stage(), Op::Reduce).empty()) unroll(loops.back(), kAccumulators);
    if (across) tileTranspose(std::string(across.name()), loops.back(), operandsOf(crossing));
  }

  /// A square of vectors is transposed by shuffles. The squares come from a copy of a larger tile, whose
  /// rows do not fight over cache sets and have no ragged end.
  void tileTranspose(const std::string& rows, const std::string& columns, const Names& inputs) {
    plan_.add({Verb::Unroll, {rows}, lanes_});
    const int64_t squares = kTransposedTile / lanes_;
    const std::string innerColumns = plan_.add({Verb::Split, {columns}, evenPiece(extent(columns), squares)});
    const std::string innerRows = plan_.add({Verb::Split, {rows}, evenPiece(extent(rows), squares)});
    Names order = namesOf(realLoops(stage()));
    order.erase(order.begin(), std::ranges::find(order, rows));
    std::erase_if(order, [&](const std::string& axis) { return axis == innerRows || axis == innerColumns; });
    order.insert(order.end(), {innerRows, innerColumns});
    plan_.order(order);
    for (const std::string& input : inputs) {
      if (tileBytes(plan_, input, columns) >
          static_cast<double>(4 * kTransposedTile * kTransposedTile * kF64.bytes()))
        continue;
      for (const std::string& tile :
           plan_.addValues({.verb = Verb::Stage, .operands = {input}, .at = columns})) {
        if (!plan_.value(tile).loops().empty())
          vectorize(std::string(plan_.value(tile).loops().back().name()));
      }
    }
  }

  /// Whether a producer would be computed again, or badly, if it were staged one row at a time.
  [[nodiscard]] bool wantsRowTiles() const {
    return std::ranges::any_of(unplacedProducers(stage()), [&](Node producer) {
      if (findContraction(producer)) return true;
      const std::vector<Node> reads = plan_.survey().readsOf(producer);
      return reads.size() > plan_.survey().readersOf(producer).size();
    });
  }

  /// Producers are staged in the tasks, so these must be large enough to hold a useful piece of them.
  void chooseTasks(const Names& loops, bool lastIsVector) {
    const bool hasProducers = !unplacedProducers(stage()).empty();
    const size_t outer = loops.size() - (lastIsVector ? 1 : 0);
    if (hasProducers && outer == 0) {
      if (extent(loops[0]) > kVectorsPerChunk || !plan_.axis(loops[0])[0].is(Op::Const)) {
        // One number that all tasks read becomes a kernel, and needs no room in them.
        const auto hasAxes = [](Node producer) { return producer.shape().size() > 0; };
        if (!job_.shared || std::ranges::any_of(unplacedProducers(stage()), hasAxes))
          plan_.add({Verb::Split, {loops[0]}, evenPiece(extent(loops[0]), kVectorsPerChunk)});
        result_.tasks = loops;
      }
      return;
    }
    if (hasProducers && wantsRowTiles()) {
      plan_.add({Verb::Split, {loops[outer - 1]}, evenPiece(extent(loops[outer - 1]), kRowsPerTile)});
      result_.tasks.assign(loops.begin(), loops.begin() + static_cast<ptrdiff_t>(outer));
      return;
    }
    result_.tasks = outerLoopsForTasks(plan_, stage());
    if (hasProducers && result_.tasks.size() > outer) result_.tasks.resize(outer);
  }

  /// The running axis stays a plain loop, innermost. Its neighbours can be lanes and tasks.
  Arrangement arrangeScan() {
    const Node along = bodyOf(stage(), Op::Scan)[0][1];
    const bool fewLines =
        iterations(stage().loops()) < iterations({&along, 1}) * static_cast<double>(plan_.target().cores);
    if (job_.isKernel() && job_.shared && fewLines && along[0].bounds().hi >= 4 * kTermsPerTask &&
        canFactorScan(stage())) {
      result_.added = plan_.addValues({Verb::Factor, {std::string(along.name())}, kTermsPerTask});
    }
    const std::vector<Node> scans = bodyOf(stage(), Op::Scan);
    std::vector<Node> others(std::from_range, stage().loops());
    for (const Node scan : scans) std::erase(others, scan[1]);
    if (others.empty()) return result_;
    const Names loops = namesOf(others);
    if (others.back() == StageParts(stage()).at.sources().back()) vectorize(loops.back());
    result_.tasks = outerLoopsForTasks(plan_, stage());
    result_.tasks.resize(std::min(result_.tasks.size(), loops.size()));
    return result_;
  }

  Plan& plan_;
  Job job_;
  int64_t lanes_;
  Arrangement result_;
};

}  // namespace

Arrangement arrangeStream(Plan& plan, const Job& job) { return StreamPlanner(plan, job).arrange(); }

}  // namespace ks
