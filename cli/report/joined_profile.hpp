#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "junco/profile.hpp"

namespace junco::cli {

/// Makes one profile of the profiles of runs with different shapes, with no time between them.
///
/// Steps with the same nodes and kernel become one. Its extents are unknown where theirs differ,
/// and its work is that of the mean call.
class JoinedProfile {
 public:
  void add(const Profile& part);
  std::size_t calls() const { return calls_; }
  Profile finish() &&;

 private:
  struct Line {
    Profile::Step step;
    // The work of all its calls.
    double float_products = 0;
    double integer_products = 0;
    double tensor_bytes = 0;
    double weight_bytes = 0;

    void merge(const Profile::Step& other);
  };

  Profile whole_;  // without its steps
  std::list<Line> lines_;
  /// Nodes need have no names, so several steps of a run may look alike.
  std::map<std::string, std::vector<std::list<Line>::iterator>> alike_;
  std::size_t calls_ = 0;
};

}  // namespace junco::cli
