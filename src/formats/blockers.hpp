#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/check.hpp"

namespace junco::formats {

/// Gathers all that keeps a model from running, so that one error can list it.
class Blockers {
 public:
  /// Runs one part of the reading. Something unsupported in it is noted, and a fault is thrown.
  template <class Where, class Body>
  void attempt(const Where& where, const Body& body) {
    try {
      with_context<InvalidModel>(where, body);
    } catch (const PastLimit&) {
      throw;
    } catch (const Unsupported& error) {
      add(error.what());
    } catch (const InvalidModel&) {
      // After a blocker, types come from declarations that may be stale, so the fault may be ours.
      if (lines_.empty()) throw;
    }
  }

  bool has_any() const { return !lines_.empty(); }
  /// Throws Unsupported if any was noted.
  void check_none() const {
    if (has_any()) throw Unsupported(message());
  }

  std::string message() const {
    std::string text = "the model cannot run:";
    for (const std::string& line : lines_) text += "\n  " + line;
    return text;
  }

  void add_all(const Blockers& other) {
    for (const std::string& line : other.lines_) add(line);
  }

 private:
  void add(const std::string& line) {
    if (seen_.insert(line).second) lines_.push_back(line);  // a subgraph may be read more than once
  }

  std::vector<std::string> lines_;
  std::set<std::string> seen_;
};

}  // namespace junco::formats
