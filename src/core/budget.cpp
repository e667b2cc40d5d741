#include "core/budget.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "core/check.hpp"
#include "core/resources.hpp"
#include "core/spare_pages.hpp"

namespace junco {
namespace {

/// Well under a millisecond of a reference's work.
constexpr std::int64_t work_per_check = 1 << 14;

// The base is under a second. Unpacking, scaling and transposing 4-bit weights takes 20 a byte.
constexpr std::int64_t base_allowance = 1 << 24;
constexpr std::int64_t allowance_per_byte = 32;
/// Shape arithmetic is folded even when nothing is left.
constexpr std::int64_t least_allowance = 1 << 12;

// A 2-bit weight is 16 times as large in float32, and Winograd's copy is 4 times that.
constexpr std::size_t base_load_bytes = 1 << 30;
constexpr std::size_t load_bytes_per_byte = 256;

/// Leaves `within_allowance`'s body. It is no Error, so nothing on the way catches it.
struct AllowanceSpent {};

thread_local Budget* innermost = nullptr;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string in_units(std::size_t bytes) {
  if (bytes < 10 << 20) return fmt::format("{} bytes", bytes);
  return fmt::format("{} MiB", bytes >> 20);
}

[[noreturn]] void refuse_memory(std::size_t needed, std::size_t limit, std::string_view origin) {
  fail<PastLimit>(
      "needs {} of memory, and the limit is {}{}; raise the option max_memory "
      "(--max-memory)",
      in_units(needed), in_units(limit), origin);
}

}  // namespace

MemoryAccount::MemoryAccount(std::size_t max_memory)
    : limit(max_memory > 0 ? max_memory : usable_memory()), is_default(max_memory == 0) {}

Budget::Budget(MemoryAccount* account, double timeout_seconds,
               const std::atomic<bool>* is_cancelled)
    : outer_(std::exchange(innermost, this)),
      account_(account),
      is_cancelled_(is_cancelled),
      timeout_seconds_(timeout_seconds) {
  if (is_cancelled == nullptr && outer_ != nullptr) is_cancelled_ = outer_->is_cancelled_;
  if (timeout_seconds > 0) start_ = seconds_now();
}

Budget::~Budget() {
  innermost = outer_;
  if (file_bytes_ > 0) release_spare_pages();  // a load is over
}

Budget* Budget::current() { return innermost; }

void Budget::check_room(std::size_t bytes) const {
  if (account_ == nullptr) return;
  const std::size_t needed = std::max(bytes, account_->held + bytes);  // the sum may wrap
  if (needed > account_->limit) {
    refuse_memory(needed, account_->limit,
                  account_->is_default ? ", all that this process may use" : "");
  }
  const std::size_t for_files = base_load_bytes + load_bytes_per_byte * file_bytes_;
  if (account_->is_default && file_bytes_ > 0 && needed > for_files) {
    refuse_memory(needed, for_files, " for loading a file of this size");
  }
}

void Budget::check_clock() const {
  check<Cancelled>(is_cancelled_ == nullptr || !*is_cancelled_, "the run was cancelled");
  check<Cancelled>(timeout_seconds_ == 0 || seconds_now() - start_ <= timeout_seconds_,
                   "it took longer than the timeout of {} s; raise the option timeout_seconds "
                   "(--timeout)",
                   timeout_seconds_);
}

void Budget::allow_for(std::size_t weight_bytes) {
  allowance_ = base_allowance + allowance_per_byte * static_cast<std::int64_t>(weight_bytes);
}

void Budget::add_file(std::size_t bytes) {
  if (file_bytes_ == 0) allow_for(0);
  file_bytes_ += bytes;
  allowance_ += allowance_per_byte * static_cast<std::int64_t>(bytes);
}

bool Budget::is_in_proportion(double elements) const {
  return file_bytes_ == 0 ||
         elements <= 4 * (base_allowance + allowance_per_byte * static_cast<double>(file_bytes_));
}

void spend(std::int64_t work) {
  Budget* budget = innermost;
  if (budget == nullptr) return;
  if (budget->is_spending_allowance_) {
    if (work > budget->allowance_) throw AllowanceSpent();
    budget->allowance_ -= work;
  }
  budget->unchecked_work_ += std::min(work, work_per_check);
  if (budget->unchecked_work_ >= work_per_check) {
    budget->unchecked_work_ = 0;
    budget->check_time();
  }
}

void count_node() {
  Budget* budget = innermost;
  if (budget == nullptr) return;
  budget->check_time();
  check<PastLimit>(budget->max_nodes_ == 0 || ++budget->nodes_ <= budget->max_nodes_,
                   "the model unfolds to more than the limit of {} nodes; raise the option "
                   "max_nodes (--max-nodes)",
                   budget->max_nodes_);
}

bool within_allowance(const std::function<void()>& body) {
  Budget* budget = innermost;
  if (budget == nullptr || budget->is_spending_allowance_) return body(), true;
  budget->allowance_ = std::max(budget->allowance_, least_allowance);
  budget->is_spending_allowance_ = true;
  const auto stop = [](Budget* spent) { spent->is_spending_allowance_ = false; };
  const std::unique_ptr<Budget, decltype(stop)> stop_at_exit(budget, stop);
  try {
    body();
    return true;
  } catch (const AllowanceSpent&) {
    return false;
  }
}

}  // namespace junco
