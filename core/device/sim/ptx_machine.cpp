#include "device/sim/ptx_machine.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include <fmt/format.h>

namespace ks::sim {
namespace {

static_assert(std::endian::native == std::endian::little, "a load copies bytes into the low end of a lane");

constexpr std::byte kUnwrittenByte{0xab};

/// Memory with a name. Local memory holds one copy for each lane, `bytes` apart.
struct Region {
  std::string_view name;
  StateSpace space;
  std::byte* data;
  int64_t bytes;
};

std::string_view name(StateSpace space) {
  constexpr auto kNames = std::to_array<std::string_view>({"parameter", "global", "local"});
  return kNames[static_cast<size_t>(space)];
}

/// 32 threads of a block, with their registers and their local memory.
class Warp {
 public:
  /// `regions` are those of the launch. The local ones get their data here.
  Warp(const Kernel& kernel, std::vector<Region> regions, Grid grid, int64_t block, int64_t firstThread)
      : kernel_(kernel), regions_(std::move(regions)), block_(block), firstThread_(firstThread) {
    for (Region& region : regions_) {
      if (region.space != StateSpace::Local) continue;
      region.data = locals_.emplace_back(region.bytes * kWarpSize, kUnwrittenByte).data();
    }
    registers_.resize(kernel.initialValues.size());
    for (size_t slot = 0; slot < registers_.size(); ++slot) registers_[slot].fill(kernel.initialValues[slot]);
    for (const auto& [slot, special] : kernel.specials) {
      for (int lane = 0; lane < kWarpSize; ++lane) registers_[slot][lane] = valueOf(special, grid, lane);
    }
    const int64_t threads = std::min<int64_t>(grid.blockThreads - firstThread, kWarpSize);
    waiting_[0] = static_cast<Mask>((uint64_t{1} << threads) - 1);
  }

  /// The lanes that are furthest behind go first, so those that parted at a branch meet again.
  void run() {
    while (!waiting_.empty()) {
      const auto [position, lanes] = *waiting_.begin();
      waiting_.erase(waiting_.begin());
      runTogether(position, lanes);
    }
  }

 private:
  int64_t valueOf(Special special, Grid grid, int lane) const {
    switch (special) {
      case Special::ThreadId: return firstThread_ + lane;
      case Special::BlockSize: return grid.blockThreads;
      case Special::BlockId: return block_;
      case Special::GridSize: return grid.blocks;
      case Special::LaneId: break;
    }
    return lane;
  }

  /// Runs until these lanes part, end, or catch up with others.
  void runTogether(size_t position, Mask lanes) {
    const size_t stop = waiting_.empty() ? kernel_.instructions.size() : waiting_.begin()->first;
    while (position < stop && lanes != 0) {
      const Instruction& instruction = kernel_.instructions[position++];
      const Mask active = guarded(instruction, lanes);
      switch (instruction.kind) {
        case Instruction::Kind::Compute: instruction.compute(instruction, registers_.data(), active); break;
        case Instruction::Kind::Load:
        case Instruction::Kind::Store: access(instruction, active); break;
        case Instruction::Kind::Exit: lanes &= ~active; break;
        case Instruction::Kind::Branch:
          if (active == lanes) {
            position = instruction.target;
          } else if (active != 0) {
            wait(instruction.target, active);
            wait(position, lanes & ~active);
            return;
          }
      }
    }
    wait(position, lanes);
  }

  void wait(size_t position, Mask lanes) {
    if (lanes != 0 && position < kernel_.instructions.size()) waiting_[position] |= lanes;
  }

  Mask guarded(const Instruction& instruction, Mask lanes) const {
    if (!instruction.guard) return lanes;
    Mask set = 0;
    for (int lane = 0; lane < kWarpSize; ++lane)
      set |= Mask(registers_[*instruction.guard][lane] & 1) << lane;
    return lanes & (instruction.guardNegated ? ~set : set);
  }

  void access(const Instruction& instruction, Mask active) {
    const bool loads = instruction.kind == Instruction::Kind::Load;
    Lanes& values = registers_[instruction.operands[loads ? 0 : 1]];
    const Lanes& bases = registers_[instruction.operands[loads ? 1 : 0]];
    const size_t width = instruction.type.bits / 8;
    for (; active != 0; active &= active - 1) {
      const int lane = std::countr_zero(active);
      std::byte* place = resolve(instruction, bases[lane] + instruction.offset, lane);
      if (loads) {
        std::memcpy(&values[lane], place, width);
        values[lane] = instruction.type.extend(values[lane]);
      } else {
        std::memcpy(place, &values[lane], width);
      }
    }
  }

  std::byte* resolve(const Instruction& instruction, uint64_t address, int lane) const {
    // The nearest region, so that a small negative offset is reported as one.
    const uint64_t nearest = ((address + regionAddress(0) / 2) >> kRegionBits) - 1;
    if (nearest >= regions_.size() || regions_[nearest].space != instruction.space) {
      report(instruction, lane,
             fmt::format("address {:#x}, which is not in {} memory", address, name(instruction.space)));
    }
    const Region& region = regions_[nearest];
    const auto offset = static_cast<int64_t>(address - regionAddress(nearest));
    const int width = instruction.type.bits / 8;
    if (offset < 0 || offset + width > region.bytes) {
      report(
          instruction, lane,
          fmt::format("byte {} of '{}', out of bounds: it has {} bytes", offset, region.name, region.bytes));
    }
    if ((offset & (width - 1)) != 0) {
      report(instruction, lane, fmt::format("byte {} of '{}', which is misaligned", offset, region.name));
    }
    return region.data + offset + (region.space == StateSpace::Local ? lane * region.bytes : 0);
  }

  [[noreturn]] void report(const Instruction& instruction, int lane, std::string_view where) const {
    throw Fault{instruction.line,
                fmt::format("thread {} of block {} {} {} bits at {}", firstThread_ + lane, block_,
                            instruction.kind == Instruction::Kind::Load ? "reads" : "writes",
                            instruction.type.bits, where)};
  }

  const Kernel& kernel_;
  std::vector<Region> regions_;
  int64_t block_;
  int64_t firstThread_;
  std::vector<std::vector<std::byte>> locals_;
  std::vector<Lanes> registers_;
  std::map<size_t, Mask> waiting_;  ///< The lanes that have not ended, by their next instruction.
};

}  // namespace

void runKernel(const Kernel& kernel, Grid grid, std::span<const GlobalBuffer> buffers,
               std::span<const int64_t> integers) {
  std::vector<uint64_t> arguments;
  for (size_t i = 0; i < buffers.size(); ++i) arguments.push_back(regionAddress(kernel.variables.size() + i));
  arguments.append_range(integers);

  std::vector<Region> regions;
  for (const Variable& variable : kernel.variables) {
    const bool isParameter = variable.space == StateSpace::Param;
    std::byte* data = isParameter ? reinterpret_cast<std::byte*>(&arguments.at(regions.size())) : nullptr;
    regions.push_back({variable.name, variable.space, data, variable.bytes});
  }
  for (const GlobalBuffer& buffer : buffers) {
    regions.push_back({buffer.name, StateSpace::Global, buffer.bytes.data(), std::ssize(buffer.bytes)});
  }
  for (int64_t block = 0; block < grid.blocks; ++block) {
    for (int64_t thread = 0; thread < grid.blockThreads; thread += kWarpSize) {
      Warp(kernel, regions, grid, block, thread).run();
    }
  }
}

}  // namespace ks::sim
