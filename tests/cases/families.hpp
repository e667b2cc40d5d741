#pragma once

#include <ostream>

#include "cases/cases.hpp"

namespace junco::test {

struct Family {
  const char* name;
  Case (*make)(Random&, Size);
  int small_cases;
  int large_cases;

  int count(Size size) const { return size == Size::small ? small_cases : large_cases; }

  /// Each case has its own seed, which --gtest_random_seed shifts.
  Case case_at(Size size, int index) const {
    Random random(index + 10000 * GTEST_FLAG_GET(random_seed));
    return make(random, size);
  }
};

inline void PrintTo(const Family& family, std::ostream* out) { *out << family.name; }

inline constexpr Family families[] = {
    {"conv", conv_case, 300, 20},
    {"depthwise", depthwise_case, 250, 10},
    {"square_depthwise", square_depthwise_case, 250, 6},
    {"winograd", winograd_case, 170, 14},
    {"winograd_bytes", winograd_bytes_case, 80, 6},
    {"matmul", matmul_case, 100, 10},
    {"block_matmul", block_matmul_case, 250, 10},
    {"open_conv", open_conv_case, 400, 15},
    {"open_matmul", open_matmul_case, 300, 10},
    {"large_weights", large_weights_case, 40, 10},
    {"table", table_case, 30, 4},
    {"dynamic_product", dynamic_product_case, 150, 8},
    {"scaling", scaling_case, 60, 4},
    {"fusion", fusion_case, 80, 6},
    {"float16", float16_case, 60, 3},
    {"bfloat16", bfloat16_case, 60, 3},
    {"pool", pool_case, 120, 6},
    {"conv_transpose", conv_transpose_case, 150, 6},
    {"scaled_resize", scaled_resize_case, 150, 8},
    {"grid_sample", grid_sample_case, 60, 4},
    {"reduce", reduce_case, 300, 12},
    {"recurrent", recurrent_case, 120, 6},
    {"plain_recurrent", plain_recurrent_case, 100, 6},
    {"attention", attention_case, 200, 6},
    {"attend", attend_case, 200, 14},
    {"extend_cache", extend_cache_case, 60, 4},
    {"rotate", rotate_case, 60, 3},
    {"short_softmax", short_softmax_case, 120, 6},
    {"dft", dft_case, 200, 6},
    {"long_mean", long_mean_case, 5, 1},
    {"unary", unary_case, 1000, 4},
    {"binary", binary_case, 650, 10},
    {"integer_binary", integer_binary_case, 1750, 6},
    {"integer_multiply", integer_multiply_case, 700, 6},
    {"compare", compare_case, 500, 8},
    {"select", select_case, 100, 8},
    {"cast", cast_case, 200, 6},
    {"normalize", normalize_case, 100, 8},
    {"fold", fold_case, 200, 8},
    {"byte_gate", byte_gate_case, 20, 2},
    {"conversion", conversion_case, 150, 6},
    {"chain", chain_case, 400, 20},
    {"post_ops", post_ops_case, 300, 20},
    {"near_tie", near_tie_case, 40, 2},
    {"sliced_concat", sliced_concat_case, 150, 12},
    {"extremes", extremes_case, 100, 4},
    {"softmax", softmax_case, 80, 8},
    {"resize", resize_case, 80, 8},
    {"transpose", transpose_case, 50, 6},
    {"matrix_transpose", matrix_transpose_case, 60, 10},
    {"slice", slice_case, 500, 24},
    {"strided_slice", strided_slice_case, 200, 10},
    {"concat", concat_case, 50, 6},
    {"pad", pad_case, 50, 6},
    {"border", border_case, 200, 6},
    {"broadcast", broadcast_case, 200, 10},
    {"gather", gather_case, 300, 12},
    {"top_k", top_k_case, 150, 8},
    {"scatter_nd", scatter_nd_case, 500, 24},
    {"scatter_elements", scatter_elements_case, 250, 8},
    {"planes", planes_case, 80, 6},
    {"max_pool", max_pool_case, 150, 6},
    {"constant_indices", constant_indices_case, 100, 4},
    {"arg_extreme", arg_extreme_case, 400, 20},
    {"long_axis", long_axis_case, 0, 40},
    {"outlier", outlier_case, 40, 3},
    {"zero_window", zero_window_case, 30, 3},
    {"whole_sum", whole_sum_case, 30, 3},
    {"whole_mean", whole_mean_case, 80, 4},
    {"constant_row", constant_row_case, 20, 2},
    {"clamp", clamp_case, 60, 4},
    {"guard", guard_case, 60, 3},
    {"subnormal", subnormal_case, 80, 4},
};

}  // namespace junco::test
