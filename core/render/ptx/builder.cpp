#include "render/ptx/builder.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "ir/diagnostic.h"

namespace ks::ptx {
namespace {

/// A kind of register, named as NVIDIA's compiler names it.
struct Bank {
  std::string_view prefix;
  Type type;
};

constexpr auto kBanks = std::to_array<Bank>(
    {{"%p", Type::Pred}, {"%r", Type::B32}, {"%rd", Type::B64}, {"%f", Type::F32}, {"%fd", Type::F64}});

Type registerType(Type type) { return type == Type::F32 || type == Type::F64 ? type : bitsOf(type); }

size_t bankOf(Type type) {
  return std::ranges::find(kBanks, registerType(type), &Bank::type) - kBanks.begin();
}

std::string typed(std::string_view opcode, Type type) { return fmt::format("{}.{}", opcode, name(type)); }

std::string access(std::string_view opcode, const Address& address, Type type) {
  constexpr auto kSpaces = std::to_array<std::string_view>({"param", "global", "local"});
  return fmt::format("{}.{}.{}", opcode, kSpaces[static_cast<size_t>(address.space)], name(type));
}

std::string bracketed(const Address& address) {
  if (address.offset == 0) return fmt::format("[{}]", address.base);
  return fmt::format("[{}+{}]", address.base, address.offset);
}

void ensureAll(Type type, std::initializer_list<Value> operands) {
  ensure(std::ranges::all_of(operands, [&](const Value& operand) { return operand.type == type; }),
         "the operands of a PTX instruction have its type");
}

}  // namespace

std::string_view name(Type type) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"pred", "b32", "b64", "s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64", "f32", "f64"});
  return kNames[static_cast<size_t>(type)];
}

Type bitsOf(Type type) {
  using enum Type;
  if (type == Pred) return Pred;
  return type == B64 || type == S64 || type == U64 || type == F64 ? B64 : B32;
}

Value Value::as(Type other) const {
  ensure(registerType(type) == registerType(other), "a PTX value stays in its kind of register");
  return {other, text, note};
}

Value integer(Type type, int64_t value) {
  return {type, type == Type::U64 ? fmt::to_string(static_cast<uint64_t>(value)) : fmt::to_string(value)};
}

Value real(Type type, double value) {
  if (type == Type::F64) {
    return {type, fmt::format("0d{:016X}", std::bit_cast<uint64_t>(value)), fmt::to_string(value)};
  }
  const auto narrow = static_cast<float>(value);
  return {type, fmt::format("0f{:08X}", std::bit_cast<uint32_t>(narrow)), fmt::to_string(narrow)};
}

Value Builder::newRegister(Type type) {
  const size_t bank = bankOf(type);
  return {type, fmt::format("{}{}", kBanks[bank].prefix, registerCounts_[bank]++)};
}

Value Builder::special(std::string_view name) { return produce(Type::U32, "mov.u32", {word(name)}); }

Value Builder::compute(std::string_view opcode, std::initializer_list<Value> operands) {
  Value result = newRegister(operands.begin()->type);
  assign(result, opcode, operands);
  return result;
}

void Builder::assign(const Value& result, std::string_view opcode, std::initializer_list<Value> operands,
                     const Guard& guard) {
  ensureAll(result.type, operands);
  write(guard, typed(opcode, result.type), {result}, operands);
}

Value Builder::logic(std::string_view opcode, std::initializer_list<Value> operands) {
  const Type type = operands.begin()->type;
  ensureAll(type, operands);
  return produce(type, typed(opcode, bitsOf(type)), operands);
}

Value Builder::shiftLeft(const Value& value, const Value& count) {
  ensureAll(Type::U32, {count});
  return produce(value.type, typed("shl", bitsOf(value.type)), {value, count});
}

Value Builder::shiftRight(const Value& value, const Value& count) {
  ensureAll(Type::U32, {count});
  return produce(value.type, typed("shr", value.type), {value, count});
}

Value Builder::scaledAdd(const Value& base, const Value& index, int stride) {
  const std::string opcode = typed(bitsOf(index.type) == Type::B64 ? "mad.lo" : "mad.wide", index.type);
  return produce(base.type, opcode, {index, integer(index.type, stride), base});
}

Value Builder::compare(std::string_view relation, const Value& a, const Value& b) {
  ensureAll(a.type, {b});
  return produce(Type::Pred, fmt::format("setp.{}.{}", relation, name(a.type)), {a, b});
}

Value Builder::select(const Value& condition, const Value& a, const Value& b) {
  ensureAll(a.type, {b});
  if (a.type != Type::Pred) return produce(a.type, typed("selp", a.type), {a, b, inRegister(condition)});
  Value result = copy(b);  // There is no selp.pred.
  assign(result, "mov", {a}, condition);
  return result;
}

Value Builder::convert(Type to, const Value& value, std::string_view rounding) {
  return produce(to, fmt::format("cvt{}.{}.{}", rounding, name(to), name(value.type)), {value});
}

Value Builder::reinterpret(Type to, const Value& value) {
  ensure(bitsOf(to) == bitsOf(value.type), "reinterpreting keeps the width");
  return produce(to, typed("mov", bitsOf(to)), {inRegister(value)});
}

void Builder::load(const Value& result, const Address& address, const Guard& guard) {
  write(guard, access("ld", address, result.type), {result, word(bracketed(address))});
}

void Builder::store(const Address& address, const Value& value, const Guard& guard) {
  write(guard, access("st", address, value.type), {word(bracketed(address)), value});
}

Value Builder::localArray(std::string_view symbol, Type element, int64_t count) {
  body_.line("  .local .{} {}[{}];", name(element), symbol, count);
  return produce(Type::U64, "mov.u64", {word(symbol)});
}

void Builder::finish(CodeWriter& out) const {
  out.line("{{");
  for (size_t bank = 0; bank < kBanks.size(); ++bank) {
    if (registerCounts_[bank] == 0) continue;
    out.line("  .reg .{} {}<{}>;", name(kBanks[bank].type), kBanks[bank].prefix, registerCounts_[bank]);
  }
  out.append(body_);
  out.line("  ret;\n}}");
}

Value Builder::produce(Type type, std::string_view opcode, std::initializer_list<Value> operands) {
  Value result = newRegister(type);
  write({}, opcode, {result}, operands);
  return result;
}

void Builder::write(const Guard& guard, std::string_view opcode, std::initializer_list<Value> first,
                    std::initializer_list<Value> rest) {
  std::vector<std::string_view> texts;
  std::vector<std::string_view> notes;
  for (const auto& operands : {first, rest}) {
    for (const Value& operand : operands) {
      texts.push_back(operand.text);
      if (!operand.note.empty()) notes.push_back(operand.note);
    }
  }
  const std::string prefix = guard ? fmt::format("@{} ", inRegister(*guard).text) : "";
  body_.line("  {}{} {};{}{}", prefix, opcode, fmt::join(texts, ", "), notes.empty() ? "" : "  // ",
             fmt::join(notes, ", "));
}

}  // namespace ks::ptx
