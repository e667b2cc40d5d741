#pragma once

#include <filesystem>
#include <string_view>

namespace junco::io {

/// A file that grows by whole rows, so that the finished ones outlast Ctrl-C or a full disk.
/// An earlier file at its path stays until `finish`; till then the rows go to one beside it, such
/// as "out.partial.csv". Every call throws FileError.
class RowFile {
 public:
  /// An empty path is standard output. No file is made before the first row.
  explicit RowFile(std::filesystem::path path);
  RowFile(const RowFile&) = delete;
  RowFile& operator=(const RowFile&) = delete;
  ~RowFile();

  /// Where the rows go for now, if that is not the path itself.
  const std::filesystem::path& partial_path() const { return partial_; }

  void append(std::string_view rows);
  void finish();

 private:
  void open();
  void write_or_undo(std::string_view rows);
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  /// The file that this made, until it has a row.
  std::filesystem::path unused_;
  int descriptor_ = -1;
};

}  // namespace junco::io
