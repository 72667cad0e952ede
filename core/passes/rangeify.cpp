/// Turns shapes and movement into loops and index arithmetic.
///
/// First each producer becomes a named stage. Then every `index` of a tensor is pushed towards the
/// inputs, until it reads a stage or a param.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "ir/affine.h"
#include "ir/build.h"
#include "passes/passes.h"
#include "schedule/action.h"

namespace ks {
namespace {

/// Finds the producers of a graph, the values that a schedule may want to store, and makes their stages.
class Producers {
 public:
  explicit Producers(Node root) : root_(root) {
    for (const Node node : topologicalOrder(root)) {
      if (!node.is(Op::Label)) taken_.emplace(node.name());
      for (const Node source : node.sources()) noteReader(source, node);
    }
    for (size_t i = 0; i < root.size(); ++i) outputNames_.push_back(claim(fmt::format("out{}", i)));
  }

  /// The stage for `original`, whose sources are now those of `current`.
  Rewrite stage(Node original, Node current) {
    if (!isComputed(original)) return decline("it is only a view of something else");
    const Node reader = readers_.get(original).first;
    const bool oneReader = !readers_.get(original).several;
    if (oneReader && reader.is(Op::Label)) return decline("its label will be the stage");
    if (const auto output = std::ranges::find(root_.sources(), original); output != root_.sources().end()) {
      return makeStage(current, outputNames_[output - root_.sources().begin()], Space::Global);
    }
    if (isElementwise(original.op()) && oneReader && !isMovement(reader.op())) {
      return decline("it is part of its one reader's expression");
    }
    return makeStage(current, claim(baseName(original)), Space::Undecided);
  }

  /// The sink with a copy in the place of its first output that no kernel would write.
  Rewrite copyOutput(Node sink) {
    std::vector<Node> outputs(std::from_range, sink.sources());
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Node output = outputs[i];
      const bool written =
          output.is(Op::Stage) ? output.space() == Space::Global : memoryOf(output).is(Op::Buffer);
      if (written && !std::ranges::contains(Nodes(outputs).first(i), output)) continue;
      outputs[i] = makeStage(output, outputNames_[i], Space::Global);
      return sink.graph().copy(sink, outputs);
    }
    return decline("a kernel writes every output");
  }

 private:
  struct Readers {
    Node first;
    bool several = false;
  };

  void noteReader(Node source, Node reader) {
    Readers& readers = readers_[source];
    readers.several = readers.several || (readers.first && readers.first != reader);
    if (!readers.first) readers.first = reader;
  }

  /// Whether the node does work of its own, counting that of a source which it alone labels.
  [[nodiscard]] bool isComputed(Node node) const {
    while (node.is(Op::Label) && !readers_.get(node[0]).several) node = node[0];
    return node.shape() &&
           (isElementwise(node.op()) || node.is(Op::ReduceAxis) || node.is(Op::ScanAxis) || node.is(Op::Pad));
  }

  static std::string_view baseName(Node node) {
    if (node.is(Op::Label)) return node.name();
    if (node.is(Op::Pad)) return "padded";
    if (node.is(Op::ScanAxis)) return "running";
    if (!node.is(Op::ReduceAxis)) return info(node.op()).name;
    if (node.combiner() == Op::Add) return node[0].is(Op::Mul) ? "dot" : "sum";
    return node.combiner() == Op::Mul ? "prod" : info(node.combiner()).name;
  }

  std::string claim(std::string_view base) {
    std::string name(base);
    int& count = counts_.try_emplace(name, 1).first->second;
    while (!taken_.insert(name).second) name = fmt::format("{}_{}", base, ++count);
    return name;
  }

  /// The counter of one axis. An axis of length 1 needs no loop.
  Node counter(std::string_view stage, std::string_view letters, size_t axis, Node extent) {
    if (extent.asInteger() == 1) return extent.graph().index(0);
    return extent.graph().range(claim(axisName(stage, letters, axis)), extent);
  }

  static std::vector<Node> rangesAmong(std::vector<Node> counters) {
    std::erase_if(counters, [](Node node) { return !node.is(Op::Range); });
    return counters;
  }

