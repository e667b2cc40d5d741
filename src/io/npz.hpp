#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/limits.hpp"
#include "junco/tensor.hpp"

namespace junco::io {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

/// The arrays of a NumPy archive, in its order, under the keys that NumPy shows.
std::vector<NamedTensor> read_npz(std::span<const std::uint8_t> file, const Limits& limits = {});

/// Writes the arrays in order, whole or not at all. A name is changed only if it is empty, taken,
/// or unsafe to print or to unpack.
void write_npz(const std::filesystem::path& path, std::span<const NamedTensor> arrays);

}  // namespace junco::io
