#pragma once

#include <string>
#include <vector>

#include <protozero/pbf_writer.hpp>

#include "formats/onnx/file/proto.hpp"
#include "junco/tensor.hpp"

// Writing ONNX's messages. Each function adds one, as field number `field` of `parent`.

namespace junco::formats::onnx::saved {

using Writer = protozero::pbf_writer;

/// The bytes of a model's external data.
struct DataFile {
  std::string location;
  std::vector<Tensor> tensors = {};  ///< keeps the pieces alive
  std::vector<std::string_view> pieces = {};
  std::uint64_t size = 0;
};

void write_text(Writer& parent, int field, std::string_view text);

void write_properties(Writer& parent, int field, const proto::Properties& properties);

/// Leaves out the quantization. The elements go to `data`, unless they are few or that is null.
void write_tensor(Writer& parent, int field, std::string_view name, const Tensor& tensor,
                  DataFile* data, const proto::Properties& metadata = {});

void write_value_info(Writer& parent, int field, std::string_view name, const TensorType& type,
                      const proto::Properties& metadata = {},
                      const std::vector<std::string>& axis_names = {});

}  // namespace junco::formats::onnx::saved