  Node makeStage(Node tensor, const std::string& name, Space space) {
    Graph& graph = tensor.graph();
    while (tensor.is(Op::Label)) tensor = tensor[0];
    std::vector<Node> at;
    for (const Node extent : tensor.shape().sources())
      at.push_back(counter(name, kValueAxes, at.size(), extent));
    StageParts parts;
    parts.shape = tensor.shape();
    parts.at = graph.tuple(at);
    parts.gate = graph.boolean(true);
    parts.loops = rangesAmong(at);
    if (tensor.is(Op::ReduceAxis)) {
      parts.value = reduction(tensor, name, at);
    } else if (tensor.is(Op::ScanAxis)) {
      parts.value = indexInto(tensor[0], at);
      if (const Node along = at[tensor[1].integer()]; along.is(Op::Range)) {
        parts.value = graph.make(Op::Scan, tensor.dtype(), {parts.value, along}, tensor.arg());
        std::erase(parts.loops, along);
        parts.loops.push_back(along);  // Innermost, so that one running value is enough.
      }
    } else {
      parts.value = indexInto(tensor, at);
    }
    return parts.make(name, space);
  }

  Node reduction(Node tensor, std::string_view name, std::vector<Node> indices) {
    std::vector<Node> counters;
    for (const Node axis : tensor[1].sources()) {
      counters.push_back(counter(name, kReducedAxes, counters.size(), tensor[0].shape()[axis.integer()]));
      indices.insert(indices.begin() + axis.integer(), counters.back());
    }
    Graph& graph = tensor.graph();
    const Node element = indexInto(tensor[0], indices);
    const std::vector<Node> ranges = rangesAmong(counters);
    if (!ranges.empty())
      return graph.make(Op::Reduce, tensor.dtype(), joined({element}, ranges), tensor.arg());
    // Even a sum of one element starts from 0, which makes 0 of -0.
    return apply(tensor.combiner(), {identityOf(graph, tensor.combiner(), tensor.dtype()), element});
  }

  Node root_;
  NodeMap<Readers> readers_;
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, int> counts_;
  std::vector<std::string> outputNames_;
};

Nodes indicesOf(Node index) { return index.sources().subspan(1); }

Node indexAt(Node tensor, const std::vector<Affine>& indices) {
  std::vector<Node> nodes;
  for (const Affine& index : indices) nodes.push_back(index.node(tensor.graph()));
  return indexInto(tensor, nodes);
}

Rewrite indexElementwise(Node index) {
  const Node tensor = index[0];
  if (!isElementwise(tensor.op())) return decline("the tensor is not an elementwise op");
  std::vector<Node> operands;
  for (const Node operand : tensor.sources()) {
    operands.push_back(operand.shape() ? indexInto(operand, indicesOf(index)) : operand);
  }
  return index.graph().copy(tensor, operands);
}

Rewrite indexReshape(Node index) {
  const Node x = index[0][0];
  const Nodes from = x.shape().sources();
  const Nodes to = index[0].shape().sources();
  std::vector<Affine> indices(from.size());
  if (elementCount(x.shape()) == 0) return indexAt(x, indices);

  // Cut both shapes into runs of axes with equal products. Only within a run is there any division.
  size_t next = 0;
  for (size_t first = 0, last = 0; first < from.size(); first = last) {
    Affine fromCount = from[last++];
    Affine toCount = 1;
    Affine position = 0;
    while (fromCount != toCount && (next < to.size() || last < from.size())) {
      const bool toIsBehind = toCount.bounds().lo <= fromCount.bounds().lo;
      if (next < to.size() && (toIsBehind || last == from.size())) {
        toCount = toCount * to[next];
        position = position * to[next] + indicesOf(index)[next];
        ++next;
      } else {
        fromCount = fromCount * from[last++];
      }
    }
    for (size_t axis = last - 1; axis > first; --axis) {
      indices[axis] = remainder(position, from[axis]);
      position = floorDivide(position, from[axis]);
    }
    indices[first] = position;
  }
  return indexAt(x, indices);
}

Rewrite indexPermute(Node index) {
  const Node axes = index[0][1];
  std::vector<Node> indices(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) indices[axes[i].integer()] = indicesOf(index)[i];
  return indexInto(index[0][0], indices);
}

Rewrite indexExpand(Node index) {
  const Node x = index[0][0];
  if (!x.shape()) return x;
  std::vector<Node> indices(std::from_range, indicesOf(index));
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    if (x.shape()[axis].asInteger() == 1) indices[axis] = index.graph().index(0);
  }
  return indexInto(x, indices);
}

