#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "junco/tensor.hpp"

namespace junco {

/// A large constant of a model. It lets its elements go once a backend holds them in a form of its
/// own, and has them written again if anything should read them after all. Thread-safe.
///
/// Graphs hold it as *deferred* tensors, which fetch the elements at the first call of `data()` and
/// keep them for as long as a copy of that tensor lives. Reading one is therefore always right, but
/// can cost time and memory.
class Weights {
 public:
  /// Writes all the elements.
  using Recovery = std::function<void(void* elements)>;
  /// Writes `bytes` of them, from that offset on.
  using PartReader = std::function<void(std::size_t offset, std::size_t bytes, std::byte* to)>;

  /// How to make a constant that may never be needed, or only until a backend has packed it.
  struct Recipe {
    Tensor source;
    /// Recipes with one source, method and size give the same elements.
    std::string method;
    Recovery write;
  };

  /// Elements that are borrowed are a part of something larger, which they must not keep for long.
  explicit Weights(const Tensor& elements, bool are_borrowed = false);
  /// Elements that are yet to be made, from something that counts as borrowed.
  Weights(TensorType type, Recovery make);

  /// A deferred tensor that any number of graphs may share, since it never changes: a model gives
  /// it weights of its own. A small one is made at once.
  static Tensor made_by(const TensorType& type, Recipe recipe);
  /// Null unless the tensor is such a one.
  static const Recipe* recipe_of(const Tensor& tensor);
  /// An ordinary tensor with the same elements. Unlike `data()`, it leaves none in a deferred one.
  static Tensor fetched(const Tensor& tensor);

  /// A tensor that has not fetched them yet. `type` has their size.
  static Tensor defer(std::shared_ptr<Weights> weights, TensorType type);
  /// Null unless the tensor is deferred.
  static std::shared_ptr<Weights> behind(const Tensor& tensor);
  /// Tells constants apart as `data()` would, without fetching them.
  static const void* identity_of(const Tensor& tensor) { return tensor.data_; }
  /// Calls `read`, with a deferred tensor fetched for no longer than that call. No other thread
  /// may be using the tensor or its copies.
  static void lend(const Tensor& tensor, const std::function<void()>& read);

  /// The elements, as an ordinary tensor that all who hold them at one time share.
  std::shared_ptr<const Tensor> fetch();
  bool is_handed_over();
  /// Lets the elements go, unless a `part_reader` needs them for want of `read_part`. Neither
  /// function may own these weights.
  void hand_over(Recovery recovery, PartReader read_part = {});
  /// For a table that is looked up: it reads from the elements, or from the form that a product has
  /// given them. Ask for it anew in each run, so that the elements can go.
  std::shared_ptr<const PartReader> part_reader();
  /// Copies borrowed elements that it still keeps, or makes those that are yet to be made.
  void detach();

 private:
  /// Like `fetch`, but the elements may be borrowed ones.
  std::shared_ptr<const Tensor> peek();

  TensorType type_;
  std::mutex mutex_;
  std::shared_ptr<const Tensor> kept_;
  std::weak_ptr<const Tensor> fetched_;
  Recovery recovery_;
  std::shared_ptr<const PartReader> part_reader_;
  bool are_borrowed_;
  Recipe recipe_;  // for `made_by` alone
};

}  // namespace junco
