#include <bit>

#include "core/check.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/converters/movement/movement.hpp"
#include "formats/onnx/file/tensors.hpp"

// Pack and Unpack. Codes are the digits of a group's number, whose bits run on from word to word.

namespace junco::formats::onnx {
namespace {

/// How a number is written: the least digit comes first. The greatest number fits int64.
struct Numeral {
  std::int64_t radix;
  std::int64_t digits;
};

Ints worths_of(const Numeral& numeral) {
  Ints worths = {1};
  while (std::ssize(worths) < numeral.digits) worths.push_back(worths.back() * numeral.radix);
  return worths;
}

Numeral in_binary(const Numeral& numeral) {
  const std::uint64_t greatest = worths_of(numeral).back() * numeral.radix - 1;
  return {2, static_cast<int>(std::bit_width(greatest))};
}

Numeral group_of(const Operation& op) {
  const std::optional<std::int64_t> bits = op.integer("bits");
  const std::optional<std::int64_t> radix = op.integer("radix");
  const std::optional<std::int64_t> size = op.integer("group_size");
  check(bits ? !radix && !size : radix && size, "give either bits, or radix and group_size");
  if (bits) {
    check(*bits >= 1 && *bits <= 8, "bits must be from 1 to 8, not {}", *bits);
    return {std::int64_t{1} << *bits, 1};
  }
  check(*radix >= 2 && *radix <= 256 && *size >= 1, "radix {} or group_size {} is out of range",
        *radix, *size);
  for (std::int64_t digits = 0, room = INT64_MAX; digits < *size; ++digits, room /= *radix) {
    check(room >= *radix, "{} digits of radix {} do not fit 63 bits", *size, *radix);
  }
  return {*radix, *size};
}

Numeral word_of(DType dtype) {
  check(dtype == DType::u8 || dtype == DType::u32, "words must be uint8 or uint32, not {}", dtype);
  return {2, dtype == DType::u8 ? 8 : 32};
}

Term count_numbers(const Term& digits, const Numeral& numeral) {
  return (digits + (numeral.digits - 1)) / numeral.digits;
}

/// Along the last axis.
Term to_digits(const Term& numbers, const Numeral& numeral) {
  const Term worths = Term::list(numbers.emitter(), worths_of(numeral));
  const Term digits = numbers.unsqueeze({-1}) / worths % numeral.radix;
  return digits.reshape_to({numbers.extents(0, -1), numbers.extent(-1) * numeral.digits});
}

/// Along the last axis, which zeros fill up.
Term to_numbers(const Term& digits, const Numeral& numeral) {
  const Emitter& emitter = emitter_of(digits);
  const Term count = count_numbers(digits.extent(-1), numeral);
  const Term pads = concat({Term::list(emitter, Ints(2 * digits.rank() - 1)),
                            count * numeral.digits - digits.extent(-1)});
  const Term rows =
      digits.then(Pad{}, {pads})
          .reshape_to({digits.extents(0, -1), count, Term::list(emitter, {numeral.digits})});
  return (rows * Term::list(emitter, worths_of(numeral))).reduce(ReduceKind::sum, {-1});
}

}  // namespace

Results pack(const Operation& op) {
  check(op.type(0).dtype == DType::u8, "codes must be uint8, not {}", op.type(0).dtype);
  const std::optional<std::int64_t> stated = op.integer("output_type");
  const DType dtype = stated ? dtype_from(*stated) : DType::u8;
  const std::int64_t axis = op.integer("axis").value_or(-1);
  const Numeral group = group_of(op);
  const Numeral binary = in_binary(group);
  const Term bits =
      to_digits(to_numbers(move_axis(op[0], axis, -1).cast(DType::i64), group), binary);
  return {move_axis(to_numbers(bits, word_of(dtype)).cast(dtype), -1, axis)};
}

Results unpack(const Operation& op) {
  const std::int64_t axis = op.integer("axis").value_or(-1);
  const Numeral word = word_of(op.type(0).dtype);
  const Numeral group = group_of(op);
  const Numeral binary = in_binary(group);
  const Term words = move_axis(op[0], axis, -1).cast(DType::i64);
  const Term count = list_of_length(op[1], 1, "count");
  const Term used = count_numbers(count, group) * binary.digits;
  const Term fits = (count >= 0) & (count_numbers(used, word) == words.extent(-1));
  const Term first = checked(Term::list(op, {0}), fits, "the words must hold just count codes");
  const Term groups = to_numbers(to_digits(words, word).slice_between(-1, first, used), binary);
  const Term codes = to_digits(groups, group).slice_between(-1, first, count);
  return {move_axis(codes.cast(DType::u8), -1, axis)};
}

}  // namespace junco::formats::onnx
