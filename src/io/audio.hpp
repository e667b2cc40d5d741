#pragma once

#include <cstdint>
#include <vector>

#include "io/bytes.hpp"
#include "io/convert.hpp"

namespace junco::io {

struct Audio {
  /// The samples of each channel, from -1 to 1.
  std::vector<std::vector<float>> channels;
  std::int64_t rate = 0;  ///< in Hz
};

bool is_wav(Bytes file);
/// Reads integers of 8 to 32 bits, and floats.
Audio read_wav(Bytes file);

/// Mixes, resamples, and cuts or pads a recording for a model's input, and tells what it did in
/// `notices`. A `rate` of 0 keeps the recording's. Throws BadInput if the input cannot hold it.
Tensor fit_audio(Audio audio, const TensorType& input, std::int64_t rate, Notices& notices);

}  // namespace junco::io
