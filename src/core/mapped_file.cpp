#include "core/mapped_file.hpp"

#include <cstring>
#include <new>
#include <utility>

#include "core/file.hpp"

#ifdef __linux__
#include <csignal>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace junco {

#ifdef __linux__

struct MappedFile::Mapping {
  /// A smaller file is read as quickly.
  static constexpr std::uintmax_t least_bytes = 256 << 10;

  Mapping() = default;
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (address != MAP_FAILED) munmap(address, bytes);
    close_file();
  }

  bool open_file(const std::filesystem::path& path) {
    std::error_code no_size;  // a pipe has none, and must be opened only once
    if (std::filesystem::file_size(path, no_size) < least_bytes || no_size) return false;
    file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    // A writer's arrival is signalled, by default with SIGIO, which ends the process. SIGURG is
    // ignored by default, and none is sent once the file has no owner.
    struct stat status {};
    if (file < 0 || fcntl(file, F_SETSIG, SIGURG) != 0 || fcntl(file, F_SETLEASE, F_RDLCK) != 0 ||
        fcntl(file, F_SETOWN, 0) != 0 || fstat(file, &status) != 0) {
      return false;
    }
    bytes = status.st_size;
    address = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    return address != MAP_FAILED;
  }

  void replace_with_copy() const {
    void* copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (copy == MAP_FAILED) throw std::bad_alloc();
    std::memcpy(copy, address, bytes);
    if (mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) == MAP_FAILED) {
      munmap(copy, bytes);
      throw std::bad_alloc();
    }
  }

  void close_file() {
    if (file < 0) return;
    fcntl(file, F_SETLEASE, F_UNLCK);  // a forked child would keep it past `close`
    ::close(std::exchange(file, -1));
  }

  int file = -1;
  void* address = MAP_FAILED;
  std::size_t bytes = 0;
};

MappedFile::MappedFile(const std::filesystem::path& path) : mapping_(std::make_shared<Mapping>()) {
  if (mapping_->open_file(path)) {
    bytes_ = Tensor::view({DType::u8, {static_cast<std::int64_t>(mapping_->bytes)}},
                          static_cast<const void*>(mapping_->address), mapping_);
  } else {
    mapping_.reset();
    bytes_ = read_file(path);
  }
}

void MappedFile::close() {
  bytes_ = {};
  const std::shared_ptr<Mapping> mapping = std::move(mapping_);
  if (mapping.use_count() <= 1) return;
  mapping->replace_with_copy();
  mapping->close_file();
}

#else

MappedFile::MappedFile(const std::filesystem::path& path) : bytes_(read_file(path)) {}

void MappedFile::close() { bytes_ = {}; }

#endif

}  // namespace junco
