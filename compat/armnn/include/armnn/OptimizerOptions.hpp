#pragma once

#include <string>
#include <utility>

#include "armnn/BackendOptions.hpp"
#include "armnn/Types.hpp"

namespace armnn {

struct OptimizerOptions {
  OptimizerOptions() = default;
  OptimizerOptions(bool to_fp16, bool debug, bool to_bf16, bool imports,
                   ModelOptions model_options = {}, bool exports = false,
                   bool debug_to_file = false)
      : OptimizerOptions(to_fp16, debug, to_bf16, ShapeInferenceMethod::ValidateOnly, imports,
                         std::move(model_options), exports, debug_to_file) {}
  OptimizerOptions(bool to_fp16, bool debug, bool to_bf16 = false,
                   ShapeInferenceMethod method = ShapeInferenceMethod::ValidateOnly,
                   bool imports = false, ModelOptions model_options = {}, bool exports = false,
                   bool debug_to_file = false, bool allow_expanded_dims = false)
      : m_ReduceFp32ToFp16(to_fp16),
        m_Debug(debug),
        m_DebugToFile(debug_to_file),
        m_ReduceFp32ToBf16(to_bf16),
        m_shapeInferenceMethod(method),
        m_ImportEnabled(imports),
        m_ModelOptions(std::move(model_options)),
        m_ExportEnabled(exports),
        m_AllowExpandedDims(allow_expanded_dims) {}

  std::string ToString() const;

  bool m_ReduceFp32ToFp16 = false;
  bool m_Debug = false;
  bool m_DebugToFile = false;
  bool m_ReduceFp32ToBf16 = false;
  ShapeInferenceMethod m_shapeInferenceMethod = ShapeInferenceMethod::ValidateOnly;
  bool m_ImportEnabled = false;
  ModelOptions m_ModelOptions;
  bool m_ProfilingEnabled = false;
  bool m_ExportEnabled = false;
  bool m_AllowExpandedDims = false;
};

/// The same options behind functions.
class OptimizerOptionsOpaque {
 public:
  OptimizerOptionsOpaque() = default;
  OptimizerOptionsOpaque(OptimizerOptions options) : options_(std::move(options)) {}
  OptimizerOptionsOpaque(bool to_fp16, bool debug, bool to_bf16, bool imports,
                         ModelOptions model_options = {}, bool exports = false,
                         bool debug_to_file = false)
      : options_(to_fp16, debug, to_bf16, imports, std::move(model_options), exports,
                 debug_to_file) {}
  OptimizerOptionsOpaque(bool to_fp16, bool debug, bool to_bf16 = false,
                         ShapeInferenceMethod method = ShapeInferenceMethod::ValidateOnly,
                         bool imports = false, ModelOptions model_options = {},
                         bool exports = false, bool debug_to_file = false,
                         bool allow_expanded_dims = false)
      : options_(to_fp16, debug, to_bf16, method, imports, std::move(model_options), exports,
                 debug_to_file, allow_expanded_dims) {}

  std::string ToString() const { return options_.ToString(); }

  bool GetReduceFp32ToFp16() const { return options_.m_ReduceFp32ToFp16; }
  bool GetReduceFp32ToBf16() const { return options_.m_ReduceFp32ToBf16; }
  bool GetDebugEnabled() const { return options_.m_Debug; }
  bool GetDebugToFileEnabled() const { return options_.m_DebugToFile; }
  bool GetImportEnabled() const { return options_.m_ImportEnabled; }
  bool GetExportEnabled() const { return options_.m_ExportEnabled; }
  bool GetProfilingEnabled() const { return options_.m_ProfilingEnabled; }
  bool GetAllowExpandedDims() const { return options_.m_AllowExpandedDims; }
  ShapeInferenceMethod GetShapeInferenceMethod() const { return options_.m_shapeInferenceMethod; }
  ModelOptions GetModelOptions() const { return options_.m_ModelOptions; }

  void SetReduceFp32ToFp16(bool is_on) { options_.m_ReduceFp32ToFp16 = is_on; }
  void SetDebugEnabled(bool is_on) { options_.m_Debug = is_on; }
  void SetDebugToFileEnabled(bool is_on) { options_.m_DebugToFile = is_on; }
  void SetImportEnabled(bool is_on) { options_.m_ImportEnabled = is_on; }
  void SetExportEnabled(bool is_on) { options_.m_ExportEnabled = is_on; }
  void SetProfilingEnabled(bool is_on) { options_.m_ProfilingEnabled = is_on; }
  void SetAllowExpandedDims(bool is_on) { options_.m_AllowExpandedDims = is_on; }
  void SetShapeInferenceMethod(ShapeInferenceMethod method) {
    options_.m_shapeInferenceMethod = method;
  }
  void AddModelOption(BackendOptions group) { options_.m_ModelOptions.push_back(std::move(group)); }

 private:
  OptimizerOptions options_;
};

}  // namespace armnn
