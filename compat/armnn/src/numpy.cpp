#include "armnn/Numpy.hpp"

#include <algorithm>
#include <charconv>
#include <climits>

#include "armnn/TypesUtils.hpp"
#include "armnn/src/types.hpp"
#include "armnn/utility/StringUtils.hpp"

namespace armnnNumpy {
namespace {

using armnn::DataType;
using armnn::ParseException;
using armnn::detail::check;

/// A file's type stands for the first that has its name.
constexpr std::pair<DataType, std::string_view> numpy_types[] = {
    {DataType::Float32, "f4"},  {DataType::Float16, "f2"},  {DataType::Signed64, "i8"},
    {DataType::Signed32, "i4"}, {DataType::QSymmS16, "i2"}, {DataType::QSymmS8, "i1"},
    {DataType::QAsymmS8, "i1"}, {DataType::QAsymmU8, "u1"}};

/// The text after a key of the header's dictionary, up to the first `end`.
std::string entry_of(const std::string& header, const std::string& key, const char* end) {
  const std::string label = "'" + key + "':";
  const std::size_t place = header.find(label);
  const std::size_t last = header.find_first_of(end, place);
  check<ParseException>(last != std::string::npos, "the .npy file's header has no {}", key);
  return header.substr(place + label.size(), last - place - label.size());
}

std::vector<std::uint32_t> extents_in(const std::string& tuple) {
  std::vector<std::uint32_t> extents;
  for (const std::string& word : armnn::stringUtils::StringTokenizer(tuple, "(,")) {
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, extents.emplace_back());
    check<ParseException>(error == std::errc() && stop == end,
                          "the .npy file's shape has the extent \"{}\"", word);
  }
  return extents;
}

}  // namespace

void detail::read(std::istream& file, void* bytes, std::size_t count) {
  file.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count));
  check<ParseException>(!file.fail(), "the .npy file cannot be read, or ends early");
}

void CreateHeaderInfo(std::istream& file, HeaderInfo& info) {
  std::string magic(info.m_MagicStringLength, '\0');
  detail::read(file, magic.data(), magic.size());
  check<ParseException>(magic == info.m_MagicString, "this is not a .npy file");
  detail::read(file, &info.m_MajorVersion, 1);
  detail::read(file, &info.m_MinorVersion, 1);
  check<ParseException>(info.m_MajorVersion >= 1 && info.m_MajorVersion <= 3,
                        "the .npy file has the unknown version {}", int{info.m_MajorVersion});
  const std::size_t width = info.m_MajorVersion == 1 ? 2 : 4;
  detail::read(file, info.m_HeaderLenBytes, width);
  info.m_HeaderLen = 0;
  std::memcpy(&info.m_HeaderLen, info.m_HeaderLenBytes, width);
}

void CreateHeader(std::istream& file, const HeaderInfo& info, Header& header) {
  constexpr std::uint32_t most_bytes = 1 << 20;
  check<ParseException>(info.m_HeaderLen <= most_bytes, "the .npy file's header has {} bytes",
                        info.m_HeaderLen);
  std::string text(info.m_HeaderLen, '\0');
  detail::read(file, text.data(), text.size());
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  header = {text, entry_of(text, "descr", ",}"), entry_of(text, "fortran_order", ",}") == "True",
            extents_in(entry_of(text, "shape", ")"))};
}

unsigned int getNumElements(const Header& header) {
  std::uint64_t count = 1;
  for (const std::uint32_t extent : header.m_Shape) {
    count *= extent;
    check<ParseException>(count <= UINT_MAX, "the .npy file has too many elements");
  }
  return static_cast<unsigned int>(count);
}

DataType getArmNNDataType(const std::string& descr) {
  const std::string name = armnn::stringUtils::StringTrimCopy(descr, "'<|=");
  for (const auto& [type, own_name] : numpy_types) {
    if (own_name == name) return type;
  }
  armnn::detail::fail("Arm NN has nothing for NumPy's type {}", descr);
}

std::string getNumpyDescr(DataType type) {
  for (const auto& [own_type, name] : numpy_types) {
    if (own_type == type) return std::string(name);
  }
  armnn::detail::fail("{} cannot be written to a .npy file", GetDataTypeName(type));
}

bool detail::is_type(const std::string& descr, char kind, std::size_t size) {
  return getNumpyDescr(getArmNNDataType(descr)) == kind + std::to_string(size);
}

void detail::write(const std::string& path, const void* bytes, std::size_t count, DataType type,
                   const armnn::TensorShape& shape) {
  const std::size_t needed = std::size_t{shape.GetNumElements()} * GetDataTypeSize(type);
  check(count == needed, "{}: the shape needs {} bytes, but there are {}", path, needed, count);
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': (", getNumpyDescr(type));
  for (const std::int64_t extent : armnn::detail::to_junco(shape))
    header += fmt::format("{}, ", extent);
  header += "), }";
  // Ten bytes and a header of 118 hold any shape, and leave the elements aligned.
  header.resize(std::max<std::size_t>(header.size(), 117), ' ');
  std::ofstream file(path, std::ios::binary);
  file << HeaderInfo().m_MagicString << '\1' << '\0' << static_cast<char>(header.size() + 1) << '\0'
       << header << '\n';
  file.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(count));
  check<armnn::RuntimeException>(file.flush().good(), "cannot write {}", path);
}

}  // namespace armnnNumpy
