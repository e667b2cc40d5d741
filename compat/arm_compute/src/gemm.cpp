#include <algorithm>
#include <limits>
#include <utility>

#include "arm_compute/detail/matrices.h"
#include "arm_compute/src/weight_format.hpp"

namespace arm_compute::detail {
namespace {

struct Factors {
  Term a;
  Term b;
};

Term transposed(const Term& matrices) {
  Ints order = axes_below(matrices.rank());
  std::iter_swap(order.end() - 1, order.end() - 2);
  return matrices.transpose(order);
}

Term right_factor(Builder& builder, In right, Out output, const GEMMInfo& info) {
  if (is_ohwi(info.weight_format()))
    return transposed(ohwi_matrices(builder, right, "b", at_least(2), output));
  require(!info.fixed_format(), "a fixed format must be named, as has_opt_impl does");
  const Term b = info.reshape_b_only_on_first_run() ? builder.weights(right, "b", at_least(2))
                                                    : builder.stored(right, "b", at_least(2));
  return info.pretranspose_B() ? transposed(b) : b;
}

/// The stored values, as MatMul takes them.
Factors factors_of(Builder& builder, In left, In right, Out output, const GEMMInfo& info) {
  require_plain_weights(info.is_a_reshaped() || info.is_b_reshaped());
  Term a = builder.stored(left, "a", info.reinterpret_input_as_3d() ? exactly(4) : at_least(2));
  Term b = right_factor(builder, right, output, info);
  if (info.reinterpret_input_as_3d()) a = a.reshape({a.known_extent(0), -1, a.known_extent(3)});
  if (info.pretranspose_A()) a = transposed(a);
  // Programs also give `a` its batches in dimension 3, against dimension 2 of `b`.
  if (a.rank() == 4 && a.known_extent(1) == 1 && b.rank() == 3) b = b.unsqueeze({1});
  return {a, b};
}

/// Cuts the rows into planes, if asked to. An output that holds the rows says how many there are.
Term with_output_depth(const Term& product, const TensorShape& output, const GEMMInfo& info) {
  if (info.depth_output_gemm3d() == 0) return product;
  const bool holds_rows = std::cmp_equal(output[1] * output[2], product.known_extent(-2));
  const auto depth = holds_rows ? static_cast<int>(output[2]) : info.depth_output_gemm3d();
  require(depth > 0 && product.known_extent(-2) % depth == 0, "{} rows cannot make {} planes",
          product.known_extent(-2), depth);
  Ints extents = ints_of(product.known_shape());
  extents.end()[-2] /= depth;
  extents.insert(extents.end() - 2, depth);
  return product.reshape(extents);
}

Term plus(const Term& product, const Term& term, const char* role) {
  require(term.encoding() == product.encoding(), "{} must be {}", role,
          string_from_data_type(data_type_of(product.encoding())));
  const Term sum = product + term;
  require(sum.known_shape().elements() == product.known_shape().elements(),
          "{} is larger than the product", role);
  return sum;
}

/// A bias with one value for each column is a flat list, whatever its shape.
Term as_bias(const Term& c, const Term& product) {
  const bool is_list = c.known_shape().elements() == product.known_extent(-1);
  return is_list && c.rank() > 1 ? c.reshape({-1}) : c;
}

Term accumulated(Builder& builder, const Term& product, Out output, const GEMMInfo& info) {
  return info.accumulate() ? plus(product, builder.stored(output, "old output"), "output")
                           : product;
}

double scale_in(UniformQuantizationInfo quantization) { return quantization.scale; }
double offset_in(UniformQuantizationInfo quantization) { return quantization.offset; }
double negated_offset_in(UniformQuantizationInfo quantization) { return -offset_in(quantization); }

/// Whether `-offset` is a value of that 8-bit type.
bool is_zero_point(const ITensorInfo& info, DType dtype) {
  const int32_t offset = info.quantization_info().uniform().offset;
  return dtype == DType::u8 ? offset <= 0 && offset >= -255 : offset <= 128 && offset >= -127;
}

/// The sums of `(a + a_offset) * (b + b_offset)`.
Term offset_product(Builder& builder, const Factors& factors, In left, In right) {
  const auto& [a, b] = factors;
  require(size_of(a.dtype()) == 1 && size_of(b.dtype()) == 1, "a and b must have 8 bits");
  if (is_zero_point(builder.info(left, "a"), a.dtype()) &&
      is_zero_point(builder.info(right, "b"), b.dtype())) {
    return a.then(MatMul{},
                  {b, no_value, builder.from_quantization(left, "a", a.dtype(), negated_offset_in),
                   builder.from_quantization(right, "b", b.dtype(), negated_offset_in)});
  }
  const Term a_offset = builder.from_quantization(left, "a", DType::i32, offset_in);
  const Term b_offset = builder.from_quantization(right, "b", DType::i32, offset_in);
  const Term rows = (a.as({DType::i32}) + a_offset).reduce(ReduceKind::sum, {-1}, true);
  const Term columns = b.as({DType::i32}).reduce(ReduceKind::sum, {-2}, true);
  return a.then(MatMul{}, {b}) + rows * b_offset + columns * a_offset;
}

template <class T>
Term list_like(const Term& x, const std::vector<T>& values) {
  return {x.emitter(), junco::Tensor::of<T>({std::ssize(values)}, values)};
}

/// The product of the scales of a and b, of which b may have one for each column.
Term unit_of_sums(Builder& builder, const Term& sums, In a, In b) {
  const std::vector<float>& of_b = builder.info(b, "b").quantization_info().scale();
  require(builder.info(a, "a").quantization_info().scale().size() == 1 && !of_b.empty(),
          "a float output, or one whose quantization is updated, needs the scales of a and b");
  const Term b_scales = of_b.size() == 1 ? builder.from_quantization(b, "b", DType::f32, scale_in)
                                         : list_like(sums, of_b);
  return b_scales * builder.from_quantization(a, "a", DType::f32, scale_in);
}

/// `x * multiplier / 2^31` rounded half up, then divided by `2^shift` and rounded half away from 0.
Term fixed_point_product(Term x, const std::vector<int32_t>& multipliers,
                         const std::vector<int32_t>& shifts) {
  std::vector<int32_t> left_shifts;
  std::vector<int32_t> nudges;  // a mask of -1, where negative halves must go down
  std::vector<uint32_t> fractions;
  for (const int32_t shift : shifts) {
    left_shifts.push_back(std::max(-shift, 0));
    nudges.push_back(shift > 0 ? -1 : 0);
    fractions.push_back(uint32_t{1} << (31 - std::max(shift, 0)));
  }
  const Multiply high_half = {0x1p-31F, Overflow::saturate, Rounding::half_up, {}, {{DType::i32}}};
  if (std::ranges::min(shifts) < 0) {
    x = x.then(Binary{BinaryKind::shift_left, Overflow::saturate}, {list_like(x, left_shifts)});
  }
  x = x.then(high_half, {list_like(x, multipliers)});
  const Term sign = x.with(BinaryKind::shift_right, x.like(31));
  return (x + sign.with(BinaryKind::bit_and, list_like(x, nudges)))
      .then(high_half, {list_like(x, fractions)});
}

/// `update_quantization_parameters` replaces a stage's numbers with those of the tensors.
Term rescaled_by_tensors(Builder& builder, const Term& sums, In a, In b, Out output) {
  const Term multiplier = unit_of_sums(builder, sums, a, b) /
                          builder.from_quantization(output, "output", DType::f32, scale_in);
  const Term steps = (sums.real() * multiplier).then(UnaryKind::round);
  return (steps + builder.from_quantization(output, "output", DType::f32, offset_in))
      .cast(storage_of(builder.info(output, "output").data_type()));
}

/// The int32 sums at the output's scale, and the offset that is still to be added.
std::pair<Term, int32_t> scaled_down(const Term& sums, const GEMMLowpOutputStageInfo& stage) {
  const int32_t offset = stage.gemmlowp_offset;
  if (stage.type == GEMMLowpOutputStageType::QUANTIZE_DOWN_FLOAT) {
    const Term real = sums.real() * stage.gemmlowp_real_multiplier + offset;
    return {real.then(UnaryKind::round).as({DType::i32}), 0};
  }
  std::vector<int32_t> multipliers = {stage.gemmlowp_multiplier};
  std::vector<int32_t> shifts = {stage.gemmlowp_shift};
  if (stage.is_quantized_per_channel || stage.gemmlowp_shifts.size() > 1) {
    multipliers = stage.gemmlowp_multipliers;
    shifts = stage.gemmlowp_shifts;
    require(std::ssize(multipliers) == sums.known_extent(-1) && shifts.size() == multipliers.size(),
            "{} columns need as many multipliers and shifts, and have {} and {}",
            sums.known_extent(-1), multipliers.size(), shifts.size());
  }
  const bool is_fixed_point = stage.type == GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT;
  for (const int32_t shift : shifts) {
    require(shift <= 31 && shift >= (is_fixed_point ? -31 : 0), "a shift cannot be {}", shift);
  }
  if (is_fixed_point) return {fixed_point_product(sums, multipliers, shifts), offset};
  const Term product = (sums + offset) * list_like(sums, multipliers);
  return {product.with(BinaryKind::shift_right, list_like(sums, shifts)), 0};
}

/// The output's data type, which is that of the stage if it has none.
DataType type_after(const GEMMLowpOutputStageInfo& stage, const ITensorInfo& output) {
  require(stage.type != GEMMLowpOutputStageType::NONE, "the output stage has no type");
  const DataType type =
      output.data_type() != DataType::UNKNOWN ? output.data_type() : stage.output_data_type;
  require(type != DataType::UNKNOWN, "neither the output nor its stage has a data type");
  require(data_size_from_type(type) <= 2 && !is_float(storage_of(type)),
          "an output stage gives integers of 8 or 16 bits");
  return type;
}

Term through_stage(const Term& sums, const GEMMLowpOutputStageInfo& stage, DataType type) {
  const auto [scaled, offset] = scaled_down(sums, stage);
  Binary narrow = {.overflow = Overflow::saturate, .output = {{storage_of(type)}}};
  if (stage.gemmlowp_min_bound != stage.gemmlowp_max_bound) {
    narrow.activation = Activation::clamp(static_cast<float>(stage.gemmlowp_min_bound),
                                          static_cast<float>(stage.gemmlowp_max_bound));
  }
  return scaled.then(narrow, {scaled.like(offset)});
}

/// The sums times both scales, plus the bias.
Term real_product(Builder& builder, const Term& sums, In a, In b, In c, DType dtype) {
  Term y = sums.real() * unit_of_sums(builder, sums, a, b);
  if (c) {
    const Term bias = as_bias(builder.stored(c, "c"), y);
    y = plus(y, bias.dtype() == dtype ? bias.real() : bias, "c");
  }
  return y.cast(dtype);
}

}  // namespace

void build_GEMM(Builder& builder, In a, In b, In c, Out output, float alpha, float beta,
                const GEMMInfo& info) {
  const Factors factors = factors_of(builder, a, b, output, info);
  builder.allow_fast_math(info.fast_math());
  const Encoding given = factors.a.encoding();
  require(is_float(given.dtype) && factors.b.encoding() == given,
          "a and b must be floats of one type");
  const Encoding result = builder.encoding_for(output, given);
  require(result == given || result.dtype == DType::f32, "output must be F32 or of a's type");
  Term y = with_output_depth(factors.a.as(result).then(MatMul{}, {factors.b.as(result)}),
                             builder.planned(output).tensor_shape(), info);
  if (alpha != 1) y = y * alpha;
  if (c && beta != 0) {
    const Term term = builder.input(c, "c");
    y = plus(y, beta == 1 ? as_bias(term, y) : term * beta, "c");
  }
  builder.output(output, activated(accumulated(builder, y, output, info), info.activation_info()));
}

Status GEMMQueries::has_opt_impl(WeightFormat& expected, const ITensorInfo* a, const ITensorInfo* b,
                                 const ITensorInfo* c, const ITensorInfo* output, float alpha,
                                 float beta, const GEMMInfo& info) {
  expected = format_offered_for(info.weight_format());
  GEMMInfo offered = info;
  offered.set_weight_format(expected);
  return NEGEMM::validate(a, b, c, output, alpha, beta, offered);
}

void build_GEMMLowpMatrixMultiplyCore(Builder& builder, In a, In b, In c, Out output,
                                      const GEMMInfo& info) {
  const Factors factors = factors_of(builder, a, b, output, info);
  const ITensorInfo& given = builder.planned(output);
  Term y = with_output_depth(offset_product(builder, factors, a, b), given.tensor_shape(), info);
  const GEMMLowpOutputStageInfo stage = info.gemmlowp_output_stage();
  const bool has_stage = stage.type != GEMMLowpOutputStageType::NONE;
  const ActivationLayerInfo activation = info.activation_info();
  if (!has_stage && (given.data_type() == DataType::F32 || given.data_type() == DataType::F16)) {
    y = real_product(builder, y, a, b, c, storage_of(given.data_type()));
  } else if (c) {
    y = plus(y, as_bias(builder.stored(c, "c"), y), "c");
  }
  if (!has_stage) {
    return builder.output(output, activated(accumulated(builder, y, output, info), activation));
  }
  require(!info.accumulate(), "an output stage cannot accumulate");
  const DataType type = type_after(stage, given);
  const bool is_replaced = stage.type == GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT &&
                           builder.has_updated_quantization() && !given.quantization_info().empty();
  y = is_replaced ? rescaled_by_tensors(builder, y, a, b, output) : through_stage(y, stage, type);
  if (activation.enabled()) {
    y = activated(with_meaning(y, TensorInfo(given).set_data_type(type)), activation);
  }
  builder.output_as(output, y, type);
}

void build_GEMMLowpOutputStage(Builder& builder, In input, In biases, Out output,
                               const GEMMLowpOutputStageInfo& stage) {
  Term sums = builder.stored(input);
  require(sums.dtype() == DType::i32, "input must be S32");
  if (biases) sums = plus(sums, as_bias(builder.stored(biases, "biases"), sums), "biases");
  const DataType type = type_after(stage, builder.planned(output));
  builder.output_as(output, through_stage(sums, stage, type), type);
}

}  // namespace arm_compute::detail
