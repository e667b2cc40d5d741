#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace junco {

/// The memory that a model and its sessions hold.
class MemoryAccount : public std::enable_shared_from_this<MemoryAccount> {
 public:
  /// Takes `Options::max_memory`.
  explicit MemoryAccount(std::size_t max_memory);

  const std::size_t limit;
  const bool is_default;
  std::atomic<std::size_t> held = 0;
};

/// What this thread may spend, for the scope of one load or run. It is found through the thread, so
/// that readers, rewrites and references need not hand it on. Without one there are no bounds.
class Budget {
 public:
  /// The pointers may be null, and a timeout of 0 is none. Without `is_cancelled`, the outer
  /// Budget's holds.
  explicit Budget(MemoryAccount* account = nullptr, double timeout_seconds = 0,
                  const std::atomic<bool>* is_cancelled = nullptr);
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  /// The innermost one, or null.
  static Budget* current();

  MemoryAccount* account() const { return account_; }
  /// Throws Unsupported if there is no room for so many more bytes.
  void check_room(std::size_t bytes) const;
  /// Throws Cancelled if the work must end.
  void check_time() const {
    if (timeout_seconds_ > 0 || (is_cancelled_ != nullptr && *is_cancelled_)) check_clock();
  }

  /// Starts a new allowance for work that is done ahead of a run, in proportion to the weights.
  void allow_for(std::size_t weight_bytes);
  /// Raises it, and bounds the memory likewise, for a file that is being loaded.
  void add_file(std::size_t bytes);
  /// Whether a model's tensors are few enough for its files that it may be planned at load.
  bool is_in_proportion(double elements) const;

  /// For the reading of a file. 0 means no limit.
  void limit_nodes(int max_nodes) { max_nodes_ = max_nodes; }

 private:
  friend void count_node();
  friend void spend(std::int64_t work);
  friend bool within_allowance(const std::function<void()>& body);
  void check_clock() const;

  Budget* outer_;
  MemoryAccount* account_;
  const std::atomic<bool>* is_cancelled_;
  double timeout_seconds_;
  double start_ = 0;
  std::int64_t unchecked_work_ = 0;
  std::int64_t allowance_ = 0;
  bool is_spending_allowance_ = false;
  std::size_t file_bytes_ = 0;
  int max_nodes_ = 0;
  std::int64_t nodes_ = 0;
};

/// Reports work that is about to be done, in elements or multiply-adds. Any loop whose length a
/// file can choose calls it, so that the loop can be ended: it throws Cancelled.
void spend(std::int64_t work);

/// Reports a file's operator, or a node that one becomes. Throws Unsupported past the limit.
void count_node();

/// Runs `body`, but gives up and returns false if it spends more than is left of the allowance.
bool within_allowance(const std::function<void()>& body);

}  // namespace junco
