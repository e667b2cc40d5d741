#include "formats/tflite/file/custom.hpp"

#include <flatbuffers/flexbuffers.h>

#include "core/check.hpp"
#include "formats/common.hpp"

namespace junco::formats::tflite {
namespace {

constexpr std::string_view raw_name = "custom_options";

bool is_whole_number(const flexbuffers::Reference& value) {
  return value.IsIntOrUint() || value.IsBool();
}

/// No tensor unless every entry is a number. One real makes them all reals.
template <class Vector>
Tensor numbers_of(const Vector& vector) {
  Ints integers;
  std::vector<float> reals;
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const flexbuffers::Reference entry = vector[i];
    if (is_whole_number(entry)) {
      integers.push_back(entry.AsInt64());
    } else if (!entry.IsFloat()) {
      return {};
    }
    reals.push_back(entry.AsFloat());
  }
  return integers.size() == reals.size() ? list_of(integers) : list_of(reals);
}

/// No tensor for a value that none can hold.
Tensor tensor_of(const flexbuffers::Reference& value) {
  if (is_whole_number(value)) return Tensor::of<std::int64_t>({}, {value.AsInt64()});
  if (value.IsFloat()) return Tensor::of<float>({}, {value.AsFloat()});
  if (value.IsKey()) return text_of(value.AsKey());
  if (value.IsString() || value.IsBlob()) {
    return list_of(std::span(value.AsBlob().data(), value.AsBlob().size()));
  }
  if (value.IsTypedVector()) return numbers_of(value.AsTypedVector());
  if (value.IsFixedTypedVector()) return numbers_of(value.AsFixedTypedVector());
  return value.IsUntypedVector() ? numbers_of(value.AsVector()) : Tensor();
}

}  // namespace

std::vector<Attribute> custom_attributes(std::span<const std::uint8_t> options) {
  std::vector<Attribute> attributes = {{std::string(raw_name), list_of(options)}};
  // The verifier makes sure neither that each key ends, nor that there is one for each value.
  std::vector<std::uint8_t> ended(options.begin(), options.end());
  ended.push_back(0);
  if (options.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !flexbuffers::VerifyBuffer(ended.data(), options.size())) {
    return attributes;
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(ended.data(), options.size()).AsMap();
  if (map.size() == 0 || map.Keys().size() != map.size()) return attributes;

  // Widening makes a value 8 times as large. Entries that share their bytes could grow without end.
  constexpr std::size_t most_growth = 64;
  std::size_t total = 0;
  for (std::size_t i = 0; i < map.size(); ++i) {
    Attribute entry{map.Keys()[i].AsKey(), tensor_of(map.Values()[i])};
    total += entry.name.size() + entry.value.bytes();
    check(total <= most_growth * options.size(), "{} bytes of options unpack to more than {}",
          options.size(), most_growth * options.size());
    if (entry.value && entry.name != raw_name) attributes.push_back(std::move(entry));
  }
  return attributes;
}

}  // namespace junco::formats::tflite
