// Writes a PTX kernel without a graph: the dot product of signed and unsigned bytes.
//
//   ./dev build ptx_dot && build/examples/ptx_builder/ptx_dot sm_80
#include "render/ptx/builder/builder.h"

using namespace ks::ptx;

namespace {

constexpr uint32_t kBlockThreads = 128;
constexpr int kChunkBytes = 16;

/// Adds the dot product to `*total`. Launch a thread for each chunk of 16 bytes.
Builder dotProduct(const Architecture& architecture) {
  Builder k("dot", architecture);
  k.requireThreads(kBlockThreads);
  const Address a = k.pointer("a", StateSpace::ReadOnly);
  const Address b = k.pointer("b", StateSpace::ReadOnly);
  const Address total = k.pointer("total");
  const Value chunks = k.parameter("chunks", Type::U64);

  // One 128-bit load from each input. Past the end, a guarded load gives zeros.
  const Value block = k.special(Special::BlockId);
  const Value thread = k.convert(Type::U64, k.special(Special::ThreadId));
  const Value chunk = k.mad(block, u32(kBlockThreads), thread, Part::Wide);
  const Value inside = k.compare(Relation::Lt, chunk, chunks);
  const std::vector<Value> left = k.loadVector(Type::S32, 4, k.element(a, chunk, kChunkBytes), inside);
  const std::vector<Value> right = k.loadVector(Type::U32, 4, k.element(b, chunk, kChunkBytes), inside);

  // The operands' types make this dp4a.s32.u32.
  Value sum = s32(0);
  for (size_t word = 0; word < left.size(); ++word) sum = k.dp4a(left[word], right[word], sum);

  // Lane 0 gathers its warp's sum, so that only one thread in 32 needs an atomic.
  for (uint32_t distance = kWarpLanes / 2; distance > 0; distance /= 2) {
    sum = k.add(sum, k.shuffle(Shuffle::Down, sum, u32(distance)));
  }
  const Label done = k.newLabel("done");
  k.branch(done, k.compare(Relation::Ne, k.laneId(), u32(0)));
  k.atomic(Atomic::Add, total, sum);
  k.place(done);
  return k;
}

}  // namespace

int main(int argc, char** argv) {
  const ks::Result<ks::Code> code =
      findArchitecture(argc > 1 ? argv[1] : "sm_80").and_then([](const Architecture& architecture) {
        return makeModule(architecture, std::array{dotProduct(architecture)});
      });
  if (!code) {
    fmt::print(stderr, "{}", code.error().render());
    return 2;
  }
  fmt::print("{}", code->text);
}
