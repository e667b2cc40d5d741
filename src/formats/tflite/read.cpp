#include "formats/tflite/read.hpp"

#include "formats/blockers.hpp"
#include "formats/common.hpp"
#include "formats/tflite/custom.hpp"
#include "formats/tflite/results.hpp"
#include "formats/tflite/tensors.hpp"

namespace junco::formats::tflite {
namespace {

/// The index of an optional operand that is left out.
constexpr std::int32_t no_tensor = -1;

using Indices = std::span<const std::int32_t>;

void check_counts(const Converter& converter, Indices inputs, Indices outputs) {
  check_count("operands", inputs.size(), converter.required_inputs, converter.max_inputs);
  for (int i = 0; i < converter.required_inputs; ++i) {
    check(inputs[i] != no_tensor, "operand {} is required, but is left out", i);
  }
  check_count("results", outputs.size(), converter.outputs == any_number ? 1 : converter.outputs,
              converter.outputs);
}

/// Converts one subgraph. It goes on after an operator that cannot run, to find the others.
class SubgraphReader {
 public:
  SubgraphReader(const File& file, const schema::Subgraph& subgraph,
                 std::span<const Custom> operators)
      : file_(file),
        subgraph_(subgraph),
        operators_(operators),
        slots_(count(subgraph.tensors())) {}

  ir::Graph read() && {
    read_inputs();
    for (std::int64_t index = 0; index < count(subgraph_.operators()); ++index) {
      read_operator(index);
    }
    read_outputs();
    blockers_.check_none();
    return std::move(graph_);
  }

 private:
  /// What has become of one of the file's tensors.
  struct Slot {
    bool is_written = false;
    ir::ValueId value = ir::no_value;
  };

  const schema::Tensor& tensor(std::int32_t index) const {
    return table_at(subgraph_.tensors(), index, "tensor");
  }

  std::string tensor_name(std::int32_t index) const {
    const bool exists = index >= 0 && index < std::ssize(slots_);
    const std::string name = exists ? flatbuffers::GetString(tensor(index).name()) : "";
    return name.empty() ? fmt::format("tensor_{}", index) : name;
  }

  /// Calls `body` with a tensor, and names it in any error.
  template <class Body>
  auto with_tensor(std::int32_t index, const Body& body) const {
    const schema::Tensor& found = tensor(index);
    return with_context([&] { return fmt::format("tensor \"{}\"", tensor_name(index)); },
                        [&] { return body(found); });
  }

  ir::ValueId value_of(std::int32_t index) {
    return with_tensor(index, [&](const schema::Tensor& found) {
      Slot& slot = slots_[index];
      if (slot.value != ir::no_value) return slot.value;
      if (!slot.is_written && is_constant(file_, found)) {
        return slot.value = graph_.add_constant(read_constant(file_, found));
      }
      TensorType type = declared_type(found);
      if (found.is_variable()) return slot.value = graph_.add_constant(Tensor(type));  // PENDING
      check(slot.is_written, "it has no data, and is read before it is written");
      return slot.value = graph_.add_value(std::move(type));  // stands in for a blocked result
    });
  }

  void mark_written(std::int32_t index) {
    with_tensor(index, [&](const schema::Tensor&) {
      Slot& slot = slots_[index];
      check(!slot.is_written && slot.value == ir::no_value, "it is written twice");
      slot.is_written = true;
    });
  }

  void read_inputs() {
    std::set<std::string> names;
    for (const std::int32_t index : items(subgraph_.inputs())) {
      const auto where = [] { return "input"; };
      blockers_.attempt(where, [&] {
        mark_written(index);
        const std::string name = unique_name(tensor_name(index), names);
        slots_[index].value = graph_.add_input(name, with_tensor(index, declared_type));
      });
    }
  }

  void read_outputs() {
    check<InvalidModel>(count(subgraph_.outputs()) > 0, "the model has no outputs");
    std::set<std::string> names;
    for (const std::int32_t index : items(subgraph_.outputs())) {
      const auto where = [] { return "output"; };
      blockers_.attempt(where, [&] {
        graph_.outputs.push_back({unique_name(tensor_name(index), names), value_of(index)});
      });
    }
  }

  void read_operator(std::int64_t index) {
    const schema::Operator& source = table_at(subgraph_.operators(), index, "operator");
    const Indices outputs = items(source.outputs());
    const std::string name = outputs.empty() ? "" : tensor_name(outputs[0]);
    const schema::OperatorCode* code = nullptr;
    const auto where = [&] {
      const std::string kind = code ? fmt::format(" ({})", describe(*code)) : "";
      return fmt::format("operator {} \"{}\"{}", index, name, kind);
    };

    Results results;
    blockers_.attempt(where, [&] {
      code = &table_at(file_.model().operator_codes(), source.code_index(), "operator code");
      results = convert(*code, {{graph_, name}, source});
    });
    blockers_.attempt(where, [&] {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        mark_written(outputs[i]);
        if (!results.empty()) slots_[outputs[i]].value = results[i];
      }
    });
  }

  Results convert(const schema::OperatorCode& code, Operation op) {
    Results results;
    if (const Custom* custom = find_custom(code)) {
      read_tensors(op);
      results = op.add_custom(*custom, custom_attributes(file_.custom_options(op.source)));
      check(results.size() == op.outputs.size(),
            "the file declares {} results, but the operator gives {}", op.outputs.size(),
            results.size());
    } else {
      const Converter& converter = converter_for(code);
      check_counts(converter, items(op.source.inputs()), items(op.source.outputs()));
      read_tensors(op);
      results = converter.convert(op);
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i] = conform(op, results[i], op.outputs[i]);
    }
    return results;
  }

  const Custom* find_custom(const schema::OperatorCode& code) const {
    if (builtin_of(code) != schema::Builtin::CUSTOM) return nullptr;
    return find_operator(operators_, flatbuffers::GetString(code.custom_name()));
  }

  void read_tensors(Operation& op) {
    for (const std::int32_t index : items(op.source.inputs())) add_operand(op, index);
    for (const std::int32_t index : items(op.source.outputs())) {
      op.outputs.push_back(with_tensor(index, [&](const schema::Tensor& found) {
        check(file_.buffer(found.buffer()).empty(), "it is a constant, but is written");
        return declared_type(found);
      }));
    }
    for (const std::int32_t index : items(op.source.intermediates())) {
      op.intermediates.push_back(with_tensor(index, declared_type));
    }
    op.custom_options = file_.custom_options(op.source);
    op.assigned.assign(op.inputs.size(), ir::no_value);
  }

  void add_operand(Operation& op, std::int32_t index) {
    const ir::ValueId value = index == no_tensor ? ir::no_value : value_of(index);
    Shape shape;
    if (value != ir::no_value) {
      shape = (graph_.constant(value) ? graph_.type(value) : declared_type(tensor(index))).shape;
    }
    op.inputs.push_back(value);
    op.declared_shapes.push_back(shape);
  }

  const File& file_;
  const schema::Subgraph& subgraph_;
  std::span<const Custom> operators_;
  std::vector<Slot> slots_;
  ir::Graph graph_;
  Blockers blockers_;
};

}  // namespace

std::vector<ir::Graph> read(const Source& source) {
  const File file(source.file);
  return {SubgraphReader(file, table_at(file.model().subgraphs(), 0, "subgraph"), source.operators)
              .read()};
}

}  // namespace junco::formats::tflite
