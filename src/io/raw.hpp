#pragma once

#include "io/convert.hpp"

namespace junco::io {

/// The contents of a file that holds elements and nothing else.
struct Raw {
  Tensor bytes;
};

/// Takes the bytes as the input's stored elements. Throws BadInput unless their size fits.
Tensor fit_raw(const Raw& raw, const TensorType& input, Notices& notices);

}  // namespace junco::io
