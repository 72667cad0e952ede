#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/format.h>

#include "device/sim/ptx_instructions.h"
#include "device/sim/ptx_tokens.h"

namespace ks::sim {
namespace {

/// What a register holds before it is written: not 0, which would hide the mistake.
constexpr uint64_t kUnwritten = 0xdeadbeef'deadbeef;
constexpr int64_t kMaxLocalBytes = 512 * 1024;
constexpr Type kU32{Type::Unsigned, 32};
constexpr Type kU64{Type::Unsigned, 64};

constexpr auto kSpecials = std::to_array<std::pair<std::string_view, Special>>({
    {"%tid.x", Special::ThreadId},
    {"%ntid.x", Special::BlockSize},
    {"%ctaid.x", Special::BlockId},
    {"%nctaid.x", Special::GridSize},
    {"%laneid", Special::LaneId},
});

/// Reads one `.entry`, from its name to its closing brace.
class KernelParser {
 public:
  explicit KernelParser(Tokens& tokens) : tokens_(tokens) {}

  Kernel parse() && {
    newSlot(0);  // Slot 0 stands for the operands that an instruction does not have.
    kernel_.name = tokens_.take();
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!kernel_.variables.empty()) tokens_.expect(",");
      tokens_.expect(".param");
      variable(StateSpace::Param);
    }
    if (tokens_.accept(".reqntid")) kernel_.requiredThreads = tokens_.integer();
    tokens_.expect("{");
    while (!tokens_.accept("}")) statement();
    for (const auto& [position, label] : branches_) {
      Instruction& branch = kernel_.instructions[position];
      if (!labels_.contains(label)) throw Fault{branch.line, fmt::format("there is no label {:?}", label)};
      branch.target = labels_[label];
    }
    return std::move(kernel_);
  }

 private:
  /// `.reg .b32 %r<3>` declares %r0, %r1 and %r2.
  struct Registers {
    Type type;
    uint64_t count = 0;
  };

  void statement() {
    if (tokens_.accept(".reg")) {
      registers();
    } else if (tokens_.accept(".local")) {
      variable(StateSpace::Local);
    } else if (tokens_.accept("@")) {
      const bool negated = tokens_.accept("!");
      const Slot guard = registerOperand(Type{}, false);
      Instruction& guarded = instruction(tokens_.take());
      guarded.guard = guard;
      guarded.guardNegated = negated;
    } else if (const std::string_view word = tokens_.take(); tokens_.accept(":")) {
      if (!labels_.emplace(word, kernel_.instructions.size()).second) declaredTwice(word);
      return;
    } else {
      instruction(word);
    }
    tokens_.expect(";");
  }

  [[noreturn]] void declaredTwice(std::string_view name) const {
    tokens_.refuse(fmt::format("{:?} is declared twice", name));
  }

  Type type() {
    const std::string_view word = tokens_.take();
    const std::optional<Type> type = word.starts_with('.') ? parseType(word.substr(1)) : std::nullopt;
    if (!type) tokens_.refuse(fmt::format("the simulator does not know the type {:?}", word));
    return *type;
  }

  void registers() {
    const Type declared = type();
    do {
      const std::string_view name = tokens_.take();
      if (tokens_.accept("<")) {
        if (!numbered_.emplace(name, Registers{declared, tokens_.integer()}).second) declaredTwice(name);
        tokens_.expect(">");
      } else if (!named_.emplace(name, declared).second) {
        declaredTwice(name);
      }
    } while (tokens_.accept(","));
  }

  void variable(StateSpace space) {
    if (tokens_.accept(".align")) tokens_.integer();  // Every region is aligned.
    const int64_t width = type().bits / 8;
    const std::string_view name = tokens_.take();
    uint64_t count = 1;
    if (space == StateSpace::Local && tokens_.accept("[")) {
      count = std::min<uint64_t>(tokens_.integer(), kMaxLocalBytes + 1);
      tokens_.expect("]");
    }
    const int64_t bytes = width * static_cast<int64_t>(count);
    if (space == StateSpace::Local) localBytes_ += bytes;
    if (localBytes_ > kMaxLocalBytes) tokens_.refuse("a thread has at most 512 KiB of local memory");
    if (!addresses_.emplace(name, regionAddress(kernel_.variables.size())).second) declaredTwice(name);
    kernel_.variables.push_back({std::string(name), space, bytes});
  }

  Instruction& instruction(std::string_view opcode) {
    std::optional<Form> form = decode(opcode);
    if (!form) tokens_.refuse(fmt::format("the simulator does not know {:?}", opcode));
    Instruction& instruction = kernel_.instructions.emplace_back(form->instruction);
    instruction.line = tokens_.line();
    for (size_t i = 0; i < form->operands.size(); ++i) {
      if (i > 0) tokens_.expect(",");
      instruction.operands[i] = operand(instruction, form->operands[i], i == 0);
    }
    return instruction;
  }

