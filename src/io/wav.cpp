#include <algorithm>
#include <cstdio>
#include <memory>

#include <sndfile.h>

#include "io/audio.hpp"

namespace junco::io {
namespace {

/// A file in memory, as libsndfile reads it.
struct SoundStream {
  Bytes file;
  sf_count_t position = 0;
  sf_count_t last_read = 0;  ///< where it began

  static SoundStream& of(void* stream) { return *static_cast<SoundStream*>(stream); }

  static sf_count_t size(void* stream) { return std::ssize(of(stream).file); }
  static sf_count_t tell(void* stream) { return of(stream).position; }

  static sf_count_t seek(sf_count_t offset, int whence, void* stream) {
    const sf_count_t base = whence == SEEK_CUR   ? tell(stream)
                            : whence == SEEK_END ? size(stream)
                                                 : 0;
    return base + offset < 0 ? -1 : of(stream).position = base + offset;
  }

  static sf_count_t read(void* to, sf_count_t count, void* stream) {
    SoundStream& self = of(stream);
    self.last_read = self.position;
    const Bytes rest = self.file.subspan(std::min(self.position, size(stream)));
    count = std::clamp<sf_count_t>(count, 0, std::ssize(rest));
    std::copy_n(rest.begin(), count, static_cast<std::uint8_t*>(to));
    self.position += count;
    return count;
  }
};

/// libsndfile would read a file that is cut short as a shorter recording.
void check_whole(SNDFILE* sound, const SoundStream& stream) {
  // A program that writes to a pipe cannot know the size, and gives one at least this large.
  constexpr std::uint32_t unknown_size = 0x7fff0000;
  SF_CHUNK_INFO chunk{.id = "data", .id_size = 4, .datalen = 0, .data = nullptr};
  const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
  if (found == nullptr || sf_get_chunk_size(found, &chunk) != 0) return;
  const std::uint32_t size = chunk.datalen;
  if (size == 0 || size >= unknown_size) return;
  // Reading the chunk's first byte shows where it lies.
  std::uint8_t first = 0;
  chunk.data = &first;
  chunk.datalen = 1;
  sf_get_chunk_data(found, &chunk);
  part_of(stream.file, stream.last_read, size, "samples");
}

}  // namespace

bool is_wav(Bytes file) {
  return file.size() >= 12 && as_text(file).starts_with("RIFF") &&
         as_text(file).substr(8, 4) == "WAVE";
}

Audio read_wav(Bytes file) {
  SoundStream stream{file};
  SF_VIRTUAL_IO calls{SoundStream::size, SoundStream::seek, SoundStream::read, nullptr,
                      SoundStream::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> sound(
      sf_open_virtual(&calls, SFM_READ, &info, &stream), &sf_close);
  if (!sound) fail("cannot read the WAV file: {}", sf_strerror(nullptr));
  check_whole(sound.get(), stream);

  // In blocks, since a damaged header may claim any length.
  constexpr sf_count_t block_frames = 1024;
  std::vector<float> block(block_frames * info.channels);
  Audio audio{std::vector<std::vector<float>>(info.channels), info.samplerate};
  while (const sf_count_t frames = sf_readf_float(sound.get(), block.data(), block_frames)) {
    for (sf_count_t i = 0; i < frames * info.channels; ++i) {
      audio.channels[i % info.channels].push_back(block[i]);
    }
  }
  check(!audio.channels[0].empty(), "the WAV file has no samples");
  return audio;
}

}  // namespace junco::io
