#include "core/packed_numbers.hpp"

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/weights.hpp"

namespace junco {
namespace {

/// `sign` is the bit that makes a number negative, or 0.
template <int bits>
void widen_numbers(const std::uint8_t* bytes, int sign, std::span<std::uint8_t> wide) {
  constexpr std::size_t per_byte = 8 / bits;
  const auto number = [sign](int byte, std::size_t place) {
    return static_cast<std::uint8_t>(((byte >> place * bits & ((1 << bits) - 1)) ^ sign) - sign);
  };
  const std::size_t whole = wide.size() / per_byte;
  for (std::size_t i = 0; i < whole; ++i) {
    const int byte = bytes[i];
    for (std::size_t j = 0; j < per_byte; ++j) wide[i * per_byte + j] = number(byte, j);
  }
  for (std::size_t j = 0; j < wide.size() % per_byte; ++j) {
    wide[whole * per_byte + j] = number(bytes[whole], j);
  }
}

std::string widening(int bits, DType to) { return fmt::format("widen {} to {}", bits, to); }

}  // namespace

Tensor widened(const TensorType& type, const PackedNumbers& numbers) {
  const std::size_t count = type.bytes();
  const std::int64_t needed = ceil_div(static_cast<std::int64_t>(count), 8 / numbers.bits);
  check(numbers.bytes.elements() == needed, "{} integers of {} bits need {} bytes, but have {}",
        count, numbers.bits, needed, numbers.bytes.elements());
  if (numbers.bits == 8) return numbers.bytes.reinterpret(type);
  const int sign = type.dtype == DType::i8 ? 1 << (numbers.bits - 1) : 0;
  const auto write = [numbers, sign, count](void* to) {
    const Tensor bytes = Weights::fetched(numbers.bytes);
    (numbers.bits == 4 ? widen_numbers<4>
                       : widen_numbers<2>)(static_cast<const std::uint8_t*>(bytes.data()), sign,
                                           {static_cast<std::uint8_t*>(to), count});
  };
  return Weights::made_by(type, {numbers.bytes, widening(numbers.bits, type.dtype), write});
}

PackedNumbers packed_form_of(const Tensor& numbers) {
  const Weights::Recipe* recipe = Weights::recipe_of(numbers);
  for (const int bits : {2, 4}) {
    if (recipe && recipe->method == widening(bits, numbers.dtype())) return {recipe->source, bits};
  }
  return {numbers, 8};
}

}  // namespace junco
