#pragma once

#include <filesystem>
#include <memory>

#include "junco/tensor.hpp"

namespace junco {

namespace platform {
class FileMapping;
}

/// A file's bytes, as `read_file` gives them, but without a copy if it is large and the system
/// can keep writers out: on Linux, for a file that the process owns and nobody is writing.
class MappedFile {
 public:
  /// Throws FileError.
  explicit MappedFile(const std::filesystem::path& path);

  const Tensor& bytes() const { return bytes_; }
  /// Null if the file was read. It lives as long as any tensor that shares the bytes.
  const platform::FileMapping* mapping() const { return mapping_.get(); }

  /// Lets the file go. Tensors that still share its bytes get a copy at the same address, so no
  /// other thread may be reading them.
  void close();

 private:
  std::shared_ptr<platform::FileMapping> mapping_;  // null if the file was read
  Tensor bytes_;
};

}  // namespace junco
