#include <algorithm>

#include "armnn/BackendRegistry.hpp"
#include "armnn/Logging.hpp"
#include "armnn/src/backends.hpp"
#include "armnn/src/copying.hpp"
#include "armnn/src/dynamic_backends.hpp"
#include "armnn/src/lowering.hpp"
#include "armnn/src/program.hpp"

namespace armnn {
namespace detail {
namespace {

std::vector<std::string> available_backends(const std::vector<BackendId>& wanted,
                                            std::vector<std::string>& warnings) {
  check(!wanted.empty(), "the list of backends is empty");
  std::vector<std::string> names;
  std::string missing;
  for (const BackendId& id : wanted) {
    const std::optional<std::string> name = junco_backend(id);
    if (!name) {
      missing += (missing.empty() ? "" : ", ") + id.Get();
    } else if (std::ranges::count(names, *name) == 0) {
      names.push_back(*name);
    }
  }
  if (names.empty()) {
    fail("none of the backends {} is available; this machine has {}{}", missing,
         BackendRegistryInstance().GetBackendIdsAsString(), dynamic_backend_refusals());
  }
  if (!missing.empty()) {
    warnings.push_back(fmt::format("{} is not available, and is passed over{}", missing,
                                   dynamic_backend_refusals()));
  }
  return names;
}

int thread_count(const ModelOptions& options) {
  constexpr std::int64_t most = 1024;
  std::int64_t count = 0;
  ParseOptions(options, Compute::CpuAcc,
               [&](const std::string& name, const BackendOptions::Var& value) {
                 if (name == "NumberOfThreads")
                   count = value.IsInt() ? std::int64_t{value.AsInt()} : value.AsUnsignedInt();
               });
  check(count >= 0 && count <= most, "NumberOfThreads must be from 0 to {}, and is {}", most,
        count);
  return static_cast<int>(count);
}

/// Both options permit less precision, and neither demands it.
std::string precision_for(const OptimizerOptionsOpaque& options,
                          const std::vector<std::string>& backends,
                          std::vector<std::string>& warnings) {
  const std::vector<std::string> available = junco::available_precisions();
  if (options.GetReduceFp32ToFp16()) {
    const auto is_device = [](const auto& name) { return name != "cpu" && name != "reference"; };
    if (std::ranges::count(available, "f16") > 0 || std::ranges::any_of(backends, is_device))
      return "f16";
    warnings.emplace_back(
        "ReduceFp32ToFp16 is passed over: this processor has no float16 arithmetic");
  }
  const bool is_fast = is_enabled(options.GetModelOptions(), "CpuAcc", "FastMathEnabled");
  return is_fast && std::ranges::count(available, "bf16") > 0 ? "bf16" : "f32";
}

/// Makes each result that a TensorInfo can describe a further output.
std::vector<Compiled::Watch> watch_everything(Program& program) {
  std::vector<Compiled::Watch> watches;
  for (std::size_t vertex = 0; vertex < program.vertices.size(); ++vertex) {
    const auto& results = program.vertices[vertex].results;
    for (unsigned int slot = 0; slot < results.size(); ++slot) {
      if (!to_armnn(results[slot].type)) continue;
      program.graph.output(fmt::format("debug {}:{}", vertex, slot), results[slot].value);
      watches.push_back({vertex, slot});
    }
  }
  return watches;
}

Compiled compile(const Network& network, const std::vector<BackendId>& backends,
                 const OptimizerOptionsOpaque& options, std::vector<std::string>& warnings) {
  check(!options.GetReduceFp32ToBf16(), "ReduceFp32ToBf16 is not supported");
  const ModelOptions more = options.GetModelOptions();
  const junco::Options settings = engine_options(backends, options, warnings);
  const ShapeRules rules = {
      .infers = network.infers_shapes ||
                is_enabled(more, "ShapeInferenceMethod", "InferAndValidate") ||
                options.GetShapeInferenceMethod() == ShapeInferenceMethod::InferAndValidate,
      .ignores_ones = network.allows_expanded_dims || options.GetAllowExpandedDims() ||
                      is_enabled(more, "AllowExpandedDims", "AllowExpandedDims"),
      .is_for_reference = settings.backends.front() == "reference"};
  Program program = network.parsed ? network.parsed->program() : lower(network, rules, warnings);
  const bool debugs = options.GetDebugEnabled() || options.GetDebugToFileEnabled();
  try {
    std::vector<Compiled::Watch> watches =
        debugs ? watch_everything(program) : std::vector<Compiled::Watch>();
    junco::Model model(program.graph, settings);
    std::ranges::move(model.warnings(), std::back_inserter(warnings));
    return {new_guid(),
            std::move(model),
            std::move(program.inputs),
            std::move(program.outputs),
            std::move(program.vertices),
            std::move(watches),
            options.GetDebugToFileEnabled(),
            options.GetProfilingEnabled()};
  } catch (const junco::InvalidModel& error) {
    throw LayerValidationException(error.what());
  } catch (const junco::Error& error) {
    throw InvalidArgumentException(error.what());
  }
}

/// For a label in quotes.
std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result;
}

}  // namespace

junco::Options engine_options(const std::vector<BackendId>& backends,
                              const OptimizerOptionsOpaque& options,
                              std::vector<std::string>& warnings) {
  junco::Options settings = {.threads = thread_count(options.GetModelOptions()),
                             .backends = available_backends(backends, warnings)};
  settings.precision = precision_for(options, settings.backends, warnings);
  return settings;
}

}  // namespace detail