  /// `letter` is one of `Form::operands`.
  Slot operand(Instruction& instruction, char letter, bool isResult) {
    Type type = instruction.type;
    switch (letter) {
      case 'a': return address(instruction);
      case 'l': branches_.emplace_back(kernel_.instructions.size() - 1, tokens_.take()); return 0;
      case 'w': type.bits *= 2; break;
      case 'p': type = Type{}; break;
      case 'u': type = kU32; break;
      case 'S': type = instruction.sourceType; break;
      default: break;
    }
    const bool mayBeWider = (letter == 'T' || letter == 'S') && type.kind != Type::Float;
    return isResult ? registerOperand(type, mayBeWider) : source(type, mayBeWider);
  }

  Slot address(Instruction& instruction) {
    tokens_.expect("[");
    const Slot base = source(kU64, false);
    if (tokens_.accept("+")) instruction.offset = static_cast<int64_t>(tokens_.integer());
    tokens_.expect("]");
    return base;
  }

  Slot source(Type type, bool mayBeWider) {
    const std::string_view word = tokens_.peek();
    if (word == "-" || (!word.empty() && std::isdigit(static_cast<unsigned char>(word.front())) != 0)) {
      return constant(type.kind == Type::Float ? floatBits(type) : integer(type));
    }
    if (addresses_.contains(word) && type.bits == 64) return constant(addresses_[tokens_.take()]);
    const auto* special = std::ranges::find(kSpecials, word, &std::pair<std::string_view, Special>::first);
    if (special == kSpecials.end()) return registerOperand(type, mayBeWider);
    tokens_.take();
    return kernel_.specials.emplace_back(newSlot(0), special->second).first;
  }

  uint64_t integer(Type type) {
    const uint64_t value = tokens_.integer();
    return type.kind == Type::Pred ? uint64_t{value != 0} : value;
  }

  uint64_t floatBits(Type type) {
    const std::string_view word = tokens_.take();
    const std::string_view prefix = type.bits == 32 ? "0f" : "0d";
    const size_t digits = type.bits / 4;
    if (word.starts_with(prefix) && word.size() == prefix.size() + digits) {
      if (const auto bits = parseDigits(word.substr(prefix.size()), 16)) return *bits;
    }
    tokens_.refuse(fmt::format("write this float as {} and {} hexadecimal digits", prefix, digits));
  }

  std::optional<Type> declaredType(std::string_view name) const {
    if (const auto found = named_.find(name); found != named_.end()) return found->second;
    const size_t digits = name.find_last_not_of("0123456789") + 1;
    const auto found = numbered_.find(name.substr(0, digits));
    const std::optional<uint64_t> number = parseDigits(name.substr(digits), 10);
    if (found == numbered_.end() || !number || *number >= found->second.count) return std::nullopt;
    return found->second.type;
  }

  Slot registerOperand(Type type, bool mayBeWider) {
    const std::string_view name = tokens_.take();
    const std::optional<Type> declared = declaredType(name);
    if (!declared) tokens_.refuse(fmt::format("there is no register {:?}", name));
    const bool fits = declared->bits == type.bits || (mayBeWider && declared->bits > type.bits);
    const bool untyped = declared->kind == Type::Bits || type.kind == Type::Bits;
    if (!fits || (!untyped && (declared->kind == Type::Float) != (type.kind == Type::Float))) {
      tokens_.refuse(fmt::format("the register {:?} has the wrong type for this instruction", name));
    }
    if (!slots_.contains(name)) slots_[name] = newSlot(kUnwritten);
    return slots_[name];
  }

  Slot constant(uint64_t value) {
    if (!constants_.contains(value)) constants_[value] = newSlot(value);
    return constants_[value];
  }

  Slot newSlot(uint64_t value) {
    kernel_.initialValues.push_back(value);
    return static_cast<Slot>(kernel_.initialValues.size() - 1);
  }

  Tokens& tokens_;
  Kernel kernel_;
  std::map<std::string_view, Type> named_;
  std::map<std::string_view, Registers> numbered_;
  std::map<std::string_view, Slot> slots_;
  std::map<uint64_t, Slot> constants_;
  std::map<std::string_view, uint64_t> addresses_;
  std::map<std::string_view, size_t> labels_;
  std::vector<std::pair<size_t, std::string_view>> branches_;
  int64_t localBytes_ = 0;
};

}  // namespace

std::vector<Kernel> parsePtx(std::string_view text) {
  Tokens tokens(text);
  for (const std::string_view directive : {".version", ".target"}) {
    tokens.expect(directive);
    tokens.take();
  }
  tokens.expect(".address_size");
  tokens.expect("64");
  std::vector<Kernel> kernels;
  while (!tokens.peek().empty()) {
    tokens.accept(".visible");
    if (const std::string_view word = tokens.take(); word != ".entry") {
      tokens.refuse(fmt::format("the simulator does not know {:?}", word));
    }
    kernels.push_back(KernelParser(tokens).parse());
  }
  return kernels;
}

}  // namespace ks::sim
