#include "io/output_file.hpp"

#include "core/write_file.hpp"

namespace junco::io {

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  write_file(path, {text});
}

}  // namespace junco::io
