#pragma once

#include "kernels/arg_extreme.hpp"
#include "kernels/families/family.hpp"
#include "kernels/simd/ops.hpp"
#include "kernels/simd/pieces.hpp"

// What the ArgMax and ArgMin kernels share. Each is a template over an order, which turns elements
// into keys of the same size and compares those. `Int` and `Bits` are the integers of that size.

namespace junco::kernels::JUNCO_ISA {

/// An order whose keys are signed integers, of which the greatest wins.
template <class Signed, class Unsigned>
struct ExactOrder {
  using Key = Signed;
  using Int = Signed;
  using Bits = Unsigned;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Key worst = static_cast<Key>(sign);

  template <class V>
  JUNCO_INLINE static constexpr auto beats(V a, V b) {
    return a > b;
  }
  JUNCO_INLINE void note_keys(const Vec<Key> (&)[4]) {}
  JUNCO_INLINE bool is_sure() const { return true; }
};

template <class Int, class Bits>
struct IntegerOrder : ExactOrder<Int, Bits> {
  Bits flip;

  explicit IntegerOrder(const ArgExtremeArgs& args) {
    const bool is_signed = args.dtype == DType::i8 || args.dtype == DType::i16 ||
                           args.dtype == DType::i32 || args.dtype == DType::i64;
    flip = (is_signed ? 0 : this->sign) ^ (args.least ? ~Bits{} : 0);
  }

  template <std::size_t Count = vector_bytes / sizeof(Bits)>
  JUNCO_INLINE Vec<Int, Count> keys(Vec<Bits, Count> bits) const {
    return bits_as<Vec<Int, Count>>(bits ^ flip);
  }
};

/// A key is the magnitude's bits with the number's sign, lowered until that of -infinity is the
/// lowest integer. Negative NaNs then wrap round to join the others at the top, and all share one.
template <class Int, class Bits>
struct FloatOrder : ExactOrder<Int, Bits> {
  Bits flip;
  Bits zero_key;
  Int nan_key;

  explicit FloatOrder(const ArgExtremeArgs& args) : flip(args.least ? this->sign : 0) {
    const int fraction_bits = args.dtype == DType::bf16  ? 7
                              : args.dtype == DType::f16 ? 10
                              : args.dtype == DType::f32 ? 23
                                                         : 52;
    const auto infinity = static_cast<Bits>(this->sign - (std::uint64_t{1} << fraction_bits));
    zero_key = infinity - this->sign;
    nan_key = static_cast<Int>(zero_key + infinity + 1);
  }

  template <std::size_t Count = vector_bytes / sizeof(Bits)>
  JUNCO_INLINE Vec<Int, Count> keys(Vec<Bits, Count> bits) const {
    using V = Vec<Int, Count>;
    bits ^= flip;
    const auto if_negative = bits_as<V>(static_cast<Bits>(zero_key + this->sign) - bits);
    const auto if_positive = bits_as<V>(bits + zero_key);
    return min(bits_as<V>(bits) < 0 ? if_negative : if_positive, splat<V>(nan_key));
  }
};

/// Compares with the processor's float instructions, half as many as FloatOrder needs. They know no
/// NaN, so the answer stands only if the order `is_sure` after it has been shown every key.
template <bool Least>
struct QuickOrder {
  using Key = float;
  using Int = std::int32_t;
  using Bits = std::uint32_t;
  static constexpr Key worst = Least ? __builtin_inff() : -__builtin_inff();

  F32 doubt = {};  ///< NaN in some lane if there is any

  JUNCO_INLINE F32 keys(U32 bits) const { return bits_as<F32>(bits); }
  template <class V>
  JUNCO_INLINE static constexpr auto beats(V a, V b) {
    return Least ? a < b : a > b;
  }
  JUNCO_INLINE void note_keys(const F32 (&k)[4]) { doubt += (k[0] + k[1]) + (k[2] + k[3]); }
  JUNCO_INLINE bool is_sure() const { return !is_any_set(doubt != doubt); }
};

template <class Order>
constexpr bool has_quick_order = false;
template <>
inline constexpr bool has_quick_order<FloatOrder<std::int32_t, std::uint32_t>> = true;

/// Runs searches in the quick order, if there is one, until it first fails.
template <class Order>
struct Searcher {
  Order exact;
  bool least;
  bool trusts_quick_order = true;

