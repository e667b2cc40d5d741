#include "core/write_file.hpp"

#include <random>
#include <system_error>

#include "core/check.hpp"
#include "platform/platform.hpp"

namespace junco {
namespace {

namespace fs = std::filesystem;

void write_all(const platform::File& file, List<std::string_view> pieces) {
  for (const std::string_view bytes : pieces) file.write(bytes);
}

void replace(const fs::path& path, List<std::string_view> pieces) {
  const bool exists = fs::exists(path);
  // Renaming would get around the protection of a read-only file.
  if (exists) platform::require_writable(path);
  const fs::path temporary =
      path.parent_path() / fmt::format(".junco-{:08x}.tmp", std::random_device()());
  const auto file = platform::File::create(temporary);
  try {
    if (exists) fs::permissions(temporary, fs::status(path).permissions());
    write_all(file, pieces);
    file.sync();
    fs::rename(temporary, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

/// A pipe or a device, say. A cycle of links throws here.
bool is_special(const fs::path& path) { return fs::exists(path) && !fs::is_regular_file(path); }

[[noreturn]] void refuse(const fs::path& path, const std::system_error& error) {
  fail<FileError>("{}: cannot write the file: {}", path.string(), error.code().message());
}

}  // namespace

fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

void write_file(const fs::path& path, List<std::string_view> pieces) {
  try {
    if (is_special(path)) {
      write_all(platform::File::for_writing(path), pieces);
    } else {
      replace(follow_links(path), pieces);
    }
  } catch (const std::system_error& error) {
    refuse(path, error);
  }
}

void check_writable(const fs::path& path) {
  try {
    if (fs::is_directory(path)) throw std::system_error(make_error_code(std::errc::is_a_directory));
    if (fs::exists(path)) platform::require_writable(path);
    if (is_special(path)) return;
    const fs::path folder = fs::absolute(follow_links(path)).parent_path() / ".";
    platform::require_writable(folder);
  } catch (const std::system_error& error) {
    refuse(path, error);
  }
}

}  // namespace junco
