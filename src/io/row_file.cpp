#include "io/row_file.hpp"

#include <system_error>
#include <utility>

#include "core/check.hpp"
#include "core/write_file.hpp"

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
  if (path_.empty() || platform::is_standard_output(path_)) {
    attempt([&] { file_ = platform::File::standard_output(); });
    return;
  }
  check_writable(path_);
  if (fs::is_regular_file(path_) && !fs::is_empty(path_)) {
    partial_ = unused_partial_path(follow_links(path_));
  }
}

void RowFile::attempt(const std::function<void()>& body) const {
  try {
    body();
  } catch (const std::system_error& error) {
    fail<FileError>("{}: cannot write the file: {}",
                    path_.empty() ? "standard output" : path_.string(), error.code().message());
  }
}

void RowFile::open() {
  if (!partial_.empty()) {
    file_ = platform::File::create(partial_, fs::status(path_).permissions());
    unused_ = partial_;
  } else if (fs::exists(path_)) {
    file_ = platform::File::for_writing(path_);
  } else {
    const fs::path target = follow_links(path_);
    file_ = platform::File::create(target);
    unused_ = target;
  }
}

void RowFile::write(std::string_view rows) {
  if (!file_) open();
  try {
    file_->write(rows);
  } catch (const std::system_error&) {
    if (std::error_code ignored; !unused_.empty()) fs::remove(unused_, ignored);
    throw;
  }
  unused_.clear();
}

void RowFile::append(std::string_view rows) {
  if (!rows.empty()) platform::without_interruption([&] { attempt([&] { write(rows); }); });
}

void RowFile::finish() {
  if (partial_.empty() || !file_) return;
  attempt([&] {
    file_->sync();
    fs::permissions(partial_, fs::status(path_).permissions());
    fs::rename(partial_, follow_links(path_));
  });
}

}  // namespace junco::io
