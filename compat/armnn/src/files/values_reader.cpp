#include "armnn/src/files/values_reader.hpp"

#include "armnn/TypesUtils.hpp"

namespace armnn::detail::files {
namespace {

/// A file that Arm NN or Junco wrote has each list read a few times at most.
constexpr std::size_t most_growth = 8;

TensorShape shape_of(const std::vector<std::uint32_t>& extents) {
  return {static_cast<unsigned int>(extents.size()), extents.data()};
}

struct StoredElements {
  const void* data;
  std::size_t count;
  unsigned int bytes_each;
};

template <class Table>
StoredElements elements_in(const void* table) {
  const auto& items = required(static_cast<const Table*>(table)->items(), "a list of elements");
  return {items.Data(), items.size(), sizeof(*items.data())};
}

StoredElements elements_of(const schema::Tensor& tensor, std::span<const std::uint8_t> file) {
  const void* table = tensor.elements();
  check<ParseException>(table != nullptr, "a tensor has no elements");
  switch (tensor.elements_type()) {
    case schema::Elements::Bytes: return elements_in<schema::Bytes>(table);
    case schema::Elements::Shorts: return elements_in<schema::Shorts>(table);
    case schema::Elements::Ints: return elements_in<schema::Ints>(table);
    case schema::Elements::Longs: return elements_in<schema::Longs>(table);
    case schema::Elements::NONE: break;
    default:
      fail<ParseException>("a tensor's elements are of the unknown kind {}",
                           static_cast<int>(tensor.elements_type()));
  }
  // Arm NN 20.08 stores the bytes of QAsymmS8 without their kind, so the verifier passed them over.
  flatbuffers::Verifier verifier(file.data(), file.size());
  check<ParseException>(verifier.VerifyTable(static_cast<const schema::Bytes*>(table)),
                        "a tensor's elements lie outside the file");
  return elements_in<schema::Bytes>(table);
}

}  // namespace

ValuesReader::ValuesReader(std::span<const std::uint8_t> file)
    : file_(file), budget_(most_growth * file.size()) {}

void ValuesReader::charge(std::size_t bytes) {
  check<ParseException>(bytes <= budget_, "the file's {} bytes unpack to more than {}",
                        file_.size(), most_growth * file_.size());
  budget_ -= bytes;
}

TensorShape ValuesReader::shape(const schema::Info& stored) {
  const std::uint32_t number = stored.dimensionality();
  check<ParseException>(number <= static_cast<std::uint32_t>(Dimensionality::Scalar),
                        "a tensor has the unknown dimensionality {}", number);
  const auto dimensionality = static_cast<Dimensionality>(number);
  if (dimensionality != Dimensionality::Specified) return TensorShape(dimensionality);
  const std::vector<std::uint32_t> extents = list(stored.extents());
  // That is what Arm NN stores for a slot that was never set.
  if (extents.empty()) return TensorShape(Dimensionality::NotSpecified);
  const TensorShape whole = shape_of(extents);
  const std::vector<std::uint8_t> are_specified = list(stored.are_specified());
  if (are_specified.empty()) return whole;
  check<ParseException>(are_specified.size() == extents.size(),
                        "a tensor has {} dimensions, but says of {} whether they are specified",
                        extents.size(), are_specified.size());
  TensorShape partial(whole.GetNumDimensions(), false);
  for (unsigned int i = 0; i < extents.size(); ++i) {
    if (are_specified[i] != 0) partial.SetDimensionSize(i, extents[i]);
  }
  return partial;
}

TensorInfo ValuesReader::info(const schema::Info* stored) {
  const schema::Info& table = required(stored, "a tensor's info");
  TensorInfo result(shape(table), from_stored<DataType>(table.type(), "a tensor's type"),
                    table.scale(), table.offset(), table.is_constant());
  const bool has_rank = result.GetShape().GetDimensionality() != Dimensionality::NotSpecified;
  if (has_rank) result.GetNumBytes();  // throws if they are too many
  if (const std::vector<float> scales = list(table.scales()); !scales.empty()) {
    check<ParseException>(!has_rank || table.scale_axis() < result.GetNumDimensions(),
                          "a tensor's scales lie along dimension {}, which it does not have",
                          table.scale_axis());
    result.SetQuantizationScales(scales);
    result.SetQuantizationDim(table.scale_axis());
  }
  return result;
}

ConstTensor ValuesReader::tensor(const schema::Tensor* stored, const char* what) {
  TensorInfo described = info(required(stored, what).info());
  described.SetConstant();
  const junco::Shape extents = to_junco(described.GetShape());
  const auto [data, count, bytes_each] = elements_of(*stored, file_);
  check<ParseException>(extents.is_static() && count == described.GetNumElements() &&
                            bytes_each == GetDataTypeSize(described.GetDataType()),
                        "{} is {} {}, but has {} elements of {} bytes", what,
                        GetDataTypeName(described.GetDataType()), to_string(extents), count,
                        bytes_each);
  charge(count * bytes_each);
  return {described, data};
}

void ValuesReader::convert(Numbers stored, Borders& member, const char* name) {
  const std::vector<std::uint32_t> flat = list(stored);
  check<ParseException>(flat.size() % 2 == 0, "{} must hold pairs, and has {} numbers", name,
                        flat.size());
  member.clear();
  for (std::size_t i = 0; i < flat.size(); i += 2) member.emplace_back(flat[i], flat[i + 1]);
}

void ValuesReader::convert(Numbers stored, TensorShape& member, const char* /*name*/) {
  const std::vector<std::uint32_t> extents = list(stored);
  member = extents.empty() ? TensorShape() : shape_of(extents);
}

void ValuesReader::convert(Numbers stored, PermutationVector& member, const char* /*name*/) {
  const std::vector<std::uint32_t> mappings = list(stored);
  member = {mappings.data(), static_cast<unsigned int>(mappings.size())};
}

std::vector<std::vector<std::uint32_t>> ValuesReader::rows(
    const flatbuffers::Vector<flatbuffers::Offset<schema::Row>>* stored,
    const schema::Origins& counts, const char* what) {
  check<ParseException>(flatbuffers::VectorLength(stored) == counts.views() && counts.views() > 0,
                        "it has {} views, and {} {}", counts.views(),
                        flatbuffers::VectorLength(stored), what);
  std::vector<std::vector<std::uint32_t>> all;
  for (const schema::Row* row : *stored) {
    all.push_back(list(row->items()));
    check<ParseException>(all.back().size() == counts.rank(),
                          "its views have {} dimensions, but one of their {} has {}", counts.rank(),
                          what, all.back().size());
  }
  return all;
}

void ValuesReader::fill(OriginsDescriptor& result, const schema::Origins& stored) {
  const auto origins = rows(stored.origins(), stored, "origins");
  result = OriginsDescriptor(stored.views(), stored.rank());
  result.SetConcatAxis(stored.axis());
  for (std::uint32_t view = 0; view < stored.views(); ++view) {
    for (std::uint32_t i = 0; i < stored.rank(); ++i) {
      result.SetViewOriginCoord(view, i, origins[view][i]);
    }
  }
}

void ValuesReader::fill(ViewsDescriptor& result, const schema::Views& stored) {
  const schema::Origins& counts = required(stored.origins(), "the table of its origins");
  const auto origins = rows(counts.origins(), counts, "origins");
  const auto sizes = rows(stored.sizes(), counts, "sizes");
  result = ViewsDescriptor(counts.views(), counts.rank());
  if (stored.has_axis()) result.SetAxis(stored.axis());
  for (std::uint32_t view = 0; view < counts.views(); ++view) {
    for (std::uint32_t i = 0; i < counts.rank(); ++i) {
      result.SetViewOriginCoord(view, i, origins[view][i]);
      result.SetViewSize(view, i, sizes[view][i]);
    }
  }
}

}  // namespace armnn::detail::files
