#pragma once

#include <memory>
#include <string>

#include "DelegateOptions.hpp"

/// TFLite's own headers define it. They may come before this one, after it, or not at all.
struct TfLiteDelegate;

namespace armnnDelegate {

namespace detail {
struct Handle;
}

DelegateOptions TfLiteArmnnDelegateOptionsDefault();

/// A delegate for `Interpreter::ModifyGraphWithDelegate`. It serves any number of interpreters,
/// and must outlive them. Throws armnn::InvalidArgumentException if none of the backends is
/// available.
TfLiteDelegate* TfLiteArmnnDelegateCreate(DelegateOptions options);
/// Takes null too.
void TfLiteArmnnDelegateDelete(TfLiteDelegate* delegate);

/// The same as an object.
class Delegate {
 public:
  explicit Delegate(DelegateOptions options);
  Delegate(const Delegate&) = delete;
  Delegate& operator=(const Delegate&) = delete;
  ~Delegate();

  TfLiteDelegate* GetDelegate();
  /// That of the original whose interface this has, as "X.Y.Z".
  static std::string GetVersion();

 private:
  std::unique_ptr<detail::Handle> handle_;
};

}  // namespace armnnDelegate
