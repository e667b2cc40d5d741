#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "junco/op.hpp"

// Any operator's fields as one flat list, so that saving and loading know no operator.

namespace junco::formats::onnx::saved {

struct EnumField {
  std::span<const char* const> names;
  std::function<std::size_t()> get;
  std::function<void(std::size_t)> set;
};

struct Field {
  std::string name;  ///< such as "strides" or "activation.kind"
  std::variant<bool*, std::int64_t*, float*, std::string*, Ints*, DType*, EnumField, Encoding*,
               std::optional<Encoding>*, Subgraph*, std::vector<Attribute>*>
      place;
};

/// A copy of an operator that can be changed through its fields.
struct Draft {
  std::string_view op_type;
  std::vector<Field> fields;
  /// The operator as it now is. It also keeps the fields alive.
  std::function<Op()> finish;
};

Draft draft_of(const Op& op);

/// The operator of that name, with every field at its default. Throws Unsupported if there is none.
Op default_op(std::string_view op_type);

}  // namespace junco::formats::onnx::saved
