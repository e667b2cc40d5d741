#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "graph/ir.hpp"

// What the readers of all formats need.

namespace junco::formats {

constexpr int any_number = std::numeric_limits<int>::max();

/// From so many blocks on, the scales of weights are operands of their Dequantize. A Quantization
/// would copy them, in 8 bytes a block.
constexpr std::int64_t many_blocks = 4096;

/// Throws BadInput unless `count` is in `[least, most]`. `what` is a plural, such as "operands".
void check_count(std::string_view what, std::size_t count, int least, int most);

/// Ports are found by name, but a file may repeat a name, or list a tensor twice.
std::string unique_name(std::string name, std::set<std::string>& taken);

/// A tensor with these bytes, which must be as many as the type needs. It shares them if they are
/// aligned and `owner` keeps them alive.
Tensor tensor_from(TensorType type, std::span<const std::uint8_t> bytes,
                   const std::shared_ptr<const void>& owner = {});

/// Copies the values into a tensor of rank 1.
template <class Values>
Tensor list_of(const Values& values) {
  return Tensor::of<typename Values::value_type>({std::ssize(values)}, values);
}

/// Copies text or bytes into a uint8 tensor.
Tensor text_of(std::string_view text);

/// The user's operator of that name, or null.
const Custom* find_operator(std::span<const Custom> operators, std::string_view name);

}  // namespace junco::formats
