#pragma once

#include <initializer_list>
#include <span>

namespace junco {

/// A parameter that takes `{a, b}`, a vector, an array or a span. Like a span, it owns nothing.
template <class T>
class List : public std::span<const T> {
 public:
  using std::span<const T>::span;
  List(std::span<const T> items) : std::span<const T>(items.data(), items.size()) {}
  List(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
};

}  // namespace junco
