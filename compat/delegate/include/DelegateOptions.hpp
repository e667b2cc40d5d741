#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "armnn/ArmNN.hpp"
#include "armnn/Optional.hpp"

namespace armnnDelegate {

/// What a delegate is made from. Unless it is told otherwise, it names the backend CpuRef.
class DelegateOptions {
 public:
  DelegateOptions() = default;
  DelegateOptions(armnn::Compute backend,
                  const std::vector<armnn::BackendOptions>& backend_options = {},
                  const armnn::Optional<armnn::LogSeverity>& severity = armnn::EmptyOptional());
  DelegateOptions(const std::vector<armnn::BackendId>& backends,
                  const std::vector<armnn::BackendOptions>& backend_options = {},
                  const armnn::Optional<armnn::LogSeverity>& severity = armnn::EmptyOptional());
  DelegateOptions(
      armnn::Compute backend, const armnn::OptimizerOptionsOpaque& optimizer_options,
      const armnn::Optional<armnn::LogSeverity>& severity = armnn::EmptyOptional(),
      const armnn::Optional<armnn::DebugCallbackFunction>& callback = armnn::EmptyOptional());
  DelegateOptions(
      const std::vector<armnn::BackendId>& backends,
      const armnn::OptimizerOptionsOpaque& optimizer_options,
      const armnn::Optional<armnn::LogSeverity>& severity = armnn::EmptyOptional(),
      const armnn::Optional<armnn::DebugCallbackFunction>& callback = armnn::EmptyOptional());
  /// From text, such as the key "backends" with the value "GpuAcc,CpuAcc". Throws
  /// armnn::InvalidArgumentException for an unknown key or a bad value, and does not call
  /// `report_error`.
  DelegateOptions(const char* const* keys, const char* const* values, std::size_t count,
                  void (*report_error)(const char*));

  const std::vector<armnn::BackendId>& GetBackends() const { return backends_; }
  void SetBackends(const std::vector<armnn::BackendId>& backends) { backends_ = backends; }

  const armnn::IRuntime::CreationOptions& GetRuntimeOptions() const { return runtime_; }
  void SetRuntimeOptions(const armnn::IRuntime::CreationOptions& options) { runtime_ = options; }
  const std::string& GetDynamicBackendsPath() const { return runtime_.m_DynamicBackendsPath; }
  void SetDynamicBackendsPath(const std::string& path) { runtime_.m_DynamicBackendsPath = path; }
  bool GetGpuProfilingState() const { return runtime_.m_EnableGpuProfiling; }
  void SetGpuProfilingState(bool is_on) { runtime_.m_EnableGpuProfiling = is_on; }
  const std::vector<armnn::BackendOptions>& GetBackendOptions() const {
    return runtime_.m_BackendOptions;
  }
  void AddBackendOption(const armnn::BackendOptions& option) {
    runtime_.m_BackendOptions.push_back(option);
  }

  const armnn::OptimizerOptionsOpaque& GetOptimizerOptions() const { return optimizer_; }
  void SetOptimizerOptions(const armnn::OptimizerOptionsOpaque& options) { optimizer_ = options; }
  /// It is called if the optimizer's options turn debugging on.
  const armnn::Optional<armnn::DebugCallbackFunction>& GetDebugCallbackFunction() const {
    return callback_;
  }

  bool IsLoggingEnabled() const { return severity_.has_value(); }
  /// Throws unless logging is enabled.
  armnn::LogSeverity GetLoggingSeverity() const { return severity_.value(); }
  void SetLoggingSeverity(const armnn::LogSeverity& severity) { severity_ = severity; }
  void SetLoggingSeverity(const std::string& name);

  /// A profile is printed when the interpreter goes.
  void SetInternalProfilingParams(bool is_on, const armnn::ProfilingDetailsMethod& detail) {
    profiles_ = is_on;
    profiling_detail_ = detail;
  }
  bool GetInternalProfilingState() const { return profiles_; }
  const armnn::ProfilingDetailsMethod& GetInternalProfilingDetail() const {
    return profiling_detail_;
  }

  const std::string& GetSerializeToDot() const { return dot_path_; }
  void SetSerializeToDot(const std::string& path) { dot_path_ = path; }

  /// Makes it an error to leave any operator to the interpreter.
  void DisableTfLiteRuntimeFallback(bool is_disabled) { takes_all_ = is_disabled; }
  bool TfLiteRuntimeFallbackDisabled() const { return takes_all_; }

 private:
  std::vector<armnn::BackendId> backends_ = {armnn::Compute::CpuRef};
  armnn::IRuntime::CreationOptions runtime_;
  armnn::OptimizerOptionsOpaque optimizer_;
  armnn::Optional<armnn::LogSeverity> severity_;
  armnn::Optional<armnn::DebugCallbackFunction> callback_;
  bool profiles_ = false;
  armnn::ProfilingDetailsMethod profiling_detail_ =
      armnn::ProfilingDetailsMethod::DetailsWithEvents;
  std::string dot_path_;
  bool takes_all_ = false;
};

}  // namespace armnnDelegate
