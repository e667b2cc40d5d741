#include "formats/onnx/saved/read_attributes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/check.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/saved/fields.hpp"

namespace junco::formats::onnx::saved {
namespace {

using proto::AttributeType;

DType dtype_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(DType::boolean); ++number) {
    if (to_string(DType{number}) == name) return DType{number};
  }
  fail<Unsupported>("type \"{}\" is not known to this release", name);
}

/// Each `read` leaves its field as it is if the node does not give it.
class AttributeReader {
 public:
  AttributeReader(const proto::Node& node, ExternalData& files, const SubgraphReader& read_subgraph)
      : files_(files), read_subgraph_(read_subgraph) {
    for (const proto::Attribute& attribute : node.attributes) {
      check(unread_.emplace(attribute.name, &attribute).second, "attribute \"{}\" is given twice",
            attribute.name);
    }
  }

  void check_all_read() const {
    if (unread_.empty()) return;
    fail<Unsupported>("field \"{}\" is not known to this release", unread_.begin()->first);
  }

  void read(const std::string& name, bool* value) {
    const proto::Attribute* found = take(name, AttributeType::integer);
    if (!found) return;
    check(found->integer == 0 || found->integer == 1, "field \"{}\" must be 0 or 1, but is {}",
          name, found->integer);
    *value = found->integer == 1;
  }

  void read(const std::string& name, std::int64_t* value) {
    if (const auto* found = take(name, AttributeType::integer)) *value = found->integer;
  }

  void read(const std::string& name, float* value) {
    if (const auto* found = take(name, AttributeType::real)) *value = found->real;
  }

  void read(const std::string& name, std::string* text) {
    if (const auto* found = take(name, AttributeType::string)) *text = found->bytes;
  }

  void read(const std::string& name, Ints* values) {
    if (const auto* found = take(name, AttributeType::integers)) *values = found->integers;
  }

  void read(const std::string& name, DType* dtype) {
    if (const auto* found = take(name, AttributeType::string)) *dtype = dtype_named(found->bytes);
  }

  void read(const std::string& name, const EnumField& field) {
    const proto::Attribute* found = take(name, AttributeType::string);
    if (!found) return;
    const auto known = std::ranges::find(field.names, found->bytes);
    check<Unsupported>(known != field.names.end(), "{} \"{}\" is not known to this release", name,
                       found->bytes);
    field.set(known - field.names.begin());
  }

  void read(const std::string& name, Encoding* encoding) {
    read(name + ".dtype", &encoding->dtype);
    encoding->quantization = quantization_named(name);
  }

  void read(const std::string& name, std::optional<Encoding>* encoding) {
    if (unread_.contains(name + ".dtype")) read(name, &encoding->emplace());
  }

  void read(const std::string& name, Subgraph* subgraph) {
    const proto::Attribute* found = take(name, AttributeType::graph);
    if (!found) return;
    *subgraph = with_context([&] { return name; }, [&] { return read_subgraph_(found->bytes); });
  }

  void read(const std::string& name, std::vector<Attribute>* attributes) {
    while (true) {
      const std::string entry = fmt::format("{}.{}", name, attributes->size());
      if (!unread_.contains(entry + ".name")) return;
      Attribute& attribute = attributes->emplace_back();
      read(entry + ".name", &attribute.name);
      if (const auto* found = take(entry + ".value", AttributeType::tensor)) {
        const Tensor plain = read_constant(*found, files_);
        attribute.value =
            plain.reinterpret({plain.dtype(), plain.shape(), quantization_named(entry + ".value")});
      }
    }
  }

 private:
  /// Null if the node lacks it.
  const proto::Attribute* take(const std::string& name, AttributeType type) {
    const auto entry = unread_.extract(name);
    if (!entry) return nullptr;
    check(entry.mapped()->type == type && entry.mapped()->reference.empty(),
          "attribute \"{}\" is not of its field's type", name);
    return entry.mapped();
  }

  Quantization quantization_named(const std::string& name) {
    const proto::Attribute* scales = take(name + ".scales", AttributeType::reals);
    if (!scales) return {};
    Ints zero_points;
    std::optional<std::int64_t> axis;
    std::int64_t block_size = 0;
    read(name + ".zero_points", &zero_points);
    if (unread_.contains(name + ".axis")) read(name + ".axis", &axis.emplace());
    read(name + ".block_size", &block_size);
    return make_quantization(scales->reals, zero_points, axis, block_size);
  }

  std::map<std::string_view, const proto::Attribute*> unread_;
  ExternalData& files_;
  const SubgraphReader& read_subgraph_;
};

}  // namespace

Op read_op(const proto::Node& node, ExternalData& files, const SubgraphReader& read_subgraph) {
  const Draft draft = draft_of(default_op(node.op_type));
  AttributeReader reader(node, files, read_subgraph);
  for (const Field& field : draft.fields) {
    std::visit([&](const auto& place) { reader.read(field.name, place); }, field.place);
  }
  reader.check_all_read();
  return draft.finish();
}

Quantization make_quantization(std::vector<float> scales, const Ints& zero_points,
                               std::optional<std::int64_t> axis, std::int64_t block_size) {
  for (const std::int64_t zero_point : zero_points) {
    check(std::in_range<std::int32_t>(zero_point), "zero point {} is out of range", zero_point);
  }
  std::vector<std::int32_t> narrow(zero_points.begin(), zero_points.end());
  if (!axis) {
    check(scales.size() == 1 && narrow.size() <= 1 && block_size == 0,
          "quantization has no axis, but {} scales, {} zero points and a block size of {}",
          scales.size(), narrow.size(), block_size);
    return {scales[0], narrow.empty() ? 0 : narrow[0]};
  }
  check(std::in_range<int>(*axis), "quantization axis {} is out of range", *axis);
  const auto along = static_cast<int>(*axis);
  if (block_size == 0) return Quantization::per_axis(along, std::move(scales), std::move(narrow));
  return Quantization::per_block(along, block_size, std::move(scales), std::move(narrow));
}

}  // namespace junco::formats::onnx::saved
