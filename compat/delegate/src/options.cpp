#include <algorithm>
#include <charconv>

#include "DelegateOptions.hpp"
#include "armnn/Logging.hpp"
#include "armnn/src/types.hpp"
#include "armnn/utility/StringUtils.hpp"

namespace armnnDelegate {
namespace {

using armnn::Compute;

/// One option's value.
struct Text {
  std::string value;

  bool flag() const { return armnn::stringUtils::StringToBool(value); }

  unsigned int number() const {
    unsigned int result = 0;
    const char* end = value.data() + value.size();
    const auto [rest, error] = std::from_chars(value.data(), end, result);
    armnn::detail::check(error == std::errc() && rest == end,
                         "expected a whole number of 0 or more, but found \"{}\"", value);
    return result;
  }

  std::vector<armnn::BackendId> backends() const {
    std::vector<armnn::BackendId> list;
    for (const std::string& name : armnn::stringUtils::StringTokenizer(value, ", "))
      list.emplace_back(name);
    return list;
  }
};

/// The options while their text is read.
struct Draft {
  DelegateOptions& options;
  armnn::IRuntime::CreationOptions runtime = {};
  armnn::OptimizerOptionsOpaque optimizer = {};
  armnn::ProfilingDetailsMethod detail = armnn::ProfilingDetailsMethod::DetailsWithEvents;

  auto& external() { return runtime.m_ProfilingOptions; }
  bool has(Compute backend) const {
    return std::ranges::count(options.GetBackends(), armnn::BackendId(backend)) > 0;
  }

