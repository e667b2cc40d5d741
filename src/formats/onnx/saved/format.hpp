#pragma once

#include <cstdint>
#include <string_view>

// The files of Graph::save. Every later release must read them, so nothing here may change.
//
// - A node's type is its operator's name, and each field that is not at its default is an
//   attribute. The parts of a field have names such as "activation.kind" and "output.scales".
// - Nodes come in running order, and a graph inside an attribute sees nothing of the one around it.
// - A quantized input or constant has an annotation, which names its scales and zero points.
// - An input that has an initializer is state. It comes last, as does its output.
// - The types of results are there for viewers. A reader infers them.

namespace junco::formats::onnx::saved {

constexpr std::string_view domain = "junco";
constexpr std::int64_t format_version = 1;

/// The keys of the metadata.
namespace key {
constexpr std::string_view signature = "junco.signature";  ///< of a graph
/// Of a graph: the position in its state of the counters that random operators read.
constexpr std::string_view random_state = "junco.random_state";
constexpr std::string_view name = "junco.name";      ///< of a port, if that is not its value's
constexpr std::string_view alias = "junco.alias";    ///< of a port
constexpr std::string_view scales = "SCALE_TENSOR";  ///< in an annotation
constexpr std::string_view zero_points = "ZERO_POINT_TENSOR";
constexpr std::string_view axis = "junco.axis";  ///< of the scales
constexpr std::string_view block_size = "junco.block_size";
}  // namespace key

}  // namespace junco::formats::onnx::saved
