#include "lab/verify/instance.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "ir/build.h"
#include "ir/floats.h"
#include "ir/verify.h"

namespace ks::verifier {
namespace {

using Kind = Pattern::Part::Kind;
using enum Scalar;

/// The familiar ones come first, so that a counterexample is in one of those if it can be.
constexpr std::array kScalars{F32, I32, U32, Bool, Index, F64,  I64,    U64,
                              I8,  U8,  I16, U16,  F16,   BF16, F8E4M3, F8E5M2};
constexpr int kLanesOfAnExtract = 4;
constexpr int64_t kMostCases = int64_t{1} << 20;

/// Gives each part a dtype, from the root down. It calls `choose` wherever an op leaves a choice.
DTypes assign(const Pattern& pattern, int lanes, const std::function<Scalar()>& choose) {
  const auto parts = pattern.parts();
  DTypes dtypes(parts.size());
  const auto fill = [&](size_t part, DType dtype) {
    const Op op = parts[part].op;
    if (dtype.isVoid())
      dtype.scalar = isComparison(op)
                         ? Bool
                         : parts[part].scalar.or_else([&] { return std::optional(choose()); }).value();
    dtypes[part] = dtype;
  };
  fill(0, kVoid.withLanes(lanes));
  for (size_t part = 0; part < parts.size(); ++part) {
    const Op op = parts[part].op;
    const std::vector<size_t>& sources = parts[part].sources;
    for (size_t i = 0; i < sources.size(); ++i) {
      DType dtype = dtypes[part];
      if (op == Op::Cast || op == Op::Bitcast || (isPackedDot(op) && i < 2)) dtype.scalar = Void;
      if (isComparison(op)) dtype = i == 0 ? dtype.withScalar(Void) : dtypes[sources[0]];
      if (op == Op::Where && i == 0) dtype.scalar = Bool;
      if (op == Op::Splat || op == Op::Ramp || (op == Op::Insert && i == 2)) dtype.lanes = 1;
      if (op == Op::Extract && i == 0) dtype.lanes = kLanesOfAnExtract;
      if ((op == Op::Extract || op == Op::Insert) && i == 1) dtype = kVoid;
      fill(sources[i], dtype);
    }
  }
  return dtypes;
}

std::string callText(Op op, std::span<const std::string> arguments) {
  return fmt::format("{}({})", info(op).name, fmt::join(arguments.first(info(op).minSources), ", "));
}

const std::array<std::string, eval::kMostSources> kVariables{"a", "b", "c", "d"};

std::string nestedForm(std::span<const Op> ops, int depth, Values& values) {
  std::array<std::string, eval::kMostSources> arguments;
  for (std::string& argument : arguments)
    argument =
        depth > 1 && values.below(2) == 0 ? nestedForm(ops, depth - 1, values) : values.anyOf(kVariables);
  return callText(values.anyOf(ops), arguments);
}

}  // namespace

Bench::Bench() {
  Graph& graph = *graph_;
  loop_ = graph.range(
      "case", graph.make(Op::DefineVar, kIndex, {graph.index(1), graph.index(kMostCases)}, {0, kCases}));
}

std::optional<Instance> Bench::build(const Pattern& pattern, const DTypes& dtypes,
                                     std::span<const Leaf> leaves) {
  const auto parts = pattern.parts();
  Instance instance;
  language::Match& nodes = instance.match;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].kind != Kind::Anything) continue;
    const auto named = std::ranges::find(pattern.variables(), i, &language::Variables::value_type::second);
    const std::string name = named != pattern.variables().end() ? named->first : "_";
    instance.variables.push_back(variable(name, i, dtypes[i], leaves.empty() ? Leaf{} : leaves[i]));
    nodes[i] = instance.variables.back().node;
  }
  for (size_t i = parts.size(); i-- > 0;) {
    const Pattern::Part& part = parts[i];
    if (part.kind == Kind::Repeat) nodes[i] = nodes[part.first];
    if (part.kind == Kind::Number) {
      const std::optional<int64_t> number = part.number->exactlyIn(dtypes[i]);
      if (!number) return std::nullopt;
      nodes[i] = graph_->make(Op::Const, dtypes[i], {}, {*number});
    }
    if (part.kind == Kind::Call) {
      std::vector<Node> sources;
      for (const size_t source : part.sources) sources.push_back(nodes[source]);
      if (!checkNode(part.op, dtypes[i], sources)) return std::nullopt;
      nodes[i] = graph_->make(part.op, dtypes[i], sources);
    }
    if (nodes[i].dtype() != dtypes[i] || !part.fits(nodes[i], nodes)) return std::nullopt;
  }
  return instance;
}

