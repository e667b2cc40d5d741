#include "io/audio.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>

#include <speex/speex_resampler.h>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"

namespace junco::io {
namespace {

/// Where a recording lies in a tensor.
struct Axes {
  int time;
  int channels = -1;  ///< or none, for one channel
};

Axes find_axes(const Shape& shape, std::int64_t channels) {
  std::vector<int> long_axes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool is_batch = axis == 0 && shape.rank() > 1 && shape[0] == Shape::unknown;
    if (shape[axis] != 1 && !is_batch) long_axes.push_back(axis);
  }
  if (long_axes.size() == 1) return {long_axes[0]};
  if (long_axes.size() == 2) {
    const auto holds_channels = [&](int axis) {
      return shape[axis] == channels || (channels == 1 && shape[axis] == 2);
    };
    if (holds_channels(long_axes[0])) return {long_axes[1], long_axes[0]};
    if (holds_channels(long_axes[1])) return {long_axes[0], long_axes[1]};
  }
  fail(
      "expected an array of shape {}, found a recording of {} channels, which needs an input such "
      "as [1,samples] or [1,channels,samples]",
      shape, channels);
}

std::vector<float> mean_of(const std::vector<std::vector<float>>& channels) {
  std::vector<float> mean(channels[0].size());
  for (const std::vector<float>& channel : channels) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += channel[i];
  }
  for (float& sample : mean) sample /= static_cast<float>(channels.size());
  return mean;
}

/// Bounds what a damaged header can make of a small file. No real change of rate comes near.
bool can_resample(std::int64_t from, std::int64_t to) {
  constexpr std::int64_t most_growth = 64;
  constexpr std::int64_t most_shrinkage = 4096;   // the filter's length grows with it
  constexpr std::int64_t highest_rate = 1 << 26;  // SpeexDSP's positions overflow above it
  return to <= from * most_growth && from <= to * most_shrinkage &&
         std::max(from, to) <= highest_rate;
}

/// The first `count` samples at the rate `to`. Silence follows the recording.
std::vector<float> resampled(std::span<const float> samples, std::int64_t from, std::int64_t to,
                             std::int64_t count) {
  constexpr int quality = 7;  // of 10: 128 taps. Longer filters ring for longer after an onset
  const std::unique_ptr<SpeexResamplerState, decltype(&speex_resampler_destroy)> resampler(
      speex_resampler_init(1, from, to, quality, nullptr), &speex_resampler_destroy);
  if (!resampler) throw std::bad_alloc();
  speex_resampler_skip_zeros(resampler.get());  // so that the filter delays nothing
  std::vector<float> result(count);
  for (std::span<float> rest = result; !rest.empty();) {
    constexpr std::size_t block = 1 << 16;
    spx_uint32_t taken = samples.empty() ? block : std::min(samples.size(), block);
    spx_uint32_t given = std::min(rest.size(), block);
    speex_resampler_process_float(resampler.get(), 0, samples.empty() ? nullptr : samples.data(),
                                  &taken, rest.data(), &given);
    if (!samples.empty()) samples = samples.subspan(taken);
    rest = rest.subspan(given);
  }
  return result;
}

Tensor lay_out(const Audio& audio, const Shape& shape, const Axes& axes) {
  Tensor tensor({DType::f32, shape});
  const std::span<float> values = tensor.mutable_values<float>();
  const std::int64_t length = shape[axes.time];
  const std::int64_t channels = axes.channels < 0 ? 1 : shape[axes.channels];
  for (std::int64_t c = 0; c < channels; ++c) {
    const std::vector<float>& samples = audio.channels[c % audio.channels.size()];
    for (std::int64_t i = 0; i < std::min(length, std::ssize(samples)); ++i) {
      values[axes.channels > axes.time ? i * channels + c : c * length + i] = samples[i];
    }
  }
  return tensor;
}