Rewrite indexPad(Node index) {
  Graph& graph = index.graph();
  const Node pad = index[0];
  std::vector<Affine> indices;
  Node inside;
  const auto require = [&](const Affine& low, const Affine& high) {
    if (provesAtMost(low + 1, high)) return;
    const Node holds = apply(Op::Lt, {low.node(graph), high.node(graph)});
    inside = inside ? apply(Op::And, {inside, holds}) : holds;
  };
  for (size_t axis = 0; axis < pad.shape().size(); ++axis) {
    indices.push_back(Affine(indicesOf(index)[axis]) - pad[2][axis]);
    require(-1, indices.back());
    require(indices.back(), pad[0].shape()[axis]);
  }
  const Node element = indexAt(pad[0], indices);
  return inside ? where(inside, element, pad[3]) : element;
}

Rewrite indexShrink(Node index) {
  const Node slice = index[0];
  std::vector<Affine> indices;
  for (size_t axis = 0; axis < slice.shape().size(); ++axis) {
    indices.push_back(Affine(indicesOf(index)[axis]) * slice[3][axis] + slice[2][axis]);
  }
  return indexAt(slice[0], indices);
}

Rewrite indexFlip(Node index) {
  const Node flip = index[0];
  std::vector<Affine> indices(std::from_range, indicesOf(index));
  for (const Node axis : flip[1].sources()) {
    indices[axis.integer()] = Affine(flip.shape()[axis.integer()]) - 1 - indices[axis.integer()];
  }
  return indexAt(flip[0], indices);
}

Rewrite indexWindow(Node index) {
  const Node window = index[0];
  size_t next = window[0].shape().size();
  std::vector<Affine> indices(std::from_range, indicesOf(index).first(next));
  for (const Node axis : window[2].sources()) {
    indices[axis.integer()] = indices[axis.integer()] + indicesOf(index)[next++];
  }
  return indexAt(window[0], indices);
}

Rewrite indexArange(Node index) { return cast(index[1], index.dtype().scalar); }
Rewrite indexLabel(Node index) { return indexInto(index[0][0], indicesOf(index)); }

/// The rule that moves an `index` through one kind of tensor op.
Rule through(Op op, const char* comment, Rewrite (*push)(Node)) {
  const auto apply = [op, push](Node index, const Settings&) {
    return index[0].is(op) ? push(index) : decline("it reads another kind of tensor");
  };
  return {.name = fmt::format("index_{}", info(op).name),
          .comment = comment,
          .ops = {Op::Index},
          .apply = apply,
          .required = true};
}

}  // namespace

std::vector<Rule> rangeifyRules() {
  return {
      {.name = "stage_producer",
       .comment = "A value that has a name, a reduction or several readers becomes a loop nest of its own.",
       .required = true},
      {.name = "copy_output",
       .comment = "An output that is only a view needs a kernel to copy it.",
       .required = true},
      {.name = "index_elementwise",
       .comment = "An element of an elementwise op is that op on its operands' elements.",
       .ops = {Op::Index},
       .apply = always(indexElementwise),
       .required = true},
      through(Op::Reshape, "A reshape keeps an element's row-major position.", indexReshape),
      through(Op::Permute, "A transpose moves no data: it swaps the indices.", indexPermute),
      through(Op::Expand, "Along a broadcast axis, every index reads element 0.", indexExpand),
      through(Op::Pad, "Padding is a choice between the shifted element and the fill.", indexPad),
      through(Op::Shrink, "A slice scales and shifts the indices.", indexShrink),
      through(Op::Flip, "A flipped axis counts from its end.", indexFlip),
      through(Op::Window, "The place in a window is added to the place of the window.", indexWindow),
      through(Op::Arange, "Element i of an arange is i.", indexArange),
      through(Op::Label, "A view needs no name of its own.", indexLabel),
  };
}

Result<> rangeify(Rewriter& rewriter) {
  Producers producers(rewriter.root());
  rewriter.offerEach(rewriter.rule("stage_producer"),
                     [&](Node original, Node current) { return producers.stage(original, current); });
  for (Node before; before != rewriter.root();) {
    before = rewriter.root();
    rewriter.offerEach(rewriter.rule("copy_output"), [&](Node, Node current) {
      return current.is(Op::Sink) ? producers.copyOutput(current) : decline("it is not the sink");
    });
  }
  return rewriter.sweep(rewriter.rulesOf({"rangeify"}), Direction::Down);
}

}  // namespace ks
