#include "render/ptx/transfer.h"

#include "render/ptx/elementwise.h"

namespace ks::ptx {
namespace {

constexpr int kWordBits = 32;

DType storedElement(DType dtype) { return dtype.isBool() ? DType{Scalar::U8} : dtype.element(); }

/// PTX's vectors have at most four parts, so narrow lanes travel packed into words.
bool travelsPacked(DType dtype) { return dtype.isVector() && dtype.bits() < kWordBits; }

std::vector<Value> unpack(Builder& builder, std::span<const Value> words, int bits) {
  std::vector<Value> lanes;
  for (const Value& word : words) {
    for (int at = 0; at < kWordBits; at += bits) lanes.push_back(builder.bfe(word, u32(at), u32(bits)));
  }
  return lanes;
}

std::vector<Value> pack(Builder& builder, std::span<const Value> lanes, int bits) {
  std::vector<Value> words;
  for (int at = 0; const Value& lane : lanes) {
    if (at == 0) {
      words.push_back(lane);
    } else {
      words.back() = builder.bfi(lane, words.back(), u32(at), u32(bits));
    }
    at = (at + bits) % kWordBits;
  }
  return words;
}

}  // namespace

std::vector<Value> loadLanes(Builder& builder, DType dtype, const Address& address, const Guard& guard) {
  const DType stored = storedElement(dtype);
  const Type type = registerType(stored);
  std::vector<Value> lanes;
  if (travelsPacked(dtype)) {
    const int words = dtype.lanes * stored.bits() / kWordBits;
    lanes = unpack(builder, builder.loadVector(type, words, address, guard), stored.bits());
  } else {
    lanes = builder.loadVector(memoryType(stored), dtype.lanes, address, guard);
  }
  for (Value& lane : lanes) lane = castValue(builder, lane.as(type), stored, dtype.element());
  return lanes;
}

void storeLanes(Builder& builder, DType dtype, const Address& address, std::vector<Value> lanes,
                const Guard& guard) {
  const DType stored = storedElement(dtype);
  for (Value& lane : lanes) lane = castValue(builder, lane, dtype.element(), stored);
  if (travelsPacked(dtype)) {
    lanes = pack(builder, lanes, stored.bits());
  } else {
    for (Value& lane : lanes) lane = lane.as(memoryType(stored));
  }
  builder.storeVector(address, lanes, guard);
}

}  // namespace ks::ptx
