#include "support/differential.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <sstream>

#include "core/buffer.hpp"
#include "core/check.hpp"
#include "kernels/simd/control.hpp"
#include "plan/describe.hpp"
#include "runtime/executor.hpp"
#include "support/guarded.hpp"
#include "support/interpret.hpp"

namespace junco::test {
namespace {

using Tensors = std::vector<Tensor>;

int most_threads() {
  const char* limit = std::getenv("JUNCO_TEST_THREADS");
  return limit != nullptr ? std::max(std::stoi(limit), 1) : 4;
}

/// Runs the tasks on one thread, last first, each with guarded scratch that is full of junk.
void isolate_tasks(backends::Step& step) {
  const auto bytes = static_cast<std::int64_t>(aligned_size(step.scratch_bytes));
  step.is_parallel = false;
  step.run = [run = step.run, last = step.tasks - 1,
              scratch = guarded_junk({DType::u8, {bytes}}, Guard::after)](backends::Task task) {
    task.index = last - task.index;
    task.scratch = static_cast<std::byte*>(scratch.mutable_data());
    std::memset(task.scratch, 0xff, scratch.bytes());
    run(task);
  };
}

struct Buffers {
  Tensors inputs;
  Tensors outputs;

  Buffers(const Case& test, const Tensors& expected, Guard guard) {
    for (const Tensor& input : test.inputs) inputs.push_back(guarded_copy(input, guard));
    for (const Tensor& output : expected) outputs.push_back(guarded_junk(output.type(), guard));
  }
};

bool has_same_bits(const Tensor& a, const Tensor& b) {
  return std::memcmp(a.data(), b.data(), a.bytes()) == 0;
}

/// With no tolerance, it compares bits.
testing::AssertionResult compare(const Tensors& actual, const Tensors& expected,
                                 std::optional<double> tolerance) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (has_same_bits(actual[i], expected[i])) continue;
    testing::AssertionResult result = same(actual[i], expected[i], tolerance.value_or(0));
    if (!result) return result << ", in tensor " << i;
    if (!tolerance) return testing::AssertionFailure() << "a zero or a NaN differs in tensor " << i;
  }
  return testing::AssertionSuccess();
}

Options with_precision_of(const Case& test, Options options) {
  const bool is_there = std::ranges::count(available_precisions(options.isa), test.precision) > 0;
  if (is_there && test.precision != "f32") options.precision = test.precision;
  return options;
}

runtime::Binding binding_for(const runtime::Engine& engine, const Tensors& inputs) {
  runtime::Binding binding;
  engine.update(binding, engine.stage(), inputs);
  return binding;
}

void run_isolated(runtime::Binding binding, const Buffers& buffers) {
  const auto plan = std::make_shared<plan::Plan>(*binding.plan);
  std::deque<backends::Step> steps;
  for (const backends::Step*& step : plan->steps) {
    isolate_tasks(steps.emplace_back(*step));
    step = &steps.back();
  }
  binding.plan = plan;
  runtime::Workspace().run(binding, buffers.inputs, buffers.outputs);
}

/// `on_one_thread` holds the results of the instruction set's first run, which sets it.
testing::AssertionResult check_run(const Case& test, const Options& options,
                                   const Tensors& expected, Tensors& on_one_thread) {
  const auto engine = runtime::Engine::for_graph(test.graph, with_precision_of(test, options));
  const Buffers usual(test, expected, Guard::after);
  runtime::Executor(engine).run(usual.inputs, usual.outputs);

  const runtime::Binding binding = binding_for(*engine, test.inputs);
  const Buffers isolated(test, expected, Guard::before);
  run_isolated(binding, isolated);

  const auto explain = [&](testing::AssertionResult& result, const char* what) {
    result << "\n" << what << " on " << options.isa << " with " << options.threads << " threads\n";
    for (std::size_t i = 0; i < binding.plan->steps.size(); ++i) {
      result << plan::kernels_of(*binding.plan, i) << "\n";
    }
    return result << describe(test);
  };
  if (on_one_thread.empty()) {
    auto result = compare(usual.outputs, expected, test.tolerance);
    if (!result) return explain(result, "differs from the reference");
    on_one_thread = usual.outputs;
  }
  auto result = compare(usual.outputs, on_one_thread, {});
  if (!result) return explain(result, "differs from one thread");
  result = compare(isolated.outputs, on_one_thread, {});
  if (!result) return explain(result, "depends on scratch or on the order of tasks");
  result = compare(usual.inputs, test.inputs, {});
  return result ? result : explain(result, "changes an input");
}

}  // namespace

ir::ValueId Case::input(const Tensor& tensor) {
  inputs.push_back(tensor);
  return graph.add_input("x" + std::to_string(inputs.size()), tensor.type());
}

ir::ValueId Case::constant(const Tensor& tensor) {
  return graph.add_constant(guarded_copy(tensor, Guard::after));
}

void Case::output(ir::ValueId value) {
  graph.outputs.push_back({"y" + std::to_string(graph.outputs.size()), value});
}

Case case_of(const Op& op, List<Tensor> operands, double tolerance) {
  Case test{.tolerance = tolerance};
  std::vector<ir::ValueId> ids;
  for (const Tensor& operand : operands) ids.push_back(test.input(operand));
  test.output(test.add(op, ids));
  return test;
}

std::string describe(const Case& test) {
  std::string text;
  for (const ir::Node& node : test.graph.nodes) {
    text += to_string(node.op);
    for (const ir::ValueId id : node.inputs) {
      text += id == ir::no_value ? " none"
                                 : fmt::format(" {}{}={}", test.graph.constant(id) ? "c" : "v", id,
                                               test.graph.type(id));
    }
    text += fmt::format(" -> v{}\n", node.outputs[0]);
  }
  return text;
}

std::vector<std::string> tested_isas() {
  const char* list = std::getenv("JUNCO_TEST_ISAS");
  if (list == nullptr || *list == '\0') return available_isas();
  std::vector<std::string> isas;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) isas.push_back(name);
  return isas;
}

testing::AssertionResult matches_reference(const Case& test, Options options) {
  const kernels::FloatModeGuard float_mode;
  const Tensors expected = interpret_model(test.graph, test.inputs);
  for (const std::string& isa : tested_isas()) {
    options.isa = isa;
    Tensors on_one_thread;
    for (options.threads = 1; options.threads <= most_threads(); ++options.threads) {
      testing::AssertionResult result = check_run(test, options, expected, on_one_thread);
      if (!result) return result;
    }
  }
  return testing::AssertionSuccess();
}

Outline outline_of(const Case& test, const Options& options) {
  const auto engine = runtime::Engine::for_graph(test.graph, with_precision_of(test, options));
  const std::shared_ptr<const plan::Plan> plan = binding_for(*engine, test.inputs).plan;
  Outline outline{{}, plan->arena_bytes, plan->threads, plan->schedule->device != nullptr};
  for (std::size_t i = 0; i < plan->steps.size(); ++i) {
    outline.steps.push_back(
        {plan::kernels_of(*plan, i), plan->steps[i]->place, plan->steps[i]->effort.products,
         plan::operand_type(*plan, plan->schedule->steps[i].first_output).dtype});
  }
  return outline;
}

}  // namespace junco::test
