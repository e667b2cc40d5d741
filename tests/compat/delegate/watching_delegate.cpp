// Makes delegates through the C++ interface, for a test in Python to run in LiteRT.

// As TFLite's header has it, before ours.
extern "C" {
typedef struct TfLiteDelegate {  // NOLINT(modernize-use-using)
  void* data;
} TfLiteDelegate;
}

#include <armnn/backends/ITensorHandle.hpp>
#include <armnn_delegate.hpp>

/// `watch` gets the first element of each result, and may return false to make the callback throw.
extern "C" TfLiteDelegate* create_watching(bool (*watch)(float)) {
  armnn::OptimizerOptionsOpaque optimizer;
  optimizer.SetDebugEnabled(true);
  const armnn::DebugCallbackFunction callback = [=](armnn::LayerGuid, unsigned int,
                                                    armnn::ITensorHandle* tensor) {
    if (!watch(*static_cast<const float*>(tensor->Map()))) throw 0;
  };
  const armnnDelegate::DelegateOptions options(
      armnn::Compute::CpuAcc, optimizer, armnn::EmptyOptional(),
      armnn::Optional<armnn::DebugCallbackFunction>(callback));
  return armnnDelegate::TfLiteArmnnDelegateCreate(options);
}

extern "C" void delete_watching(TfLiteDelegate* delegate) {
  armnnDelegate::TfLiteArmnnDelegateDelete(delegate);
}
