#pragma once

#include <filesystem>

#include "graph/ir.hpp"

namespace junco::formats::onnx::saved {

/// Protobuf's libraries parse no more.
constexpr std::uint64_t max_message_bytes = (std::uint64_t{1} << 31) - 1;

/// As Graph::save. If one file would pass `max_bytes`, the tensors go to a second beside it.
void save(const ir::Graph& graph, const std::filesystem::path& path,
          std::uint64_t max_bytes = max_message_bytes);

}  // namespace junco::formats::onnx::saved
