#pragma once

#include <string>

#if __cplusplus >= 201703L
#include <filesystem>
namespace fs = std::filesystem;
#else
#include <experimental/filesystem>
namespace fs = std::experimental::filesystem;  // link with -lstdc++fs
#endif

// Those that give or take a string throw RuntimeException if they fail.

namespace armnnUtils {
namespace Filesystem {

using FileContents = std::string;

/// A path in the temporary folder. Any file that was there is removed.
inline fs::path NamedTempFile(const char* name) {
  fs::path path = fs::temp_directory_path() / name;
  fs::remove(path);
  return path;
}

/// Makes an empty folder such as "/results" within the temporary folder, in place of any that was
/// there. Gives its path, with a slash at the end.
std::string CreateDirectory(const std::string& name);
void RemoveDirectoryAndContents(const std::string& path);
FileContents ReadFileContentsIntoString(const std::string& path);

}  // namespace Filesystem
}  // namespace armnnUtils
