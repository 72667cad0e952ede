/// What makes parts a node, and nodes a program. docs/architecture.md gives the reasons.
#pragma once

#include <optional>

#include "ir/diagnostic.h"
#include "ir/node.h"

namespace ks {

/// Says why these parts are not a node. What it accepts is safe for `Graph::make`. It makes no nodes.
/// Of shapes with run-time sizes, a movement op is refused only where it is provably wrong.
Result<> checkNode(Op op, DType dtype, Nodes sources, const Arg& arg = {});

struct Fault {
  Node node;
  Diagnostic diagnostic;
};

/// The first node beneath `root` that is ill formed, or that breaks an invariant of the whole graph.
std::optional<Fault> findFault(Node root);

/// The same as a message, which names the node.
Result<> verify(Node root);

}  // namespace ks
