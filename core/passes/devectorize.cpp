/// Keeps the vectors that the target has, and takes the others apart.

#include "ir/build.h"
#include "passes/passes.h"

namespace ks {
namespace {

bool hasVectors(const Settings& settings) { return settings.target->vectorBytes > 0; }

/// The dtype that a load or a store moves.
DType movedBy(Node access) { return access.is(Op::Load) ? access.dtype() : access[2].dtype(); }

/// Lanes that lie next to each other in memory are one access.
Rewrite mergeAccess(Node access, const Settings& settings) {
  if (!hasVectors(settings)) return decline("the target has no vectors");
  const Node offset = access[1];
  if (!offset.is(Op::Ramp) || offset[1].asInteger() != 1)
    return decline("the lanes are not next to each other in memory");
  std::vector<Node> sources(std::from_range, access.sources());
  sources[1] = offset[0];
  return access.graph().copy(access, sources);
}

/// `node` for one lane of its sources. Those that are not vectors are shared.
Node oneLane(Node node, int position) {
  std::vector<Node> sources;
  for (const Node source : node.sources()) sources.push_back(lane(source, position));
  return node.graph().copy(node, sources, node.dtype().element());
}

Rewrite splitAccess(Node access, const Settings& settings) {
  const int lanes = movedBy(access).lanes;
  if (lanes == 1 || (hasVectors(settings) && !access[1].dtype().isVector()))
    return decline("the target can do it at once");
  Graph& graph = access.graph();
  std::vector<Node> sources(std::from_range, access.sources());
  const DType offsetType = access[1].dtype();
  if (!offsetType.isVector()) {
    sources[1] = graph.make(Op::Ramp, offsetType.withLanes(lanes), {access[1], graph.integer(offsetType, 1)});
  }
  const Node scattered = graph.copy(access, sources);
  std::vector<Node> parts;
  for (int i = 0; i < lanes; ++i) parts.push_back(oneLane(scattered, i));
  return graph.make(access.is(Op::Load) ? Op::Vectorize : Op::Group, access.dtype(), parts);
}

Rewrite halveVector(Node horizontal) {
  const Node vector = horizontal[0];
  const int lanes = vector.dtype().lanes;
  if (lanes % 2 != 0) return decline("an odd number of lanes has no halves");
  const auto half = [&](int first) {
    std::vector<Node> parts;
    for (int i = first; i < first + lanes / 2; ++i) parts.push_back(lane(vector, i));
    return lanes == 2 ? parts[0]
                      : vector.graph().make(Op::Vectorize, vector.dtype().withLanes(lanes / 2), parts);
  };
  const Node lower = half(0);
  const Node combined = apply(horizontal.combiner(), {lower, half(lanes / 2)});
  return lanes == 2 ? combined : vector.graph().copy(horizontal, {&combined, 1});
}

Rewrite extractLane(Node gep, const Settings& settings) {
  Graph& graph = gep.graph();
  const Node vector = gep[0];
  const int position = static_cast<int>(gep.integer());
  switch (vector.op()) {
    case Op::Const: return graph.make(Op::Const, gep.dtype(), {}, vector.arg());
    case Op::Splat: return vector[0];
    case Op::Vectorize: return vector[position];
    case Op::Ramp: {
      const DType dtype = gep.dtype();
      if (const auto stride = vector[1].asInteger())
        return vector[0] + graph.integer(dtype, *stride * position);
      return vector[0] + vector[1] * graph.integer(dtype, position);
    }
    default: break;
  }
  // An address is needed in a scalar register anyway, so it is best computed there.
  if (isElementwise(vector.op()) && (!hasVectors(settings) || gep.dtype().isIndex()))
    return oneLane(vector, position);
  return decline("the vector is computed as a whole");
}

}  // namespace

std::vector<Rule> devectorizeRules() {
  constexpr auto kExact = Exactness::Exact;
  constexpr bool kRequired = true;
  return {
      {"merge_loads", "Lanes that lie next to each other are one vector load.", {Op::Load}, mergeAccess},
      {"merge_stores", "Lanes that lie next to each other are one vector store.", {Op::Store}, mergeAccess},
      {"split_load", "Any other vector is loaded lane by lane.", {Op::Load}, splitAccess, kExact, kRequired},
      {"split_store",
       "Any other vector is stored lane by lane.",
       {Op::Store},
       splitAccess,
       kExact,
       kRequired},
      {"halve_vector",
       "Lanes are combined by folding the vector's upper half into its lower half.",
       {Op::Horizontal},
       always(halveVector),
       kExact,
       kRequired},
      {"extract_lane",
       "One lane of a vector, from the scalars that the vector is made of.",
       {Op::Gep},
       extractLane,
       kExact,
       kRequired},
  };
}

Result<> devectorize(Rewriter& rewriter) {
  return rewriter.sweep(rewriter.rulesOf({"devectorize", "simplify"}));
}

}  // namespace ks
