#include "junco/cancellation.hpp"

#include "core/budget.hpp"

namespace junco {

void run_cancellable(const std::atomic<bool>& is_cancelled, const std::function<void()>& body) {
  const Budget budget(nullptr, 0, &is_cancelled);  // those within it inherit the flag
  body();
}

}  // namespace junco