  explicit Searcher(const ArgExtremeArgs& args) : exact(args), least(args.least) {}

  /// `search(order)` returns whether it is sure of what it wrote.
  template <class Search>
  JUNCO_INLINE void run(const Search& search) {
    if constexpr (has_quick_order<Order>) {
      trusts_quick_order =
          trusts_quick_order && (least ? search(QuickOrder<true>{}) : search(QuickOrder<false>{}));
      if (trusts_quick_order) return;
    }
    search(exact);
  }
};

template <class Order>
using Keys = Vec<typename Order::Key>;

template <class Order>
constexpr std::ptrdiff_t key_bytes = sizeof(typename Order::Key);

template <class Order>
constexpr std::ptrdiff_t keys_per_vector = vector_bytes / key_bytes<Order>;

template <class Order>
JUNCO_INLINE Keys<Order> load_keys(const Order& order, const std::byte* from) {
  return order.keys(load<Vec<typename Order::Bits>>(from));
}

template <class Order>
JUNCO_INLINE Keys<Order> better(Keys<Order> a, Keys<Order> b) {
  if constexpr (Order::beats(1, 0)) {
    return max(a, b);
  } else {
    return min(a, b);
  }
}

/// Where `keys` beat the `best`, they replace them, and so does their tag.
template <class Order, class Tags>
JUNCO_INLINE void challenge(Keys<Order>& best, Tags& best_tags, Keys<Order> keys, Tags tags) {
  best_tags = Order::beats(keys, best) ? tags : best_tags;
  best = better<Order>(keys, best);
}

/// Searches one column an element at a time, for what is too little or too scattered for vectors.
template <class Order>
struct ScalarSearch {
  const Order& order;
  const ArgExtremeArgs& args;
  const std::byte* column;
  std::int64_t best_row = args.last ? -1 : INT64_MAX;
  typename Order::Key best_key = Order::worst;

  /// Takes rows in any order.
  JUNCO_INLINE void consider(std::int64_t row) {
    const std::byte* element = column + row * args.stride * key_bytes<Order>;
    const auto key = order.template keys<1>(load<Vec<typename Order::Bits, 1>>(element))[0];
    if (key < best_key || (key == best_key && (row > best_row) != args.last)) return;
    best_key = key;
    best_row = row;
  }

  /// Considers the rows from `first` on, and returns the winner.
  JUNCO_INLINE std::int64_t finish(std::int64_t first) {
    for (std::int64_t row = first; row < args.length; ++row) consider(row);
    return best_row;
  }
};

JUNCO_INLINE void store_index(const ArgExtremeArgs& args, std::int64_t at, std::int64_t index) {
  if (args.index_bytes == 8) return store(args.output + at * 8, index);
  store(args.output + at * 4, static_cast<std::uint32_t>(index));
}

/// Calls `body.operator()<Order>(dtype)` for each dtype that the table lists.
template <class Body>
void for_each_order(const Body& body) {
  body.template operator()<IntegerOrder<std::int8_t, std::uint8_t>>(DType::u8);
  body.template operator()<IntegerOrder<std::int16_t, std::uint16_t>>(DType::u16);
  body.template operator()<IntegerOrder<std::int32_t, std::uint32_t>>(DType::u32);
  body.template operator()<IntegerOrder<std::int64_t, std::uint64_t>>(DType::u64);
  body.template operator()<FloatOrder<std::int16_t, std::uint16_t>>(DType::f16);
  body.template operator()<FloatOrder<std::int32_t, std::uint32_t>>(DType::f32);
  body.template operator()<FloatOrder<std::int64_t, std::uint64_t>>(DType::f64);
}

}  // namespace junco::kernels::JUNCO_ISA
