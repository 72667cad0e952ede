/// The bits of each kind of float, and rounding to them. A double holds every one of them exactly.
#pragma once

#include <cmath>

#include "device/sim/ptx/module.h"

namespace ks::sim {

inline float asF32(Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
inline double asF64(Bits bits) { return std::bit_cast<double>(bits); }
/// Only double-precision instructions keep a payload. Every other NaN has all bits set but the sign.
inline Bits bitsOf(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(value); }
inline Bits bitsOf(double value) { return std::bit_cast<Bits>(value); }

/// The value in the low bits. With `flushes`, a subnormal one is zero.
double readFloat(Bits bits, Format format, bool flushes = false);

/// `value`, rounded once.
Bits writeFloat(double value, Format format, Finish finish = {});
/// The same for an integer, which may have more bits than a double.
Bits writeInteger(bool negative, Bits magnitude, Format format, Finish finish);

}  // namespace ks::sim
