#include "backends/opencl/context.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "backends/opencl/disk_cache.hpp"
#include "backends/opencl/queue.hpp"

namespace junco::backends::opencl {
namespace {

std::string build_options_for(const Traits& traits) {
  std::string options = "-cl-std=CL1.2 -w";
  if (traits.divides_exactly) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (const char* more = std::getenv("JUNCO_OPENCL_OPTIONS")) options.append(" ").append(more);
  return options;
}

/// Only products flush subnormal floats, as on the host.
std::string options_of(const KernelSpec& spec, const std::string& common) {
  const bool is_product =
      spec.file == "convolve" || spec.file == "depthwise" || spec.file == "attention";
  return is_product ? common + " -cl-denorms-are-zero" : common;
}

/// Empty if the driver has none to give.
std::string binary_of(cl_program program) {
  std::string binary(query<std::size_t>(cl().GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
  char* bytes = binary.data();
  if (!binary.empty()) {
    call(cl().GetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof bytes,
         static_cast<void*>(&bytes), nullptr);
  }
  return binary;
}

}  // namespace

Context& Context::of(const DeviceInfo& device) {
  // The environment may set other limits for a later model.
  using Key = std::tuple<cl_device_id, std::size_t, bool, std::string>;
  static std::mutex mutex;
  static auto& contexts = *new std::map<Key, std::unique_ptr<Context>>;
  const Traits& traits = device.traits;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<Context>& context =
      contexts[{device.id, traits.memory_bytes, traits.is_processor, build_options_for(traits)}];
  if (!context) context.reset(new Context(device));
  return *context;
}

Context::Context(const DeviceInfo& device)
    : device_(device),
      build_options_(build_options_for(device.traits)),
      context_(create(cl().CreateContext, nullptr, 1U, &device.id, nullptr, nullptr)) {}

const Kernel& Context::kernel(const KernelSpec& spec) {
  const std::scoped_lock lock(compiling_);
  std::unique_ptr<Kernel>& kernel = kernels_[spec];
  if (!kernel) kernel = make_kernel(spec);
  return *kernel;
}

std::string Context::source_for(KernelSpec spec) const {
  spec.macros["DIVIDES_EXACTLY"] = traits().divides_exactly ? 1 : 0;
  spec.macros["HAS_DOUBLES"] = traits().has_doubles ? 1 : 0;
  spec.macros["HAS_KHR_DOT"] = traits().has_khr_dot ? 1 : 0;
  spec.macros["HAS_ARM_DOT"] = traits().has_arm_dot ? 1 : 0;
  return source_of(spec);
}

std::string Context::key_of(const KernelSpec& spec) const {
  return fmt::format("{}\n{}\n{}\n{}", device_.description.name, device_.description.driver,
                     options_of(spec, build_options_), source_for(spec));
}

std::unique_ptr<Kernel> Context::make_kernel(const KernelSpec& spec) const {
  const std::string key = key_of(spec);
  auto kernel = std::make_unique<Kernel>();
  if (const std::optional<std::string> binary = read_cached(key))
    kernel->program = load(spec, *binary);
  if (!kernel->program) {
    kernel->program = compile(spec);
    const std::string binary = binary_of(kernel->program.get());
    if (!binary.empty()) write_cached(key, binary);
  }
  kernel->handle = create(cl().CreateKernel, kernel->program.get(), spec.name.c_str());
  kernel->most_group_items = query<std::size_t>(cl().GetKernelWorkGroupInfo, kernel->handle.get(),
                                                device_.id, CL_KERNEL_WORK_GROUP_SIZE);
  return kernel;
}

Owned<cl_program> Context::compile(const KernelSpec& spec) const {
  const std::string source = source_for(spec);
  const char* text = source.c_str();
  auto program = create(cl().CreateProgramWithSource, context_.get(), 1U, &text, nullptr);
  const std::string options = options_of(spec, build_options_);
  const cl_int status =
      cl().BuildProgram.pointer(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  constexpr std::size_t most_log = 2000;
  const auto log =
      query<std::string>(cl().GetProgramBuildInfo, program.get(), device_.id, CL_PROGRAM_BUILD_LOG);
  fail_device("the driver of \"{}\" could not compile {} of {}.cl, with error {}: {}",
              device_.description.name, spec.name, spec.file, status,
              log.substr(0, std::min(log.find_last_not_of('\n') + 1, most_log)));
}

Owned<cl_program> Context::load(const KernelSpec& spec, const std::string& binary) const {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  try {
    auto program = create(cl().CreateProgramWithBinary, context_.get(), 1U, &device_.id, &size,
                          &bytes, nullptr);
    call(cl().BuildProgram, program.get(), 1U, &device_.id,
         options_of(spec, build_options_).c_str(), nullptr, nullptr);
    return program;
  } catch (const DeviceFailure&) {
    return nullptr;
  }
}

void Context::check_room(std::size_t bytes) const {
  const std::string& name = device_.description.name;
  if (bytes > traits().most_buffer_bytes) {
    fail_device("{} bytes are needed in one buffer, and \"{}\" allows {}", bytes, name,
                traits().most_buffer_bytes);
  }
  if (const std::size_t held = allocated_bytes_; held + bytes > traits().memory_bytes) {
    fail_device("\"{}\" has too little memory: {} bytes are needed, and {} of its {} are in use",
                name, bytes, held, traits().memory_bytes);
  }
}

DeviceBuffer Context::allocate(std::size_t bytes, const void* contents) {
  check_room(bytes);
  const bool copies = contents != nullptr && bytes > 0;
  auto buffer =
      create(cl().CreateBuffer, context_.get(),
             cl_mem_flags{CL_MEM_READ_WRITE} | (copies ? CL_MEM_COPY_HOST_PTR : 0),
             std::max<std::size_t>(bytes, 1), copies ? const_cast<void*>(contents) : nullptr);
  allocated_bytes_ += bytes;
  return {buffer.release(), [this, bytes](cl_mem memory) {
            Release()(memory);
            allocated_bytes_ -= bytes;
          }};
}

Owned<cl_command_queue> Context::make_queue(bool is_timed) const {
  return create(cl().CreateCommandQueue, context_.get(), device_.id,
                cl_command_queue_properties{is_timed ? CL_QUEUE_PROFILING_ENABLE : 0U});
}

std::unique_ptr<Queue> Context::open_queue() { return std::make_unique<CommandQueue>(*this); }

}  // namespace junco::backends::opencl
