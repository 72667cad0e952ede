// How reductions gather elements.
#include "eval/arithmetic/loops.h"
#include "ir/floats.h"

namespace ks::eval {
namespace {

template <typename T, typename F>
std::pair<Loop, Loop> loopsOf(F /*op*/) {
  using Total = std::conditional_t<std::same_as<T, float>, double, T>;
  const Loop lanewise = [](void* __restrict out, const Sources& in, size_t count) {
    auto* totals = static_cast<Total*>(out);
    const void* a = in[0];
    for (size_t i = 0; i < count; ++i) totals[i] = F{}(totals[i], Total{at<T>(a, i)});
  };
  const Loop serial = [](void* out, const Sources& in, size_t count) {
    Total total = at<Total>(out, 0);
    for (size_t i = 0; i < count; ++i) total = F{}(total, Total{at<T>(in[0], i)});
    *static_cast<Total*>(out) = total;
  };
  return {lanewise, serial};
}

template <typename T>
std::pair<Loop, Loop> typedLoops(Op op) {
  switch (op) {
    case Op::Add: return loopsOf<T>(kAdd);
    case Op::Mul: return loopsOf<T>(kMul);
    case Op::Max: return loopsOf<T>(kMax);
    case Op::Min: return loopsOf<T>(kMin);
    default: throw InternalError("a combiner is add, mul, max or min");
  }
}

}  // namespace

Cell identityCell(Op combiner, Scalar type) {
  const DType dtype{type};
  if (combiner == Op::Add || combiner == Op::Mul)
    return convert(combiner == Op::Mul ? 1 : 0, Scalar::I64, type);
  const bool lowest = combiner == Op::Max;
  if (dtype.isFloat()) return encodeFloat(type, lowest ? -highestFloat(type) : highestFloat(type));
  if (!dtype.isSigned()) return convert(lowest ? 0 : ~Cell{0}, Scalar::I64, type);
  const Cell signBit = Cell{1} << (dtype.bits() - 1);
  return lowest ? signBit : signBit - 1;
}

Combiner reduceCombiner(Op op, Scalar element) {
  const Scalar operand = workingType(element);
  const Scalar accumulator = operand == Scalar::F32 ? Scalar::F64 : operand;
  const auto [lanewise, serial] = withType(operand, [&]<typename T>(T) { return typedLoops<T>(op); });
  return {operand, accumulator, convert(identityCell(op, element), element, accumulator), lanewise, serial};
}

}  // namespace ks::eval
