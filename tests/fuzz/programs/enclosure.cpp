#include "tests/fuzz/programs/enclosure.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include <fmt/format.h>

#include "ir/walk.h"
#include "tests/fuzz/programs/totals.h"

namespace ks::fuzz {
namespace {

using Elements = std::vector<Allowed>;

Allowed elementOf(const Array& array, int64_t position) {
  eval::Cell bits = 0;
  std::memcpy(&bits, &array.bytes[position * array.dtype.bytes()], array.dtype.bytes());
  return Allowed::only(array.dtype, bits);
}

int64_t countOf(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

/// The row-major position of an element, if it lies inside the shape.
std::optional<int64_t> positionIn(const Shape& shape, const Shape& at) {
  int64_t position = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (at[axis] < 0 || at[axis] >= shape[axis]) return std::nullopt;
    position = position * shape[axis] + at[axis];
  }
  return position;
}

/// Goes to the next element in row-major order.
void advance(Shape& at, const Shape& shape) {
  for (size_t axis = at.size(); axis-- > 0;) {
    if (++at[axis] < shape[axis]) return;
    at[axis] = 0;
  }
}

/// A movement op other than `reshape`, with its tuples as numbers.
struct View {
  /// Which element of the source the view has at `at`.
  void locate(const Shape& at, Shape& source) const {
    for (size_t axis = 0; axis < from.size(); ++axis) {
      switch (op) {
        case Op::Permute: source[lists[0][axis]] = at[axis]; break;
        case Op::Expand: source[axis] = from[axis] == 1 ? 0 : at[axis]; break;
        case Op::Pad: source[axis] = at[axis] - lists[1][axis]; break;
        case Op::Shrink: source[axis] = lists[1][axis] + at[axis] * lists[2][axis]; break;
        default: source[axis] = at[axis];
      }
    }
    if (op == Op::Flip) {
      for (const int64_t axis : lists[0]) source[axis] = from[axis] - 1 - at[axis];
    } else if (op == Op::Window) {
      for (size_t i = from.size(); const int64_t axis : lists[1]) source[axis] += at[i++];
    }
  }

  Op op;
  Shape from;
  std::vector<Shape> lists;
};

class Evaluator {
 public:
  Evaluator(const Sample& sample, Latitude latitude) : arguments_(sample.arguments), latitude_(latitude) {
    for (const Node node :
         topologicalOrder(sample.program.root, [](Node node) { return !node.is(Op::Tuple); })) {
      if (!node.is(Op::Sink)) values_[node] = evaluate(node);
    }
  }

  [[nodiscard]] const Elements& of(Node node) const { return values_.at(node); }
  [[nodiscard]] bool readsNanBits() const { return readsNanBits_; }

 private:
  /// A scalar has no axes.
  [[nodiscard]] Shape shapeOf(Node node) const {
    return node.shape() ? evaluateShape(node.shape(), arguments_.sizes) : Shape();
  }

  Elements evaluate(Node node) {
    if (isElementwise(node.op())) return elementwise(node);
    switch (node.op()) {
      case Op::Const:
      case Op::DefineVar:
      case Op::Table:
      case Op::Param:
      case Op::Arange: return leaf(node);
      case Op::Index: ensure(node.size() == 1, "only a tensor without axes is indexed"); [[fallthrough]];
      case Op::Reshape:
      case Op::Label: return of(node[0]);
      case Op::Gather: return gather(node);
      case Op::ReduceAxis:
      case Op::ScanAxis: return combine(node);
      default: ensure(isMovement(node.op()), "the graph has only tensor ops"); return view(node);
    }
  }

  [[nodiscard]] Elements leaf(Node node) const {
    const DType dtype = node.dtype();
    if (node.is(Op::Const)) return {Allowed::only(dtype, eval::cellOf(node))};
    if (node.is(Op::DefineVar)) return {Allowed::only(dtype, evaluateSize(node, arguments_.sizes))};
    Elements elements(countOf(shapeOf(node)));
    for (int64_t i = 0; i < std::ssize(elements); ++i) {
      if (node.is(Op::Param)) {
        elements[i] = elementOf(arguments_.inputs.find(node.name())->second, i);
      } else if (node.is(Op::Table)) {
        elements[i] = Allowed::only(dtype, eval::cellOf(node[1][i]));
      } else {
        elements[i] = Allowed::only(dtype, i & (~eval::Cell{0} >> (64 - dtype.bits())));
      }
    }
    return elements;
  }

