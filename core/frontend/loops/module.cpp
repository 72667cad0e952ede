/// The module `kernelscope`, which files import as `ks`. python/kernelscope.py is its twin for Python.
#include "frontend/function.h"
#include "frontend/numpy/conversion.h"

namespace ks::frontend {
namespace {

/// The arguments are those of `range`, but the limits may be computed.
Value loopAxis(const Call& call, AxisKind kind) {
  const Value start = call.has("stop") ? call["start"] : Value(0);
  const Affine first = toIndex(start, "a limit of a loop");
  const Affine distance =
      checked(toIndex(call[call.has("stop") ? "stop" : "start"], "a limit of a loop") - first);
  const int64_t step = toInteger(call["step"], "the step");
  if (step == 0) refuse("the step cannot be 0");
  return LoopAxis{.kind = kind,
                  .count = ceilDivide(step > 0 ? distance : 0 - distance, std::abs(step)),
                  .start = first,
                  .step = step,
                  .startsAtData = plain(start).is<Tensor>()};
}

Value shared(const Call& call) {
  const Node zero = call.graph->integer(toDType(call["dtype"]), 0);
  return Tensor::array(asTensor(broadcastTo(zero, toExtents(call["shape"]))));
}

}  // namespace

void defineLoops(Library& library) {
  for (const auto& [name, kind] :
       {std::pair("loop", AxisKind::Loop), {"grid", AxisKind::Grid}, {"threads", AxisKind::Block}}) {
    library.define(std::string("kernelscope.") + name, "start stop? step=1",
                   [kind](const Call& call) { return loopAxis(call, kind); });
  }
  library.define("kernelscope.shared", "shape dtype", shared);
  library.defineConstant("builtins.ks", Imported{"kernelscope"});
}

}  // namespace ks::frontend
