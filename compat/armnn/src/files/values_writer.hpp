#pragma once

#include <cstdint>
#include <map>
#include <type_traits>
#include <vector>

#include "armnn/src/files/enums.hpp"
#include "armnn/src/files/fields.hpp"
#include "armnn/src/network.hpp"

// Writes infos, tensors and descriptors. What the format cannot hold throws
// InvalidArgumentException.

namespace armnn::detail::files {

template <class T>
using Offset = flatbuffers::Offset<T>;

class ValuesWriter {
 public:
  explicit ValuesWriter(flatbuffers::FlatBufferBuilder& out) : out_(out) {}

  Offset<schema::Info> info(const TensorInfo& given);
  /// Null for one that is left out. A tensor that several layers hold is written once.
  Offset<schema::Tensor> tensor(const Held& held);

  template <class Table, class Descriptor>
  Offset<void> descriptor(Descriptor given) {
    if constexpr (requires { given.GetNumViews(); }) {
      return views(given).Union();
    } else {
      // FlatBuffers wants a table's lists written before the table is begun.
      Link<Table> link = {*this};
      link_fields(given, link);
      typename Table::Builder builder(out_);
      link.builder = &builder;
      link_fields(given, link);
      return builder.Finish().Union();
    }
  }

 private:
  using Numbers = Offset<flatbuffers::Vector<std::uint32_t>>;

  /// Without a builder it writes the lists, and with one the table.
  template <class Table>
  struct Link {
    using Builder = typename Table::Builder;

    template <class Member, class Getter, class Stored>
    void operator()(const Member& member, Getter /*get*/, void (Builder::*set)(Stored),
                    const char* name) {
      if constexpr (std::is_class_v<Member>) {
        if (builder == nullptr) return lists.push_back(writer.list(member).o);
        (builder->*set)(lists[next++]);
      } else if constexpr (std::is_enum_v<Member>) {
        const auto stored = to_stored<Stored>(member, name);
        if (builder != nullptr) (builder->*set)(stored);
      } else if (builder != nullptr) {
        (builder->*set)(member);
      }
    }

    ValuesWriter& writer;
    Builder* builder = nullptr;
    std::vector<flatbuffers::uoffset_t> lists = {};
    std::size_t next = 0;
  };

  template <class T>
  auto list(const std::vector<T>& numbers) {
    return out_.CreateVector(numbers);
  }
  Numbers list(const Borders& borders);
  Numbers list(const TensorShape& shape);
  Numbers list(const PermutationVector& mappings);

  Offset<schema::Origins> views(const OriginsDescriptor& origins);
  Offset<schema::Views> views(const ViewsDescriptor& given);

  struct Written {
    TensorInfo info;
    Offset<schema::Tensor> offset;
  };

  flatbuffers::FlatBufferBuilder& out_;
  std::map<const void*, Written> written_;  // by their elements
};

}  // namespace armnn::detail::files
