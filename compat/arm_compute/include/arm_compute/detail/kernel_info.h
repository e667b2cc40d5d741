#pragma once

#include <cstdint>

#include "arm_compute/detail/matrix_info.h"

// The settings of Compute Library's own kernels. No function here takes one, but the shape
// calculators do, and the printers of its `utils/` folder name them.

namespace arm_compute {

class GEMMReshapeInfo final {
 public:
  GEMMReshapeInfo() : GEMMReshapeInfo(1, 1, 1) {}
  GEMMReshapeInfo(int rows, int columns, int terms, int transposed_blocks = 1,
                  int interleaved_blocks = 1, int output_depth = 0, bool is_input_3d = false,
                  bool broadcasts_bias = false)
      : rows_(rows),
        columns_(columns),
        terms_(terms),
        transposed_blocks_(transposed_blocks),
        interleaved_blocks_(interleaved_blocks),
        output_depth_(output_depth),
        is_input_3d_(is_input_3d),
        broadcasts_bias_(broadcasts_bias) {}

  int m() const { return rows_; }
  int n() const { return columns_; }
  int k() const { return terms_; }
  int mult_transpose1xW_width() const { return transposed_blocks_; }
  int mult_interleave4x4_height() const { return interleaved_blocks_; }
  int depth_output_gemm3d() const { return output_depth_; }
  bool reinterpret_input_as_3d() const { return is_input_3d_; }
  bool broadcast_bias() const { return broadcasts_bias_; }

 private:
  int rows_, columns_, terms_, transposed_blocks_, interleaved_blocks_, output_depth_;
  bool is_input_3d_, broadcasts_bias_;
};

struct GEMMLHSMatrixInfo {
  unsigned int m0 = 1, k0 = 1, v0 = 1;
  bool transpose = true, interleave = true;
};

struct GEMMRHSMatrixInfo {
  unsigned int n0 = 1, k0 = 1, h0 = 1;
  bool transpose = true, interleave = true, export_to_cl_image = false;
};

struct GEMMKernelInfo {
  unsigned int m = 0, n = 0, k = 0, depth_output_gemm3d = 0;
  bool reinterpret_input_as_3d = false, broadcast_bias = false;
  bool fp_mixed_precision = false, has_pad_y = false;
  ActivationLayerInfo activation_info = {};
  int mult_transpose1xW_width = 1, mult_interleave4x4_height = 1;
  GEMMLHSMatrixInfo lhs_info = {};
  GEMMRHSMatrixInfo rhs_info = {};
  int32_t a_offset = 0, b_offset = 0;
  GEMMLowpOutputStageInfo output_stage = {};
};

struct MatMulKernelInfo {
  MatMulKernelInfo() = default;
  MatMulKernelInfo(bool transposes_lhs, bool transposes_rhs, int rows = 1, int columns = 1,
                   int terms = 1, bool uses_image = false)
      : adj_lhs(transposes_lhs),
        adj_rhs(transposes_rhs),
        m0(rows),
        n0(columns),
        k0(terms),
        export_rhs_to_cl_image(uses_image) {}

  bool adj_lhs = false, adj_rhs = false;
  int m0 = 1, n0 = 1, k0 = 1;
  bool export_rhs_to_cl_image = false;
};

struct SoftmaxKernelInfo {
  float beta = 1;
  bool is_log = false;
  DataType input_data_type = DataType::UNKNOWN;
  int32_t axis = 0;
};

struct WinogradInfo {
  WinogradInfo(Size2D tile, Size2D kernel, Size2D input, PadStrideInfo window, DataLayout layout)
      : output_tile_size(tile),
        kernel_size(kernel),
        input_dimensions(input),
        convolution_info(std::move(window)),
        output_data_layout(layout) {}

  Size2D output_tile_size, kernel_size, input_dimensions;
  PadStrideInfo convolution_info;
  DataLayout output_data_layout;
};

}  // namespace arm_compute