  Elements elementwise(Node node) {
    std::vector<const Elements*> sources;
    for (const Node source : node.sources()) sources.push_back(&of(source));
    if (node.is(Op::Bitcast) || node.is(Op::CopySign))
      readsNanBits_ = readsNanBits_ || std::ranges::any_of(*sources.back(), &Allowed::nan);
    Elements results(countOf(shapeOf(node)));
    Elements operands(sources.size());
    for (size_t position = 0; position < results.size(); ++position) {
      for (size_t i = 0; i < sources.size(); ++i) operands[i] = (*sources[i])[node[i].shape() ? position : 0];
      results[position] = allowedResults(node, operands, latitude_);
    }
    return results;
  }

  [[nodiscard]] Elements view(Node node) const {
    View view{node.op(), shapeOf(node[0])};
    for (const Node list : node.sources()) {
      if (list.is(Op::Tuple)) view.lists.push_back(evaluateShape(list, arguments_.sizes));
    }
    const Elements& elements = of(node[0]);
    const Shape shape = shapeOf(node);
    Elements results(countOf(shape));
    Shape at(shape.size());
    Shape source(view.from.size());
    for (Allowed& result : results) {
      view.locate(at, source);
      const std::optional<int64_t> position = positionIn(view.from, source);
      ensure(position || node.is(Op::Pad), "a view stays inside its source");
      result = position ? elements[*position] : of(node[3])[0];
      advance(at, shape);
    }
    return results;
  }

  [[nodiscard]] Elements gather(Node node) const {
    const Shape from = shapeOf(node[0]);
    Elements results(countOf(shapeOf(node)));
    Shape at(from.size());
    for (size_t i = 0; i < results.size(); ++i) {
      for (size_t axis = 0; axis < from.size(); ++axis) {
        const Allowed& index = of(node[axis + 1])[i];
        if (!index.isFirm()) results[i] = Allowed::anything(node.dtype());
        at[axis] = wrapInteger(node[axis + 1].dtype(), index.low);
      }
      const std::optional<int64_t> position = positionIn(from, at);
      results[i].include(position ? of(node[0])[*position] : Allowed::only(node.dtype(), 0));
    }
    return results;
  }

  [[nodiscard]] Elements combine(Node node) const {
    const bool scans = node.is(Op::ScanAxis);
    const Shape axes = scans ? Shape{node[1].integer()} : evaluateShape(node[1], {});
    const Shape from = shapeOf(node[0]);
    Shape kept = from;
    for (const int64_t axis : axes) kept[axis] = 1;
    std::vector<std::unique_ptr<Total>> totals(countOf(kept));
    for (auto& total : totals) total = Total::of(node, latitude_);

    Elements results;
    Shape at(from.size());
    Shape line;
    for (const Allowed& term : of(node[0])) {
      line = at;
      for (const int64_t axis : axes) line[axis] = 0;
      Total& total = *totals[positionIn(kept, line).value()];
      total.add(term);
      if (scans) results.push_back(total.result());
      advance(at, from);
    }
    for (size_t i = 0; i < totals.size() && !scans; ++i) results.push_back(totals[i]->result());
    return results;
  }

  const Arguments& arguments_;
  Latitude latitude_;
  std::unordered_map<Node, Elements> values_;
  bool readsNanBits_ = false;
};

std::string textOf(DType dtype, const Allowed& allowed) {
  if (!allowed.hasNumbers()) return "nan";
  const auto number = [&](int64_t rank) {
    return dtype.isFloat() ? fmt::to_string(floatAt(dtype, rank)) : fmt::to_string(wrapInteger(dtype, rank));
  };
  return number(allowed.low) + (allowed.low < allowed.high ? " to " + number(allowed.high) : "") +
         (allowed.nan ? " or nan" : "");
}

}  // namespace

Enclosure::Enclosure(const Sample& sample, Latitude latitude) {
  const Evaluator evaluator(sample, latitude);
  readsNanBits_ = evaluator.readsNanBits();
  for (const Node output : sample.program.root.sources()) {
    const Allowed all = Allowed::anything(output.dtype());
    for (const Allowed& element : outputs_.emplace_back(evaluator.of(output))) {
      if (element.isFirm()) {
        ++tightness_.firm;
      } else {
        ++(element.low == all.low && element.high == all.high ? tightness_.open : tightness_.bounded);
      }
    }
  }
}

std::optional<std::string> Enclosure::objection(std::span<const Array> outputs) const {
  for (size_t output = 0; output < outputs.size(); ++output) {
    const Array& array = outputs[output];
    for (int64_t i = 0; const Allowed& allowed : outputs_[output]) {
      const Allowed got = elementOf(array, i++);
      if (allowed.contains(got)) continue;
      return fmt::format("element {} of output {} is {}, and should be {}", i - 1, output,
                         textOf(array.dtype, got), textOf(array.dtype, allowed));
    }
  }
  return std::nullopt;
}

}  // namespace ks::fuzz
