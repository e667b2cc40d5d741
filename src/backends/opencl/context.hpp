#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "backends/opencl/devices.hpp"
#include "backends/opencl/source.hpp"

namespace junco::backends::opencl {

struct Kernel {
  Owned<cl_program> program;
  Owned<cl_kernel> handle;
  std::size_t most_group_items;
  /// Held from setting its arguments until it is enqueued.
  mutable std::mutex launching;
};

using DeviceBuffer = std::shared_ptr<std::remove_pointer_t<cl_mem>>;

/// All that a process's models share of one device. Its functions throw DeviceFailure.
class Context final : public Device {
 public:
  /// It is never destroyed: at exit, a driver may be gone before a static destructor runs.
  static Context& of(const DeviceInfo& device);

  const Traits& traits() const { return device_.traits; }

  /// For the disk cache: it names the device, the driver and the source.
  std::string key_of(const KernelSpec& spec) const;
  /// From memory, from the disk, or else compiled.
  const Kernel& kernel(const KernelSpec& spec);
  /// With a copy of `contents`, unless that is null.
  DeviceBuffer allocate(std::size_t bytes, const void* contents = nullptr);
  Owned<cl_command_queue> make_queue(bool is_timed) const;

  void check_room(std::size_t bytes) const override;
  std::unique_ptr<Queue> open_queue() override;

 private:
  explicit Context(const DeviceInfo& device);

  std::unique_ptr<Kernel> make_kernel(const KernelSpec& spec) const;
  std::string source_for(KernelSpec spec) const;
  Owned<cl_program> compile(const KernelSpec& spec) const;
  /// Null if the driver refuses it.
  Owned<cl_program> load(const KernelSpec& spec, const std::string& binary) const;

  DeviceInfo device_;
  std::string build_options_;
  Owned<cl_context> context_;
  std::atomic<std::size_t> allocated_bytes_ = 0;
  std::mutex compiling_;
  std::map<KernelSpec, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace junco::backends::opencl
