#pragma once

#include <cstdint>
#include <optional>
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
/// Reads PCM, floats, A-law, mu-law and ADPCM.
Audio read_wav(Bytes file);

struct SoundOptions {
  /// The rate that the model expects, in Hz; 0 if that is not known.
  std::int64_t rate = 0;
  /// The second from which to take as much as the input holds.
  std::optional<double> cut_from = {};
};

/// Mixes, resamples, and cuts or pads a recording for a model's input, and tells what it did in
/// `notices`. Throws BadInput if the input cannot hold it, or if its rate is in doubt.
Tensor fit_audio(Audio audio, const TensorType& input, const SoundOptions& options,
                 Guessing guessing, Notices& notices);

}  // namespace junco::io