IOptimizedNetworkPtr Optimize(const INetwork& network, const std::vector<BackendId>& backends,
                              const IDeviceSpec& /*device*/, const OptimizerOptionsOpaque& options,
                              Optional<std::vector<std::string>&> messages) {
  const auto report = [&](LogSeverity severity, const char* label, const std::string& text) {
    detail::log(severity, text);
    if (messages) messages.value().push_back(label + text);
  };
  try {
    std::vector<std::string> warnings;
    auto compiled = std::make_shared<const detail::Compiled>(
        detail::compile(detail::Access::network_of(network), backends, options, warnings));
    for (const std::string& warning : warnings) report(LogSeverity::Warning, "WARNING: ", warning);
    return detail::Access::wrap(std::move(compiled),
                                detail::copy_of(detail::Access::network_of(network)));
  } catch (const Exception& error) {
    report(LogSeverity::Error, "ERROR: ", error.what());
    throw;
  }
}

IOptimizedNetwork::IOptimizedNetwork(std::shared_ptr<const detail::Compiled> compiled)
    : compiled_(std::move(compiled)) {}
IOptimizedNetwork::~IOptimizedNetwork() = default;
void IOptimizedNetwork::Destroy(IOptimizedNetwork* network) { delete network; }
LayerGuid IOptimizedNetwork::GetGuid() const { return compiled_->guid; }
std::size_t IOptimizedNetwork::GetNumInputs() const { return compiled_->inputs.size(); }
std::size_t IOptimizedNetwork::GetNumOutputs() const { return compiled_->outputs.size(); }

Status IOptimizedNetwork::PrintGraph() {
  for (const detail::Vertex& vertex : compiled_->vertices) {
    std::string line = fmt::format("{} \"{}\":", vertex.kind, vertex.name);
    for (const auto& result : vertex.results) line += " " + to_string(result.type);
    ARMNN_LOG(info) << line;
  }
  return Status::Success;
}

Status IOptimizedNetwork::SerializeToDot(std::ostream& stream) const {
  stream << "digraph Optimized {\n  node [shape=box];\n";
  for (const detail::Vertex& vertex : compiled_->vertices) {
    stream << fmt::format("  {} [label=\"{}\\n{}\"];\n", vertex.guid, vertex.kind,
                          detail::escaped(vertex.name));
    for (const auto& [index, result] : vertex.sources) {
      const detail::Vertex& source = compiled_->vertices[index];
      stream << fmt::format("  {} -> {} [label=\"{}\"];\n", source.guid, vertex.guid,
                            to_string(source.results[result].type.shape));
    }
  }
  stream << "}\n";
  return stream ? Status::Success : Status::Failure;
}

}  // namespace armnn
