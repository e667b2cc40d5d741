#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "platform/platform.hpp"

namespace junco::io {

/// A file that grows by whole rows, so that the finished ones outlast Ctrl-C or a full disk.
/// An earlier file at its path stays until `finish`; till then the rows go to one beside it, such
/// as "out.partial.csv". Every call throws FileError.
class RowFile {
 public:
  /// An empty path is standard output. No file is made before the first row.
  explicit RowFile(std::filesystem::path path);

  /// Where the rows go for now, if that is not the path itself.
  const std::filesystem::path& partial_path() const { return partial_; }

  void append(std::string_view rows);
  void finish();

 private:
  void open();
  void write(std::string_view rows);
  /// Makes a FileError of what `body` throws.
  void attempt(const std::function<void()>& body) const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  /// The file that this made, until it has a row.
  std::filesystem::path unused_;
  std::optional<platform::File> file_;
};

}  // namespace junco::io
