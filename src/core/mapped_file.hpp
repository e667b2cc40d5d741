#pragma once

#include <filesystem>
#include <memory>

#include "junco/tensor.hpp"

namespace junco {

/// A file's bytes, as `read_file` gives them, but without a copy where that is safe: on Linux, for
/// a large file that the process owns and nobody is writing. A lease then makes writers wait, so
/// the bytes cannot change or vanish under a reader.
class MappedFile {
 public:
  /// Throws FileError.
  explicit MappedFile(const std::filesystem::path& path);

  const Tensor& bytes() const { return bytes_; }

  /// Lets the file go. Tensors that still share its bytes get a copy at the same address, so no
  /// other thread may be reading them.
  void close();

 private:
  struct Mapping;
  std::shared_ptr<Mapping> mapping_;  // null if the file was read
  Tensor bytes_;
};

}  // namespace junco
