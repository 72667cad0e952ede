/// What the default CPU schedules for values that are bound by memory have in common.
#pragma once

#include "schedule/cpu/loops.h"

namespace ks {

/// The terms of one partial result, when a long reduction or a running value is shared among cores.
inline constexpr int64_t kTermsPerTask = 16384;

/// The main memory that a job's kernel reads and writes, with the producers that it may yet take in.
int64_t trafficOf(const Plan& plan, const Job& job);

/// A short axis gets fewer lanes.
void vectorize(Plan& plan, const std::string& axis, int64_t lanes);
/// Up to `most` copies, if that pads the axis little.
void unroll(Plan& plan, const std::string& axis, int64_t most);
/// Vectors along a value's last axis, of several registers if its arithmetic is long. In a kernel that
/// outgrows the cores' caches an iteration is a whole cache line, and rows that will be streamed start on
/// one.
void vectorizeMap(Plan& plan, const Job& job, const std::string& axis, int64_t lanes);

/// Each of these arranges a value if it is of its kind.
std::optional<Arrangement> arrangeScan(Plan& plan, const Job& job);
std::optional<Arrangement> arrangeTranspose(Plan& plan, const Job& job);
/// A long reduction across rows that are wide, like the sums of a matrix's columns.
std::optional<Arrangement> arrangeColumnSums(Plan& plan, const Job& job);

}  // namespace ks
