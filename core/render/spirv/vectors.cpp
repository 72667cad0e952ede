#include "render/spirv/vectors.h"

namespace ks::spirv {
namespace {

using enum spv::Op;

bool isPacked(DType dtype) { return dtype.bits() < 32; }
int lanesInComponent(DType dtype) { return isPacked(dtype) ? 32 / dtype.bits() : 1; }
DType componentOf(DType dtype) { return isPacked(dtype) ? kU32 : dtype.element(); }

}  // namespace

Id Vectors::type(DType dtype) {
  if (!dtype.isVector()) return scalars_.type(dtype);
  const auto components = static_cast<uint32_t>(dtype.lanes / lanesInComponent(dtype));
  return builder_.type(OpTypeVector, {scalars_.type(componentOf(dtype)), components});
}

Value Vectors::zero(DType dtype) {
  return dtype.isVector() ? Value{builder_.constant(OpConstantNull, type(dtype)), dtype}
                          : scalars_.zero(dtype);
}

Value Vectors::lane(Value vector, int position) {
  const DType element = vector.dtype.element();
  const int together = lanesInComponent(element);
  const auto index = static_cast<uint32_t>(position / together);
  const Value component = scalars_.compute(OpCompositeExtract, componentOf(element), {vector.id, index});
  if (!isPacked(element)) return component;
  const Value shift = scalars_.integer(kU32, int64_t{position % together} * element.bits());
  const Value low = scalars_.compute(OpShiftRightLogical, kU32, {component.id, shift.id});
  return scalars_.cast(scalars_.cast(low, bitsOf(element)), element);
}

Value Vectors::packWord(std::span<const Value> lanes) {
  const int bits = lanes[0].dtype.bits();
  const auto widened = [&](Value lane) {
    return scalars_.cast(scalars_.cast(lane, bitsOf(lane.dtype)), kU32);
  };
  Value word = widened(lanes[0]);
  for (int64_t i = 1; i < std::ssize(lanes); ++i) {
    const Value moved = scalars_.compute(OpShiftLeftLogical, kU32,
                                         {widened(lanes[i]).id, scalars_.integer(kU32, i * bits).id});
    word = scalars_.compute(OpBitwiseOr, kU32, {word.id, moved.id});
  }
  return word;
}

Value Vectors::pack(std::span<const Value> lanes) {
  const DType dtype = lanes[0].dtype.withLanes(static_cast<int>(lanes.size()));
  const size_t together = lanesInComponent(dtype);
  Operands components;
  for (size_t first = 0; first < lanes.size(); first += together) {
    components.append((isPacked(dtype) ? packWord(lanes.subspan(first, together)) : lanes[first]).id);
  }
  if (scalars_.dialect() == Dialect::Shader) {
    return {builder_.compute(OpCompositeConstruct, type(dtype), components), dtype};
  }
  // OpenCL's drivers are used to what Clang writes, which is one insertion for each component.
  Value vector = zero(dtype);
  for (uint32_t index = 0; const Id component : components.words) {
    vector.id = builder_.compute(OpCompositeInsert, type(dtype), {component, vector.id, index++});
  }
  return vector;
}

}  // namespace ks::spirv
