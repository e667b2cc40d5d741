#pragma once

#include <memory>

#include "arm_compute/runtime/IFunction.h"
#include "arm_compute/runtime/Scheduler.h"

namespace arm_compute {

/// A function that runs one kernel of the program's own, which its `configure` sets.
class ICPPSimpleFunction : public IFunction {
 public:
  ICPPSimpleFunction(IRuntimeContext* context = nullptr) : _ctx(context) {}
  void run() final { detail::scheduler_of(_ctx).schedule(_kernel.get(), Window::DimY); }

 protected:
  std::unique_ptr<ICPPKernel> _kernel;
  IRuntimeContext* _ctx;
};

using INESimpleFunctionNoBorder = ICPPSimpleFunction;

}  // namespace arm_compute
