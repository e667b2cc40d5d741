#include "armnn/src/backends.hpp"

#include <algorithm>

#include "armnn/BackendOptions.hpp"
#include "armnn/BackendRegistry.hpp"
#include "armnn/OptimizerOptions.hpp"
#include "armnn/TypesUtils.hpp"
#include "armnn/src/types.hpp"
#include "junco/devices.hpp"
#include "junco/options.hpp"

namespace armnn {
namespace {

constexpr std::pair<Compute, std::string_view> backends[] = {
    {Compute::CpuRef, "reference"}, {Compute::CpuAcc, "cpu"}, {Compute::GpuAcc, "opencl"}};

template <class Ids>
std::ostream& print_list(std::ostream& stream, const Ids& ids) {
  stream << '[';
  for (const BackendId& id : ids) stream << id << ' ';
  return stream << ']';
}

}  // namespace

std::optional<std::string> detail::junco_backend(const BackendId& id) {
  for (const std::string& name : junco::backend_names()) {
    // Only a question about GpuAcc loads the drivers.
    if (armnn_backend(name) == id && (name != "opencl" || !junco::opencl_devices().empty()))
      return name;
  }
  return {};
}

BackendId detail::armnn_backend(const std::string& name) {
  for (const auto& [compute, junco_name] : backends) {
    if (junco_name == name) return compute;
  }
  return name;
}

Compute ParseComputeDevice(const char* name) {
  for (const auto& [compute, junco_name] : backends) {
    if (BackendId(name) == compute) return compute;
  }
  return Compute::Undefined;
}

BackendRegistry& BackendRegistryInstance() {
  static BackendRegistry registry;
  return registry;
}

BackendIdSet BackendRegistry::GetBackendIds() const {
  BackendIdSet ids;
  for (const std::string& name : junco::backend_names()) {
    if (const BackendId id = detail::armnn_backend(name); IsBackendRegistered(id)) ids.insert(id);
  }
  return ids;
}

bool BackendRegistry::IsBackendRegistered(const BackendId& id) const {
  return detail::junco_backend(id).has_value();
}

std::size_t BackendRegistry::Size() const { return GetBackendIds().size(); }

std::string BackendRegistry::GetBackendIdsAsString() const {
  std::string text;
  for (const std::string& name : junco::backend_names()) {
    const BackendId id = detail::armnn_backend(name);
    if (IsBackendRegistered(id)) text += (text.empty() ? "" : ", ") + id.Get();
  }
  return text;
}

std::ostream& operator<<(std::ostream& stream, const BackendId& id) { return stream << id.Get(); }

std::ostream& operator<<(std::ostream& stream, Compute compute) {
  return stream << BackendId(compute);
}

std::ostream& operator<<(std::ostream& stream, const std::vector<Compute>& computes) {
  for (const Compute compute : computes) stream << compute << ' ';
  return stream;
}

std::ostream& operator<<(std::ostream& stream, const BackendIdVector& ids) {
  return print_list(stream, ids);
}

std::ostream& operator<<(std::ostream& stream, const BackendIdSet& ids) {
  return print_list(stream, ids);
}

const BackendOptions::Var& BackendOptions::Var::expect(Kind kind) const {
  if (kind_ != kind) detail::fail("the backend option's value {} has another type", ToString());
  return *this;
}

std::string BackendOptions::Var::ToString() const {
  if (IsString()) return text_;
  if (IsBool()) return AsBool() ? "true" : "false";
  return IsFloat() ? std::to_string(number_) : fmt::format("{}", number_);
}

std::string OptimizerOptions::ToString() const {
  const bool infers = m_shapeInferenceMethod == ShapeInferenceMethod::InferAndValidate;
  std::string text = fmt::format(
      "OptimizerOptions:\n\tReduceFp32ToFp16: {:d}\n\tReduceFp32ToBf16: {:d}\n\tDebug: {:d}\n"
      "\tDebugToFile: {:d}\n\tShapeInferenceMethod: {}\n\tImportEnabled: {:d}\n"
      "\tExportEnabled: {:d}\n\tProfilingEnabled: {:d}\n\tAllowExpandedDims: {:d}\n",
      m_ReduceFp32ToFp16, m_ReduceFp32ToBf16, m_Debug, m_DebugToFile,
      infers ? "InferAndValidate" : "ValidateOnly", m_ImportEnabled, m_ExportEnabled,
      m_ProfilingEnabled, m_AllowExpandedDims);
  for (const BackendOptions& group : m_ModelOptions) {
    ParseOptions({group}, group.GetBackendId(), [&](const std::string& name, const auto& value) {
      text += fmt::format("\t{}.{}: {}\n", group.GetBackendId().Get(), name, value.ToString());
    });
  }
  return text;
}

}  // namespace armnn
