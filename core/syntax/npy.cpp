// The format is a magic string, a version, a header that is a Python dict, and the elements:
// https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
#include "syntax/npy.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/ranges.h>

#include "ir/narrow.h"
#include "syntax/file.h"

namespace ks {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kAlignment = 64;
constexpr size_t kMostAxes = 64;
/// NumPy leaves room for the first extent to grow to this many digits.
constexpr size_t kGrowthDigits = 21;

struct TypeCode {
  std::string_view code;
  Scalar scalar;
};

constexpr auto kTypeCodes = std::to_array<TypeCode>({
    {"b1", Scalar::Bool},
    {"i1", Scalar::I8},
    {"i2", Scalar::I16},
    {"i4", Scalar::I32},
    {"i8", Scalar::I64},
    {"u1", Scalar::U8},
    {"u2", Scalar::U16},
    {"u4", Scalar::U32},
    {"u8", Scalar::U64},
    {"f2", Scalar::F16},
    {"f4", Scalar::F32},
    {"f8", Scalar::F64},
    {"i8", Scalar::Index},
    // What np.save makes of ml_dtypes' arrays. `V` stands for bytes of no known type.
    {"V2", Scalar::BF16},
    {"V1", Scalar::F8E4M3},
    {"f1", Scalar::F8E5M2},
});

struct Header {
  DType dtype;
  bool bigEndian = false;
  bool fortranOrder = false;
  std::vector<int64_t> shape;
};

/// Takes the tokens of a header from its front.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skipSpaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::optional<std::string_view> takeString() {
    for (const std::string_view quote : {"'", "\""}) {
      if (!take(quote)) continue;
      const std::string_view text = rest_.substr(0, rest_.find(quote));
      rest_.remove_prefix(text.size());
      return take(quote) ? std::optional(text) : std::nullopt;
    }
    return std::nullopt;
  }

  std::optional<int64_t> takeExtent() {
    skipSpaces();
    int64_t extent = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), extent);
    if (error != std::errc() || extent < 0) return std::nullopt;
    rest_.remove_prefix(end - rest_.begin());
    take("L");  // Python 2 wrote its long integers so.
    return extent;
  }

  bool atEnd() {
    skipSpaces();
    return rest_.empty();
  }

 private:
  void skipSpaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
};

std::unexpected<Diagnostic> damaged(std::string_view part) {
  return fail(fmt::format("the .npy header is damaged: {}", part), "write the file again with np.save");
}

Result<> readDescription(Tokens& tokens, Header& header) {
  const char* convert = "save a plain numeric array, such as array.astype(np.float32)";
  if (tokens.take("[")) return fail("the array has a structured dtype", convert);
  std::string_view code = tokens.takeString().value_or("");
  if (code.empty() || !std::ranges::all_of(code, [](char c) { return c > ' ' && c <= '~'; })) {
    return damaged("'descr' is not a dtype");
  }
  header.bigEndian = code[0] == '>';
  if (std::string_view("<>|=").contains(code[0])) code.remove_prefix(1);
  if (code.starts_with('O'))
    return fail("the array holds Python objects, which are never unpickled", convert);
  const auto* found = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  if (found == kTypeCodes.end())
    return fail(fmt::format("NumPy's dtype '{:.32}' is not supported", code), convert);
  header.dtype = {found->scalar};
  return {};
}

Result<> readShape(Tokens& tokens, Header& header) {
  if (!tokens.take("(")) return damaged("'shape' is not a tuple");
  while (!tokens.take(")")) {
    const std::optional<int64_t> extent = tokens.takeExtent();
    if (!extent) return damaged("an extent is not a number from 0 to 2^63");
    if (header.shape.size() == kMostAxes)
      return damaged(fmt::format("there are more than {} axes", kMostAxes));
    header.shape.push_back(*extent);
    if (!tokens.take(",")) return tokens.take(")") ? Result<>() : damaged("'shape' is not a tuple");
  }
  return {};
}

Result<> readOrder(Tokens& tokens, Header& header) {
  header.fortranOrder = tokens.take("True");
  if (header.fortranOrder || tokens.take("False")) return {};
  return damaged("'fortran_order' is neither True nor False");
}

Result<Header> readHeader(std::string_view text) {
  struct Key {
    std::string_view name;
    Result<> (*read)(Tokens&, Header&);
  };
  std::vector<Key> missing{{"descr", readDescription}, {"fortran_order", readOrder}, {"shape", readShape}};
  Tokens tokens(text);
  Header header;
  if (!tokens.take("{")) return damaged("it is not a dict");
  while (!missing.empty()) {
    const auto key = std::ranges::find(missing, tokens.takeString().value_or(""), &Key::name);
    if (key == missing.end() || !tokens.take(":"))
      return damaged(fmt::format("expected the key '{}'", missing[0].name));
    KS_TRY(key->read(tokens, header));
    missing.erase(key);
    tokens.take(",");
  }
  if (!tokens.take("}") || !tokens.atEnd()) return damaged("it goes on after its three keys");
  return header;
}

