/// The bit operations, `mul_hi` and the packed dot products, for the targets that lack them.

#include "passes/decompose/formula.h"
#include "passes/decompose/groups.h"

namespace ks::formula {
namespace {

constexpr int kRegisterBits = 32;

bool hasInstruction(Node node, const Target& target) {
  if (target.isGpu()) return target.family == Family::Ptx && node.dtype().bits() >= kRegisterBits;
  return node.is(Op::Popcount) || node.is(Op::Clz) || node.is(Op::BitReverse) || node.is(Op::MulHi);
}

/// `Rule::apply` for a formula that is only needed where the target has no instruction.
auto unlessNative(Rewrite (*formula)(Node)) {
  return [formula](Node node, const Settings& settings) -> Rewrite {
    if (hasInstruction(node, *settings.target)) return decline("the target has an instruction for it");
    return formula(node);
  };
}

Rewrite widenToRegister(Node node) {
  const int width = node.dtype().bits();
  if (width >= kRegisterBits) return decline("it is as wide as a register");
  const Scalar narrow = node.dtype().scalar;
  if (node.is(Op::MulHi))
    return cast(cast(node[0], Scalar::I32) * cast(node[1], Scalar::I32) >> width, narrow);
  const Node wide = make(node.op(), {cast(asUnsigned(node[0]), Scalar::U32)});
  if (node.is(Op::Popcount)) return cast(wide, narrow);
  const int added = kRegisterBits - width;
  return cast(node.is(Op::Clz) ? wide - added : wide >> added, narrow);
}

/// The lower `width` bits of every group of twice as many: 0x5555..., 0x3333..., 0x0f0f..., and so on.
uint64_t lowerHalves(int width) { return ~uint64_t{0} / ((uint64_t{1} << width) + 1); }

Rewrite countInParallel(Node node) {
  Node x = asUnsigned(node[0]);
  x = x - (x >> 1 & lowerHalves(1));
  x = (x & lowerHalves(2)) + (x >> 2 & lowerHalves(2));
  x = (x + (x >> 4)) & lowerHalves(4);
  constexpr uint64_t kOneInEachByte = ~uint64_t{0} / 0xff;  // The product's top byte is the sum of all bytes.
  return bitsLike(node, x * kOneInEachByte >> (node.dtype().bits() - 8));
}

Rewrite countBySmearing(Node node) {
  Node x = asUnsigned(node[0]);
  for (int distance = 1; distance < node.dtype().bits(); distance *= 2) x = x | x >> distance;
  return bitsLike(node, make(Op::Popcount, {~x}));
}

Rewrite reverseBySwaps(Node node) {
  Node x = asUnsigned(node[0]);
  for (int width = 1; width < node.dtype().bits(); width *= 2) {
    x = (x >> width & lowerHalves(width)) | (x & lowerHalves(width)) << width;
  }
  return bitsLike(node, x);
}

Rewrite findByCounting(Node node) {
  const int top = node.dtype().bits() - 1;
  const Node x = node.dtype().isSigned() ? node[0] ^ node[0] >> top : node[0];
  return top - make(Op::Clz, {x});
}

Rewrite multiplyHalves(Node node) {
  const int half = node.dtype().bits() / 2;
  const auto low = [&](Node x) { return x & lowerHalves(half); };
  const Node a = asUnsigned(node[0]);
  const Node b = asUnsigned(node[1]);
  const Node first = (a >> half) * low(b) + (low(a) * low(b) >> half);
  const Node second = low(a) * (b >> half) + low(first);
  const Node high = bitsLike(node, (a >> half) * (b >> half) + (first >> half) + (second >> half));
  if (node.dtype().isUnsigned()) return high;
  // Read without its sign, a negative factor is 2^width too large.
  return high - select(node[0] < 0, node[1], 0) - select(node[1] < 0, node[0], 0);
}

Node lowByte(Node count) { return count & 0xff; }
Node lowOnes(Node length) { return ~(-1 << lowByte(length)); }

Rewrite extractByShifts(Node node) {
  const Node mask = lowOnes(node[2]);
  const Node field = node[0] >> lowByte(node[1]) & mask;
  if (node.dtype().isUnsigned()) return field;
  const Node signBit = mask ^ bitsLike(node, asUnsigned(mask) >> 1);
  return (field ^ signBit) - signBit;
}

Rewrite insertByShifts(Node node) {
  const Node mask = lowOnes(node[3]) << lowByte(node[2]);
  return (node[0] & ~mask) | (node[1] << lowByte(node[2]) & mask);
}

Rewrite sumProducts(Node node) {
  const auto part = [&](Node packed, int position, int width) {
    return bitsLike(node, packed << (kRegisterBits - width * (position + 1)) >> (kRegisterBits - width));
  };
  const int count = node.is(Op::Dot4) ? 4 : 2;
  const int firstByte = node.is(Op::Dot2Hi) ? 2 : 0;
  Node sum = node[2];
  for (int i = 0; i < count; ++i)
    sum = sum + part(node[0], i, kRegisterBits / count) * part(node[1], firstByte + i, 8);
  return sum;
}

}  // namespace

std::vector<Rule> bitRules() {
  return {
      requiredRule("widen_bit_op", "A GPU's registers have at least 32 bits.",
                   {Op::Popcount, Op::Clz, Op::BitReverse, Op::MulHi}, unlessNative(widenToRegister)),
      requiredRule("popcount_in_parallel",
                   "Bits are counted in pairs, then in fours, then in bytes, all at once.", {Op::Popcount},
                   unlessNative(countInParallel)),
      requiredRule("clz_by_smearing",
                   "Once every bit below the highest is set, the zeros left are the leading ones.", {Op::Clz},
                   unlessNative(countBySmearing)),
      requiredRule("bit_reverse_by_swaps",
                   "Neighbouring bits change places, then pairs, then fours, and so on.", {Op::BitReverse},
                   unlessNative(reverseBySwaps)),
      requiredRule("find_msb_by_clz", "The highest bit stands just below the leading zeros.", {Op::FindMsb},
                   unlessNative(findByCounting)),
      requiredRule("mul_hi_by_halves", "Long multiplication, with two digits of half the width.", {Op::MulHi},
                   unlessNative(multiplyHalves)),
      requiredRule("bit_extract_by_shifts", "A field is shifted down, masked, and extended by its sign.",
                   {Op::BitExtract}, unlessNative(extractByShifts)),
      requiredRule("bit_insert_by_shifts", "A mask chooses between the old bits and the shifted field.",
                   {Op::BitInsert}, unlessNative(insertByShifts)),
      requiredRule("unpack_dot_product", "The packed parts are taken out and multiplied one by one.",
                   {Op::Dot4, Op::Dot2Lo, Op::Dot2Hi}, unlessNative(sumProducts)),
  };
}

}  // namespace ks::formula
