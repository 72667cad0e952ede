#include "render/contract.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "ir/build.h"
#include "ir/walk.h"

namespace ks {
namespace {

/// Why a node cannot be rendered, and the pass that would have dealt with it, if there is one.
struct Obstacle {
  std::string_view reason;
  std::string_view pass;
};

std::optional<Obstacle> rangeObstacle(const LinearKernel& kernel, Node range, const Target& target) {
  const AxisKind kind = range.axisKind();
  if (isLane(kind)) return Obstacle{"its iterations are still lanes", "expand"};
  if (!isParallel(kind)) return std::nullopt;
  if (kind == AxisKind::Thread && target.isGpu()) return Obstacle{"a GPU has no thread axis", "schedule"};
  if (kind != AxisKind::Thread && !target.isGpu()) {
    return Obstacle{"a CPU has no grid or block axis", "schedule"};
  }
  if (range != kernel.tasks && !isInWorkgroup(kind)) {
    return Obstacle{"a kernel has at most one thread or grid axis"};
  }
  if (isInWorkgroup(kind) && !range[0].asInteger()) return Obstacle{"a block's extent must be constant"};
  const auto isRuntimeValue = [](Node node) { return node.is(Op::Range) || node.is(Op::Load); };
  if (std::ranges::any_of(topologicalOrder(range[0]), isRuntimeValue)) {
    return Obstacle{"the extent of a parallel axis must be known before the launch"};
  }
  return std::nullopt;
}

std::optional<Obstacle> obstacle(const LinearKernel& kernel, Node node, const Target& target) {
  const auto isVector = [](Node value) { return value.dtype().isVector(); };
  if (target.isGpu() && (isVector(node) || std::ranges::any_of(node.sources(), isVector))) {
    return Obstacle{"nothing is a vector on a GPU", "devectorize"};
  }
  if (node.shape()) return Obstacle{"it is still a tensor", "rangeify"};
  switch (node.op()) {
    case Op::Range: return rangeObstacle(kernel, node, target);
    case Op::Load:
    case Op::Store:
      if (isVector(node[1])) return Obstacle{"its offset is a vector", "devectorize"};
      return std::nullopt;
    case Op::CopyAsync:
    case Op::Wait:
    case Op::Barrier: return Obstacle{"this renderer has no workgroup memory"};
    case Op::Index: return Obstacle{"it reads a tensor, not memory", "bufferize"};
    case Op::Horizontal: return Obstacle{"it is not in single steps yet", "devectorize"};
    case Op::Pick:
    case Op::Reduce:
    case Op::Scan: return Obstacle{"it has no accumulator yet", "accumulate"};
    case Op::Max:
    case Op::Min:
      if (node.dtype().isInteger()) return std::nullopt;
      [[fallthrough]];
    case Op::Exp:
    case Op::Log:
    case Op::Tanh:
    case Op::IDiv:
    case Op::Mod: return Obstacle{"the target has no such instruction", "decompose"};
    default: return std::nullopt;
  }
}

/// Nothing waits at the end of a parallel loop, so what it writes is only complete in the next kernel.
Result<> checkNoReadAfterParallelLoop(const LinearKernel& kernel) {
  std::unordered_set<Node> writtenInside;
  int depth = 0;
  const auto isParallelRange = [](Node node) { return node.is(Op::Range) && isParallel(node.axisKind()); };
  for (const Node node : kernel.order) {
    if (isParallelRange(node)) ++depth;
    depth -= static_cast<int>(std::ranges::count_if(node.loops(), isParallelRange));
    if (node.is(Op::Store) && depth > 0) writtenInside.insert(memoryOf(node[0]));
    if (node.is(Op::Load) && depth == 0 && writtenInside.contains(memoryOf(node[0]))) {
      return cannotRender(kernel, node, "it reads what a parallel loop of the same kernel writes",
                          "read it in a later kernel, or make the loop an ordinary one");
    }
  }
  return {};
}

}  // namespace

Result<> checkRenderable(const Program& program, const Target& target) {
  if (program.nextPass != "render") {
    return fail(fmt::format("cannot render '{}' before it is lowered to the end", program.name));
  }
  for (const LinearKernel& kernel : program.kernels) {
    for (const Node node : kernel.order) {
      const std::optional<Obstacle> found = obstacle(kernel, node, target);
      if (!found) continue;
      const std::string hint = fmt::format("start the lowering at the pass '{}' or before", found->pass);
      return cannotRender(kernel, node, found->reason, found->pass.empty() ? "" : hint);
    }
    KS_TRY(checkNoReadAfterParallelLoop(kernel));
  }
  return {};
}

std::unexpected<Diagnostic> cannotRender(const LinearKernel& kernel, Node node, std::string_view reason,
                                         std::string hint) {
  std::string what(info(node.op()).name);
  if (!node.name().empty()) {
    what += fmt::format(" '{}'", node.name());
  } else if (!node.dtype().isVoid()) {
    what += " of " + node.dtype().name();
  }
  return fail(fmt::format("cannot render the {} in kernel '{}': {}", what, kernel.kernel.name(), reason),
              std::move(hint));
}

}  // namespace ks
