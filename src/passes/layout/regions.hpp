#pragma once

#include <compare>
#include <vector>

namespace junco::passes {

struct Cost {
  double bytes = 0;
  int transposes = 0;

  auto operator<=>(const Cost&) const = default;
};

/// Sets of values, with what each one gains by taking its permuted nodes.
class Regions {
 public:
  int add() {
    parents_.push_back(static_cast<int>(parents_.size()));
    gains_.emplace_back();
    return parents_.back();
  }

  void join(int a, int b) {
    a = root(a);
    b = root(b);
    if (a == b) return;
    gain(a, gains_[b].bytes, gains_[b].transposes);
    parents_[b] = a;
  }

  void gain(int region, double bytes, int transposes) {
    gains_[root(region)].bytes += bytes;
    gains_[root(region)].transposes += transposes;
  }

  bool is_no_worse(int region) { return gains_[root(region)] >= Cost{}; }

 private:
  int root(int region) {
    while (parents_[region] != region) region = parents_[region] = parents_[parents_[region]];
    return region;
  }

  std::vector<int> parents_;
  std::vector<Cost> gains_;
};

}  // namespace junco::passes
