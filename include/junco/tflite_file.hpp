#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "junco/export.hpp"

namespace junco {

namespace formats::tflite {
class File;
}

/// A TFLite file's tensors as it lists them, by the indices that LiteRT's interface uses. A Model
/// keeps no such list. Each call reads only what it gives, and throws InvalidModel for an index
/// that the file does not have.
class JUNCO_API TfliteFile {
 public:
  struct Subgraph {
    std::int64_t tensor_count = 0;
    std::vector<std::int32_t> inputs = {};
    std::vector<std::int32_t> outputs = {};
  };

  struct Signature {
    std::string name;
    std::int64_t subgraph = 0;
    /// Tensors' indices, by their names in the signature.
    std::map<std::string, std::int64_t> inputs = {};
    std::map<std::string, std::int64_t> outputs = {};
  };

  struct Tensor {
    std::string name;
    std::string type;  ///< the format's name for it, such as "FLOAT32"
    std::vector<std::int32_t> shape = {};
    /// The shape with -1 for each extent that may change. Empty if the file gives none.
    std::vector<std::int32_t> shape_signature = {};
    std::vector<float> scales = {};
    std::vector<std::int64_t> zero_points = {};
    int quantized_axis = 0;
    bool is_variable = false;
    /// Whether each element has bytes of its own: it is not sparse, nor of 2 or 4 bits.
    bool is_plain = true;
    /// A constant's bytes as they are stored, with any padding.
    std::span<const std::byte> data = {};
  };

  /// The bytes must outlive it. Throws InvalidModel, or Unsupported for a later format.
  explicit TfliteFile(std::span<const std::byte> bytes);

  std::int64_t subgraph_count() const;
  Subgraph subgraph(std::int64_t index) const;
  Tensor tensor(std::int64_t subgraph, std::int64_t index) const;
  /// In the file's order.
  std::vector<Signature> signatures() const;

 private:
  std::shared_ptr<const formats::tflite::File> file_;
};

}  // namespace junco
