/// Writes the instructions of one PTX kernel. It knows types and registers, and nothing of UOps.
#pragma once

#include <array>
#include <initializer_list>
#include <string>

#include "render/writer.h"

namespace ks::ptx {

enum class Type : uint8_t { Pred, B32, B64, S8, S16, S32, S64, U8, U16, U32, U64, F32, F64 };

std::string_view name(Type type);
/// The untyped type as wide as `type`'s register, which logic and left shifts work on.
Type bitsOf(Type type);

/// An operand: a register or an immediate.
struct Value {
  Type type = Type::Pred;
  std::string text;
  std::string note;  ///< How a person would write it. It ends up in a comment.

  [[nodiscard]] bool isRegister() const { return text.starts_with('%'); }
  /// The same bits as another type that lives in the same kind of register.
  [[nodiscard]] Value as(Type other) const;
};

Value integer(Type type, int64_t value);
Value real(Type type, double value);

enum class StateSpace : uint8_t { Param, Global, Local };

struct Address {
  StateSpace space = StateSpace::Global;
  std::string base;  ///< A 64-bit register or a variable.
  int32_t offset = 0;
};

/// The predicate that an instruction runs under. Without one it always runs.
using Guard = std::optional<Value>;

class Builder {
 public:
  /// The instructions from here on come from `node`, which may be none.
  void attributeTo(Node node) { body_.attributeTo(node); }

  /// Integers narrower than 32 bits get a 32-bit register.
  Value newRegister(Type type);
  Value inRegister(const Value& value) { return value.isRegister() ? value : copy(value); }
  Value copy(const Value& value) { return compute("mov", {value}); }
  /// Reads `%tid.x` or one of its kin.
  Value special(std::string_view name);

  /// `opcode.TYPE result, operands...`, where TYPE is that of the operands and of the new register.
  Value compute(std::string_view opcode, std::initializer_list<Value> operands);
  /// The same into an existing register.
  void assign(const Value& result, std::string_view opcode, std::initializer_list<Value> operands,
              const Guard& guard = {});
  /// `and`, `or`, `xor` and `not`, on integers or predicates.
  Value logic(std::string_view opcode, std::initializer_list<Value> operands);
  Value shiftLeft(const Value& value, const Value& count);
  Value shiftRight(const Value& value, const Value& count);
  /// `base + index * stride` in 64 bits.
  Value scaledAdd(const Value& base, const Value& index, int stride);
  Value compare(std::string_view relation, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& a, const Value& b);
  /// `rounding` is empty, or a modifier such as `.rn`.
  Value convert(Type to, const Value& value, std::string_view rounding = {});
  Value reinterpret(Type to, const Value& value);

  /// These access as many bytes as the value's type has.
  void load(const Value& result, const Address& address, const Guard& guard = {});
  void store(const Address& address, const Value& value, const Guard& guard = {});
  /// Declares an array in each thread's local memory, and returns its address.
  Value localArray(std::string_view symbol, Type element, int64_t count);

  void label(std::string_view label) { body_.line("{}:", label); }
  void branch(std::string_view label, const Guard& guard = {}) { write(guard, "bra", {word(label)}); }

  /// Appends the kernel's braces with its registers and instructions between them.
  void finish(CodeWriter& out) const;

 private:
  static Value word(std::string_view text) { return {.text = std::string(text)}; }
  Value produce(Type type, std::string_view opcode, std::initializer_list<Value> operands);
  void write(const Guard& guard, std::string_view opcode, std::initializer_list<Value> first,
             std::initializer_list<Value> rest = {});

  CodeWriter body_;
  std::array<int, 5> registerCounts_{};
};

}  // namespace ks::ptx
