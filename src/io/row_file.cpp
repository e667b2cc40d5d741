#include "io/row_file.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "core/check.hpp"
#include "core/write_file.hpp"
#include "io/output_file.hpp"

namespace junco::io {
namespace {

namespace fs = std::filesystem;

fs::path unused_partial_path(const fs::path& file) {
  for (int count = 1;; ++count) {
    fs::path path = file;
    path.replace_extension(fmt::format("partial{}{}", count > 1 ? fmt::format("-{}", count) : "",
                                       file.extension().string()));
    if (std::error_code ignored; !fs::exists(fs::symlink_status(path, ignored))) return path;
  }
}

}  // namespace

RowFile::RowFile(fs::path path) : path_(std::move(path)) {
  if (path_.empty() || is_standard_output(path_)) {
    descriptor_ = STDOUT_FILENO;
    return;
  }
  check_writable(path_);
  if (fs::is_regular_file(path_) && !fs::is_empty(path_)) {
    partial_ = unused_partial_path(follow_links(path_));
  }
}

RowFile::~RowFile() {
  if (descriptor_ >= 0 && descriptor_ != STDOUT_FILENO) close(descriptor_);
}

void RowFile::require(bool succeeded) const {
  if (succeeded) return;
  fail<FileError>("{}: cannot write the file: {}",
                  path_.empty() ? "standard output" : path_.string(),
                  std::generic_category().message(errno));
}

void RowFile::open() {
  const bool is_new = !partial_.empty() || !fs::exists(path_);
  const fs::path file = !partial_.empty() ? partial_ : is_new ? follow_links(path_) : path_;
  const auto mode = partial_.empty() ? 0666 : static_cast<mode_t>(fs::status(path_).permissions());
  descriptor_ = ::open(file.c_str(), O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT | O_EXCL : 0), mode);
  require(descriptor_ >= 0);
  if (is_new) unused_ = file;
}

void RowFile::write_or_undo(std::string_view rows) {
  for (std::size_t done = 0; done < rows.size();) {
    const ssize_t count = write(descriptor_, rows.data() + done, rows.size() - done);
    if (count >= 0) {
      done += count;
      continue;
    }
    const int cause = errno;
    // What a pipe has taken cannot be called back.
    const off_t start = lseek(descriptor_, -static_cast<off_t>(done), SEEK_CUR);
    if (done > 0 && start >= 0) std::ignore = ftruncate(descriptor_, start);
    if (!unused_.empty()) unlink(unused_.c_str());
    errno = cause;
    require(false);
  }
  unused_.clear();
}

void RowFile::append(std::string_view rows) {
  if (rows.empty()) return;
  without_interruption([&] {
    if (descriptor_ < 0) open();
    write_or_undo(rows);
  });
}

void RowFile::finish() {
  if (partial_.empty() || descriptor_ < 0) return;
  require(fsync(descriptor_) == 0);
  fs::permissions(partial_, fs::status(path_).permissions());
  require(std::rename(partial_.c_str(), follow_links(path_).c_str()) == 0);
}

}  // namespace junco::io
