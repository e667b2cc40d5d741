#include "graph/view.hpp"

#include <algorithm>

namespace junco::ir {
namespace {

/// Without legs of one step, and with those that run on merged.
Walk simplified(const Walk& walk) {
  Walk result;
  for (const Leg& leg : walk) {
    if (leg.extent == 1) continue;
    if (!result.empty() && result.back().stride == leg.extent * leg.stride) {
      result.back() = {result.back().extent * leg.extent, leg.stride};
    } else {
      result.push_back(leg);
    }
  }
  return result;
}

}  // namespace

View home_of(const Graph& graph, ValueId id) {
  View home{id};
  while (const View* view = graph.values[home.buffer].view.get()) {
    home = {view->buffer, home.offset + view->offset};
  }
  return home;
}

std::vector<Walk> dense_axes(const Dims& dims) {
  std::vector<Walk> axes(dims.size());
  Dim stride = 1;
  for (std::size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] != 1) axes[axis] = {{dims[axis], stride}};
    stride = stride * dims[axis];
  }
  return axes;
}

Walk joined(const std::vector<Walk>& axes) {
  Walk walk;
  for (const Walk& axis : axes) walk.insert(walk.end(), axis.begin(), axis.end());
  return walk;
}

bool is_dense(const Walk& walk) {
  const Walk legs = simplified(walk);
  return legs.empty() || (legs.size() == 1 && legs[0].stride == 1);
}

std::optional<std::vector<Walk>> cut(const Walk& walk, const Dims& dims) {
  Walk legs = simplified(walk);
  auto leg = legs.begin();
  std::vector<Walk> axes;
  for (Dim left : dims) {
    Walk& axis = axes.emplace_back();
    while (left != 1) {
      if (leg == legs.end()) return {};
      if (const std::optional<Dim> rest = divide_exactly(left, leg->extent)) {
        axis.push_back(*leg++);
        left = *rest;
      } else if (const std::optional<Dim> inner = divide_exactly(leg->extent, left)) {
        leg->extent = *inner;
        axis.push_back({left, leg->stride * leg->extent});
        left = 1;
      } else {
        return {};
      }
    }
  }
  if (leg != legs.end()) return {};
  return axes;
}

std::vector<Walk> broadcast(const std::vector<Walk>& axes, const Dims& dims, const Dims& wider) {
  std::vector<Walk> result;
  auto own = std::ssize(dims) - std::ssize(wider);
  for (const Dim& extent : wider) {
    const bool repeats = own < 0 || dims[own] == 1;
    result.push_back(!repeats ? axes[own] : extent == 1 ? Walk() : Walk{{extent, 0}});
    ++own;
  }
  return result;
}

std::optional<Walk> inverse(const Walk& walk) {
  const Walk legs = simplified(walk);
  Dims steps(legs.size(), 1);
  for (std::size_t i = legs.size(); i-- > 1;) steps[i - 1] = steps[i] * legs[i].extent;
  Walk result;
  for (Dim stride = 1; result.size() < legs.size(); stride = stride * result.front().extent) {
    const auto leg = std::ranges::find(legs, stride, &Leg::stride);
    if (leg == legs.end()) return {};
    result.insert(result.begin(), {leg->extent, steps[leg - legs.begin()]});
  }
  return result;
}

}  // namespace junco::ir