/// Takes the preamble and the header off the front of `bytes`, and gives the header's text.
Result<std::string_view> takeHeader(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic)) return fail("this is not a .npy or .npz file", "write one with np.save");
  bytes.remove_prefix(kMagic.size());
  const auto cutShort = [] { return fail("the file is cut short in its header"); };
  if (bytes.size() < 2) return cutShort();
  const auto major = static_cast<unsigned char>(bytes[0]);
  const auto minor = static_cast<unsigned char>(bytes[1]);
  if (major < 1 || major > 3 || minor != 0) {
    return fail(fmt::format(".npy version {}.{} is not supported", major, minor),
                "versions 1.0, 2.0 and 3.0 are");
  }
  const size_t start = 2 + (major == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
  if (bytes.size() < start) return cutShort();
  size_t length = 0;
  std::memcpy(&length, &bytes[2], start - 2);
  if (bytes.size() - start < length) return cutShort();
  const std::string_view text = bytes.substr(start, length);
  bytes.remove_prefix(start + length);
  return text;
}

/// Before anything is allocated, so that a header cannot ask for more memory than its file takes.
Result<> checkSize(const Header& header, size_t present) {
  const std::string type = fmt::format("{}[{}]", header.dtype.name(), fmt::join(header.shape, ", "));
  int64_t needed = header.dtype.bytes();
  for (const int64_t extent : header.shape) {
    if (__builtin_mul_overflow(needed, std::max<int64_t>(extent, 1), &needed)) {
      return fail(fmt::format("{} is too large for any memory", type));
    }
  }
  if (std::ranges::contains(header.shape, 0)) needed = 0;
  if (std::cmp_equal(needed, present)) return {};
  return fail(fmt::format("the file is {}: {} takes {} bytes, and {} follow the header",
                          std::cmp_greater(needed, present) ? "cut short" : "too long", type, needed,
                          present));
}

/// Fills a row-major array from elements whose first axis moves fastest.
void copyTransposed(std::string_view elements, Array& array) {
  const size_t width = array.dtype.bytes();
  std::vector<size_t> strides(array.shape.size(), width);
  for (size_t axis = strides.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * array.shape[axis];
  std::vector<int64_t> at(array.shape.size());
  size_t to = 0;
  for (size_t from = 0; from < elements.size(); from += width) {
    std::memcpy(&array.bytes[to], &elements[from], width);
    for (size_t axis = 0; axis < at.size(); ++axis) {
      to += strides[axis];
      if (++at[axis] < array.shape[axis]) break;
      to -= strides[axis] * std::exchange(at[axis], 0);
    }
  }
}

Result<Array> decode(std::string_view bytes) {
  const Result<Header> header = takeHeader(bytes).and_then(readHeader);
  if (!header) return std::unexpected(header.error());
  KS_TRY(checkSize(*header, bytes.size()));
  Array array(header->dtype, header->shape);
  if (header->fortranOrder) {
    copyTransposed(bytes, array);
  } else {
    std::ranges::copy(std::as_bytes(std::span(bytes)), array.bytes.begin());
  }
  const int width = array.dtype.bytes();
  for (auto element = array.bytes.begin(); header->bigEndian && element != array.bytes.end();
       element += width) {
    std::reverse(element, element + width);
  }
  if (array.dtype.isBool()) {  // NumPy takes any byte but 0 as true, and generated code only 1.
    for (std::byte& truth : array.bytes) truth = truth == std::byte{0} ? truth : std::byte{1};
  }
  return array;
}

Array converted(const Array& floats, DType dtype) {
  Array result(dtype, floats.shape);
  const int64_t count = result.size();
  for (int64_t i = 0; i < count; ++i) result.setReal(i, floats.real(i));
  return result;
}

std::string encode(const Array& array) {
  const std::string_view code = std::ranges::find(kTypeCodes, array.dtype.scalar, &TypeCode::scalar)->code;
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   array.dtype.bytes() == 1 ? '|' : '<', code, fmt::join(array.shape, ", "),
                                   array.shape.size() == 1 ? "," : "");
  if (!array.shape.empty()) header.append(kGrowthDigits - std::to_string(array.shape[0]).size(), ' ');
  std::string bytes = std::string(kMagic) + std::string{1, 0};
  header.append(kAlignment - (bytes.size() + sizeof(uint16_t) + header.size() + 1) % kAlignment, ' ');
  header += '\n';
  bytes += {static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  bytes += header;
  // NOLINTNEXTLINE(*-reinterpret-cast): bytes as characters
  return bytes.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
}

}  // namespace

Result<Array> parseNpy(const SourceFile& file) {
  Result<Array> array = decode(file.text);
  if (!array) array.error().place = Place{.file = file.name};
  return array;
}

Result<> writeNpy(const std::string& path, const Array& array) {
  if (array.shape.size() > kMostAxes) {
    return fail(fmt::format("cannot write {}: a .npy file holds at most {} axes", path, kMostAxes));
  }
  return writeFile(path, isFromMlDtypes(array.dtype) ? encode(converted(array, kF32)) : encode(array));
}

void restoreDType(Array& array, DType wanted) {
  if (!isFromMlDtypes(wanted)) return;
  const bool isRaw = array.dtype.isInteger() || array.dtype.scalar == Scalar::F8E4M3;
  if (isRaw && array.dtype.bytes() == wanted.bytes()) array.dtype = wanted;
  if (array.dtype == kF32) array = converted(array, wanted);
}

}  // namespace ks
