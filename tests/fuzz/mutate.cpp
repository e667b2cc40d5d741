// Changes a model in ways that leave it well-formed, which libFuzzer's own changes seldom do.

#include <cstring>
#include <string>
#include <vector>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "cases/choices.hpp"
#include "formats/tflite/read.hpp"
#include "fuzz/fuzzer.hpp"

namespace junco::test {
namespace {

std::int64_t odd_integer(Random& random) {
  if (one_in(random, 2)) return pick(random, -4, 24);
  return odd_integers[pick(random, 0, std::ssize(odd_integers) - 1)];
}

/// Numbers in a flatbuffer or in raw elements are aligned, and have fixed sizes.
void change_word(std::string& bytes, Random& random) {
  const auto size = pick<std::int64_t>(random, {1, 4, 4, 4, 8});
  if (std::ssize(bytes) < size) return;
  const std::int64_t value = odd_integer(random);
  std::memcpy(&bytes[pick(random, 0, std::ssize(bytes) / size - 1) * size], &value, size);
}

struct Field {
  std::uint32_t number;
  protozero::pbf_wire_type type;
  std::uint64_t value = 0;
  std::string bytes = {};
};

/// None if the bytes are no protobuf message.
std::vector<Field> fields_of(const std::string& message) {
  using enum protozero::pbf_wire_type;
  std::vector<Field> fields;
  try {
    for (protozero::pbf_reader reader(message); reader.next();) {
      Field& field = fields.emplace_back(Field{reader.tag(), reader.wire_type()});
      if (field.type == varint) field.value = reader.get_uint64();
      if (field.type == fixed32) field.value = reader.get_fixed32();
      if (field.type == fixed64) field.value = reader.get_fixed64();
      if (field.type == length_delimited) field.bytes = reader.get_bytes();
    }
  } catch (const protozero::exception&) {
    fields.clear();
  }
  return fields;
}

std::string message_of(const std::vector<Field>& fields) {
  using enum protozero::pbf_wire_type;
  std::string message;
  protozero::pbf_writer writer(message);
  for (const auto& [number, type, value, bytes] : fields) {
    if (type == varint) writer.add_uint64(number, value);
    if (type == fixed32) writer.add_fixed32(number, static_cast<std::uint32_t>(value));
    if (type == fixed64) writer.add_fixed64(number, value);
    if (type == length_delimited) writer.add_bytes(number, bytes);
  }
  return message;
}

/// Mostly in proportion to its size, but no blob of weights gets all the attention.
std::vector<Field>::iterator pick_field(std::vector<Field>& fields, Random& random) {
  std::vector<double> weights;
  weights.reserve(fields.size());
  for (const Field& field : fields) {
    const bool is_blob = field.bytes.size() > 16 && fields_of(field.bytes).empty();
    weights.push_back(4 + static_cast<double>(is_blob ? 4 : field.bytes.size()));
  }
  return fields.begin() + std::discrete_distribution<int>(weights.begin(), weights.end())(random);
}

void change_message(std::string& message, Random& random) {
  std::vector<Field> fields = fields_of(message);
  if (fields.empty()) {
    if (one_in(random, 2)) return change_word(message, random);
    const std::size_t size = message.size();
    message.resize(size + 24);
    message.resize(
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(message.data()), size, message.size()));
    return;
  }
  const auto field = pick_field(fields, random);
  if (one_in(random, 20)) {
    fields.erase(field);
  } else if (one_in(random, 20)) {
    fields.insert(field, Field(*field));
  } else if (field->type == protozero::pbf_wire_type::length_delimited) {
    change_message(field->bytes, random);
  } else if (field->type == protozero::pbf_wire_type::varint) {
    field->value = odd_integer(random);
  } else {
    field->value = pick<std::uint32_t>(
        random, {0, 1, 0x7f800000, 0x7fc00000, 0xbf800000, 0x7f7fffff, 0x800000, 0x4f000000});
  }
  message = message_of(fields);
}

}  // namespace
}  // namespace junco::test

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  using namespace junco::test;
  Random random(seed);
  if (one_in(random, 4)) return LLVMFuzzerMutate(data, size, most);
  std::string file(reinterpret_cast<const char*>(data), size);
  const bool is_armnn = size >= 8 && file.compare(4, 4, "ARMN") == 0;
  is_armnn || junco::formats::tflite::is_identified(file) ? change_word(file, random)
                                                          : change_message(file, random);
  return file.copy(reinterpret_cast<char*>(data), most);
}
