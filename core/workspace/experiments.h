/// Tuning and comparing: from a document and its options to what the lab needs, and back to a result.
#pragma once

#include "workspace/runner.h"

namespace ks {

/// What an experiment is about. It shares nothing that can change, so editing goes on beside it.
struct Subject {
  std::shared_ptr<const Document> document;
  Options options;
};

/// Fills in `result`, and calls `show` each time that it has changed. A failure is left to the caller.
Result<> runTune(const Tune& command, const Subject& subject, Runner& runner, const std::stop_token& stop,
                 TuneResult& result, const std::function<void()>& show);

Result<CompareResult> runCompare(const Compare& command, const Subject& subject, Runner& runner,
                                 const std::stop_token& stop);

}  // namespace ks
