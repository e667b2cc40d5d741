#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"

namespace junco::python {
namespace {

using namespace nb::literals;

template <class Range, class Convert>
nb::tuple tuple_of(const Range& items, const Convert& convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return nb::tuple(list);
}

nb::object shape_to_python(const Shape& shape) {
  if (!shape.has_rank()) return nb::none();
  return tuple_of(shape, [](std::int64_t extent) {
    return extent == Shape::unknown ? nb::none() : nb::cast(extent);
  });
}

Shape shape_from(nb::handle extents) {
  if (extents.is_none()) return Shape::unranked();
  Shape shape;
  for (const nb::handle extent : extents) {
    shape.push_back(extent.is_none() ? Shape::unknown : nb::cast<std::int64_t>(extent));
  }
  return shape;
}

template <class T>
T attribute(nb::handle object, const char* name) {
  const nb::object held = object.attr(name);
  if (T value{}; nb::try_cast(held, value)) return value;
  throw BadInput(fmt::format("{} cannot be {}", name, nb::repr(held).c_str()));
}

nb::object step_to_python(const Profile::Step& step) {
  const auto types = [](const std::vector<TensorType>& list) {
    return tuple_of(list, [](const TensorType& type) { return to_python(type); });
  };
  const auto interval = [](const Profile::Interval& call) {
    return nb::make_tuple(call.start, call.end);
  };
  return from_types("Step")(
      "nodes"_a = to_python(step.nodes), "backend"_a = step.backend, "kernel"_a = step.kernel,
      "inputs"_a = types(step.inputs), "outputs"_a = types(step.outputs),
      "threads"_a = step.threads, "is_copy"_a = step.is_copy, "is_fallback"_a = step.is_fallback,
      "is_on_device"_a = step.is_on_device, "float_products"_a = step.float_products,
      "integer_products"_a = step.integer_products, "tensor_bytes"_a = step.tensor_bytes,
      "weight_bytes"_a = step.weight_bytes, "calls"_a = tuple_of(step.calls, interval));
}

}  // namespace

Callable from_types(const char* name) { return {"junco._types", name}; }

nb::str to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) nb::raise_python_error();
  return nb::steal<nb::str>(decoded);
}

std::string text_from(nb::handle text) {
  if (!nb::isinstance<nb::str>(text)) {
    throw BadInput(fmt::format("expected a str, found {}", nb::repr(text).c_str()));
  }
  const nb::bytes bytes(text.attr("encode")("utf-8", "surrogateescape"));
  return {bytes.c_str(), bytes.size()};
}

DType dtype_from(nb::handle dtype) {
  const std::string name = text_from(from_types("dtype_name")(dtype));
  for (int i = 0; i <= static_cast<int>(DType::boolean); ++i) {
    if (to_string(static_cast<DType>(i)) == name) return static_cast<DType>(i);
  }
  throw Unsupported(fmt::format("type {} is not supported", name));
}

nb::object to_python(const Quantization& quantization) {
  if (!quantization) return nb::none();
  const Callable make = from_types("Quantization");
  if (!quantization.axis()) return make(quantization.scale(), quantization.zero_point());
  return make(tuple_of(quantization.scales(), std::identity()),
              tuple_of(quantization.zero_points(), std::identity()), quantization.axis(),
              quantization.block_size());
}

Quantization quantization_from(nb::handle quantization) {
  if (quantization.is_none()) return {};
  auto scales = attribute<std::vector<float>>(quantization, "scales");
  auto zero_points = attribute<std::vector<std::int32_t>>(quantization, "zero_points");
  const auto axis = attribute<std::optional<int>>(quantization, "axis");
  const auto block_size = attribute<std::int64_t>(quantization, "block_size");
  if (!axis) return {scales.at(0), zero_points.at(0)};
  if (block_size == 0)
    return Quantization::per_axis(*axis, std::move(scales), std::move(zero_points));
  return Quantization::per_block(*axis, block_size, std::move(scales), std::move(zero_points));
}

nb::object to_python(const Encoding& encoding) {
  return from_types("Encoding")(to_string(encoding.dtype), to_python(encoding.quantization));
}

Encoding encoding_from(nb::handle encoding) {
  if (!nb::hasattr(encoding, "quantization")) return {dtype_from(encoding)};
  return {dtype_from(encoding.attr("dtype")), quantization_from(encoding.attr("quantization"))};
}

nb::object to_python(const TensorType& type) {
  return from_types("TensorType")(to_string(type.dtype), shape_to_python(type.shape),
                                  to_python(type.quantization));
}

TensorType type_from(nb::handle type) {
  const auto [dtype, quantization] = encoding_from(type);
  return {dtype, shape_from(type.attr("shape")), quantization};
}

nb::tuple to_python(std::span<const Port> ports) {
  return tuple_of(ports, [make = from_types("Port")](const Port& port) {
    return make(to_string(port.type.dtype), shape_to_python(port.type.shape),
                to_python(port.type.quantization), "name"_a = to_python(port.name),
                "alias"_a = to_python(port.alias),
                "axis_names"_a = tuple_of(port.axis_names,
                                          [](const std::string& name) { return to_python(name); }));
  });
}

nb::object to_python(const Profile& profile) {
  const auto interval = [](const Profile::Interval& run) {
    return nb::make_tuple(run.start, run.end);
  };
  return from_types("Profile")(
      tuple_of(profile.runs, interval), tuple_of(profile.steps, step_to_python),
      profile.arena_bytes, profile.live_bytes, profile.device_arena_bytes,
      tuple_of(profile.binds, interval), tuple_of(profile.compiles, interval));
}

nb::tuple to_python(const std::vector<Device>& devices) {
  return tuple_of(devices, [](const Device& device) {
    return from_types("Device")(to_python(device.name), to_python(device.kind),
                                to_python(device.driver), device.compute_units,
                                device.memory_bytes);
  });
}

Options options_from(nb::handle options) {
  Options read{.threads = attribute<int>(options, "threads"),
               .backends = attribute<std::vector<std::string>>(options, "backends"),
               .strict = attribute<bool>(options, "strict"),
               .isa = attribute<std::string>(options, "isa"),
               .precision = attribute<std::string>(options, "precision"),
               .device = attribute<std::string>(options, "device"),
               .max_plans = attribute<int>(options, "max_plans"),
               .max_memory = attribute<std::size_t>(options, "max_memory"),
               .max_nodes = attribute<int>(options, "max_nodes"),
               .timeout_seconds = attribute<double>(options, "timeout_seconds"),
               .data_folder = text_from(options.attr("data_folder")),
               .seed = attribute<std::optional<std::uint64_t>>(options, "seed")};
  for (const nb::handle entry : options.attr("input_shapes")) {
    read.input_shapes[text_from(entry[0])] = shape_from(entry[1]);
  }
  for (const nb::handle op : options.attr("operators")) read.operators.push_back(custom_from(op));
  return read;
}

}  // namespace junco::python
