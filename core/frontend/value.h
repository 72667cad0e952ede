/// What an expression of a kernel file evaluates to: a Python value known now, or nodes that compute one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "frontend/refusal.h"
#include "frontend/tensors.h"
#include "frontend/views.h"

namespace ks::frontend {

struct Function;
struct Value;
using Values = std::vector<Value>;

struct None {};
struct Ellipsis {};

/// Python's `int`, as far as any dtype needs it.
__extension__ using Integer = __int128;

/// Refuses an integer that is too large, or is left over from an overflow.
Integer bounded(Integer value, bool overflowed = false);

/// An `int` that depends on run-time sizes.
struct Size {
  Affine sum;
};

/// Copies share their items, so only a sole owner may change them.
class Sequence {
 public:
  /// A slice holds its start, stop and step.
  enum class Kind : uint8_t { Tuple, List, Slice };

  Sequence(Kind kind, Values items);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const Values& items() const { return *items_; }
  /// How many items it has, counting those of the sequences in it.
  [[nodiscard]] int64_t weight() const { return weight_; }
  [[nodiscard]] int64_t owners() const { return items_.use_count(); }
  /// Puts `added` in the place of `count` items.
  void splice(int64_t first, int64_t count, const Values& added);

 private:
  void account(std::span<const Value> items, int sign);

  std::shared_ptr<Values> items_;
  int64_t weight_ = 0;
  int depth_ = 1;
  Kind kind_;
};

/// A reference to an array, or a number that the kernel computes. As in Python, `y = x` makes a second
/// name for one array, and `y += 1` changes it under both.
class Tensor {
 public:
  /// The result of an operation: a new array, or without axes a NumPy scalar, which cannot be changed.
  explicit Tensor(Node node);
  /// A new array, even without axes.
  static Tensor array(Node node);
  /// A new array that NumPy is sure to lay out in row-major order.
  static Tensor rowMajor(Node node);
  /// A Python number. It takes the dtype of the array that it meets.
  static Tensor weak(Node node);
  /// An array that shares this one's memory.
  [[nodiscard]] Tensor view(Node node) const;
  /// For where NumPy's strides decide. Once one of the two is written, the other cannot be read.
  [[nodiscard]] Tensor viewOrCopy(Node node) const;
  /// Sure to be a view only if this one is in row-major order.
  [[nodiscard]] Tensor reshaped(const Extents& extents) const;

  /// Refuses while a loop is writing the memory, and if a write through another view cannot be followed.
  [[nodiscard]] Node node() const;
  /// A node with the right dtype and shape, whose elements may be out of date.
  [[nodiscard]] Node declared() const { return object_->node; }
  [[nodiscard]] bool isSame(const Tensor& other) const { return object_ == other.object_; }
  [[nodiscard]] bool isWeak() const { return object_->isWeak; }
  [[nodiscard]] bool isArray() const { return object_->storage != nullptr; }
  /// Whether its memory has ever been written, through any view.
  [[nodiscard]] bool isChanged() const { return isArray() && object_->storage->writes > 0; }
  /// The size that the graph had when its memory was made.
  [[nodiscard]] NodeId birth() const { return isArray() ? object_->storage->birth : 0; }

  /// While a loop writes the array, the memory that holds its elements. Else none.
  [[nodiscard]] Node memory() const { return object_->memory; }
  void moveTo(Node memory) const;

  /// Gives the array new elements, which the other views of its memory see too.
  void overwrite(Node node) const;
  /// Puts the same elements under a label.
  void label(std::string_view name) const;

 private:
  /// What all views of one memory share.
  struct Storage {
    NodeId birth = 0;
    Node elements;  ///< None after a write that could not be followed.
    int writes = 0;
    bool isInLoop = false;
  };
  struct Object {
    Node node;
    std::shared_ptr<Storage> storage;
    int writesSeen = 0;          ///< How many of the writes `node` accounts for.
    std::optional<Moves> moves;  ///< From the storage's elements to `node`, if they are known.
    bool isWeak = false;
    bool isRowMajor = false;
    Node memory;
  };
  std::shared_ptr<Object> object_;
};

struct Type {
  DType dtype;
  bool isPython = false;  ///< `bool`, `int` or `float`, which make Python numbers when called.
  Extents extents;        ///< In an annotation such as `f32[4, 8]`.
};

/// What `np.finfo` and `np.iinfo` give.
struct TypeLimits {
  DType dtype;
};

/// A module, or a name from one that nothing has used yet: `numpy.linalg`.
struct Imported {
  std::string path;
};

/// What `ks.loop`, `ks.grid` and `ks.threads` give. The counter's values are start + i * step for i < count.
struct LoopAxis {
  AxisKind kind;
  Affine count;
  Affine start;
  int64_t step = 1;
  bool startsAtData = false;
};

/// Stands in a variable that a loop or a condition on data has left without a value. Reading it is refused.
struct Unknown {
  std::string message;
  std::string hint;
};

struct Value : std::variant<None, Ellipsis, bool, Integer, double, std::string, Size, Sequence, Tensor, Type,
                            TypeLimits, Imported, const Function*, LoopAxis, Unknown> {
  using variant::variant;

  template <typename T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(*this);
  }
  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(this);
  }
  /// The items of a tuple or a list, or null.
  [[nodiscard]] const Values* items() const;
  [[nodiscard]] bool is(Sequence::Kind kind) const {
    return is<Sequence>() && as<Sequence>()->kind() == kind;
  }
};

Value tupleValue(Values items);
Value listValue(Values items);
/// `start:stop`
Value sliceValue(Value start = {}, Value stop = {});
/// An `int`, or a `Size` if the sum is not a constant.
Value sizeValue(const Affine& sum);

/// A NumPy scalar that is a constant, like `np.float32(2)`, as a Python number. Any other value as it is.
Value plain(const Value& value);
/// The same for a number that NumPy computes from constants alone, like `np.prod(x.shape)`.
Value known(const Value& value);
/// The value of a Python `bool` or `int`.
std::optional<Integer> asInteger(const Value& value);
/// The value of a Python `bool`, `int` or `float`.
std::optional<double> asReal(const Value& value);

/// These refuse a value of another kind, and call it `role` in the message.
Affine toSize(const Value& value, std::string_view role);
/// Also takes an integer that the kernel computes.
Affine toIndex(const Value& value, std::string_view role);
int64_t toInteger(const Value& value, std::string_view role);
double toReal(const Value& value, std::string_view role);
DType toDType(const Value& value);
bool toBool(const Value& value);
/// The items of a tuple or a list, and else the value as the only item.
Values oneOrMany(const Value& value);

/// What kind of value it is, for a message: `a tuple`, `f32[4]`.
std::string kindOf(const Value& value);
/// As Python's `repr` writes it.
std::string repr(const Value& value);

}  // namespace ks::frontend
