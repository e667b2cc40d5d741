#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "core/check.hpp"
#include "core/type.hpp"
#include "ops/operand.hpp"

// The checks that most operators make. A `role` is an operand's name in messages.

namespace junco::ops {

using Roles = std::initializer_list<std::string_view>;

/// Checks that the required operands are there, followed by no more than the optional ones.
void check_operands(Operands in, Roles required, Roles optional = {});

/// What a tensor's elements are, to an operator.
enum class Numbers { floats, integers, quantized, booleans };

Numbers numbers_of(const Encoding& encoding);

/// Checks that the encoding is of an accepted sort, whatever the form of its quantization.
void check_numbers(std::string_view role, const Encoding& encoding,
                   std::initializer_list<Numbers> accepted);

/// Likewise, and that a quantized one suits arithmetic: it has 8 or 16 bits, and one scale.
void check_computable(std::string_view role, const Encoding& encoding,
                      std::initializer_list<Numbers> accepted);

/// Throws Unsupported if there is a scale for each index or block of an axis.
void check_one_scale(std::string_view role, const Encoding& encoding);

/// The encoding of a result with the field `output`. Only a quantized input may change it.
Encoding result_encoding(const Encoding& input, const std::optional<Encoding>& output);

}  // namespace junco::ops
