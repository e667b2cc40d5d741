#pragma once

#include <memory>
#include <vector>

#include "graph/ir.hpp"
#include "kernels/score_mask.hpp"

// A *composite* is a private operator that stands for several public ones. The passes in
// passes/fuse/ make them, for the backends that take them, and a backend lowers one as a whole.
// A graph as users see and save it has none.

namespace junco::ir {

/// Its body is elementwise nodes, and views between them, of which the last gives the one result.
struct Elementwise {
  static constexpr std::string_view name = "elementwise";
  static constexpr int most_nodes = 16;
  bool operator==(const Elementwise&) const = default;
};

/// What a kernel does to its results while they are still in registers, in this order. The residual
/// and the slopes are for a float32 Conv or MatMul.
struct Epilogue {
  /// Is added. It may have fewer channels than the result, and counts as zero beyond them.
  ValueId residual = no_value;
  std::vector<float> slopes = {};  ///< for each channel's negative values
  Activation activation = {};      ///< in place of the operator's own
  /// Instead of all those, for a MatMul of plain bytes: its sums become float32, and are multiplied
  /// by the product of their channel's scale and of any `sum_scale`, which is one float32.
  std::vector<float> channel_scales = {};
  ValueId sum_scale = no_value;

  bool operator==(const Epilogue&) const = default;
};

/// Its body is a Conv, MatMul or BlockMatMul, the nodes that its epilogue does, and its *post-ops*:
/// elementwise nodes that run on each patch of its result while that is in the cache.
struct Product {
  static constexpr std::string_view name = "product";
  Epilogue epilogue = {};
  std::size_t post_ops = 0;  ///< how many

  bool operator==(const Product&) const = default;
};

/// Its body is products, each of which alone reads the one before. They may run a band of image
/// rows at a time.
struct RowPipeline {
  static constexpr std::string_view name = "row pipeline";
  bool operator==(const RowPipeline&) const = default;
};

/// Its body is BlockMatMuls, bare or in Products, that read the same rows. Before them may come the
/// Normalize that gives those rows. It has the result of each product.
struct BlockProducts {
  static constexpr std::string_view name = "block products";
  /// Whether a row that is rounded to bytes gets a second row of bytes, for the remainders.
  bool rounds_finely = false;

  bool operator==(const BlockProducts&) const = default;
};

/// (query, key, value, masks...), as kernels/attention.hpp computes it. Each operand, like the
/// result, is a view of [heads, rows, columns]. It keeps no body.
struct Attention {
  static constexpr std::string_view name = "attention";
  using Mask = kernels::ScoreMask;

  float key_scale;
  float value_scale;
  float beta;
  bool zeroes_nan_weights;
  std::vector<Mask> masks;

  bool operator==(const Attention&) const = default;
};

/// Copies each operand to the result in the same position, one after the other. Any of them may be
/// a strided view. It keeps no body.
struct Copy {
  static constexpr std::string_view name = "copy";
  bool operator==(const Copy&) const = default;
};

/// (x) -> (minimum, maximum), of all of a float32 tensor. It keeps no body.
struct Extremes {
  static constexpr std::string_view name = "extremes";
  bool operator==(const Extremes&) const = default;
};

/// (x) -> (bytes, scale, zero point): all of a float32 tensor, quantized to the uint8 that just
/// cover its range and zero. passes/fuse/dynamic_quantization.cpp has the formula. It keeps no
/// body.
struct QuantizeToFit {
  static constexpr std::string_view name = "quantize to fit";
  bool operator==(const QuantizeToFit&) const = default;
};

using Composites = TypeList<Elementwise, Product, RowPipeline, BlockProducts, Attention, Copy,
                            Extremes, QuantizeToFit>;

/// Composites are numbered after the public operators.
constexpr std::size_t first_composite = Operators::index_of<void>();

inline bool is_composite(const Op& op) { return op.index() >= first_composite; }

template <class T>
  requires Composites::contains<T>
Op composite(T attributes) {
  return Access::private_op(first_composite + Composites::index_of<T>(),
                            std::make_shared<const T>(std::move(attributes)));
}

/// The struct of a public operator or a composite, or null if this is another.
template <class T>
const T* as(const Op& op) {
  if constexpr (Composites::contains<T>) {
    const bool is_one = op.index() == first_composite + Composites::index_of<T>();
    return is_one ? static_cast<const T*>(Access::attributes_of(op)) : nullptr;
  } else {
    return op.as<T>();
  }
}

/// Calls `body` with the operator's struct if that is one of `Ts`, and says whether it is.
template <class... Ts, class Body>
bool visit(const Op& op, TypeList<Ts...>, const Body& body) {
  return ((as<Ts>(op) != nullptr && (body(*as<Ts>(op)), true)) || ...);
}

/// The operators that an Elementwise may hold.
using ElementwiseOperators =
    TypeList<Unary, Binary, Multiply, Compare, Select, Cast, Quantize, Dequantize>;
bool is_elementwise(const Op& op);

/// As `ops::are_equal`, for composites too. It does not compare their bodies.
bool are_equal(const Op& a, const Op& b);

/// Identity for an operator with no such field.
Activation activation_of(const Op& op);
Op with_activation(const Op& op, const Activation& activation);

/// Whether its body keeps composites whole, as its layers.
inline bool has_layers(const Op& op) { return as<RowPipeline>(op) || as<BlockProducts>(op); }

/// For a Product, its first node. For any other node, itself.
inline const Node& core_of(const Node& node) { return as<Product>(node.op) ? node.body[0] : node; }
/// For a node that is not a Product, just its activation.
Epilogue epilogue_of(const Node& node);

}  // namespace junco::ir
