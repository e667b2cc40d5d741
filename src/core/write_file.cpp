#include "core/write_file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include <unistd.h>

#include "core/check.hpp"

namespace junco {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

File open_file(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), &std::fclose);
  require(file != nullptr);
  return file;
}

void write_all(const File& file, List<std::string_view> pieces) {
  for (const std::string_view bytes : pieces) {
    require(bytes.empty() ||
            std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size());
  }
  require(std::fflush(file.get()) == 0);
}

void replace(const fs::path& path, List<std::string_view> pieces) {
  const bool exists = fs::exists(path);
  // Renaming would get around the protection of a read-only file.
  require(!exists || access(path.c_str(), W_OK) == 0);
  const fs::path temporary =
      path.parent_path() / fmt::format(".junco-{:08x}.tmp", std::random_device()());
  const File file = open_file(temporary, "wbxe");
  try {
    if (exists) fs::permissions(temporary, fs::status(path).permissions());
    write_all(file, pieces);
    require(fsync(fileno(file.get())) == 0);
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
      write_all(open_file(path, "wbe"), pieces);
    } else {
      replace(follow_links(path), pieces);
    }
  } catch (const std::system_error& error) {
    refuse(path, error);
  }
}

void check_writable(const fs::path& path) {
  try {
    if (fs::is_directory(path)) throw std::system_error(EISDIR, std::generic_category());
    require(!fs::exists(path) || access(path.c_str(), W_OK) == 0);
    if (is_special(path)) return;
    const fs::path folder = fs::absolute(follow_links(path)).parent_path() / ".";
    require(access(folder.c_str(), W_OK | X_OK) == 0);
  } catch (const std::system_error& error) {
    refuse(path, error);
  }
}

}  // namespace junco
