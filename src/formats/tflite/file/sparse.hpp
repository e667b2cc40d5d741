#pragma once

#include <cstdint>
#include <vector>

#include "formats/tflite/file/file.hpp"

namespace junco::formats::tflite {

/// For each stored value of a sparse tensor, its place among the dense elements. Throws BadInput
/// if the description makes no sense, or has more than `room` values.
std::vector<std::int64_t> sparse_places(const schema::Sparsity& sparsity, const Shape& shape,
                                        std::int64_t room);

}  // namespace junco::formats::tflite
