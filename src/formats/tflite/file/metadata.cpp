#include "formats/tflite/file/metadata.hpp"

namespace junco::formats::tflite {

Metadata metadata_of(const File& file) {
  const schema::Model& model = file.model();
  Metadata metadata{.format = "tflite", .description = flatbuffers::GetString(model.description())};
  std::size_t room = file.size();  // only entries that share their bytes can need more
  for (std::int64_t i = 0; i < count(model.metadata()); ++i) {
    const schema::NamedBuffer& entry = table_at(model.metadata(), i, "metadata entry");
    std::span<const std::uint8_t> bytes;
    try {
      bytes = file.buffer(entry.buffer());
    } catch (const InvalidModel&) {
      continue;
    }
    const std::size_t size = bytes.size() + count(entry.name());
    if (size > room) continue;
    room -= size;
    metadata.buffers[flatbuffers::GetString(entry.name())].assign(bytes.begin(), bytes.end());
  }
  return metadata;
}

}  // namespace junco::formats::tflite
