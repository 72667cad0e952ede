/// Choosing between two values by a condition that is known only when the kernel runs.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

/// Whether it is one number: Python's, a run-time size, or an array without axes.
bool isNumber(const Value& value);

/// `a if condition else b`. Nothing if they differ in more than numbers.
std::optional<Value> chooseBetween(Node condition, const Value& a, const Value& b);

}  // namespace ks::frontend
