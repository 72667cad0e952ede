#include "render/llvm/function.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/ranges.h>

#include "ir/build.h"

namespace ks::llvm_ir {
namespace {

/// For the names that nearly every line has, where reading a format would take most of the time.
std::string concatenate(std::initializer_list<std::string_view> parts) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::string text(size, ' ');
  for (char* end = text.data(); const std::string_view part : parts) end = std::ranges::copy(part, end).out;
  return text;
}

Value inEveryLane(DType dtype, std::string scalar) {
  if (!dtype.isVector()) return {dtype, std::move(scalar)};
  return {dtype, fmt::format("splat ({} {})", typeName(dtype.element()), scalar)};
}

}  // namespace

std::string typeName(DType dtype) {
  if (dtype.isVector()) return withLanesOf(dtype, typeName(dtype.element()));
  if (heldType(dtype).isFloat()) return dtype == kF32 ? "float" : "double";
  return mangledName(dtype);
}

std::string mangledName(DType dtype) {
  if (dtype.isVector())
    return concatenate({"v", fmt::format_int(dtype.lanes).c_str(), mangledName(dtype.element())});
  return (heldType(dtype).isFloat() ? 'f' : 'i') + std::to_string(dtype.isBool() ? 1 : dtype.bits());
}

std::string withLanesOf(DType dtype, std::string_view scalar) {
  if (!dtype.isVector()) return std::string(scalar);
  return concatenate({"<", fmt::format_int(dtype.lanes).c_str(), " x ", scalar, ">"});
}

std::string format_as(const Value& value) { return concatenate({typeName(value.dtype), " ", value.text}); }

Value integerConstant(DType dtype, int64_t value) {
  if (dtype.isBool()) return inEveryLane(dtype, value != 0 ? "true" : "false");
  const int unused = 64 - dtype.bits();  // LLVM's integers have no sign, and are written as if they had.
  return inEveryLane(dtype, std::to_string(value << unused >> unused));
}

Value realConstant(DType dtype, double value) {
  // Also a float is written as the double that equals it, and a decimal must have a point.
  if (std::isfinite(value)) return inEveryLane(dtype, fmt::format("{:#}", value));
  return inEveryLane(dtype, fmt::format("0x{:016X}", std::bit_cast<uint64_t>(value)));
}

Value zero(DType dtype) {
  return heldType(dtype).isFloat() ? realConstant(dtype, 0) : integerConstant(dtype, 0);
}

Value constant(Node node) {
  if (heldType(node.dtype()).isFloat()) return realConstant(node.dtype(), node.real());
  return integerConstant(node.dtype(), static_cast<int64_t>(constantBits(node)));
}

void Function::begin(Node node, std::string_view stem) {
  writer_.attributeTo(node);
  stem_ = symbols_.claim(stem);
  roles_.clear();
}

std::string Function::fresh(std::string_view role) {
  // No symbol has a dot in it, so these names never meet those of another node.
  const auto uses = std::ranges::count(roles_, role);
  roles_.emplace_back(role);
  if (uses > 0) return fmt::format("{}.{}{}", stem_, role, uses);
  return role.empty() ? stem_ : concatenate({stem_, ".", role});
}

Value Function::operator[](Node node) const {
  if (node.is(Op::Const)) return constant(node);
  Value value{node.dtype(), values_.get(memoryOf(node))};
  ensure(!value.text.empty(), "a linear order has every value before its uses");
  return value;
}

Value Function::emitFormatted(std::string_view role, DType dtype, fmt::string_view format,
                              fmt::format_args args) {
  Value result{dtype, concatenate({"%", fresh(role)})};
  fmt::memory_buffer instruction;
  fmt::vformat_to(fmt::appender(instruction), format, args);
  writer_.line("  {} = {}", result.text, std::string_view(instruction.data(), instruction.size()));
  return result;
}

Value Function::binary(std::string_view role, std::string_view instruction, const Value& a, const Value& b) {
  return emit(role, a.dtype, "{} {}, {}", instruction, a, b.text);
}

Value Function::compare(std::string_view role, std::string_view predicate, const Value& a, const Value& b) {
  return emit(role, a.dtype.withScalar(Scalar::Bool), "{} {} {}, {}", a.dtype.isFloat() ? "fcmp" : "icmp",
              predicate, a, b.text);
}

Value Function::convert(std::string_view role, std::string_view instruction, const Value& x, Scalar scalar) {
  const DType dtype = x.dtype.withScalar(scalar);
  return emit(role, dtype, "{} {} to {}", instruction, x, typeName(dtype));
}

Value Function::select(std::string_view role, const Value& condition, const Value& a, const Value& b) {
  return emit(role, a.dtype, "select {}, {}, {}", condition, a, b);
}

Value Function::shuffle(std::string_view role, const Value& a, const Value& b, std::span<const int> lanes) {
  const int count = static_cast<int>(lanes.size());
  return emit(role, a.dtype.withLanes(count), "shufflevector {}, {}, <{} x i32> <i32 {}>", a, b, count,
              fmt::join(lanes, ", i32 "));
}

Value Function::intrinsic(std::string_view role, std::string_view name, DType dtype,
                          std::vector<Value> arguments) {
  const std::string callee =
      concatenate({typeName(dtype), " @llvm.", name, ".", mangledName(arguments[0].dtype)});
  std::string types;
  for (const Value& argument : arguments)
    types.append(types.empty() ? "" : ", ").append(typeName(argument.dtype));
  declare(concatenate({callee, "(", types, ")"}));
  return emit(role, dtype, "call {}({})", callee, fmt::join(arguments, ", "));
}

void Function::startBlock(std::string label) {
  writer_.line("{}:", label);
  block_ = std::move(label);
}

void Function::jump(std::string_view label) { writer_.line("  br label %{}", label); }

void Function::branch(const Value& condition, std::string_view ifTrue, std::string_view ifFalse) {
  writer_.line("  br {}, label %{}, label %{}", condition, ifTrue, ifFalse);
}

}  // namespace ks::llvm_ir
