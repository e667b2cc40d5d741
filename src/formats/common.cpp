#include "formats/common.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/tensor.hpp"

namespace junco::formats {

void check_count(std::string_view what, std::size_t count, int least, int most) {
  const auto found = static_cast<std::int64_t>(count);
  check(found >= least, "expected at least {} {}, but found {}", least, what, found);
  check(found <= most, "expected at most {} {}, but found {}", most, what, found);
}

std::string unique_name(std::string name, std::set<std::string>& taken) {
  while (!taken.insert(name).second) name += fmt::format("_{}", taken.size());
  return name;
}

Tensor tensor_from(TensorType type, std::span<const std::uint8_t> bytes,
                   const std::shared_ptr<const void>& owner) {
  check(bytes.size() == type.bytes(), "{} needs {} bytes, but has {}", type, type.bytes(),
        bytes.size());
  check(type.dtype != DType::boolean || std::ranges::all_of(bytes, [](int b) { return b <= 1; }),
        "a boolean is neither 0 nor 1");
  if (owner && reinterpret_cast<std::uintptr_t>(bytes.data()) % size_of(type.dtype) == 0) {
    return Tensor::view(std::move(type), bytes.data(), owner);
  }
  Tensor copy = uninitialized_tensor(std::move(type));
  std::copy_n(bytes.data(), bytes.size(), static_cast<std::uint8_t*>(copy.mutable_data()));
  return copy;
}

Tensor text_of(std::string_view text) {
  return list_of(std::span(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
}

const Custom* find_operator(std::span<const Custom> operators, std::string_view name) {
  const auto found = std::ranges::find(operators, name, &Custom::op_name);
  return found == operators.end() ? nullptr : &*found;
}

}  // namespace junco::formats
