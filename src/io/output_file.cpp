#include "io/output_file.hpp"

#include <fmt/core.h>

#include "core/write_file.hpp"
#include "platform/platform.hpp"

namespace junco::io {

namespace fs = std::filesystem;

bool are_one_file(const fs::path& a, const fs::path& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code error;
  const fs::file_status status = fs::status(a, error);
  if (status.type() != fs::file_type::not_found) {
    return fs::is_regular_file(status) && fs::equivalent(a, b, error);
  }
  if (fs::status(b, error).type() != fs::file_type::not_found) return false;
  const fs::path first = fs::absolute(follow_links(a));
  const fs::path second = fs::absolute(follow_links(b));
  return first.filename() == second.filename() &&
         fs::equivalent(first.parent_path(), second.parent_path(), error);
}

void check_output(const fs::path& path) {
  if (!platform::is_standard_output(path)) check_writable(path);
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  // Replacing that file would lose what it holds, which `>>` means to keep.
  if (platform::is_standard_output(path)) return fmt::print("{}", bytes);
  // So that Ctrl-C leaves no temporary file.
  platform::without_interruption([&] { write_file(path, {bytes}); });
}

}  // namespace junco::io
