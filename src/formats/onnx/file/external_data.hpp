#pragma once

#include <map>
#include <utility>

#include "formats/onnx/file/proto.hpp"
#include "formats/read.hpp"

namespace junco::formats::onnx {

/// The files beside a model that hold its tensors' bytes. A model may name only files under its
/// folder, which is that of its path as given or, for a link, that of its target.
class ExternalData {
 public:
  explicit ExternalData(const Source& source)
      : model_(source.path), folder_(source.data_folder), own_parts_(source.parts) {}

  /// Those of the model's own file, or null.
  FileParts* own_parts() const { return own_parts_; }

  /// The `size` bytes of an external tensor, as uint8. Tensors that name the same bytes share them.
  /// Throws FileError if their file cannot be read, and BadInput if the model is at fault.
  Tensor read(const proto::Tensor& tensor, std::uint64_t size);

 private:
  struct File {
    std::uint64_t unread = 0;  ///< how many more bytes it may give
    /// By offset and size.
    std::map<std::pair<std::uint64_t, std::uint64_t>, Tensor> ranges = {};
  };

  /// The file's real path.
  std::filesystem::path find(std::string_view location) const;

  std::filesystem::path model_;
  std::filesystem::path folder_;
  FileParts* own_parts_;
  std::map<std::filesystem::path, File> files_;
};

}  // namespace junco::formats::onnx
