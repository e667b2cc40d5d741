#include "core/file.hpp"

#include <cstring>
#include <system_error>

#include "core/check.hpp"
#include "core/pages.hpp"
#include "platform/platform.hpp"

namespace junco {
namespace {

Tensor read_to_end(const std::filesystem::path& path) {
  const auto file = platform::File::for_reading(path);

  // One byte more than expected shows the end without a second allocation. A pipe has no size.
  std::error_code no_size;
  const std::uintmax_t expected = std::filesystem::file_size(path, no_size);
  std::size_t capacity = no_size ? 1 << 16 : expected + 1;
  std::size_t size = 0;
  Buffer bytes = allocate_resident(capacity);
  while ((size += file.read(bytes.get() + size, capacity - size)) == capacity) {
    Buffer larger = allocate(capacity *= 2);
    std::memcpy(larger.get(), bytes.get(), size);
    bytes = std::move(larger);
  }

  const std::shared_ptr<const std::byte> owner = std::move(bytes);
  return Tensor::view({DType::u8, {static_cast<std::int64_t>(size)}}, owner.get(), owner);
}

}  // namespace

Tensor read_file(const std::filesystem::path& path) {
  try {
    return read_to_end(path);
  } catch (const std::system_error& error) {
    fail<FileError>("{}: cannot read the file: {}", path.string(), error.code().message());
  }
}

}  // namespace junco
