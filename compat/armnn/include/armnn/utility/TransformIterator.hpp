#pragma once

#include <iterator>
#include <type_traits>
#include <utility>

namespace armnn {

/// Gives `function(element)` for each element that another iterator gives.
template <class Function, class Iterator>
class TransformIterator {
  using Traits = std::iterator_traits<Iterator>;

 public:
  using iterator_category = typename Traits::iterator_category;
  using difference_type = typename Traits::difference_type;
  using reference = decltype(std::declval<const Function&>()(*std::declval<Iterator>()));
  using value_type = std::decay_t<reference>;
  using pointer = typename Traits::pointer;

  TransformIterator() = default;
  TransformIterator(Iterator place, Function function)
      : place_(std::move(place)), function_(std::move(function)) {}

  reference operator*() const { return function_(*place_); }
  reference operator[](difference_type steps) const { return *(*this + steps); }

  TransformIterator& operator+=(difference_type steps) {
    std::advance(place_, steps);
    return *this;
  }
  TransformIterator& operator-=(difference_type steps) { return *this += -steps; }
  TransformIterator& operator++() { return *this += 1; }
  TransformIterator& operator--() { return *this -= 1; }
  TransformIterator operator++(int) { return {place_++, function_}; }
  TransformIterator operator--(int) { return {place_--, function_}; }
  TransformIterator operator+(difference_type steps) const { return {place_ + steps, function_}; }
  TransformIterator operator-(difference_type steps) const { return {place_ - steps, function_}; }
  difference_type operator-(const TransformIterator& other) const { return place_ - other.place_; }

  bool operator==(const TransformIterator& other) const { return place_ == other.place_; }
  bool operator!=(const TransformIterator& other) const { return place_ != other.place_; }
  bool operator<(const TransformIterator& other) const { return place_ < other.place_; }
  bool operator>(const TransformIterator& other) const { return place_ > other.place_; }
  bool operator<=(const TransformIterator& other) const { return place_ <= other.place_; }
  bool operator>=(const TransformIterator& other) const { return place_ >= other.place_; }

 private:
  Iterator place_;
  Function function_;
};

template <class Function, class Iterator>
TransformIterator<Function, Iterator> MakeTransformIterator(Iterator place, Function function) {
  return {std::move(place), std::move(function)};
}

}  // namespace armnn
