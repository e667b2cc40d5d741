#include "backends/opencl/disk_cache.hpp"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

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
  const char* caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches == '/') return fs::path(caches) / "junco/opencl";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/junco/opencl" : fs::path();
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
  std::error_code error;
  fs::create_directories(folder, error);
  std::string draft = folder / "draft-XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return;
  const std::string text = seal_of(key, value).append(value);
  const bool is_whole = write(descriptor, text.data(), text.size()) == std::ssize(text);
  if (close(descriptor) == 0 && is_whole) fs::rename(draft, path_of(folder, key), error);
  fs::remove(draft, error);
}

}  // namespace junco::backends::opencl
