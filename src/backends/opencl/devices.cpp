#include "backends/opencl/devices.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <optional>

namespace junco::backends::opencl {
namespace {

template <class T>
T ask(cl_device_id id, cl_device_info name) {
  return query<T>(cl().GetDeviceInfo, id, name);
}

bool is_usable(cl_device_id id) {
  const auto language = ask<std::string>(id, CL_DEVICE_OPENCL_C_VERSION);
  // The embedded profile may lack 64-bit integers, and may round towards zero.
  return ask<cl_bool>(id, CL_DEVICE_AVAILABLE) && ask<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) &&
         ask<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) && language >= "OpenCL C 1.2" &&
         ask<std::string>(id, CL_DEVICE_PROFILE) == "FULL_PROFILE";
}

DeviceInfo describe(cl_platform_id platform, cl_device_id id) {
  const auto type = ask<cl_device_type>(id, CL_DEVICE_TYPE);
  const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  const bool is_processor = !is_gpu && (type & CL_DEVICE_TYPE_CPU) != 0;
  const auto native_floats = ask<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  const auto extensions = ask<std::string>(id, CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  const Traits traits{
      .is_processor = is_processor,
      .has_local_memory = ask<cl_device_local_mem_type>(id, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL,
      .has_doubles = has("cl_khr_fp64"),
      .divides_exactly = (ask<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
                          CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .has_khr_dot = has("cl_khr_integer_dot_product"),
      .has_arm_dot = has("cl_arm_integer_dot_product_int8"),
      .vector = !is_processor         ? 4
                : native_floats >= 16 ? 16
                                      : 8,
      .most_group_items = ask<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .most_buffer_bytes = ask<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .memory_bytes = ask<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE)};
  return {id,
          {.name = ask<std::string>(id, CL_DEVICE_NAME),
           .kind = is_gpu         ? "gpu"
                   : is_processor ? "cpu"
                                  : "accelerator",
           .driver = query<std::string>(cl().GetPlatformInfo, platform, CL_PLATFORM_NAME) + " " +
                     ask<std::string>(id, CL_DRIVER_VERSION),
           .compute_units = static_cast<int>(ask<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
           .memory_bytes = traits.memory_bytes},
          traits};
}

/// Of a function that is asked for a count, and then for that many handles.
template <class Handle, class Pointer, class... Args>
std::vector<Handle> list(const Function<Pointer>& function, Args... args) {
  constexpr cl_int platform_not_found = -1001;  // of cl_khr_icd
  cl_uint count = 0;
  const cl_int status = function.pointer(args..., 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || status == platform_not_found) return {};
  check_status(status, function.name);
  std::vector<Handle> handles(count);
  if (count > 0) call(function, args..., count, handles.data(), nullptr);
  return handles;
}

std::vector<DeviceInfo> find_devices() {
  std::vector<DeviceInfo> devices;
  std::string why = "install a driver, such as pocl-opencl-icd or your GPU maker's";
  for (cl_platform_id platform : list<cl_platform_id>(cl().GetPlatformIDs)) {
    try {  // one broken driver must not hide the others
      for (cl_device_id id : list<cl_device_id>(cl().GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
        if (is_usable(id)) devices.push_back(describe(platform, id));
        why = "none of the drivers has the full profile of OpenCL 1.2";
      }
    } catch (const DeviceFailure& failure) {
      why = failure.what();
    }
  }
  if (devices.empty()) fail_device("there is no device; {}", why);
  return devices;
}

std::string from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::optional<std::size_t> whole_number(const std::string& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && *end == '\0' ? std::optional(number) : std::nullopt;
}

bool mentions(const std::string& text, const std::string& part) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

const DeviceInfo& find_device(const std::string& choice) {
  const std::vector<DeviceInfo>& devices = all_devices();
  const std::optional<std::size_t> position = whole_number(choice);
  std::string listing;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const junco::Device& device = devices[i].description;
    if (choice.empty() ? device.kind == "gpu"
        : position     ? *position == i
                       : mentions(device.name, choice)) {
      return devices[i];
    }
    listing += fmt::format("{}{} \"{}\"", i > 0 ? ", " : "", i, device.name);
  }
  if (!choice.empty()) fail_device("there is no device \"{}\"; there are {}", choice, listing);
  return devices.front();
}

}  // namespace

const std::vector<DeviceInfo>& all_devices() {
  static const std::vector<DeviceInfo> devices = find_devices();
  return devices;
}

DeviceInfo choose_device(std::string choice) {
  if (choice.empty()) choice = from_environment("JUNCO_DEVICE");
  DeviceInfo device = find_device(choice);
  Traits& traits = device.traits;
  if (const std::string text = from_environment("JUNCO_OPENCL_MEMORY"); !text.empty()) {
    const std::optional<std::size_t> bytes = whole_number(text);
    if (!bytes) fail("JUNCO_OPENCL_MEMORY: expected a number of bytes, found \"{}\"", text);
    traits.memory_bytes = std::min(traits.memory_bytes, *bytes);
  }
  if (!from_environment("JUNCO_OPENCL_AS_GPU").empty()) {
    traits.is_processor = traits.divides_exactly = false;
    traits.has_local_memory = true;
    traits.vector = 4;
  }
  return device;
}

}  // namespace junco::backends::opencl

std::vector<junco::Device> junco::opencl_devices() {
  std::vector<Device> devices;
  try {
    for (const auto& found : backends::opencl::all_devices()) devices.push_back(found.description);
  } catch (const backends::DeviceFailure&) {
    return {};
  }
  return devices;
}
