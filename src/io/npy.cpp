#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <vector>

#include <fmt/format.h>

#include "core/tensor.hpp"
#include "io/convert.hpp"

namespace junco::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr bool host_is_little = std::endian::native == std::endian::little;

struct TypeCode {
  std::string_view code;
  DType dtype;
};

constexpr std::array<TypeCode, 12> type_codes = {{{"f2", DType::f16},
                                                  {"f4", DType::f32},
                                                  {"f8", DType::f64},
                                                  {"i1", DType::i8},
                                                  {"i2", DType::i16},
                                                  {"i4", DType::i32},
                                                  {"i8", DType::i64},
                                                  {"u1", DType::u8},
                                                  {"u2", DType::u16},
                                                  {"u4", DType::u32},
                                                  {"u8", DType::u64},
                                                  {"b1", DType::boolean}}};

struct NpyHeader {
  TensorType type;
  bool is_byte_swapped = false;
  bool is_fortran_order = false;
};

// Reads the few kinds of Python literal that a header holds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) { require(accept(token), token); }

  std::string_view string() {
    const bool is_single = accept("'");
    require(is_single || accept("\""), "a string");
    const std::size_t end = rest_.find(is_single ? '\'' : '"');
    require(end != std::string_view::npos, "a closing quote");
    const std::string_view value = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return value;
  }

  bool boolean() {
    const bool value = accept("True");
    require(value || accept("False"), "True or False");
    return value;
  }

  Shape shape() {
    std::vector<std::int64_t> extents;
    expect("(");
    items_until(")", [&] { extents.push_back(extent()); });
    return Shape(extents);
  }

  /// Calls `item` for each entry of a list that may end with a comma.
  template <class Item>
  void items_until(std::string_view close, const Item& item) {
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  void require(bool found, std::string_view what) const {
    check(found, "the .npy header is damaged: expected {} at \"{}\"", what, rest_.substr(0, 20));
  }

  std::int64_t extent() {
    std::int64_t value = -1;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    require(value >= 0, "an extent");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2's long integers
    return value;
  }

  std::string_view rest_;
};

std::string_view describe_unusable(std::string_view code) {
  switch (code.empty() ? ' ' : code[0]) {
    case 'O': return "Python objects";
    case 'c': return "complex numbers";
    case 'f': return "extended-precision floats";
    case 'S':
    case 'U': return "strings";
    case 'm':
    case 'M': return "times";
    default: return "an unknown type";
  }
}

void parse_type(Scanner& scanner, NpyHeader& header) {
  check(!scanner.accept("["), "expected an array of numbers, found a structured array");
  const std::string_view description = scanner.string();
  const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* known = std::ranges::find(type_codes, code, &TypeCode::code);
  check(known != type_codes.end(),
        "expected an array of booleans, integers or floats of up to 64 bits, found {} (\"{}\")",
        describe_unusable(code), description);
  header.type.dtype = known->dtype;
  header.is_byte_swapped = description.starts_with(host_is_little ? '>' : '<');
}

NpyHeader parse_header(std::string_view text) {
  NpyHeader header;
  std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
  Scanner scanner(text);
  scanner.expect("{");
  scanner.items_until("}", [&] {
    const std::string_view key = scanner.string();
    check(std::erase(missing, key) == 1, "the .npy header has an unexpected key \"{}\"", key);
    scanner.expect(":");
    if (key == "descr") parse_type(scanner, header);
    if (key == "fortran_order") header.is_fortran_order = scanner.boolean();
    if (key == "shape") header.type.shape = scanner.shape();
  });
  if (!missing.empty()) fail("the .npy header lacks the key \"{}\"", missing[0]);
  return header;
}

void copy_from_fortran_order(Bytes data, const Shape& shape, std::size_t element_size,
                             std::uint8_t* out) {
  std::array<std::int64_t, Shape::max_rank> index{};
  for (std::size_t at = 0; at < data.size(); at += element_size) {
    std::int64_t position = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) position = position * shape[axis] + index[axis];
    std::memcpy(out + position * element_size, &data[at], element_size);
    for (int axis = 0; axis < shape.rank() && ++index[axis] == shape[axis]; ++axis) index[axis] = 0;
  }
}

Tensor decode(const NpyHeader& header, Bytes data) {
  Tensor tensor = uninitialized_tensor(header.type);
  const std::span bytes(static_cast<std::uint8_t*>(tensor.mutable_data()), tensor.bytes());
  const std::size_t element_size = size_of(tensor.dtype());
  if (header.is_fortran_order) {
    copy_from_fortran_order(data, tensor.shape(), element_size, bytes.data());
  } else {
    std::ranges::copy(data, bytes.begin());
  }
  for (std::size_t at = 0; header.is_byte_swapped && at < bytes.size(); at += element_size) {
    std::ranges::reverse(bytes.subspan(at, element_size));
  }
  if (tensor.dtype() == DType::boolean) {
    for (std::uint8_t& byte : bytes) byte = byte != 0 ? 1 : 0;
  }
  return tensor;
}

}  // namespace

bool is_npy(Bytes file) { return as_text(file).starts_with(magic); }

Tensor read_npy(Bytes file) {
  check(is_npy(file), "expected a .npy array, found other data");
  const Bytes version = part_of(file, magic.size(), 2, "version");
  check<Unsupported>(version[0] >= 1 && version[0] <= 3,
                     "expected .npy version 1, 2 or 3, found {}.{}", version[0], version[1]);
  const Bytes length = part_of(file, magic.size() + 2, version[0] == 1 ? 2 : 4, "header length");
  const std::size_t header_start = magic.size() + 2 + length.size();
  const Bytes text = part_of(file, header_start, little_endian(length), "header");
  const NpyHeader header = parse_header(as_text(text));

  const Bytes data = file.subspan(header_start + text.size());
  check(data.size() == header.type.bytes(), "expected {} bytes of data for {}, found {}",
        header.type.bytes(), header.type, data.size());
  return decode(header, data);
}

std::string to_npy(const Tensor& tensor) {
  if (tensor.dtype() == DType::bf16) return to_npy(cast(tensor, DType::f32));

  std::string extents;
  for (const std::int64_t extent : tensor.shape()) extents += fmt::format("{},", extent);
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", host_is_little ? '<' : '>',
      std::ranges::find(type_codes, tensor.dtype(), &TypeCode::dtype)->code, extents);
  // Spaces and a newline bring the data to a multiple of 64 bytes, as the format asks.
  const std::size_t header_start = magic.size() + 4;
  header.append(63 - (header_start + header.size()) % 64, ' ') += '\n';

  std::string file(magic);
  file += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;
  file.append(static_cast<const char*>(tensor.data()), tensor.bytes());
  return file;
}

}  // namespace junco::io
