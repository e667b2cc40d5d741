#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "binding.hpp"

namespace junco::python {
namespace {

/// The engine copies and destroys its functions without the GIL.
std::shared_ptr<nb::object> shared(nb::object function) {
  return {new nb::object(std::move(function)), [](nb::object* held) {
            const nb::gil_scoped_acquire acquired;
            delete held;
          }};
}

/// As a list, whether the function gave one result or several.
nb::list call(nb::handle function, const nb::list& operands, List<Attribute> attributes) {
  nb::dict settings;
  for (const auto& [name, value] : attributes)
    settings[to_python(name)] = to_operand(value.clone());
  const nb::object results = in_python([&] { return function(*operands, **settings); });
  if (nb::isinstance<nb::tuple>(results) || nb::isinstance<nb::list>(results)) {
    return nb::list(results);
  }
  return nb::list(nb::make_tuple(results));
}

void copy_results(const nb::list& given, List<Tensor> results) {
  if (given.size() != results.size()) {
    throw BadInput(fmt::format("expected {} results of run, got {}", results.size(), given.size()));
  }
  Views views;
  for (std::size_t i = 0; i < results.size(); ++i) {
    views.add_input(given[i], {fmt::format("result {}", i), results[i].type()});
    if (views.tensors[i].shape() != results[i].shape()) {
      throw BadInput(fmt::format("result {} of run: expected shape {}, got {}", i,
                                 to_string(results[i].shape()),
                                 to_string(views.tensors[i].shape())));
    }
    std::memcpy(results[i].mutable_data(), views.tensors[i].data(), results[i].bytes());
  }
}

}  // namespace

Custom custom_from(nb::handle custom) {
  Custom op{.op_name = text_from(custom.attr("name"))};
  op.infer = [infer = shared(custom.attr("infer"))](List<TensorType> operands,
                                                    List<Attribute> attributes) {
    const Work::Pause with_gil;
    nb::list given;
    for (const TensorType& type : operands) given.append(to_python(type));
    const nb::list results = call(*infer, given, attributes);
    std::vector<TensorType> types(results.size());
    for (std::size_t i = 0; i < types.size(); ++i) types[i] = type_from(results[i]);
    return types;
  };
  op.run = [run = shared(custom.attr("run"))](List<Tensor> operands, List<Tensor> results,
                                              List<Attribute> attributes) {
    const Work::Pause with_gil;
    nb::list given;
    // Copies, since Python may keep them after the call.
    for (const Tensor& operand : operands) given.append(to_operand(operand.clone()));
    copy_results(call(*run, given, attributes), results);
  };
  for (const auto [name, value] : nb::dict(custom.attr("attributes"))) {
    op.attributes.push_back({text_from(name), tensor_from(value)});
  }
  return op;
}

}  // namespace junco::python
