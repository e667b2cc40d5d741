#include <fmt/core.h>

#include "c/handles.hpp"

using namespace junco;
using namespace junco::c;

namespace {

void set_option(Options& options, std::string_view key, std::string_view value) {
  if (key == "threads") {
    options.threads = parse_number(key, value);
  } else if (key == "backends") {
    std::vector<std::string> names(1);
    for (const char c : value) c == ',' ? names.emplace_back() : names.back() += c;
    options.backends = std::move(names);
  } else if (key == "strict") {
    options.strict = parse_number(key, value) != 0;
  } else if (key == "isa") {
    options.isa = value;
  } else if (key == "precision") {
    options.precision = value;
  } else if (key == "device") {
    options.device = value;
  } else if (key == "max_plans") {
    options.max_plans = parse_number(key, value);
  } else if (key == "max_memory") {
    options.max_memory = parse_number<std::size_t>(key, value);
  } else if (key == "max_nodes") {
    options.max_nodes = parse_number(key, value);
  } else if (key == "timeout_seconds") {
    options.timeout_seconds = parse_number<double>(key, value);
  } else if (key == "data_folder") {
    options.data_folder = value;
  } else if (key == "seed") {
    options.seed = parse_number<std::uint64_t>(key, value);
  } else {
    throw BadInput(fmt::format("there is no option \"{}\"", key));
  }
}

/// The result is checked first, so that a model is not loaded in vain.
template <class Make>
junco_status make_model(junco_model** result, const Make& make) {
  return attempt([&] {
    required(result, "the place for the model");
    *result = new junco_model{make()};
  });
}

const Port* input_at(const junco_model* model, std::size_t index) {
  return index < junco_model_input_count(model) ? &model->model.inputs()[index] : nullptr;
}

const Port* output_at(const junco_model* model, std::size_t index) {
  return index < junco_model_output_count(model) ? &model->model.outputs()[index] : nullptr;
}

const char* name_of(const Port* port) { return port ? port->name.c_str() : nullptr; }
const junco_type* type_of(const Port* port) { return port ? handle_of(port->type) : nullptr; }

const char* axis_name_of(const Port* port, std::size_t axis) {
  const bool has_name = port && axis < port->axis_names.size() && !port->axis_names[axis].empty();
  return has_name ? port->axis_names[axis].c_str() : nullptr;
}

}  // namespace

junco_status junco_options_create(junco_options** options) {
  return attempt([&] {
    required(options, "the place for the options");
    *options = new junco_options;
  });
}

junco_status junco_options_set(junco_options* options, const char* key, const char* value) {
  return attempt([&] {
    set_option(required(options, "options")->options, required(key, "key"),
               required(value, "value"));
  });
}

junco_status junco_options_set_input_shape(junco_options* options, const char* name,
                                           const int64_t* extents, size_t rank) {
  return attempt([&] {
    if (rank > 0) required(extents, "extents");
    const Shape shape(std::span(extents, rank));
    required(options, "options")->options.input_shapes[required(name, "name")] = shape;
  });
}

void junco_options_destroy(junco_options* options) { delete options; }

junco_status junco_model_load(const char* path, const junco_options* options, junco_model** model) {
  return make_model(model,
                    [&] { return Model::load(required(path, "path"), or_defaults(options)); });
}

junco_status junco_model_from_bytes(const void* bytes, size_t size, const junco_options* options,
                                    junco_model** model) {
  return make_model(model, [&] {
    const auto* start = static_cast<const std::byte*>(required(bytes, "bytes"));
    return Model::from_bytes({start, size}, or_defaults(options));
  });
}

void junco_model_destroy(junco_model* model) { delete model; }

size_t junco_model_input_count(const junco_model* model) {
  return model ? model->model.inputs().size() : 0;
}

const char* junco_model_input_name(const junco_model* model, size_t index) {
  return name_of(input_at(model, index));
}

const junco_type* junco_model_input_type(const junco_model* model, size_t index) {
  return type_of(input_at(model, index));
}

size_t junco_model_output_count(const junco_model* model) {
  return model ? model->model.outputs().size() : 0;
}

const char* junco_model_output_name(const junco_model* model, size_t index) {
  return name_of(output_at(model, index));
}

const junco_type* junco_model_output_type(const junco_model* model, size_t index) {
  return type_of(output_at(model, index));
}

const char* junco_model_input_axis_name(const junco_model* model, size_t index, size_t axis) {
  return axis_name_of(input_at(model, index), axis);
}

const char* junco_model_output_axis_name(const junco_model* model, size_t index, size_t axis) {
  return axis_name_of(output_at(model, index), axis);
}

const char* junco_model_property(const junco_model* model, const char* key) {
  if (model == nullptr || key == nullptr) return nullptr;
  for (const auto& [name, value] : model->model.metadata().properties) {
    if (name == key) return value.c_str();
  }
  return nullptr;
}

size_t junco_model_signature_count(const junco_model* model) {
  return model ? model->signatures.size() : 0;
}

const char* junco_model_signature_name(const junco_model* model, size_t index) {
  return index < junco_model_signature_count(model) ? model->signatures[index].c_str() : nullptr;
}

junco_status junco_model_signature(const junco_model* model, const char* name,
                                   junco_model** signature) {
  return make_model(
      signature, [&] { return required(model, "model")->model.signature(required(name, "name")); });
}

size_t junco_model_warning_count(const junco_model* model) {
  return model ? model->warnings.size() : 0;
}

const char* junco_model_warning(const junco_model* model, size_t index) {
  return index < junco_model_warning_count(model) ? model->warnings[index].c_str() : nullptr;
}
