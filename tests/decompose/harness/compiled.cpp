#include "tests/decompose/harness/compiled.h"

#include "passes/pipeline.h"
#include "render/render.h"

namespace ks::test {
namespace {

std::string inputName(size_t position) { return "x" + std::to_string(position); }

}  // namespace

Program programOf(const std::vector<Array>& inputs, const Formula& formula) {
  Program program{.name = "formula", .graph = std::make_shared<Graph>()};
  Graph& graph = *program.graph;
  std::vector<Node> params;
  for (const Array& input : inputs) {
    params.push_back(graph.make(Op::Param, input.dtype, {graph.indexTuple(input.shape)},
                                {.name = inputName(params.size())}));
    program.inputs.push_back({params.back()});
  }
  program.root = graph.make(Op::Sink, kVoid, formula(params));
  return program;
}

Arguments argumentsOf(const std::vector<Array>& inputs) {
  Arguments arguments;
  for (size_t i = 0; i < inputs.size(); ++i) arguments.inputs[inputName(i)] = inputs[i];
  return arguments;
}

Machine::Machine(std::string_view device, std::string_view target, bool fastMath)
    : device_(orThrow(openDevice(device, {.threads = 1}))),
      settings_{.target = orThrow(target.empty() ? deviceTarget(device) : findTarget(target)),
                .fastMath = fastMath} {}

Program Machine::lowered(Program program) const {
  program.settings = settings_;
  return orThrow(lower(program)).program;
}

void Machine::compile(const Program& program) {
  orThrow(device_->compile(program, device_->name() == "interp" ? Code() : orThrow(render(program)), {}));
}

std::vector<Array> Machine::run(const std::vector<Array>& inputs) {
  orThrow(device_->upload(argumentsOf(inputs), {}));
  orThrow(device_->run({}));
  return orThrow(device_->download({}));
}

std::vector<Array> Machine::compute(const std::vector<Array>& inputs, const Formula& formula) {
  compile(lowered(programOf(inputs, formula)));
  return run(inputs);
}

}  // namespace ks::test
