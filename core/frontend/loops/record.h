/// What a nest of `ks.` loops does to memory, in the order of its text.
///
/// Its nodes are stand-ins. What they become depends on statements that follow them: two loops may merge,
/// a load may need a register to outlive a store, and a barrier matters only if there are threads.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace ks::frontend {

struct Statement {
  Node node;            ///< A memory's definition, a load, a store or a range.
  size_t position = 0;  ///< Rises from each statement to the next.
  Node fill;            ///< What a new memory holds, if anything.
  Node memory;          ///< What a load reads. Its own source only keeps it apart from other loads.
  Node gate;            ///< Whether a loop is reached.
  std::vector<Statement> body;
};

struct Record {
  std::vector<Statement> statements;
  std::unordered_map<Node, std::string> names;  ///< The user's, for memories and ranges.
  NodeId first = 0;                             ///< No stand-in is older.
};

/// The record as one launch.
Node buildKernel(Graph& graph, const Record& record, std::string_view name);

}  // namespace ks::frontend
