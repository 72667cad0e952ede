/// The rules that tell a CPU's caches what a kernel will do next. None changes a value.
#pragma once

#include "passes/sweeps.h"
#include "rewrite/rewriter.h"

namespace ks {

Rule streamStoresRule();
void streamStores(Rewriter& rewriter);

std::vector<Rule> prefetchRules();
/// After `streamStores`: a line that is streamed must not be fetched.
void addPrefetches(Rewriter& rewriter);

}  // namespace ks
