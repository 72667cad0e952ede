/// Scalars and vectors of any dtype on their way between registers and an address.
#pragma once

#include "render/ptx/builder/builder.h"

namespace ks::ptx {

/// A value for each lane of `dtype`. They are 0 where the guard is false.
std::vector<Value> loadLanes(Builder& builder, DType dtype, const Address& address, const Guard& guard);
void storeLanes(Builder& builder, DType dtype, const Address& address, std::vector<Value> lanes,
                const Guard& guard);

}  // namespace ks::ptx
