#include "armnn/Logging.hpp"
#include "armnn/delegate/classic/include/Version.hpp"
#include "armnn/src/program.hpp"
#include "armnn_delegate.hpp"
#include "delegate/src/selection.hpp"

// All that LiteRT calls. No exception leaves any of these functions.

namespace armnnDelegate {
namespace detail {

struct Handle {
  litert::Delegate shared;  ///< first, so that a pointer to it is one to the handle
  std::shared_ptr<const Settings> settings;
};

namespace {

/// Gives the message of any exception to `report`, and returns whether there was none.
template <class Body, class Report>
bool succeeds(const Body& body, const Report& report) noexcept {
  try {
    body();
    return true;
  } catch (const std::exception& error) {
    report(error.what());
  } catch (...) {
    report("a callback threw an exception");
  }
  return false;
}

template <class Body>
litert::Status reporting_to(litert::Context* context, const Body& body) noexcept {
  const auto report = [&](const char* message) {
    context->report_error(context, "TfLiteArmnnDelegate: %s", message);
  };
  return succeeds(body, report) ? litert::Status::ok : litert::Status::error;
}

/// LiteRT makes the kernels during `replace_nodes`, and passes no pointer of ours but the
/// delegate, which other threads may be using.
thread_local Selection* current_selection = nullptr;

void* create_kernel(litert::Context* context, const char* partition, std::size_t /*size*/) {
  std::unique_ptr<Kernel> kernel;
  reporting_to(context, [&] {
    kernel = current_selection->kernel_for(*reinterpret_cast<const litert::Partition*>(partition));
  });
  return kernel.release();
}

void destroy_kernel(litert::Context* context, void* created) {
  const std::unique_ptr<Kernel> kernel(static_cast<Kernel*>(created));
  if (kernel) reporting_to(context, [&] { kernel->print_profile(); });
}

template <void (Kernel::*step)()>
litert::Status call_kernel(litert::Context* context, litert::Node* node) {
  if (node->kernel == nullptr) return litert::Status::error;  // its creation has said why
  return reporting_to(context, [&] { (static_cast<Kernel*>(node->kernel)->*step)(); });
}

litert::Status take_nodes(litert::Context* context, litert::Delegate* delegate) {
  constexpr litert::Registration registration = {
      .create = create_kernel,
      .destroy = destroy_kernel,
      .prepare = call_kernel<&Kernel::prepare>,
      .invoke = call_kernel<&Kernel::invoke>,
      .builtin = static_cast<std::int32_t>(schema::Builtin::DELEGATE),
      .custom_name = kernel_name};
  return reporting_to(context, [&] {
    Selection selection(*context, reinterpret_cast<const Handle*>(delegate)->settings);
    const OwnedArray nodes = new_array(selection.nodes());
    current_selection = &selection;
    const litert::Status status =
        context->replace_nodes(context, registration, nodes.get(), delegate);
    current_selection = nullptr;
    check_status(status, "replace the nodes");
  });
}

std::shared_ptr<const Settings> settings_of(DelegateOptions options) {
  if (options.IsLoggingEnabled()) armnn::ConfigureLogging(true, true, options.GetLoggingSeverity());
  armnn::IRuntimePtr runtime = armnn::IRuntime::Create(options.GetRuntimeOptions());
  std::vector<std::string> warnings;
  junco::Options engine =
      armnn::detail::engine_options(options.GetBackends(), options.GetOptimizerOptions(), warnings);
  for (const std::string& warning : warnings) ARMNN_LOG(warning) << warning;
  return std::make_shared<const Settings>(
      Settings{std::move(options), std::move(runtime), std::move(engine)});
}

}  // namespace
}  // namespace detail

Delegate::Delegate(DelegateOptions options)
    : handle_(std::make_unique<detail::Handle>(
          detail::Handle{{this, detail::take_nodes}, detail::settings_of(std::move(options))})) {}

Delegate::~Delegate() = default;

TfLiteDelegate* Delegate::GetDelegate() {
  return reinterpret_cast<TfLiteDelegate*>(&handle_->shared);
}

std::string Delegate::GetVersion() { return DELEGATE_VERSION; }

DelegateOptions TfLiteArmnnDelegateOptionsDefault() { return {}; }

TfLiteDelegate* TfLiteArmnnDelegateCreate(DelegateOptions options) {
  return (new Delegate(std::move(options)))->GetDelegate();
}

void TfLiteArmnnDelegateDelete(TfLiteDelegate* delegate) {
  if (delegate == nullptr) return;
  delete static_cast<Delegate*>(reinterpret_cast<litert::Delegate*>(delegate)->owner);
}

/// The two functions by which `load_delegate` and TFLite's tools use a library. Without the option
/// "backends", the backend is CpuAcc.
extern "C" TfLiteDelegate* tflite_plugin_create_delegate(const char* const* keys,
                                                         const char* const* values,
                                                         std::size_t count,
                                                         void (*report_error)(const char*)) {
  TfLiteDelegate* delegate = nullptr;
  const auto create = [&] {
    // Python passes the count as an int, which leaves the upper half of its register undefined.
    const auto given = static_cast<unsigned int>(count);
    detail::check(given == 0 || (keys != nullptr && values != nullptr), "the options are null");
    std::vector<const char*> all_keys(keys, keys + given);
    std::vector<const char*> all_values(values, values + given);
    all_keys.push_back("backends");  // the first of that name counts
    all_values.push_back("CpuAcc");
    delegate = TfLiteArmnnDelegateCreate(
        DelegateOptions(all_keys.data(), all_values.data(), all_keys.size(), report_error));
  };
  detail::succeeds(create, [&](const char* message) {
    if (report_error != nullptr) report_error(message);
  });
  return delegate;
}

extern "C" void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) {
  TfLiteArmnnDelegateDelete(delegate);
}

}  // namespace armnnDelegate
