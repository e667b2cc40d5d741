#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/check.hpp"

namespace junco::io {

/// The contents of a file.
using Bytes = std::span<const std::uint8_t>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Throws BadInput, which names the part as `what`, if the file ends before the part does.
inline Bytes part_of(Bytes file, std::uint64_t offset, std::uint64_t size, std::string_view what) {
  check(offset <= file.size() && size <= file.size() - offset,
        "the file is cut short: expected {} bytes of {} at offset {}, but it has {} bytes in all",
        size, what, offset, file.size());
  return file.subspan(offset, size);
}

/// An unsigned number of at most four bytes.
inline std::uint32_t little_endian(Bytes bytes) {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) value |= std::uint32_t{bytes[i]} << (8 * i);
  return value;
}

}  // namespace junco::io