Variable Bench::variable(std::string name, size_t part, DType dtype, const Leaf& leaf) {
  Graph& graph = *graph_;
  if (leaf.kind == Leaf::Kind::Constant) {
    const Node constant = dtype.isFloat() ? graph.real(dtype, decodeFloat(dtype.scalar, leaf.value))
                                          : graph.integer(dtype, static_cast<int64_t>(leaf.value));
    return {std::move(name), part, leaf, constant};
  }
  // A clamp gives a node its bounds. It works on i64, since a u64 that may be huge has none.
  const DType loaded = leaf.kind == Leaf::Kind::Free ? dtype : dtype.withScalar(I64);
  const Node input = memory(Op::Param, loaded, fmt::format("in{}.{}", part, loaded.name()));
  Node node = graph.make(Op::Load, loaded, {input, offset(dtype)});
  if (leaf.kind == Leaf::Kind::Bounded) {
    node = apply(Op::Max, {node, graph.integer(loaded, leaf.bounds.lo)});
    node = cast(apply(Op::Min, {node, graph.integer(loaded, leaf.bounds.hi)}), dtype.scalar);
  }
  return {std::move(name), part, leaf, node, input};
}

Program Bench::storing(Nodes values) const {
  Graph& graph = *graph_;
  std::vector<Node> stores;
  for (const Node value : values) {
    const Node buffer = memory(Op::Buffer, value.dtype(), fmt::format("out{}", stores.size()));
    stores.push_back(graph.make(Op::Store, kVoid, {buffer, offset(value.dtype()), value}));
  }
  const Node end = graph.make(Op::End, kVoid, {graph.make(Op::Group, kVoid, stores), loop_});
  std::vector<Node> outputs;
  for (const Node store : stores) outputs.push_back(graph.make(Op::After, store[0].dtype(), {store[0], end}));
  return {.name = "rule", .graph = graph_, .root = graph.make(Op::Sink, kVoid, outputs)};
}

Node Bench::memory(Op op, DType dtype, const std::string& name) const {
  const Node shape = graph_->tuple(std::array{loop_[0], graph_->index(dtype.lanes)});
  return graph_->make(op, dtype.element(), {shape}, {0, name});
}

Node Bench::offset(DType dtype) const {
  return dtype.isVector() ? loop_ * graph_->index(dtype.lanes) : loop_;
}

std::vector<DTypes> typingsOf(const Pattern& pattern, int lanes, Values& values) {
  constexpr size_t kMostTried = kScalars.size() * kScalars.size() * kScalars.size();
  size_t count = 1;
  assign(pattern, lanes, [&] {
    count = std::min(count * kScalars.size(), kMostTried + 1);
    return F32;
  });
  Bench scratch;
  std::vector<DTypes> typings;
  for (size_t attempt = 0; attempt < std::min(count, kMostTried); ++attempt) {
    size_t digits = attempt;
    const auto counted = [&] {
      return kScalars[std::exchange(digits, digits / kScalars.size()) % kScalars.size()];
    };
    // Most patterns with many choices need several of them to agree.
    const std::array few{values.anyOf(kScalars), values.anyOf(kScalars), values.anyOf(kScalars)};
    DTypes dtypes =
        assign(pattern, lanes, [&] { return count <= kMostTried ? counted() : values.anyOf(few); });
    if (scratch.build(pattern, dtypes)) typings.push_back(std::move(dtypes));
  }
  return typings;
}

std::vector<std::string> formsFor(const Rule& rule, Values& values) {
  constexpr int kNestedForms = 24;
  constexpr size_t kMostOpsToNest = 8;
  std::vector<std::string> forms;
  for (const Op op : rule.ops) forms.push_back(callText(op, kVariables));
  // A required rule takes a node whatever its sources are. Another may look for its own ops among them.
  for (int i = 0; i < kNestedForms && !rule.required && rule.ops.size() <= kMostOpsToNest; ++i) {
    std::string form = nestedForm(rule.ops, 3, values);
    if (!std::ranges::contains(forms, form)) forms.push_back(std::move(form));
  }
  return forms;
}

}  // namespace ks::verifier
