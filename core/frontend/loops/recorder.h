/// Follows the evaluator through one nest of `ks.` loops, which becomes one kernel.
#pragma once

#include "frontend/loops/record.h"
#include "frontend/value.h"

namespace ks::frontend {

class Recorder {
 public:
  explicit Recorder(Graph& graph);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Whether control gets to the present statement, within the innermost `ks.loop`.
  [[nodiscard]] Node gate() const { return gate_; }
  void setGate(Node gate) { gate_ = gate; }

  /// Returns the counter.
  Node enterLoop(std::string_view name, const LoopAxis& axis);
  void leaveLoop();
  /// How many statements the present loop has, and a way to take back the later ones.
  [[nodiscard]] size_t mark() const { return open_.back().body.size(); }
  void rewind(size_t mark) { open_.back().body.resize(mark); }

  Node newRegister(std::string_view name, Node initial);
  Node get(Node held);
  void set(Node held, Node value);

  /// Gives memory to a new array of one number, such as `np.zeros` makes, so that it can be written.
  void adopt(const Tensor& array, bool isShared);
  void suggestName(const Tensor& array, std::string_view name);
  [[nodiscard]] bool isMadeHere(const Tensor& array) const { return array.birth() > start_; }

  Node read(const Tensor& array, const Values& indices);
  void write(const Tensor& array, const Values& indices, Node value, std::string_view name);
  /// How many arrays from outside are written. Reads recorded before an array's first write are wrong.
  [[nodiscard]] size_t writtenArrays() const { return written_.size(); }

  /// A buffer without axes that holds `value` once the kernel has run.
  Node publish(std::string_view name, Node value);
  /// Returns the kernel, and gives the written arrays their new elements.
  Node finish(std::string_view name);

 private:
  [[nodiscard]] std::string uniqueName(std::string_view name) const;
  [[nodiscard]] bool isInside(AxisKind kind) const;
  Node standIn(Op op, DType dtype, Node shape);
  Node load(Node memory, Node offset, Node gate);
  void store(Node memory, Node offset, Node value, Node gate);
  void add(Statement statement);
  void checkForRace(Node memory, Node offset, std::string_view name) const;

  Graph* graph_;
  NodeId start_;
  Node gate_;
  size_t position_ = 0;
  std::vector<Statement> open_{1};  ///< The kernel, and then each loop that has been entered.
  std::unordered_map<Node, std::string> names_;
  std::vector<Tensor> written_;
};

}  // namespace ks::frontend
