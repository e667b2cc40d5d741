#include "backends/opencl/disk_cache.hpp"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "core/write_file.hpp"
#include "junco/error.hpp"
#include "platform/platform.hpp"

namespace junco::backends::opencl {
namespace {

namespace fs = std::filesystem;

/// FNV-1a.
std::uint64_t hash_of(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

/// Empty if there is none, or JUNCO_CACHE is empty.
fs::path cache_folder() {
  if (const char* chosen = std::getenv("JUNCO_CACHE")) return chosen;
  const fs::path caches = platform::cache_folder();
  return caches.empty() ? fs::path() : caches / "junco/opencl";
}

fs::path path_of(const fs::path& folder, std::string_view key) {
  return folder / fmt::format("{:016x}", hash_of(key));
}

/// A file's first line. Drivers do not survive a damaged program, so none may reach them.
std::string seal_of(std::string_view key, std::string_view value) {
  return fmt::format("junco 1 {:016x}\n", hash_of(key, hash_of(value)));
}

}  // namespace

std::optional<std::string> read_cached(std::string_view key) {
  const fs::path folder = cache_folder();
  if (folder.empty()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(path_of(folder, key), std::ios::binary).rdbuf();
  const std::string_view text = contents.view();
  const std::string_view value = text.substr(text.find('\n') + 1);
  return text.starts_with(seal_of(key, value)) ? std::optional(std::string(value)) : std::nullopt;
}

void write_cached(std::string_view key, std::string_view value) {
  const fs::path folder = cache_folder();
  if (folder.empty()) return;
  std::error_code ignored;  // the file then cannot be written
  fs::create_directories(folder, ignored);
  try {
    write_file(path_of(folder, key), {seal_of(key, value), value});
  } catch (const FileError&) {
    // The next process does the work again.
  }
}

}  // namespace junco::backends::opencl
