#pragma once

#include <functional>
#include <map>
#include <string>

#include "formats/emitter.hpp"

// How readers build If and Loop. A format's subgraphs may read any outer value, and Junco's see
// only their inputs, so what they read is captured as it is met.

namespace junco::formats {

/// A graph that is being read: the model's, or a body within it.
class Frame {
 public:
  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  /// A value of `owner`, which is this frame or one around it, as a value of this one.
  ir::ValueId import(const Frame& owner, ir::ValueId id);

  /// For the model's frame, after its inputs: the value that a run starts with.
  ir::ValueId add_state(std::string name, const Tensor& initial);
  /// The counters of graph/draws.hpp, made to differ from turn to turn too.
  ir::ValueId draws();
  /// The one that a Noise reads.
  ir::ValueId draw(bool has_own_seed);
  /// For the model's frame, after its outputs and those of any other state.
  void finish_draws();

  using Branch = std::function<Results(Frame&)>;
  /// With a constant condition it reads just that branch, into this frame.
  Results add_if(const std::string& name, ir::ValueId condition, const Branch& yes,
                 const Branch& no);

  /// Gives the condition, the carried values and the slices. It may be called again, with less
  /// known of the carried values' shapes.
  using Body = std::function<Results(Frame&, ir::ValueId turn, const Results& carried)>;
  Results add_loop(const std::string& name, ir::ValueId limit, ir::ValueId condition,
                   const Results& carried, const Body& body);

  ir::Graph graph;

 private:
  struct Part;
  Part read_branch(const Branch& branch);
  Part read_part(const Branch& read, bool hides_extents);

  Frame* outer_ = nullptr;
  bool hides_extents_ = false;
  std::map<ir::ValueId, ir::ValueId> imports_;  // by their ids in `outer_`
  ir::ValueId turn_ = ir::no_value;
  ir::ValueId draws_ = ir::no_value;
};

/// One more level of subgraphs or functions, for a scope. Throws Unsupported past the limit.
class NestingLevel {
 public:
  explicit NestingLevel(int& depth) : depth_(depth) {
    ir::check_nesting(depth + 1);
    ++depth;
  }
  NestingLevel(const NestingLevel&) = delete;
  NestingLevel& operator=(const NestingLevel&) = delete;
  ~NestingLevel() { --depth_; }

 private:
  int& depth_;
};

}  // namespace junco::formats
