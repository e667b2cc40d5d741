// The exact arithmetic of plain integers, as src/ops/exact.cpp defines it, but with no integer
// wider than 64 bits. The kind -1 is a multiplication.

struct Exact {
  bool is_negative;
  bool is_huge;  ///< the magnitude needs more than 64 bits
  ulong low;     ///< of the magnitude
};

INLINE struct Exact exact(bool is_negative, bool is_huge, ulong low) {
  const struct Exact number = {is_negative && (is_huge || low != 0), is_huge, low};
  return number;
}

INLINE struct Exact from_bits(ulong bits, bool is_negative) {
  return exact(is_negative, is_negative && bits == 0, is_negative ? -bits : bits);
}

INLINE ulong bits_of(struct Exact x) { return x.is_negative ? -x.low : x.low; }
INLINE struct Exact negated(struct Exact x) { return exact(!x.is_negative, x.is_huge, x.low); }

INLINE struct Exact load_exact(global uchar* x, constant struct Format* format, int i) {
  const long value = load_integer(x, format->type, i) - format->zero_point;
  return from_bits(value, value < 0 && format->type != TYPE_uint64);
}

INLINE struct Exact sum(struct Exact a, struct Exact b) {
  if (a.is_negative == b.is_negative)
    return exact(a.is_negative, a.low + b.low < a.low, a.low + b.low);
  return exact(a.low > b.low ? a.is_negative : b.is_negative, false, abs_diff(a.low, b.low));
}

INLINE struct Exact product(struct Exact a, struct Exact b) {
  return exact(a.is_negative != b.is_negative, a.is_huge || mul_hi(a.low, b.low) != 0,
               a.low * b.low);
}

INLINE struct Exact divided(int kind, struct Exact a, struct Exact b) {
  if (b.low == 0) return exact(false, false, 0);
  const bool is_negative = a.is_negative != b.is_negative;
  const ulong rest = a.low % b.low;
  const bool is_below = is_negative && rest != 0;
  switch (kind) {
    case BINARY_divide: return exact(is_negative, false, a.low / b.low);
    case BINARY_floor_divide: return exact(is_negative, false, a.low / b.low + is_below);
    case BINARY_modulo: return exact(b.is_negative, false, is_below ? b.low - rest : rest);
    default: return exact(a.is_negative, false, rest);
  }
}

/// The 64 bits from `first` on of a number in three words, the lowest first. `first` may be
/// anywhere.
INLINE ulong bits_from(const ulong* words, int first) {
  ulong bits = 0;
  UNROLL for (int i = 0; i < 3; ++i) {
    const int shift = 64 * i - first;
    if (abs(shift) < 64) bits |= shift >= 0 ? words[i] << shift : words[i] >> -shift;
  }
  return bits;
}

INLINE struct Exact scaled_product(struct Exact a, struct Exact b,
                                   constant struct ExactArithmetic* p) {
  const ulong low = a.low * b.low;
  const ulong high = mul_hi(a.low, b.low);
  ulong whole;
  bool is_huge, is_half_or_more, has_more;
  if (p->is_255th) {
    // 2^64 is 255 * 0x0101010101010101 + 1.
    const ulong rest = high % 255 + low % 255;
    whole = high % 255 * 0x0101010101010101UL + low / 255 + rest / 255;
    is_huge = high >= 255;
    is_half_or_more = has_more = rest % 255 > 127;
  } else {
    const ulong factor = abs(p->numerator);
    const ulong middle = high * factor + mul_hi(low, factor);
    const ulong words[3] = {low * factor, middle, mul_hi(high, factor) + (middle < high * factor)};
    const int shift = p->shift;
    whole = bits_from(words, shift);
    is_huge = (bits_from(words, shift + 64) | bits_from(words, shift + 128) |
               bits_from(words, shift + 192) | bits_from(words, shift + 256)) != 0;
    const ulong fraction = bits_from(words, shift - 64);
    is_half_or_more = fraction >> 63 != 0;
    has_more = (fraction << 1 | bits_from(words, shift - 128) | bits_from(words, shift - 192)) != 0;
  }
  const bool is_negative = (a.is_negative != b.is_negative) != (p->numerator < 0);
  const bool tie_goes_away = p->rounding == ROUNDING_half_up ? !is_negative : whole % 2 == 1;
  const bool carries =
      p->rounding != ROUNDING_toward_zero && is_half_or_more && (has_more || tie_goes_away);
  return exact(is_negative, is_huge || (carries && whole == ULONG_MAX), whole + carries);
}

INLINE struct Exact result_of(struct Exact a, struct Exact b, constant struct ExactArithmetic* p) {
  const struct Exact difference = sum(a, negated(b));
  switch (p->of.kind) {
    case -1: return scaled_product(a, b, p);
    case BINARY_add: return sum(a, b);
    case BINARY_subtract: return difference;
    case BINARY_minimum: return difference.is_negative ? a : b;
    case BINARY_maximum: return difference.is_negative ? b : a;
    case BINARY_prelu: return a.is_negative ? product(a, b) : a;
    case BINARY_squared_difference: return product(difference, difference);
    case BINARY_bit_and: return from_bits(bits_of(a) & bits_of(b), a.is_negative && b.is_negative);
    case BINARY_bit_or: return from_bits(bits_of(a) | bits_of(b), a.is_negative || b.is_negative);
    case BINARY_bit_xor: return from_bits(bits_of(a) ^ bits_of(b), a.is_negative != b.is_negative);
    default: return divided(p->of.kind, a, b);
  }
}

kernel void combine_integers(TENSOR(y), TENSOR(a), TENSOR(b), constant struct ExactArithmetic* p) {
  TAKE_ITEM(p->of.layout.items);
  const int4 at = find_run(&p->of.layout, item, 1).at;
  struct Exact y =
      result_of(load_exact(AT(a), &p->of.a, at.y), load_exact(AT(b), &p->of.b, at.z), p);
  if (p->saturates) {
    const ulong limit = y.is_negative ? -(ulong)lowest_of(p->of.y.type) : highest_of(p->of.y.type);
    y.low = y.is_huge ? limit : min(y.low, limit);
  }
  store_integer(AT(y), p->of.y.type, at.x, bits_of(y));
}
