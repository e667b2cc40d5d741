#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <new>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/platform.hpp"

namespace junco::platform {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_error(int number) {
  throw std::system_error(number, std::generic_category());
}

/// Takes what a system call has just returned.
template <class Result>
Result or_throw(Result result) {
  if (result < 0) throw_error(errno);
  return result;
}

int descriptor(std::intptr_t handle) { return static_cast<int>(handle); }

/// Empty unless the variable holds an absolute path.
fs::path folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

}  // namespace

File::File(std::intptr_t handle) : handle_(handle) {}

File File::for_reading(const fs::path& path) {
  return File(or_throw(open(path.c_str(), O_RDONLY | O_CLOEXEC)));
}

File File::for_writing(const fs::path& path) {
  return File(or_throw(open(path.c_str(), O_WRONLY | O_CLOEXEC)));
}

File File::create(const fs::path& path, std::optional<fs::perms> permissions) {
  const mode_t mode = permissions ? static_cast<mode_t>(*permissions) : 0666;
  return File(or_throw(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)));
}

File File::standard_output() { return File(or_throw(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3))); }

File::File(File&& other) noexcept : handle_(std::exchange(other.handle_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(handle_, other.handle_);
  return *this;
}

File::~File() {
  if (handle_ >= 0) close(descriptor(handle_));
}

void File::seek(std::uint64_t offset) const {
  or_throw(lseek(descriptor(handle_), static_cast<off_t>(offset), SEEK_SET));
}

std::size_t File::read(void* bytes, std::size_t count) const {
  std::size_t done = 0;
  for (ssize_t more = 1; more > 0 && done < count; done += more) {
    more = or_throw(::read(descriptor(handle_), static_cast<char*>(bytes) + done, count - done));
  }
  return done;
}

void File::write(std::string_view bytes) const {
  const int file = descriptor(handle_);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t more = ::write(file, bytes.data() + done, bytes.size() - done);
    if (more < 0) {
      const int cause = errno;
      const off_t start = lseek(file, -static_cast<off_t>(done), SEEK_CUR);
      if (done > 0 && start >= 0) std::ignore = ftruncate(file, start);
      throw_error(cause);
    }
    done += more;
  }
}

void File::sync() const { or_throw(fsync(descriptor(handle_))); }

FileMapping::FileMapping(File file) : file_(std::move(file)) {}

// A lease makes writers wait. Only the file's owner gets one, and only if nobody is writing.
std::unique_ptr<FileMapping> FileMapping::open(const fs::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  File opened(file);
  std::unique_ptr<FileMapping> mapping(new FileMapping(std::move(opened)));
  // A writer's arrival is signalled, by default with SIGIO, which ends the process. SIGURG is
  // ignored by default, and none is sent once the file has no owner.
  struct stat status {};
  if (fcntl(file, F_SETSIG, SIGURG) != 0 || fcntl(file, F_SETLEASE, F_RDLCK) != 0 ||
      fcntl(file, F_SETOWN, 0) != 0 || fstat(file, &status) != 0) {
    return nullptr;
  }
  const auto bytes = static_cast<std::size_t>(status.st_size);
  // The pages of a large file come as they are read, so that they need never all be there.
  constexpr std::size_t most_populated_bytes = 32 << 20;
  const int when = bytes <= most_populated_bytes ? MAP_POPULATE : 0;
  void* address = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | when, file, 0);
  if (address == MAP_FAILED) return nullptr;
  mapping->pages_ = {static_cast<std::byte*>(address), bytes};
  return mapping;
}

FileMapping::~FileMapping() {
  unmap_pages(pages_);
  release_file();
}

// The system maps a file's cached pages up to a huge one at a time, so reading a tensor brings back
// its neighbours' ends. What is taken from a file that is still attached is simply read again.
void FileMapping::discard(std::span<const std::byte> part) const noexcept {
  if (!file_) return platform::discard(part);
  const std::size_t begin = part.data() - pages_.start;
  const std::size_t end = begin + part.size();
  const std::size_t first = begin - begin % huge_page_bytes;
  const std::size_t last = std::min(end + -end % huge_page_bytes, pages_.bytes);
  platform::discard({pages_.start + first, last - first});
}

void FileMapping::detach() {
  const auto [start, bytes] = pages_;
  void* copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) throw std::bad_alloc();
  constexpr std::size_t at_a_time = 4 * huge_page_bytes;
  for (std::size_t done = 0; done < bytes; done += at_a_time) {
    const std::span piece(start + done, std::min(at_a_time, bytes - done));
    populate(static_cast<std::byte*>(copy) + done, piece.size());
    std::memcpy(static_cast<std::byte*>(copy) + done, piece.data(), piece.size());
    discard(piece);
  }
  if (mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED) {
    munmap(copy, bytes);
    throw std::bad_alloc();
  }
  release_file();
}

void FileMapping::release_file() {
  // A forked child would keep the lease past `close`.
  if (file_) fcntl(descriptor(file_->handle_), F_SETLEASE, F_UNLCK);
  file_.reset();
}

void require_writable(const fs::path& path) {
  std::error_code ignored;  // `access` then fails too
  or_throw(access(path.c_str(), fs::is_directory(path, ignored) ? W_OK | X_OK : W_OK));
}

bool is_standard_output(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && fs::equivalent(path, "/dev/stdout", ignored);
}

bool is_standard_error_a_terminal() { return isatty(STDERR_FILENO) == 1; }

fs::path cache_folder() {
  if (fs::path chosen = folder_in("XDG_CACHE_HOME"); !chosen.empty()) return chosen;
  const fs::path home = folder_in("HOME");
  return home.empty() ? fs::path() : home / ".cache";
}

}  // namespace junco::platform
