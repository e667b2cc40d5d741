#include "io/metadata.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/mapped_file.hpp"
#include "formats/tflite/file/file.hpp"
#include "formats/tflite/read.hpp"
#include "io/metadata_generated.h"
#include "io/text.hpp"
#include "io/zip.hpp"

namespace junco::io {
namespace {

using formats::tflite::count;
using formats::tflite::items;

template <class T>
std::vector<const T*> tables_of(const flatbuffers::Vector<flatbuffers::Offset<T>>* tables) {
  return tables ? std::vector<const T*>(tables->begin(), tables->end()) : std::vector<const T*>();
}

template <class T>
const T& verified_root(Bytes bytes) {
  flatbuffers::Verifier verifier(
      bytes.data(), std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  check(verifier.VerifyBuffer<T>(nullptr), "its tables do not fit its {} bytes", bytes.size());
  return *flatbuffers::GetRoot<T>(bytes.data());
}

/// A copy, since the file need not align it.
std::vector<std::uint8_t> find_metadata(Bytes file) {
  const auto& model = verified_root<schema::Model>(file);
  for (const schema::Entry* entry : tables_of(model.entries())) {
    if (flatbuffers::GetString(entry->name()) != "TFLITE_METADATA") continue;
    check(entry->buffer() < count(model.buffers()), "buffer {} does not exist", entry->buffer());
    const schema::Buffer& buffer = *model.buffers()->Get(entry->buffer());
    const Bytes bytes = buffer.offset() > 1
                            ? part_of(file, buffer.offset(), buffer.size(), "metadata")
                            : items(buffer.data());
    return {bytes.begin(), bytes.end()};
  }
  return {};
}

Metadata::Input read_input(const schema::Port& port) {
  Metadata::Input input;
  for (const schema::ProcessUnit* unit : tables_of(port.process_units())) {
    if (const schema::Normalization* scaling = unit->process_as_Normalization()) {
      std::ranges::copy(items(scaling->mean()), std::back_inserter(input.mean));
      std::ranges::copy(items(scaling->deviation()), std::back_inserter(input.deviation));
    }
  }
  check(std::ranges::all_of(input.mean, [](float x) { return std::isfinite(x); }) &&
            std::ranges::all_of(input.deviation, [](float x) { return std::isnormal(x); }),
        "a mean is not finite, or a deviation is 0");
  if (const auto* sound = port.content() ? port.content()->properties_as_Sound() : nullptr) {
    input.sample_rate = sound->sample_rate();
  }
  return input;
}

/// The labels in the archive at a model's end, by their files' names.
class LabelFiles {
 public:
  explicit LabelFiles(Bytes model) : model_(model) {}

  Labels read(const std::string& name) {
    if (!members_) unpack();
    const auto found = members_->find(name);
    if (found == members_->end()) return {};
    check((parsed_bytes_ += found->second.size()) <= most_bytes,
          "its outputs have more than {} bytes of labels", most_bytes);
    return parse_labels(decode_text(as_bytes(found->second)));
  }

 private:
  /// A million names.
  static constexpr std::size_t most_bytes = 16 << 20;

  void unpack() {
    members_.emplace();
    try {
      for_each_member(model_, {.max_unpacked = most_bytes},
                      [&](const ZipMember& member) { (*members_)[member.name] = member.content; });
    } catch (const Unsupported&) {  // whose advice does not apply
      fail("its files unpack to more than {} bytes; give the labels with --labels", most_bytes);
    }
  }

  Bytes model_;
  std::optional<std::map<std::string, std::string>> members_;
  std::size_t parsed_bytes_ = 0;
};

/// The first file of labels is the default; any others are translations.
Metadata::Output read_output(const schema::Port& port, LabelFiles& files) {
  Metadata::Output output;
  for (const schema::File* listed : tables_of(port.files())) {
    output.holds_classes = listed->kind() == schema::FileKind::VALUE_LABELS;
    if (!output.holds_classes && listed->kind() != schema::FileKind::AXIS_LABELS) continue;
    output.labels = files.read(flatbuffers::GetString(listed->name()));
    break;
  }
  return output;
}

}  // namespace

Metadata parse_metadata(Bytes file) {
  if (!formats::tflite::is_identified(as_text(file))) return {};
  const std::vector<std::uint8_t> bytes = find_metadata(file);
  if (bytes.empty()) return {};

  Metadata metadata;
  const auto subgraphs = tables_of(verified_root<schema::Metadata>(bytes).subgraphs());
  if (subgraphs.empty()) return {};
  for (const schema::Port* port : tables_of(subgraphs[0]->inputs())) {
    metadata.inputs.push_back(read_input(*port));
  }
  LabelFiles files(file);
  for (const schema::Port* port : tables_of(subgraphs[0]->outputs())) {
    metadata.outputs.push_back(read_output(*port, files));
  }
  return metadata;
}

Metadata read_metadata(const std::filesystem::path& model) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(model, ignored)) return {};
  return parse_metadata(MappedFile(model).bytes().values<std::uint8_t>());
}

}  // namespace junco::io
