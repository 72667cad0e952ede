/// Which of two programs is faster: interleaved timing, until the ratio of their times is known well enough.
#pragma once

#include "lab/duel.h"
#include "lab/ratio.h"

namespace ks {

struct ContestOptions {
  Seconds budget{10};        ///< Three rounds are run even if they take longer.
  double precision = 0.015;  ///< It ends early once noise leaves the interval no more reach than this.
};

struct Contest {
  Ratio ratio;
  BySide<double> medianMs{};
  size_t rounds = 0;
  size_t samples = 0;  ///< Of each program.
};

/// Samples in a row share their disturbances, so it is rounds of them that count as independent. Between
/// rounds the programs change sides, which gives their code and their outputs other addresses.
/// After three rounds, a `stop` gives the result of those that are complete.
Result<Contest> holdContest(Duel& duel, const BySide<ContenderPtr>& contenders, const ContestOptions& options,
                            const std::stop_token& stop);

}  // namespace ks
