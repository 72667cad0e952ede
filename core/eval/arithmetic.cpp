// Picks an op's loop, and lets the narrow floats use those of f32.
#include "eval/arithmetic.h"

#include <algorithm>
#include <cstring>

#include "eval/arithmetic/loops.h"
#include "ir/floats.h"

namespace ks::eval {
namespace {

bool isNarrow(Scalar type) { return DType{type}.isNarrowFloat(); }

/// Calls `visit` with an unsigned zero as wide as `type`, for the ops that only move bits.
template <typename Visitor>
Function byWidth(Scalar type, Visitor visit) {
  switch (widthOf(type)) {
    case 1: return {visit(uint8_t{})};
    case 2: return {visit(uint16_t{})};
    case 4: return {visit(uint32_t{})};
    default: return {visit(uint64_t{})};
  }
}

Function copyFunction(Scalar type) {
  return byWidth(type, []<typename T>(T) -> Loop {
    return [](void* out, const Sources& in, size_t count) { std::memcpy(out, in[0], count * sizeof(T)); };
  });
}

Function whereFunction(Scalar type) {
  return byWidth(type, []<typename T>(T) {
    return ternary<T, bool>([](bool condition, T a, T b) { return condition ? a : b; });
  });
}

void widen(Scalar type, float* out, const std::byte* in, size_t count) {
  const size_t width = widthOf(type);
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, in + i * width, width);
    out[i] = static_cast<float>(decodeFloat(type, bits));
  }
}

template <typename Wide>
void narrow(Scalar type, std::byte* out, const void* in, size_t count) {
  const size_t width = widthOf(type);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits = encodeFloat(type, at<Wide>(in, i));
    std::memcpy(out + i * width, &bits, width);
  }
}

Function narrowing(Loop loop, Scalar source, size_t sourceCount, Scalar result) {
  ensure(loop != nullptr, "an elementwise op has a dtype that it is defined on");
  return {loop, source, result, static_cast<uint8_t>(isNarrow(source) ? sourceCount : 0), isNarrow(result)};
}

Cell call(const Function& function, std::span<const Cell> sources) {
  // Bytes, because a `Function` may not read a `Cell` as another type.
  alignas(Cell) std::array<std::byte, (1 + kMostSources) * sizeof(Cell)> bytes{};
  const auto cell = [&](size_t position) { return &bytes[position * sizeof(Cell)]; };
  std::memcpy(cell(1), sources.data(), sources.size_bytes());
  function(cell(0), {cell(1), cell(2), cell(3), cell(4)}, 1);
  Cell result = 0;
  std::memcpy(&result, cell(0), sizeof result);
  return result;
}

}  // namespace

void Function::throughF32(void* out, const Sources& in, size_t count) const {
  // Straight from f64, which would otherwise be rounded twice.
  if (source == Scalar::F64) return narrow<double>(result, static_cast<std::byte*>(out), in[0], count);
  constexpr size_t kBlock = 64;
  std::array<std::array<float, kBlock>, kMostSources> widened;
  std::array<float, kBlock> results;
  for (size_t start = 0; start < count; start += kBlock) {
    const size_t length = std::min(kBlock, count - start);
    const auto block = [&](size_t i) {
      return static_cast<const std::byte*>(in[i]) + start * widthOf(source);
    };
    Sources blocks{block(0)};
    for (size_t i = 0; i < sourcesToWiden; ++i) {
      widen(source, widened[i].data(), block(i), length);
      blocks[i] = widened[i].data();
    }
    std::byte* place = static_cast<std::byte*>(out) + start * widthOf(result);
    loop(narrows ? static_cast<void*>(results.data()) : place, blocks, length);
    if (narrows) narrow<float>(result, place, results.data(), length);
  }
}

Function functionOf(Op op, std::span<const Scalar> sources, Scalar result) {
  const Scalar source = sources.back();
  if (op == Op::Cast) return castFunction(source, result);
  if (op == Op::Bitcast) return copyFunction(source);
  if (op == Op::Where) return whereFunction(source);
  if (isPackedDot(op)) return {packedDotLoop(op, sources[0], sources[1])};
  const auto integer = info(op).typing == Typing::Word ? bitLoop : integerLoop;
  const Loop loop = DType{source}.isFloat() ? floatLoop(op, workingType(source)) : integer(op, source);
  return narrowing(loop, source, sources.size(), result);
}

Function castFunction(Scalar from, Scalar to) {
  if (from == to) return copyFunction(from);
  return narrowing(castLoop(workingType(from), workingType(to)), from, 1, to);
}

Function splatFunction(Scalar type) {
  return byWidth(type, []<typename T>(T) -> Loop {
    return [](void* out, const Sources& in, size_t count) {
      std::fill_n(static_cast<T*>(out), count, at<T>(in[0], 0));
    };
  });
}

Cell convert(Cell value, Scalar from, Scalar to) { return call(castFunction(from, to), {&value, 1}); }

Cell cellOf(Node constant) {
  const DType dtype = constant.dtype();
  return convert(static_cast<Cell>(constant.integer()), dtype.isFloat() ? Scalar::F64 : Scalar::I64,
                 dtype.scalar);
}

Cell compute(Node node, std::span<const Cell> sources) {
  std::array<Scalar, kMostSources> types{};
  for (size_t i = 0; i < node.size(); ++i) types[i] = node[i].dtype().scalar;
  return call(functionOf(node.op(), std::span(types).first(node.size()), node.dtype().scalar), sources);
}

}  // namespace ks::eval
