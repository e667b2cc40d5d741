#include <cstring>
#include <memory>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/chain_runner.hpp"

// A chain as a step of its own.

namespace junco::backends::cpu {
namespace {

/// For a chain that changes no byte. In place, it does nothing.
Call copy_call(std::size_t element_bytes) {
  const auto run = [element_bytes](const Arrays& arrays) {
    if (arrays.output == arrays.inputs[0]) return;
    std::memcpy(arrays.output, arrays.inputs[0], arrays.count * element_bytes);
  };
  return {run, nullptr, element_bytes, cost::elementwise::copy, "copy"};
}

/// With nothing to broadcast and one call, a task is that call.
struct WholeStep {
  std::function<void(const Arrays&)> run;
  std::array<std::ptrdiff_t, 3> input_bytes;  ///< of an element
  std::ptrdiff_t output_bytes;
  Split elements;

  void operator()(const Task& task) const {
    const std::int64_t begin = elements.begin(task.index);
    Arrays arrays{{}, task.output() + begin * output_bytes, elements.end(task.index) - begin};
    for (std::size_t i = 0; i < input_bytes.size() && input_bytes[i] != 0; ++i) {
      arrays.inputs[i] = task.input(i) + begin * input_bytes[i];
    }
    run(arrays);
  }
};

struct BlockStep {
  BlockedChain blocked;
  Split split;

  void operator()(const Task& task) const {
    const Blocks& blocks = blocked.blocks();
    const std::vector<SourceBroadcast>& broadcasts = blocked.broadcasts();
    const std::size_t output_bytes = blocked.chain().calls.back().element_bytes;
    Runner runner(blocked, task.scratch);
    const std::byte* starts[most_sources];
    const std::int64_t end = split.end(task.index);
    std::int64_t block = split.begin(task.index);
    for (std::int64_t sweep = block == 0 ? 0 : block / blocks.per_sweep(); block < end; ++sweep) {
      for (std::size_t i = 0; i < broadcasts.size(); ++i) {
        starts[i] =
            task.input(i) + (sweep == 0 ? 0 : broadcasts[i].layout.sweeps.offsets_of(sweep)[0]);
      }
      for (std::int64_t place = block - sweep * blocks.per_sweep();
           place < blocks.per_sweep() && block < end; ++place, ++block) {
        const std::int64_t first = place * blocks.size();
        runner.begin(std::min(blocks.size(), blocks.sweep_size() - first));
        for (std::size_t i = 0; i < broadcasts.size(); ++i) {
          runner.broadcast(i, starts[i] + place * broadcasts[i].layout.block_stride);
        }
        runner.finish(task.output() + (sweep * blocks.sweep_size() + first) * output_bytes);
      }
    }
  }
};

/// An input that matches the result's elements, one for one, is open to overwriting.
void add_input(Step& step, const Chain& chain, const Source& source) {
  const auto output_bytes = static_cast<std::ptrdiff_t>(chain.calls.back().element_bytes);
  if (chain.is_full(source) && source.element_bytes == output_bytes && step.inputs.size() < 32) {
    step.in_place_inputs |= 1U << step.inputs.size();
  }
  step.inputs.push_back(source.value);
}

void lower_whole(const Chain& chain, std::int64_t elements, Step step, Lowering& lowering) {
  const Call& call = chain.calls[0];
  const Split split = split_work(elements, call.cycles, lowering.threads(), buffer_alignment);
  WholeStep whole{call.run, {}, static_cast<std::ptrdiff_t>(call.element_bytes), split};
  for (std::size_t i = 0; i < call.inputs.size() && call.inputs[i] != no_array; ++i) {
    add_input(step, chain, chain.sources[call.inputs[i]]);
    whole.input_bytes[i] = chain.sources[call.inputs[i]].element_bytes;
  }
  if (call.name != nullptr) step.kernel = call.name;
  step.run = std::move(whole);
  lowering.emit(std::move(step), split, {call.kernel});
}

void lower_in_blocks(Chain chain, Step step, Lowering& lowering) {
  for (const Source& source : chain.sources) add_input(step, chain, source);
  const double cycles = chain.cycles_per_element();
  BlockedChain blocked(std::move(chain), lowering);
  const Blocks& blocks = blocked.blocks();
  const Split split =
      split_work(blocks.count(), cycles * static_cast<double>(blocks.size()), lowering.threads());
  std::vector<const kernels::Entry*> kernels;
  blocked.name_kernels(step, kernels);
  step.scratch_bytes = blocked.scratch_bytes();
  step.run = BlockStep{std::move(blocked), split};
  lowering.emit(std::move(step), split, kernels);
}

}  // namespace

void lower_chain(std::span<const ir::Node> nodes, Lowering& lowering) {
  Chain chain = make_chain(nodes, lowering);
  if (chain.calls.empty()) chain.add(copy_call(chain.sources[0].element_bytes), 0);
  Step step{.outputs = nodes.back().outputs};
  const auto is_full = [&](const Source& source) { return chain.is_full(source); };
  if (chain.calls.size() == 1 && std::ranges::all_of(chain.sources, is_full)) {
    const std::int64_t elements = lowering.graph().type(step.outputs[0]).shape.elements();
    lower_whole(chain, elements, std::move(step), lowering);
  } else {
    lower_in_blocks(std::move(chain), std::move(step), lowering);
  }
}

}  // namespace junco::backends::cpu
