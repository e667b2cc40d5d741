#include "core/mapped_file.hpp"

#include <utility>

#include "core/file.hpp"
#include "platform/platform.hpp"

namespace junco {

MappedFile::MappedFile(const std::filesystem::path& path) {
  constexpr std::uintmax_t least_bytes = 256 << 10;  // a smaller file is read as quickly
  std::error_code no_size;  // a pipe has none, and must be opened only once
  if (std::filesystem::file_size(path, no_size) >= least_bytes && !no_size) {
    mapping_ = platform::FileMapping::open(path);
  }
  if (mapping_) {
    const std::span<const std::byte> mapped = mapping_->bytes();
    bytes_ = Tensor::view({DType::u8, {std::ssize(mapped)}}, mapped.data(), mapping_);
  } else {
    bytes_ = read_file(path);
  }
}

void MappedFile::close() {
  bytes_ = {};
  const std::shared_ptr<platform::FileMapping> mapping = std::move(mapping_);
  if (mapping.use_count() > 1) mapping->detach();
}

}  // namespace junco
