#include "core/file.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "core/check.hpp"
#include "core/pages.hpp"

namespace junco {
namespace {

[[noreturn]] void fail_to_read(const std::filesystem::path& path) {
  const std::string reason = std::generic_category().message(errno);
  fail<FileError>("{}: cannot read the file: {}", path.string(), reason);
}

}  // namespace

Tensor read_file(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose);
  if (!file) fail_to_read(path);

  // One byte more than expected shows the end without a second allocation. A pipe has no size.
  std::error_code no_size;
  const std::uintmax_t expected = std::filesystem::file_size(path, no_size);
  std::size_t capacity = no_size ? 1 << 16 : expected + 1;
  std::size_t size = 0;
  Buffer bytes = allocate_resident(capacity);
  while ((size += std::fread(bytes.get() + size, 1, capacity - size, file.get())) == capacity) {
    Buffer larger = allocate(capacity *= 2);
    std::memcpy(larger.get(), bytes.get(), size);
    bytes = std::move(larger);
  }
  if (std::ferror(file.get()) != 0) fail_to_read(path);

  const std::shared_ptr<const std::byte> owner = std::move(bytes);
  return Tensor::view({DType::u8, {static_cast<std::int64_t>(size)}}, owner.get(), owner);
}

}  // namespace junco