Tensor encode_samples(const Tensor& samples, const Encoding& encoding, Notices& notices) {
  if (is_float(encoding.dtype) || encoding.quantization) return encode(samples, encoding, notices);
  check(encoding.dtype == DType::i16,
        "expected an array of {}, found a recording, which needs a float, quantized or int16 input",
        encoding.dtype);
  const Tensor pcm = encode(samples, {DType::i16, {0x1p-15F, 0}}, notices);
  return pcm.reinterpret({DType::i16, pcm.shape()});
}

/// Whether a recording was evidently made for a model: it has the rate that those of speech share,
/// or fills the input exactly. A recorder's own rate says nothing of the model's.
bool is_prepared(const Audio& audio, std::int64_t input_length) {
  constexpr std::int64_t speech_rate = 16000;
  return audio.rate == speech_rate || std::ssize(audio.channels[0]) == input_length;
}

double seconds_of(std::int64_t samples, std::int64_t rate) {
  return static_cast<double>(samples) / static_cast<double>(rate);
}

void drop_start(Audio& audio, double seconds) {
  const double count = std::round(seconds * static_cast<double>(audio.rate));
  const std::int64_t length = std::ssize(audio.channels[0]);
  check(count < static_cast<double>(length),
        "--cut-from {} is past the end of a recording of {:.3f} s", seconds,
        seconds_of(length, audio.rate));
  for (std::vector<float>& channel : audio.channels) {
    channel.erase(channel.begin(), channel.begin() + static_cast<std::int64_t>(count));
  }
}

}  // namespace

Tensor fit_audio(Audio audio, const TensorType& input, const SoundOptions& options,
                 Guessing guessing, Notices& notices) {
  Shape shape = input.shape.has_rank() ? input.shape : Shape{1, Shape::unknown};
  const Axes axes = find_axes(shape, std::ssize(audio.channels));
  const bool may_guess = guessing == Guessing::is_harmless;
  check(options.rate > 0 || may_guess || is_prepared(audio, shape[axes.time]),
        "the recording is at {0} Hz, and the model does not say which rate it expects; add "
        "--sample-rate with that rate, such as 16000, or --sample-rate {0} to keep it",
        audio.rate);
  notices.push_back(fmt::format("{} samples at {} Hz{}", audio.channels[0].size(), audio.rate,
                                options.rate == 0 ? "; --sample-rate changes that rate" : ""));
  if (options.cut_from) drop_start(audio, *options.cut_from);
  if (axes.channels < 0 && audio.channels.size() > 1) {
    notices.push_back(fmt::format("mixed {} channels into one", audio.channels.size()));
    audio.channels = {mean_of(audio.channels)};
  }

  const std::int64_t rate = options.rate > 0 ? options.rate : audio.rate;
  check(rate == audio.rate || can_resample(audio.rate, rate), "cannot resample from {} Hz to {} Hz",
        audio.rate, rate);
  const std::int64_t scaled = checked_multiply(std::ssize(audio.channels[0]), rate);
  const std::int64_t length = ceil_div(scaled, audio.rate);
  if (shape[axes.time] == Shape::unknown) shape[axes.time] = length;
  if (shape[0] == Shape::unknown) shape[0] = 1;
  const std::int64_t wanted = shape[axes.time];
  check(scaled / audio.rate <= wanted || options.cut_from || may_guess,
        "the recording lasts {:.3f} s, and the input holds only {:.3f} s ({} samples); add "
        "--cut-from S to use the part that starts at second S, such as 0",
        seconds_of(length, rate), seconds_of(wanted, rate), wanted);
  if (rate != audio.rate) {
    notices.push_back(fmt::format("resampled to {} Hz", rate));
    for (std::vector<float>& channel : audio.channels) {
      channel = resampled(channel, audio.rate, rate, std::min(length, wanted));
    }
  }
  if (length > wanted) notices.push_back(fmt::format("cut after the first {} samples", wanted));
  if (length < wanted) notices.push_back(fmt::format("padded with silence to {} samples", wanted));
  return encode_samples(lay_out(audio, shape, axes), input.encoding(), notices);
}

}  // namespace junco::io
