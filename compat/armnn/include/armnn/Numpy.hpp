#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>

#include "armnn/Tensor.hpp"

// NumPy's .npy files. To read one, call CreateHeaderInfo, CreateHeader and ReadData in turn. A file
// that is damaged, or that ends early, throws ParseException.

namespace armnnNumpy {

struct HeaderInfo {
  char m_MajorVersion = 0;
  char m_MinorVersion = 0;
  const std::uint8_t m_MagicStringLength = 6;
  const char m_MagicString[7] = "\x93NUMPY";
  char m_HeaderLenBytes[4] = {};
  std::uint32_t m_HeaderLen = 0;
};

struct Header {
  std::string m_HeaderString;  ///< without white space
  std::string m_DescrString;   ///< with its quotes, such as '<f4'
  bool m_FortranOrder = false;
  std::vector<std::uint32_t> m_Shape;
};

namespace detail {

void read(std::istream& file, void* bytes, std::size_t count);
/// Whether the type is of that kind, 'f', 'i' or 'u', and that size.
bool is_type(const std::string& descr, char kind, std::size_t size);
void write(const std::string& path, const void* bytes, std::size_t count, armnn::DataType type,
           const armnn::TensorShape& shape);

}  // namespace detail

void CreateHeaderInfo(std::istream& file, HeaderInfo& info);
void CreateHeader(std::istream& file, const HeaderInfo& info, Header& header);
unsigned int getNumElements(const Header& header);

template <class T>
void ReadData(std::istream& file, T* elements, unsigned int count) {
  detail::read(file, elements, sizeof(T) * count);
}

// These three throw InvalidArgumentException for a type that the other side lacks, such as float64.
armnn::DataType getArmNNDataType(const std::string& descr);
/// Without the byte order, such as "f4".
std::string getNumpyDescr(armnn::DataType type);
template <class T>
bool compareCTypes(const std::string& descr) {
  const char kind = !std::is_integral<T>::value ? 'f' : std::is_signed<T>::value ? 'i' : 'u';
  return detail::is_type(descr, kind, sizeof(T));
}

/// Throws InvalidArgumentException unless the elements fill the shape, and RuntimeException if the
/// file cannot be written.
template <class T>
void WriteToNumpyFile(const std::string& path, const T* elements, unsigned int count,
                      armnn::DataType type, const armnn::TensorShape& shape) {
  detail::write(path, elements, sizeof(T) * count, type, shape);
}

}  // namespace armnnNumpy
