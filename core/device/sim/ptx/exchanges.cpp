// The instructions by which the lanes of a warp see each other's registers. Their `active` lanes are all
// those that take part.
#include <fmt/format.h>

#include "device/sim/ptx/atomics.h"
#include "device/sim/ptx/opcode.h"

namespace ks::sim {
namespace {

enum class Mode : uint8_t { Up, Down, Butterfly, Index };

/// The lane that a shuffle reads, unless that is outside the segment or the clamp that `c` holds.
std::optional<int> sourceLane(Mode mode, int lane, Bits b, Bits c) {
  const int step = static_cast<int>(b & 31);
  const int segment = static_cast<int>(c >> 8 & 31);
  const int start = lane & segment;
  const int limit = start | (static_cast<int>(c & 31) & ~segment);
  const std::array candidates{lane - step, lane + step, lane ^ step, start | (step & ~segment)};
  const int source = candidates[static_cast<size_t>(mode)];
  return (mode == Mode::Up ? source >= limit : source <= limit) ? std::optional(source) : std::nullopt;
}

void shuffle(const Instruction& instruction, Lanes* registers, Mask active) {
  const auto [d, p, a, b, c, unused] = instruction.operands;
  const Lanes values = registers[a];
  forEachLane(active, [&](int lane) {
    const std::optional<int> source =
        sourceLane(static_cast<Mode>(instruction.variant), lane, registers[b][lane], registers[c][lane]);
    if (source && (active & maskOf(*source)) == 0) {
      throw Fault{instruction.line, fmt::format("lane {} reads lane {}, which takes no part", lane, *source)};
    }
    registers[d][lane] = values[source.value_or(lane)];
    registers[p][lane] = Bits{source.has_value()};
  });
}

void broadcast(const Instruction& instruction, Lanes* registers, Mask active, Bits value) {
  forEachLane(active, [&](int lane) { registers[instruction.operands[0]][lane] = value; });
}

/// The variant is the position of the mode in `decodeExchanges`.
void vote(const Instruction& instruction, Lanes* registers, Mask active) {
  Mask ayes = 0;
  forEachLane(active, [&](int lane) {
    const bool isSet = (registers[instruction.operands[1]][lane] & 1) != 0;
    if (isSet != instruction.negatesPredicate) ayes |= maskOf(lane);
  });
  const std::array<Bits, 4> results{ayes, ayes == active, ayes != 0, ayes == 0 || ayes == active};
  broadcast(instruction, registers, active, results[instruction.variant]);
}

void reduce(const Instruction& instruction, Lanes* registers, Mask active) {
  const Lanes& values = registers[instruction.operands[1]];
  Bits total = values[firstLane(active)];
  forEachLane(active & (active - 1), [&](int lane) { total = combine(instruction, total, values[lane]); });
  broadcast(instruction, registers, active, total);
}

void activeMask(const Instruction& instruction, Lanes* registers, Mask active) {
  broadcast(instruction, registers, active, active);
}

}  // namespace

std::optional<Form> decodeExchanges(Opcode opcode) {
  const bool isWord = opcode.hasTypes("bsu") && opcode.types().front().bits == 32;
  if (opcode.stem() == "activemask" && isWord) return Form{opcode.instruction(activeMask), "t="};
  if (!opcode.accept("sync")) return std::nullopt;
  const auto exchange = [&](Compute compute, std::optional<uint32_t> variant, std::string_view operands) {
    Form form{opcode.instruction(compute, variant.value_or(0)), operands};
    form.instruction.kind = Instruction::Kind::Exchange;
    return variant && opcode.done() ? std::optional(form) : std::nullopt;
  };
  if (opcode.name() == "shfl" && isWord) {
    return exchange(shuffle, opcode.choose({"up", "down", "bfly", "idx"}), "tq=tuuM");
  }
  if (opcode.name() == "redux" && isWord) return exchange(reduce, takeCombiner(opcode), "t=tM");
  if (opcode.name() != "vote") return std::nullopt;
  const std::optional<uint32_t> mode = opcode.choose({"ballot", "all", "any", "uni"});
  return (mode == 0 ? isWord : opcode.hasTypes("p")) ? exchange(vote, mode, "t=nM") : std::nullopt;
}

}  // namespace ks::sim