  /// These two pass over an option of a backend that is not in the list.
  template <class T>
  void add_to_model(Compute backend, const char* name, const T& value) {
    if (has(backend)) optimizer.AddModelOption(armnn::BackendOptions(backend, {{name, value}}));
  }
  template <class T>
  void add_to_gpu(const char* name, const T& value) {
    if (has(Compute::GpuAcc))
      runtime.m_BackendOptions.push_back(armnn::BackendOptions(Compute::GpuAcc, {{name, value}}));
  }
};

armnn::ProfilingDetailsMethod profiling_detail(unsigned int level) {
  using enum armnn::ProfilingDetailsMethod;
  if (level == 1) return DetailsWithEvents;
  return level == 2 ? DetailsOnly : Undefined;
}

struct Option {
  std::string_view key;
  void (*read)(Draft&, const Text&);
};

constexpr Option known_options[] = {
    {"backends", [](Draft&, const Text&) {}},  // read before the others
    {"dynamic-backends-path",
     [](Draft& d, const Text& t) { d.runtime.m_DynamicBackendsPath = t.value; }},
    {"logging-severity", [](Draft& d, const Text& t) { d.options.SetLoggingSeverity(t.value); }},
    {"disable-tflite-runtime-fallback",
     [](Draft& d, const Text& t) { d.options.DisableTfLiteRuntimeFallback(t.flag()); }},
    {"number-of-threads",
     [](Draft& d, const Text& t) {
       d.add_to_model(Compute::CpuAcc, "NumberOfThreads", t.number());
     }},
    {"enable-fast-math",
     [](Draft& d, const Text& t) {
       for (const Compute backend : {Compute::GpuAcc, Compute::CpuAcc})
         d.add_to_model(backend, "FastMathEnabled", t.flag());
     }},
    {"reduce-fp32-to-fp16",
     [](Draft& d, const Text& t) { d.optimizer.SetReduceFp32ToFp16(t.flag()); }},
    {"reduce-fp32-to-bf16", [](Draft&, const Text& t) { t.flag(); }},  // which Arm NN ignores too
    {"infer-output-shape",
     [](Draft& d, const Text& t) {
       using enum armnn::ShapeInferenceMethod;
       d.optimizer.SetShapeInferenceMethod(t.flag() ? InferAndValidate : ValidateOnly);
     }},
    {"allow-expanded-dims",
     [](Draft& d, const Text& t) { d.optimizer.SetAllowExpandedDims(t.flag()); }},
    {"memory-import", [](Draft& d, const Text& t) { d.optimizer.SetImportEnabled(t.flag()); }},

    {"gpu-tuning-level",
     [](Draft& d, const Text& t) { d.add_to_gpu("TuningLevel", static_cast<int>(t.number())); }},
    {"gpu-tuning-file", [](Draft& d, const Text& t) { d.add_to_gpu("TuningFile", t.value); }},
    {"gpu-mlgo-tuning-file",
     [](Draft& d, const Text& t) {
       d.add_to_model(Compute::GpuAcc, "MLGOTuningFilePath", t.value);
     }},
    {"gpu-enable-profiling",
     [](Draft& d, const Text& t) { d.runtime.m_EnableGpuProfiling = t.flag(); }},
    {"gpu-kernel-profiling-enabled",
     [](Draft& d, const Text& t) { d.add_to_gpu("KernelProfilingEnabled", t.flag()); }},
    {"save-cached-network",
     [](Draft& d, const Text& t) {
       d.add_to_model(Compute::GpuAcc, "SaveCachedNetwork", t.flag());
     }},
    {"cached-network-filepath",
     [](Draft& d, const Text& t) {
       d.add_to_model(Compute::GpuAcc, "CachedNetworkFilePath", t.value);
     }},

    {"debug-data", [](Draft& d, const Text& t) { d.optimizer.SetDebugEnabled(t.flag()); }},
    {"serialize-to-dot", [](Draft& d, const Text& t) { d.options.SetSerializeToDot(t.value); }},
    {"enable-internal-profiling",
     [](Draft& d, const Text& t) { d.optimizer.SetProfilingEnabled(t.flag()); }},
    {"internal-profiling-detail",
     [](Draft& d, const Text& t) { d.detail = profiling_detail(t.number()); }},
    {"enable-external-profiling",
     [](Draft& d, const Text& t) { d.external().m_EnableProfiling = t.flag(); }},
    {"timeline-profiling",
     [](Draft& d, const Text& t) { d.external().m_TimelineEnabled = t.flag(); }},
    {"outgoing-capture-file",
     [](Draft& d, const Text& t) { d.external().m_OutgoingCaptureFile = t.value; }},
    {"incoming-capture-file",
     [](Draft& d, const Text& t) { d.external().m_IncomingCaptureFile = t.value; }},
    {"file-only-external-profiling",
     [](Draft& d, const Text& t) { d.external().m_FileOnly = t.flag(); }},
    {"counter-capture-period",
     [](Draft& d, const Text& t) { d.external().m_CapturePeriod = t.number(); }},
    {"profiling-file-format", [](Draft& d, const Text& t) { d.external().m_FileFormat = t.value; }},
};

void read_option(Draft& draft, std::string_view key, const Text& text) {
  const auto* option = std::ranges::find(known_options, key, &Option::key);
  if (option == std::end(known_options)) {
    std::string keys;
    for (const Option& known : known_options) keys += fmt::format(" {}", known.key);
    armnn::detail::fail("the delegate has no option \"{}\"; it has:{}", key, keys);
  }
  try {
    option->read(draft, text);
  } catch (const armnn::InvalidArgumentException& error) {
    armnn::detail::fail("the delegate's option \"{}\": {}", key, error.what());
  }
}

}  // namespace

DelegateOptions::DelegateOptions(Compute backend,
                                 const std::vector<armnn::BackendOptions>& backend_options,
                                 const armnn::Optional<armnn::LogSeverity>& severity)
    : DelegateOptions(std::vector<armnn::BackendId>{backend}, backend_options, severity) {}

DelegateOptions::DelegateOptions(const std::vector<armnn::BackendId>& backends,
                                 const std::vector<armnn::BackendOptions>& backend_options,
                                 const armnn::Optional<armnn::LogSeverity>& severity)
    : backends_(backends), severity_(severity) {
  runtime_.m_BackendOptions = backend_options;
}

DelegateOptions::DelegateOptions(Compute backend,
                                 const armnn::OptimizerOptionsOpaque& optimizer_options,
                                 const armnn::Optional<armnn::LogSeverity>& severity,
                                 const armnn::Optional<armnn::DebugCallbackFunction>& callback)
    : DelegateOptions(std::vector<armnn::BackendId>{backend}, optimizer_options, severity,
                      callback) {}

DelegateOptions::DelegateOptions(const std::vector<armnn::BackendId>& backends,
                                 const armnn::OptimizerOptionsOpaque& optimizer_options,
                                 const armnn::Optional<armnn::LogSeverity>& severity,
                                 const armnn::Optional<armnn::DebugCallbackFunction>& callback)
    : backends_(backends),
      optimizer_(optimizer_options),
      severity_(severity),
      callback_(callback) {}

DelegateOptions::DelegateOptions(const char* const* keys, const char* const* values,
                                 std::size_t count, void (* /*report_error*/)(const char*)) {
  for (std::size_t i = 0; i < count; ++i) {
    armnn::detail::check(
        keys != nullptr && values != nullptr && keys[i] != nullptr && values[i] != nullptr,
        "the delegate's option {} has a null key or value", i);
  }
  const auto* list = std::find(keys, keys + count, std::string_view("backends"));
  if (list != keys + count) backends_ = Text{values[list - keys]}.backends();

  Draft draft = {*this};
  for (std::size_t i = 0; i < count; ++i) read_option(draft, keys[i], {values[i]});
  runtime_ = draft.runtime;
  optimizer_ = draft.optimizer;
  SetInternalProfilingParams(optimizer_.GetProfilingEnabled(), draft.detail);
}

void DelegateOptions::SetLoggingSeverity(const std::string& name) {
  severity_ = armnn::StringToLogLevel(name);
}

}  // namespace armnnDelegate
