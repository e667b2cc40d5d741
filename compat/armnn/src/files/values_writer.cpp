#include "armnn/src/files/values_writer.hpp"

#include "armnn/TypesUtils.hpp"

namespace armnn::detail::files {
namespace {

template <class Table, class Element>
std::pair<schema::Elements, Offset<void>> write_elements(flatbuffers::FlatBufferBuilder& out,
                                                         const junco::Tensor& bytes) {
  const auto items =
      out.CreateVector(static_cast<const Element*>(bytes.data()), bytes.bytes() / sizeof(Element));
  typename Table::Builder builder(out);
  builder.add_items(items);
  const schema::Elements kind = schema::ElementsTraits<Table>::enum_value;
  return {kind, builder.Finish().Union()};
}

/// `row(view)` gives the first of a view's numbers.
template <class Row>
auto write_rows(flatbuffers::FlatBufferBuilder& out, const OriginsDescriptor& counts,
                const Row& row) {
  std::vector<Offset<schema::Row>> rows;
  for (std::uint32_t view = 0; view < counts.GetNumViews(); ++view) {
    const std::vector<std::uint32_t> numbers(row(view), row(view) + counts.GetNumDimensions());
    rows.push_back(schema::CreateRow(out, out.CreateVector(numbers)));
  }
  return out.CreateVector(rows);
}

}  // namespace

Offset<schema::Info> ValuesWriter::info(const TensorInfo& given) {
  check(given.GetDataType() != DataType::BFloat16, "the file format has no BFloat16");
  const auto type = to_stored<schema::DataType>(given.GetDataType(), "a tensor's type");
  const junco::Shape shape = to_junco(given.GetShape());
  const Dimensionality dimensionality =
      shape.has_rank() ? given.GetShape().GetDimensionality() : Dimensionality::NotSpecified;
  std::vector<std::uint8_t> are_specified;
  for (const std::int64_t extent : shape) are_specified.push_back(extent >= 0 ? 1 : 0);

  const auto extents = list(given.GetShape());
  const auto flags = shape.is_static() ? 0 : list(are_specified).o;
  const auto scales = given.HasPerAxisQuantization() ? list(given.GetQuantizationScales()).o : 0;
  const Optional<unsigned int> axis = given.GetQuantizationDim();
  return schema::CreateInfo(out_, extents, type, given.GetQuantizationScale(),
                            given.GetQuantizationOffset(), scales, axis ? axis.value() : 0,
                            static_cast<std::uint32_t>(dimensionality), flags, given.IsConstant());
}

Offset<schema::Tensor> ValuesWriter::tensor(const Held& held) {
  if (!held.bytes) return {};
  Written& written = written_[held.bytes.data()];
  if (!written.offset.IsNull() && written.info == held.info) return written.offset;

  constexpr std::size_t room_for_tables = 1 << 24;
  check(out_.GetSize() + held.bytes.bytes() < FLATBUFFERS_MAX_BUFFER_SIZE - room_for_tables,
        "a .armnn file cannot hold 2 GiB");
  const auto described = info(held.info);
  const unsigned int size = GetDataTypeSize(held.info.GetDataType());
  const auto write = size == 1   ? write_elements<schema::Bytes, std::int8_t>
                     : size == 2 ? write_elements<schema::Shorts, std::int16_t>
                     : size == 4 ? write_elements<schema::Ints, std::int32_t>
                                 : write_elements<schema::Longs, std::int64_t>;
  const auto [kind, elements] = write(out_, held.bytes);
  written = {held.info, schema::CreateTensor(out_, described, kind, elements)};
  return written.offset;
}

ValuesWriter::Numbers ValuesWriter::list(const Borders& borders) {
  std::vector<std::uint32_t> flat;
  for (const auto& [before, after] : borders) flat.insert(flat.end(), {before, after});
  return list(flat);
}

/// An extent that is not specified is 0.
ValuesWriter::Numbers ValuesWriter::list(const TensorShape& shape) {
  std::vector<std::uint32_t> extents;
  for (const std::int64_t extent : to_junco(shape)) {
    extents.push_back(static_cast<std::uint32_t>(std::max<std::int64_t>(extent, 0)));
  }
  if (shape.GetDimensionality() == Dimensionality::Scalar) extents = {1};
  return list(extents);
}

ValuesWriter::Numbers ValuesWriter::list(const PermutationVector& mappings) {
  return list(std::vector<std::uint32_t>(mappings.begin(), mappings.end()));
}

Offset<schema::Origins> ValuesWriter::views(const OriginsDescriptor& origins) {
  return schema::CreateOrigins(
      out_, origins.GetConcatAxis(), origins.GetNumViews(), origins.GetNumDimensions(),
      write_rows(out_, origins, [&](std::uint32_t view) { return origins.GetViewOrigin(view); }));
}

Offset<schema::Views> ValuesWriter::views(const ViewsDescriptor& given) {
  const auto origins = views(given.GetOrigins());
  const auto sizes = write_rows(out_, given.GetOrigins(),
                                [&](std::uint32_t view) { return given.GetViewSizes(view); });
  return schema::CreateViews(out_, origins, sizes, given.HasAxis(), given.GetAxis());
}

}  // namespace armnn::detail::files
