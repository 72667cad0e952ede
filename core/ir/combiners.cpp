#include "ir/combiners.h"

#include "ir/build.h"

namespace ks {

std::vector<Node> identitiesOf(Op combiner, Nodes values) {
  // The highest position loses every tie, and an empty sum is 0.
  const Op first = combiner == Op::ArgMin ? Op::Min : Op::Max;
  const Op second = combiner == Op::Softmax ? Op::Add : Op::Min;
  std::vector<Node> identities;
  for (const Node value : values) {
    const Op ofPair = identities.size() % 2 == 0 ? first : second;
    identities.push_back(
        identityOf(value.graph(), combinesPairs(combiner) ? ofPair : combiner, value.dtype()));
  }
  return identities;
}

std::vector<Node> combine(Op combiner, Nodes a, Nodes b) {
  Graph& graph = a[0].graph();
  std::vector<Node> results;
  for (size_t i = 0; i < a.size(); ++i) {
    if (combinesPairs(combiner)) {
      const size_t first = i - i % 2;
      const Node pair = graph.make(combiner, kVoid, {a[first], a[first + 1], b[first], b[first + 1]});
      results.push_back(graph.make(Op::Pick, a[i].dtype(), {pair}, {static_cast<int64_t>(i % 2)}));
    } else {
      results.push_back(apply(combiner, {a[i], b[i]}));
    }
  }
  return results;
}

}  // namespace ks
