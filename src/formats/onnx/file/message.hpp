#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include <protozero/pbf_reader.hpp>

#include "core/check.hpp"

namespace junco::formats::onnx {

/// Steps through the fields of a protobuf message. Unlike protozero, it checks each field's wire
/// type, takes repeated numbers packed or not, and throws InvalidModel.
class Message {
 public:
  /// Calls `body(field)` for each field, in which it may read the value once.
  template <class Body>
  static void for_each_field(std::string_view name, std::string_view bytes, const Body& body) {
    Message field(name, bytes);
    try {
      while (field.reader_.next()) {
        field.number_ = field.reader_.tag();
        field.is_read_ = false;
        body(field);
        if (!field.is_read_) field.reader_.skip();
      }
    } catch (const protozero::end_of_buffer_exception&) {
      field.refuse(fmt::format("a field runs past its {} bytes", bytes.size()));
    } catch (const protozero::exception& error) {
      field.refuse(error.what());
    }
  }

  std::uint32_t number() const { return number_; }

  /// Text, bytes or a message.
  std::string_view bytes() {
    take(protozero::pbf_wire_type::length_delimited);
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }

  template <class T>
  T scalar() {
    if constexpr (std::is_same_v<T, float>) {
      take(protozero::pbf_wire_type::fixed32);
      return reader_.get_float();
    } else if constexpr (std::is_same_v<T, double>) {
      take(protozero::pbf_wire_type::fixed64);
      return reader_.get_double();
    } else {
      take(protozero::pbf_wire_type::varint);
      return static_cast<T>(reader_.get_uint64());
    }
  }

  template <class T>
  void append_to(std::vector<T>& list) {
    if (!reader_.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
      return list.push_back(scalar<T>());
    }
    is_read_ = true;
    for (const auto entry : packed<T>()) list.push_back(static_cast<T>(entry));
  }

 private:
  Message(std::string_view name, std::string_view bytes)
      : name_(name), reader_(bytes.data(), bytes.size()) {}

  template <class T>
  auto packed() {
    if constexpr (std::is_same_v<T, float>) {
      return reader_.get_packed_float();
    } else if constexpr (std::is_same_v<T, double>) {
      return reader_.get_packed_double();
    } else {
      return reader_.get_packed_uint64();
    }
  }

  void take(protozero::pbf_wire_type expected) {
    is_read_ = true;
    if (reader_.has_wire_type(expected)) return;
    refuse(fmt::format("field {} has wire type {}, not {}", number(),
                       static_cast<int>(reader_.wire_type()), static_cast<int>(expected)));
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    fail<InvalidModel>("the ONNX file is truncated or damaged: in a {}, {}", name_, reason);
  }

  std::string_view name_;
  protozero::pbf_reader reader_;
  std::uint32_t number_ = 0;
  bool is_read_ = false;
};

}  // namespace junco::formats::onnx
