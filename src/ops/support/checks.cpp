#include "ops/support/checks.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/dtype.hpp"

namespace junco::ops {
namespace {

/// Such as "float, plain integer or quantized".
std::string describe(std::initializer_list<Numbers> sorts) {
  static constexpr std::array names = {"float", "plain integer", "quantized", "bool"};
  std::string text;
  for (const Numbers& sort : sorts) {
    if (!text.empty()) text += &sort + 1 == sorts.end() ? " or " : ", ";
    text += names[static_cast<std::size_t>(sort)];
  }
  return text;
}

}  // namespace

void check_operands(Operands in, Roles required, Roles optional) {
  const std::size_t most = required.size() + optional.size();
  check(in.size() <= most, "takes {}{} operand{}, and was given {}",
        optional.size() > 0 ? "at most " : "", most, most == 1 ? "" : "s", in.size());
  for (std::size_t index = 0; index < required.size(); ++index) {
    check(has(in, index), "operand {} ({}) is missing", index, required.begin()[index]);
  }
}

Numbers numbers_of(const Encoding& encoding) {
  if (encoding.quantization) return Numbers::quantized;
  if (is_float(encoding.dtype)) return Numbers::floats;
  return is_integer(encoding.dtype) ? Numbers::integers : Numbers::booleans;
}

void check_numbers(std::string_view role, const Encoding& encoding,
                   std::initializer_list<Numbers> accepted) {
  if (std::ranges::find(accepted, numbers_of(encoding)) != accepted.end()) return;
  fail("{} must be {}, not {}", role, describe(accepted), encoding);
}

void check_computable(std::string_view role, const Encoding& encoding,
                      std::initializer_list<Numbers> accepted) {
  check_numbers(role, encoding, accepted);
  if (!encoding.quantization) return;
  check<Unsupported>(size_of(encoding.dtype) <= 2, "quantized {} must have 8 or 16 bits, not be {}",
                     role, encoding);
  check_one_scale(role, encoding);
}

void check_one_scale(std::string_view role, const Encoding& encoding) {
  check<Unsupported>(!encoding.quantization.axis(), "{} must have one scale, not be {}", role,
                     encoding);
}

Encoding result_encoding(const Encoding& input, const std::optional<Encoding>& output) {
  if (!output) return input;
  if (input.quantization) {
    check_computable("output", *output, {Numbers::quantized});
  } else {
    check(*output == input, "output must be {} like the input, not {}", input, *output);
  }
  return *output;
}

}  // namespace junco::ops
