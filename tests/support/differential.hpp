#pragma once

#include <string>
#include <vector>

#include "backends/step.hpp"
#include "graph/ir.hpp"
#include "support/tensors.hpp"

// Compares a backend with the operators' references.

namespace junco::test {

/// A graph with values for its inputs.
struct Case {
  ir::Graph graph = {};
  std::vector<Tensor> inputs = {};
  double tolerance = 0;           ///< for floats, as `same` takes it
  std::string precision = "f32";  ///< on the instruction sets that have it

  ir::ValueId input(const Tensor& tensor);
  ir::ValueId constant(const Tensor& tensor);
  ir::ValueId add(const Op& op, List<ir::ValueId> operands) { return graph.add_node(op, operands); }
  void output(ir::ValueId value);
};

/// One operator, with every operand an input.
Case case_of(const Op& op, List<Tensor> operands, double tolerance = 0);

/// A line for each node.
std::string describe(const Case& test);

/// This processor's instruction sets, or those in the comma-separated JUNCO_TEST_ISAS.
std::vector<std::string> tested_isas();

/// Runs the case with `options` on each of `tested_isas()`, and on 1 to 4 threads, or up to
/// JUNCO_TEST_THREADS. Integers must equal the reference's, and floats must be within the tolerance
/// and the same for every thread count. Inputs, outputs and scratch border on guard pages, and the
/// order of a step's tasks must not matter.
testing::AssertionResult matches_reference(const Case& test, Options options = {.strict = true});

/// What a case's plan comes to.
struct Outline {
  struct Step {
    std::string kernel;
    backends::Place place;
    std::int64_t products;
    DType result;
  };

  std::vector<Step> steps;
  std::size_t arena_bytes;
  int threads;
  bool uses_device;
};

Outline outline_of(const Case& test, const Options& options);

}  // namespace junco::test
