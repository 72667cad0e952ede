#include "ir/program.h"

namespace ks {

Program Program::clone() const {
  Program twin = *this;
  twin.graph = graph->clone();
  twin.root = (*twin.graph)[root.id()];
  for (Input& input : twin.inputs) input.param = (*twin.graph)[input.param.id()];
  twin.kernels.clear();
  return twin;
}

}  // namespace ks
