#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "armnn/src/files/enums.hpp"
#include "armnn/src/files/fields.hpp"

// Reads the infos, tensors and descriptors of a file that has passed FlatBuffers' verifier. That
// leaves any field free to be absent, and any number free to be wrong. All throw ParseException or
// InvalidArgumentException, with a message that the caller puts its place in front of.

namespace armnn::detail::files {

template <class Table>
const Table& required(const Table* table, const char* what) {
  check<ParseException>(table != nullptr, "{} is missing", what);
  return *table;
}

class ValuesReader {
 public:
  explicit ValuesReader(std::span<const std::uint8_t> file);

  /// Counts bytes that are about to be copied. Many tables can point at one list, so that a small
  /// file could otherwise fill the memory.
  void charge(std::size_t bytes);

  template <class T>
  std::vector<T> list(const flatbuffers::Vector<T>* stored) {
    if (stored == nullptr) return {};
    charge(stored->size() * sizeof(T));
    return {stored->begin(), stored->end()};
  }

  TensorInfo info(const schema::Info* stored);
  /// It points into the file.
  ConstTensor tensor(const schema::Tensor* stored, const char* what);

  template <class Descriptor, class Table>
  Descriptor descriptor(const Table* stored) {
    Descriptor result;
    fill(result, required(stored, "its descriptor"));
    return result;
  }

 private:
  using Numbers = const flatbuffers::Vector<std::uint32_t>*;

  template <class Table>
  struct Link {
    template <class Member, class Getter, class Setter>
    void operator()(Member& member, Getter get, Setter /*set*/, const char* name) {
      reader.convert((table.*get)(), member, name);
    }

    ValuesReader& reader;
    const Table& table;
  };

  template <class Descriptor, class Table>
  void fill(Descriptor& result, const Table& stored) {
    Link<Table> link = {*this, stored};
    link_fields(result, link);
  }
  void fill(OriginsDescriptor& result, const schema::Origins& stored);
  void fill(ViewsDescriptor& result, const schema::Views& stored);

  template <class Stored, class Member>
  void convert(Stored stored, Member& member, const char* name) {
    if constexpr (std::is_enum_v<Member>) {
      member = from_stored<Member>(stored, name);
    } else if constexpr (std::is_pointer_v<Stored>) {
      member = list(stored);
    } else {
      member = stored;
    }
  }
  void convert(Numbers stored, Borders& member, const char* name);
  void convert(Numbers stored, TensorShape& member, const char* name);
  void convert(Numbers stored, PermutationVector& member, const char* name);

  TensorShape shape(const schema::Info& stored);
  std::vector<std::vector<std::uint32_t>> rows(
      const flatbuffers::Vector<flatbuffers::Offset<schema::Row>>* stored,
      const schema::Origins& counts, const char* what);

  std::span<const std::uint8_t> file_;
  std::size_t budget_;
};

}  // namespace armnn::detail::files
