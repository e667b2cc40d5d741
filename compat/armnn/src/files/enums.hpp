#pragma once

#include <algorithm>
#include <array>

#include "armnn/Types.hpp"
#include "armnn/src/files/schema_generated.h"
#include "armnn/src/types.hpp"

// Between the API's enums and the file's.

namespace armnn::detail::files {

// The API's values in the file's order, where the two orders differ.
constexpr auto in_file_order(DataLayout /*any*/) {
  using enum DataLayout;
  return std::array{NHWC, NCHW, NDHWC, NCDHW};
}
constexpr auto in_file_order(ResizeMethod /*any*/) {
  return std::array{ResizeMethod::NearestNeighbor, ResizeMethod::Bilinear};
}
constexpr auto in_file_order(UnaryOperation /*any*/) {
  using enum UnaryOperation;
  return std::array{Abs, Rsqrt, Sqrt, Exp, Neg, LogicalNot, Log, Sin, Ceil};
}
constexpr auto in_file_order(DataType /*any*/) {
  using enum DataType;
  return std::array{Float16,  Float32,  QAsymmU8, Signed32, Boolean, QSymmS16,
                    QAsymmU8, QSymmS16, QAsymmS8, QSymmS8,  Signed64};
}

template <class Stored>
bool is_in_range(int number) {
  return number >= 0 && number <= static_cast<int>(Stored::MAX);
}

/// `field` is for the error.
template <class Enum, class Stored>
Enum from_stored(Stored stored, const char* field) {
  const int number = static_cast<int>(stored);  // NOLINT(bugprone-signed-char-misuse)
  check<ParseException>(is_in_range<Stored>(number), "{} has the unknown value {}", field, number);
  if constexpr (requires(Enum any) { in_file_order(any); }) {
    return in_file_order(Enum())[number];
  } else {
    return static_cast<Enum>(number);
  }
}

/// Of two numbers for one value, the later is the one in use.
template <class Stored, class Enum>
Stored to_stored(Enum value, const char* field) {
  int number = static_cast<int>(value);
  if constexpr (requires { in_file_order(value); }) {
    const auto all = in_file_order(value);
    number = static_cast<int>(all.rend() - std::find(all.rbegin(), all.rend(), value)) - 1;
  }
  check(is_in_range<Stored>(number), "{} is {}, which the file format has no number for", field,
        static_cast<int>(value));
  return static_cast<Stored>(number);
}

}  // namespace armnn::detail::files
