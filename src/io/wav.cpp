#include <bit>
#include <cmath>
#include <optional>

#include "io/audio.hpp"

// libsndfile would bring six codecs' libraries, which every start of the command would load.

namespace junco::io {
namespace {

constexpr std::uint32_t integer_code = 1;
constexpr std::uint32_t float_code = 3;
constexpr std::uint32_t extensible_code = 0xfffe;

struct Format {
  std::uint32_t code;
  std::size_t channels;
  std::int64_t rate;
  std::size_t sample_size;
};

Format read_format(Bytes chunk) {
  const auto field = [&](std::size_t offset, std::size_t size) {
    return little_endian(part_of(chunk, offset, size, "the format"));
  };
  const Format format{.code = field(field(0, 2) == extensible_code ? 24 : 0, 2),
                      .channels = field(2, 2),
                      .rate = field(4, 4),
                      .sample_size = (field(14, 2) + 7) / 8};
  const std::size_t size = format.sample_size;
  check<Unsupported>((format.code == integer_code && size >= 1 && size <= 4) ||
                         (format.code == float_code && (size == 4 || size == 8)),
                     "expected a WAV file of PCM or float samples, found format {} with {} bits",
                     format.code, field(14, 2));
  check(format.channels > 0 && format.rate > 0 && field(12, 2) == format.channels * size,
        "the WAV format is damaged: {} channels at {} Hz, in frames of {} bytes", format.channels,
        format.rate, field(12, 2));
  return format;
}

float read_sample(Bytes bytes, std::uint32_t code) {
  if (bytes.size() == 8) {
    const std::uint64_t high = little_endian(bytes.last(4));
    return static_cast<float>(std::bit_cast<double>(high << 32 | little_endian(bytes.first(4))));
  }
  std::uint32_t bits = little_endian(bytes) << (32 - 8 * bytes.size());
  if (code == float_code) return std::bit_cast<float>(bits);
  if (bytes.size() == 1) bits ^= 1U << 31;  // the only unsigned size
  return std::ldexp(static_cast<float>(std::bit_cast<std::int32_t>(bits)), -31);
}

Audio read_samples(Bytes data, const Format& format) {
  Audio audio{std::vector<std::vector<float>>(format.channels), format.rate};
  while (data.size() >= format.channels * format.sample_size) {
    for (std::vector<float>& channel : audio.channels) {
      channel.push_back(read_sample(data.first(format.sample_size), format.code));
      data = data.subspan(format.sample_size);
    }
  }
  check(!audio.channels[0].empty(), "the WAV file has no samples");
  return audio;
}

}  // namespace

bool is_wav(Bytes file) {
  return file.size() >= 12 && as_text(file).starts_with("RIFF") &&
         as_text(file).substr(8, 4) == "WAVE";
}

Audio read_wav(Bytes file) {
  // A program that writes to a pipe cannot know the size, and gives one at least this large.
  constexpr std::uint64_t unknown_size = 0x7fff0000;
  std::optional<Format> format;
  for (std::uint64_t at = 12;;) {
    const Bytes header = part_of(file, at, 8, "a chunk's header");
    const std::string_view name = as_text(header.first(4));
    std::uint64_t size = little_endian(header.last(4));
    at += header.size();
    if (name == "data" && size >= unknown_size) size = std::min(size, file.size() - at);
    const Bytes chunk = part_of(file, at, size, name == "data" ? "samples" : "a chunk");
    if (name == "fmt ") format = read_format(chunk);
    if (name == "data") {
      check(format.has_value(), "the WAV file's samples come before their format");
      return read_samples(chunk, *format);
    }
    at += size + size % 2;
  }
}

}  // namespace junco::io
