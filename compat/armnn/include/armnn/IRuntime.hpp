#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "armnn/BackendRegistry.hpp"
#include "armnn/IGpuAccTunedParameters.hpp"
#include "armnn/INetwork.hpp"
#include "armnn/IProfiler.hpp"
#include "armnn/IWorkingMemHandle.hpp"
#include "armnn/TypesUtils.hpp"
#include "armnn/backends/ICustomAllocator.hpp"
#include "armnn/backends/IMemoryOptimizerStrategy.hpp"
#include "armnn/backends/ITensorHandle.hpp"

namespace armnn {
namespace detail {
struct Runtime;
}

class IRuntime;
using IRuntimePtr = std::unique_ptr<IRuntime, void (*)(IRuntime*)>;

/// A run always works on the program's memory. With a memory source, a buffer that is not aligned
/// for its elements is an error, where it would otherwise be copied.
struct INetworkProperties {
  INetworkProperties(bool imports = false, bool exports = false)
      : INetworkProperties(false, imports ? MemorySource::Malloc : MemorySource::Undefined,
                           exports ? MemorySource::Malloc : MemorySource::Undefined) {}
  INetworkProperties(MemorySource input_source, MemorySource output_source, bool profiles = false,
                     ProfilingDetailsMethod details = ProfilingDetailsMethod::Undefined,
                     bool external_memory = false)
      : INetworkProperties(false, input_source, output_source, profiles, details, external_memory) {
  }
  INetworkProperties(bool is_async, MemorySource input_source, MemorySource output_source,
                     bool profiles = false,
                     ProfilingDetailsMethod details = ProfilingDetailsMethod::Undefined,
                     bool external_memory = false)
      : m_AsyncEnabled(is_async),
        m_InputSource(input_source),
        m_OutputSource(output_source),
        m_ProfilingEnabled(profiles),
        m_OutputNetworkDetailsMethod(details),
        m_ExternalMemoryManagementEnabled(external_memory) {}

  bool m_AsyncEnabled;
  MemorySource m_InputSource;
  MemorySource m_OutputSource;
  bool m_ImportEnabled = m_InputSource != MemorySource::Undefined;
  bool m_ExportEnabled = m_OutputSource != MemorySource::Undefined;
  bool m_ProfilingEnabled;
  ProfilingDetailsMethod m_OutputNetworkDetailsMethod;
  bool m_ExternalMemoryManagementEnabled;
};

/// Holds loaded networks. Any thread may call it. An unknown network gives Status::Failure and a
/// line in the log, or else InvalidArgumentException, as does anything that does not suit a
/// binding.
class IRuntime {
 public:
  /// Only the dynamic backends and the allocators have an effect. Protected mode is refused.
  struct CreationOptions {
    struct ExternalProfilingOptions {
      bool m_EnableProfiling = false;
      bool m_TimelineEnabled = false;
      std::string m_OutgoingCaptureFile;
      std::string m_IncomingCaptureFile;
      bool m_FileOnly = false;
      std::uint32_t m_CapturePeriod = LOWEST_CAPTURE_PERIOD;
      std::string m_FileFormat = "binary";
    };

    IGpuAccTunedParametersPtr m_GpuAccTunedParameters;
    bool m_EnableGpuProfiling = false;
    /// A plug-in of Junco's, or a folder of them with names such as Acme_Npu_backend.so.
    std::string m_DynamicBackendsPath;
    bool m_ProtectedMode = false;
    /// A network's working memory on the host comes from the first of its backends that has one.
    std::map<BackendId, std::shared_ptr<ICustomAllocator>> m_CustomAllocatorMap;
    std::map<BackendId, std::shared_ptr<IMemoryOptimizerStrategy>> m_MemoryOptimizerStrategyMap;
    ExternalProfilingOptions m_ProfilingOptions;
    std::vector<BackendOptions> m_BackendOptions;
  };

  static IRuntime* CreateRaw(const CreationOptions& options);
  static IRuntimePtr Create(const CreationOptions& options);
  static void Destroy(IRuntime* runtime);

  const IDeviceSpec& GetDeviceSpec() const;

  Status LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network);
  Status LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network, std::string& error,
                     const INetworkProperties& properties = {});
  Status UnloadNetwork(NetworkId id);

  TensorInfo GetInputTensorInfo(NetworkId id, LayerBindingId binding) const;
  TensorInfo GetOutputTensorInfo(NetworkId id, LayerBindingId binding) const;

  /// Runs a network. Each binding must be given once, as a tensor or as an imported id. Calls for
  /// one network take turns.
  Status EnqueueWorkload(NetworkId id, const InputTensors& inputs, const OutputTensors& outputs,
                         const std::vector<ImportedInputId>& imported_inputs = {},
                         const std::vector<ImportedOutputId>& imported_outputs = {});

  /// The same, at the same time as calls with other handles.
  Status Execute(IWorkingMemHandle& memory, const InputTensors& inputs,
                 const OutputTensors& outputs,
                 const std::vector<ImportedInputId>& imported_inputs = {},
                 const std::vector<ImportedOutputId>& imported_outputs = {});
  std::unique_ptr<IWorkingMemHandle> CreateWorkingMemHandle(NetworkId id);

  /// Remembers where the tensors are. A binding's first import has its binding id. A tensor that is
  /// misaligned, or is not the process's own memory, gets no id: pass it to each run instead.
  std::vector<ImportedInputId> ImportInputs(NetworkId id, const InputTensors& inputs,
                                            MemorySource source = MemorySource::Undefined);
  std::vector<ImportedOutputId> ImportOutputs(NetworkId id, const OutputTensors& outputs,
                                              MemorySource source = MemorySource::Undefined);
  void ClearImportedInputs(NetworkId id, const std::vector<ImportedInputId>& imported);
  void ClearImportedOutputs(NetworkId id, const std::vector<ImportedOutputId>& imported);

  /// Null for an unknown network.
  std::shared_ptr<IProfiler> GetProfiler(NetworkId id) const;
  /// For a network that was optimized with the debug option: is shown each layer's results, in
  /// order, after a run. Without a callback they are printed.
  void RegisterDebugCallback(NetworkId id, const DebugCallbackFunction& callback);

 private:
  IRuntime();
  ~IRuntime();

  std::unique_ptr<detail::Runtime> runtime_;
};

}  // namespace armnn
