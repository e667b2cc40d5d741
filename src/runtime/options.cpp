#include "runtime/options.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>

#include "backends/plugin/backend.hpp"
#include "backends/plugin/registry.hpp"
#include "core/check.hpp"
#include "core/resources.hpp"
#include "core/thread_pool.hpp"
#include "kernels/gemm.hpp"
#include "kernels/table.hpp"

namespace junco {
namespace {

struct BackendEntry {
  std::string_view name;
  std::unique_ptr<backends::Backend> (*make)(const backends::Settings&);
  bool is_fallback;  ///< whether it is used without being named
};

// In the order in which they are fallen back on.
constexpr std::array<BackendEntry, 3> backend_table = {{
    {"cpu", backends::make_cpu_backend, true},
    {"reference", backends::make_reference_backend, true},
    {"opencl", backends::make_opencl_backend, false},
}};

/// Null unless it is one of Junco's own.
const BackendEntry* built_in(std::string_view name) {
  const auto* entry = std::ranges::find(backend_table, name, &BackendEntry::name);
  return entry != backend_table.end() ? entry : nullptr;
}

bool is_fallback(std::string_view name) {
  const BackendEntry* entry = built_in(name);
  return entry != nullptr && entry->is_fallback;
}

const junco_plugin& plugin_named(std::string_view name) {
  if (const junco_plugin* plugin = backends::plugin::find_loaded(name)) return *plugin;
  fail("there is no backend \"{}\"; there are {}", name, fmt::join(backend_names(), ", "));
}

kernels::Isa host_isa_named(std::string_view name) {
  const std::optional<kernels::Isa> isa = kernels::isa_named(name);
  if (isa && std::ranges::count(kernels::host_isas(), *isa) > 0) return *isa;
  fail<Unsupported>("this processor has no instruction set \"{}\"; it has {}", name,
                    fmt::join(available_isas(), ", "));
}

kernels::Isa default_isa() {
  constexpr const char* variable = "JUNCO_ISA";
  const char* name = std::getenv(variable);
  if (name == nullptr || *name == '\0') return kernels::host_isas().back();
  return with_context([&] { return variable; }, [&] { return host_isa_named(name); });
}

kernels::Isa isa_or_default(std::string_view name) {
  return name.empty() ? default_isa() : host_isa_named(name);
}

struct Precision {
  std::string_view name;
  DType dtype;
};

constexpr std::array<Precision, 3> precision_table = {
    {{"f32", DType::f32}, {"f16", DType::f16}, {"bf16", DType::bf16}}};

bool has_kernels(kernels::Isa isa, DType precision) {
  return std::ranges::any_of(kernels::kernel_table(), [&](const kernels::Entry& entry) {
    return entry.dtype == precision && kernels::includes(isa, entry.isa) &&
           std::string_view(entry.family) == kernels::GemmArgs::family;
  });
}

/// Of options whose `isa` is resolved. The processor must have it, unless the device does.
DType precision_for(std::string_view backend, const Options& options) {
  const auto* found = std::ranges::find(precision_table, options.precision, &Precision::name);
  const bool is_on_host =
      found != precision_table.end() && has_kernels(runtime::isa_of(options), found->dtype);
  const bool is_on_device =
      options.precision == "f16" && !std::ranges::all_of(options.backends, is_fallback);
  if (!is_on_host && !is_on_device) {
    fail<Unsupported>(
        "this processor has no precision \"{}\" with the instruction set {}; it has {}",
        options.precision, options.isa, fmt::join(available_precisions(options.isa), ", "));
  }
  return (is_fallback(backend) ? is_on_host : is_on_device) ? found->dtype : DType::f32;
}

}  // namespace

std::vector<std::string> backend_names() {
  std::vector<std::string> names(backend_table.size());
  std::ranges::transform(backend_table, names.begin(), &BackendEntry::name);
  for (std::string& name : backends::plugin::loaded_names()) names.push_back(std::move(name));
  return names;
}

std::vector<std::string> available_isas() {
  std::vector<std::string> names;
  for (const kernels::Isa isa : kernels::host_isas()) names.emplace_back(kernels::name_of(isa));
  return names;
}

std::vector<std::string> available_precisions(const std::string& isa) {
  std::vector<std::string> names;
  for (const auto& [name, dtype] : precision_table) {
    if (has_kernels(isa_or_default(isa), dtype)) names.emplace_back(name);
  }
  return names;
}

std::string version() { return JUNCO_VERSION; }

namespace runtime {

void check_timeout(double seconds) {
  check(seconds >= 0, "the timeout is {} s, and must be 0 or more", seconds);
}

void check_limits(const Options& options) {
  check(options.max_nodes > 0, "max_nodes is {}, and must be 1 or more", options.max_nodes);
  check_timeout(options.timeout_seconds);
}

Options resolve(Options options) {
  check_limits(options);
  check(options.threads >= 0, "threads is {}, and must be 0 or more", options.threads);
  check(options.max_plans > 0, "max_plans is {}, and must be 1 or more", options.max_plans);
  check(!options.backends.empty(), "the list of backends is empty");
  for (const std::string& name : options.backends) {
    if (built_in(name) == nullptr) plugin_named(name);
  }

  if (options.threads == 0) options.threads = usable_cpus();
  options.threads = std::min(options.threads, ThreadPool::max_threads);

  options.isa = kernels::name_of(isa_or_default(options.isa));
  precision_for("cpu", options);
  return options;
}

kernels::Isa isa_of(const Options& options) { return host_isa_named(options.isa); }

std::vector<std::shared_ptr<backends::Backend>> make_backends(const Options& options,
                                                              std::vector<std::string>& warnings) {
  std::vector<std::string> names = options.backends;
  for (const BackendEntry& entry : backend_table) {
    if (entry.is_fallback && std::ranges::count(names, entry.name) == 0) {
      names.emplace_back(entry.name);
    }
  }
  std::vector<std::shared_ptr<backends::Backend>> made;
  for (const std::string& name : names) {
    try {
      if (std::ranges::any_of(made, [&](const auto& one) { return one->name() == name; })) continue;
      const backends::Settings settings = {isa_of(options), options.threads,
                                           precision_for(name, options), options.device};
      const BackendEntry* entry = built_in(name);
      made.push_back(entry != nullptr
                         ? entry->make(settings)
                         : backends::make_plugin_backend(plugin_named(name), settings));
    } catch (const backends::DeviceFailure& failure) {
      warnings.push_back(excuse(failure, options));
    }
  }
  return made;
}

std::string excuse(const backends::DeviceFailure& failure, const Options& options) {
  const auto other = std::ranges::find_if(options.backends, is_fallback);
  check<Unsupported>(other != options.backends.end(), "{}", failure.what());
  return fmt::format("{}; running on {} instead", failure.what(), *other);
}

}  // namespace runtime
}  // namespace junco
