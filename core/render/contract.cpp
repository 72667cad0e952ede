#include "render/contract.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include <fmt/format.h>

#include "ir/build.h"
#include "ir/walk.h"
#include "render/workgroup.h"

namespace ks {
namespace {

/// Why a node cannot be rendered, and the pass that would have dealt with it, if there is one.
struct Obstacle {
  std::string reason;
  std::string_view pass;
};

bool isVector(Node value) { return value.dtype().isVector(); }

std::optional<Obstacle> workgroupRangeObstacle(Node range, const Target& target) {
  if (!range[0].asInteger()) return Obstacle{"a block's extent must be constant"};
  if (range.axisKind() != AxisKind::Warp) return std::nullopt;
  if (target.warpThreads == 0) return Obstacle{fmt::format("{} has no warps of one size", target.name)};
  if (range[0].integer() == target.warpThreads) return std::nullopt;
  return Obstacle{fmt::format("a warp of {} has {} lanes", target.name, target.warpThreads)};
}

std::optional<Obstacle> rangeObstacle(const LinearKernel& kernel, Node range, const Target& target) {
  const AxisKind kind = range.axisKind();
  if (isLane(kind)) return Obstacle{"its iterations are still lanes", "expand"};
  if (!isParallel(kind)) return std::nullopt;
  if (kind == AxisKind::Thread && target.isGpu()) return Obstacle{"a GPU has no thread axis", "schedule"};
  if (kind != AxisKind::Thread && !target.isGpu()) {
    return Obstacle{"a CPU has no grid or block axis", "schedule"};
  }
  if (isInWorkgroup(kind)) return workgroupRangeObstacle(range, target);
  if (range != kernel.tasks) return Obstacle{"a kernel has at most one thread or grid axis"};
  const auto isRuntimeValue = [](Node node) { return node.is(Op::Range) || node.is(Op::Load); };
  if (std::ranges::any_of(topologicalOrder(range[0]), isRuntimeValue)) {
    return Obstacle{"the extent of a parallel axis must be known before the launch"};
  }
  return std::nullopt;
}

std::optional<Obstacle> gpuAccessObstacle(Node access) {
  if (isVector(access[1])) return Obstacle{"its offset is a vector", "devectorize"};
  if (const Node gate = gateOf(access); gate && isVector(gate)) {
    return Obstacle{"its gate is a vector", "devectorize"};
  }
  const DType moved = access.is(Op::Load) ? access.dtype() : access[2].dtype();
  const int bytes = moved.bytes() * moved.lanes;
  if (!moved.isVector() || bytes == 8 || bytes == 16) return std::nullopt;
  return Obstacle{"a GPU moves vectors of 8 or 16 bytes only", "devectorize"};
}

std::optional<Obstacle> copyObstacle(Node copy, const Target& target) {
  if (!target.hasAsyncCopy) return Obstacle{fmt::format("{} has no asynchronous copies", target.name)};
  const Node load = copy[2];
  const int bytes = load.dtype().bytes() * load.dtype().lanes;
  if (bytes != 4 && bytes != 8 && bytes != 16) return Obstacle{"it must move 4, 8 or 16 bytes"};
  const auto isScattered = [](Node access) {
    return isVector(access[1]) || (gateOf(access) && isVector(gateOf(access)));
  };
  if (isScattered(copy) || isScattered(load)) return Obstacle{"its offsets and gates must be scalars"};
  return std::nullopt;
}

/// A GPU has vectors only on their way to and from memory.
std::optional<Obstacle> gpuVectorObstacle(Node node) {
  if (node.is(Op::Load) || node.is(Op::Store)) return gpuAccessObstacle(node);
  if (node.is(Op::Vectorize) || node.is(Op::CopyAsync) || (node.is(Op::Gep) && node[0].is(Op::Load))) {
    return std::nullopt;
  }
  if (!isVector(node) && std::ranges::none_of(node.sources(), isVector)) return std::nullopt;
  return Obstacle{"a GPU's arithmetic is scalar", "devectorize"};
}

bool isWarpReduce(Node reduce) {
  return reduce.loops().size() == 1 && reduce[1].axisKind() == AxisKind::Warp && !reduce[0].is(Op::Tuple);
}

std::optional<Obstacle> obstacle(const LinearKernel& kernel, Node node, const Target& target) {
  if (node.shape()) return Obstacle{"it is still a tensor", "rangeify"};
  if (auto found = target.isGpu() ? gpuVectorObstacle(node) : std::nullopt) return found;
  switch (node.op()) {
    case Op::Range: return rangeObstacle(kernel, node, target);
    case Op::Load:
    case Op::Store:
      if (isVector(node[1])) return Obstacle{"its offset is a vector", "devectorize"};
      return std::nullopt;
    case Op::CopyAsync: return copyObstacle(node, target);
    case Op::Wait:
    case Op::Barrier:
      if (target.isGpu()) return std::nullopt;
      return Obstacle{"a CPU has no workgroups", "schedule"};
    case Op::Index: return Obstacle{"it reads a tensor, not memory", "bufferize"};
    case Op::Horizontal: return Obstacle{"it is not in single steps yet", "devectorize"};
    case Op::Reduce:
      if (isWarpReduce(node)) return std::nullopt;
      [[fallthrough]];
    case Op::Pick:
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

/// Nothing waits at the end of a parallel loop. What it writes is complete in the next kernel or, within a
/// workgroup, after a barrier. A thread's own memory never holds what the other iterations wrote.
Result<> checkNoReadAfterParallelLoop(const LinearKernel& kernel, AxisKind kind) {
  const auto isOfKind = [&](Node node) { return node.is(Op::Range) && node.axisKind() == kind; };
  std::unordered_set<Node> unfinished;
  int64_t depth = 0;
  for (const Node node : kernel.order) {
    depth += (isOfKind(node) ? 1 : 0) - std::ranges::count_if(node.loops(), isOfKind);
    if (isWrite(node.op()) && depth > 0) unfinished.insert(memoryOf(node[0]));
    if (node.is(Op::Barrier) && isInWorkgroup(kind)) std::erase_if(unfinished, std::not_fn(isPrivate));
    if (!node.is(Op::Load) || depth > 0 || !unfinished.contains(memoryOf(node[0]))) continue;
    return cannotRender(kernel, node, "it reads what a parallel loop of the same kernel writes",
                        isInWorkgroup(kind) ? "write it to shared memory, and read it after a barrier"
                                            : "read it in a later kernel, or make the loop an ordinary one");
  }
  return {};
}

Result<> checkKernel(const LinearKernel& kernel, const Target& target) {
  for (const Node node : kernel.order) {
    const std::optional<Obstacle> found = obstacle(kernel, node, target);
    if (!found) continue;
    const std::string hint = fmt::format("start the lowering at the pass '{}' or before", found->pass);
    return cannotRender(kernel, node, found->reason, found->pass.empty() ? "" : hint);
  }
  if (target.isGpu()) {
    KS_TRY(checkWorkgroup(kernel, target));
  } else if (!kernel.shared.empty()) {
    return cannotRender(kernel, kernel.shared[0], "a CPU has no shared memory", "use a define_local");
  }
  for (const AxisKind kind : {AxisKind::Thread, AxisKind::Grid, AxisKind::Block, AxisKind::Warp}) {
    KS_TRY(checkNoReadAfterParallelLoop(kernel, kind));
  }
  return {};
}

}  // namespace

Result<> checkRenderable(const Program& program, const Target& target) {
  if (program.nextPass != "render") {
    return fail(fmt::format("cannot render '{}' before it is lowered to the end", program.name));
  }
  for (const LinearKernel& kernel : program.kernels) KS_TRY(checkKernel(kernel, target));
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
