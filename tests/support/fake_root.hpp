#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include <gtest/gtest.h>
#include <unistd.h>

namespace junco::test {

/// A folder that stands for the root of a file system, and goes with this object.
class FakeRoot {
 public:
  FakeRoot() = default;
  FakeRoot(const FakeRoot&) = delete;
  FakeRoot& operator=(const FakeRoot&) = delete;
  ~FakeRoot() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  void write(const std::string& name, const std::string& line) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name) << line << '\n';
  }

 private:
  std::filesystem::path path_ = testing::TempDir() + "/junco-root-" + std::to_string(getpid());
};

}  // namespace junco::test
