#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/tflite/file/schema_generated.h"
#include "graph/ir.hpp"

// Writes TFLite files in memory, from plain data that a test is free to make wrong.

namespace junco::test {

namespace schema = formats::tflite::schema;
using Bytes = std::vector<std::uint8_t>;
using Int32s = std::vector<std::int32_t>;

struct FileOptions {
  schema::Options kind = schema::Options::NONE;
  std::function<flatbuffers::Offset<void>(flatbuffers::FlatBufferBuilder&)> write = {};
};

/// An options table, with its fields in the schema's order. They may use `builder`.
#define TFLITE_OPTIONS(Table, ...)                                                         \
  FileOptions {                                                                            \
    schema::Options::Table,                                                                \
        [=](auto& builder) { return schema::Create##Table(builder, __VA_ARGS__).Union(); } \
  }

struct FileTensor {
  std::string name;
  schema::TensorType type = schema::TensorType::FLOAT32;
  Int32s shape = {};
  Int32s signature = {};
  std::uint32_t buffer = 0;
  std::vector<float> scales = {};
  std::vector<std::int64_t> zero_points = {};
  std::int32_t axis = 0;
  std::uint8_t details_type = 0;
  bool is_variable = false;
  std::uint32_t external_buffer = 0;
};

struct FileBuffer {
  Bytes data = {};
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct FileCode {
  schema::Builtin builtin;
  std::int8_t narrow_builtin = 0;
  std::string custom_name = {};
};

struct FileOperator {
  std::uint32_t code_index;
  Int32s inputs;
  Int32s outputs;
  FileOptions options = {};
  Bytes custom_options = {};
};

struct TfliteModel {
  std::uint32_t version = 3;
  bool has_subgraph = true;
  std::vector<FileCode> codes = {};
  std::vector<FileBuffer> buffers = {{}};
  std::vector<FileTensor> tensors = {};
  std::vector<FileOperator> operators = {};
  Int32s inputs = {};
  Int32s outputs = {};

  // Each returns the index of a new tensor, which is named "t" and that index.
  std::int32_t declare(const TensorType& type);
  std::int32_t input(const TensorType& type);
  std::int32_t constant(const Tensor& tensor);
  /// The result becomes the model's only output.
  std::int32_t add(schema::Builtin builtin, Int32s operands, const TensorType& result,
                   FileOptions options = {});

  Bytes bytes() const;
  ir::Graph read() const;
};

ir::Graph read_bytes(const Bytes& bytes);

}  // namespace junco::test
