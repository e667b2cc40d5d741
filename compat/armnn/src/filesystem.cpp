#include "armnnUtils/Filesystem.hpp"

#include <fstream>
#include <iterator>

#include "armnn/src/types.hpp"

namespace armnnUtils::Filesystem {

using armnn::RuntimeException;
using armnn::detail::check;

std::string CreateDirectory(const std::string& name) {
  const fs::path inner = fs::path(name).relative_path().lexically_normal();
  // What is there gets removed, so it must not be the temporary folder or lie outside it.
  check<RuntimeException>(!inner.empty() && inner != "." && *inner.begin() != "..",
                          "\"{}\" names no folder within the temporary folder", name);
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error) / inner;
  if (!error) fs::remove_all(folder, error);
  if (!error) fs::create_directory(folder, error);
  check<RuntimeException>(!error, "cannot make {}: {}", folder.string(), error.message());
  return (folder / "").string();
}

void RemoveDirectoryAndContents(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  check<RuntimeException>(!error, "cannot remove {}: {}", path, error.message());
}

FileContents ReadFileContentsIntoString(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  check<RuntimeException>(file && !fs::is_directory(path), "cannot read {}", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace armnnUtils::Filesystem
