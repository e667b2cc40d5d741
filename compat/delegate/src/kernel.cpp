#include "delegate/src/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <iostream>

#include "armnn/Logging.hpp"
#include "delegate/src/writer.hpp"
#include "junco/error.hpp"

namespace armnnDelegate::detail {
namespace {

/// Leaves open each extent in which they differ.
junco::Shape merged(const junco::Shape& earlier, junco::Shape shape) {
  if (earlier.rank() != shape.rank()) return shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (earlier[axis] != shape[axis]) shape[axis] = junco::Shape::unknown;
  }
  return shape;
}

/// Without scales: a session takes such a tensor as stored values.
junco::TensorType stored_type(const litert::Tensor& tensor, junco::DType dtype) {
  junco::Shape shape = shape_of(tensor.dims);
  if (is_complex(tensor)) shape.push_back(2);
  return {dtype, shape};
}

void keep_viewing(junco::Tensor& view, const litert::Tensor& tensor, junco::DType dtype) {
  const junco::Shape& shape = view.shape();
  if (view && view.data() == tensor.data &&
      std::ranges::equal(litert::items(tensor.dims),
                         std::span(shape.begin(), shape.end() - (is_complex(tensor) ? 1 : 0)))) {
    return;
  }
  view = junco::Tensor::view(stored_type(tensor, dtype), tensor.data);
}

void resize(const Subgraph& subgraph, int index, const junco::Shape& shape) {
  litert::Tensor& tensor = subgraph.tensor(index);
  Indices extents;
  for (const std::int64_t extent : litert_shape(tensor, shape)) {
    check(std::in_range<int>(extent), "the result {} is too large for the interpreter",
          to_string(shape));
    extents.push_back(static_cast<int>(extent));
  }
  check_status(
      subgraph.context->resize_tensor(subgraph.context, &tensor, new_array(extents).release()),
      "resize a tensor");
}

/// LiteRT then prepares the nodes that follow only once this one has run.
void make_dynamic(litert::Tensor& tensor) {
  using enum litert::Allocation;
  if (tensor.allocation != dynamic && tensor.allocation != prepared) tensor.data = nullptr;
  tensor.allocation = dynamic;
}

/// Replaces each part of the session's state for which there is a value of its name and type.
void update_state(junco::Session& session, const std::vector<junco::StateTensor>& updates) {
  std::vector<junco::Tensor> values;
  for (const junco::StateTensor& part : session.state()) {
    const auto found = std::ranges::find_if(updates, [&](const junco::StateTensor& update) {
      return update.name == part.name && update.value.dtype() == part.value.dtype() &&
             update.value.shape() == part.value.shape();
    });
    values.push_back(found != updates.end() ? found->value : part.value);
  }
  session.set_state(values);
}

std::string_view bytes_of(const litert::Tensor& tensor) {
  return {static_cast<const char*>(tensor.data), tensor.bytes};
}

}  // namespace

Kernel::Kernel(Fragment fragment, std::shared_ptr<const Settings> settings)
    : fragment_(std::move(fragment)), settings_(std::move(settings)), results_(subgraph().outputs) {
  results_.insert(results_.end(), subgraph().variables.begin(), subgraph().variables.end());
  inputs_.resize(subgraph().inputs.size());
  outputs_.resize(results_.size());
  const DelegateOptions& options = settings_->options;
  if (options.GetInternalProfilingState() || options.GetOptimizerOptions().GetProfilingEnabled())
    profiler_ = std::make_unique<armnn::detail::Profiler>(options.GetInternalProfilingDetail());
}

int Kernel::threads() const {
  const int given = settings_->engine.threads;
  return given > 0 ? given : std::max(subgraph().context->threads, 0);
}

/// An extent that has changed once stays open, so that its later changes only bind the model anew.
void Kernel::load() {
  if (results_.empty()) return;
  Shapes present;
  for (const int index : subgraph().variables)
    present[index] = shape_of(subgraph().tensor(index).dims);
  Shapes open = present;
  bool fits =
      model_ && threads_ == threads() && std::ranges::all_of(present, [&](const auto& variable) {
        return shapes_.at(variable.first) == variable.second;
      });
  for (const int index : subgraph().inputs) {
    const litert::Tensor& tensor = subgraph().tensor(index);
    present[index] = shape_of(tensor.dims);
    open[index] = model_ ? merged(shapes_.at(index), present[index]) : open_shape_of(tensor);
    fits = fits && open[index] == shapes_.at(index);
  }
  if (fits) return;
  try {
    load_with(open);
  } catch (const junco::Error&) {
    if (open == present) throw;
    load_with(present);  // some operators need an extent when they are read
  }
}

void Kernel::load_with(Shapes shapes) {
  junco::Options options = settings_->engine;
  options.threads = threads();
  const std::vector<std::uint8_t> file = write_file(fragment_, shapes);
  junco::Model model = junco::Model::from_bytes(std::as_bytes(std::span(file)), options);
  junco::Session session(model);
  if (session_ && model.has_state()) update_state(session, session_->state());
  ARMNN_LOG(debug) << "loaded a model of " << subgraph().operators.size() << " nodes for "
                   << model.options().threads << " threads";
  for (const std::string& warning : model.warnings()) ARMNN_LOG(warning) << warning;
  model_ = std::move(model);
  session_ = std::move(session);
  shapes_ = std::move(shapes);
  threads_ = options.threads;
  last_variables_.assign(subgraph().variables.size(), {});
}

void Kernel::prepare() {
  if (results_.empty()) return;
  load();
  std::vector<junco::TensorType> given(inputs_.size());
  for (std::size_t i = 0; i < given.size(); ++i)
    given[i] = stored_type(subgraph().tensor(subgraph().inputs[i]), model_->inputs()[i].type.dtype);
  const auto types = session_->result_types(given);

  knows_result_shapes_ = true;
  for (std::size_t i = 0; i < subgraph().outputs.size(); ++i) {
    const junco::Shape& shape = (types ? (*types)[i] : model_->outputs()[i].type).shape;
    litert::Tensor& tensor = subgraph().tensor(results_[i]);
    // Later nodes would read a prepared tensor's elements before this one has run.
    if (!shape.is_static() || tensor.allocation == litert::Allocation::prepared)
      make_dynamic(tensor);
    if (shape.is_static()) resize(subgraph(), results_[i], shape);
    knows_result_shapes_ &= shape.is_static();
  }
  inspection_.reset();
  if (Inspection::is_wanted(settings_->options)) inspection_.emplace(fragment_, *settings_);
}

void Kernel::invoke() {
  if (results_.empty()) return;
  if (threads_ != threads()) load();
  view_inputs();
  restore_variables();
  if (inspection_) inspection_->show_results(inputs_);
  if (knows_result_shapes_) {
    run_in_place();
  } else {
    run_and_copy();
  }
  remember_variables();
}

void Kernel::view_inputs() {
  const std::span<const junco::Port> ports = model_->inputs();
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    keep_viewing(inputs_[i], subgraph().tensor(subgraph().inputs[i]), ports[i].type.dtype);
}

/// A run leaves each variable both in the session and in LiteRT's tensor. Only the latter changes
/// when the program resets or sets it.
void Kernel::restore_variables() {
  std::vector<junco::StateTensor> changed;
  for (std::size_t i = 0; i < last_variables_.size(); ++i) {
    const int index = subgraph().variables[i];
    const litert::Tensor& tensor = subgraph().tensor(index);
    if (bytes_of(tensor) == last_variables_[i]) continue;
    const junco::DType dtype = model_->outputs()[subgraph().outputs.size() + i].type.dtype;
    changed.push_back({variable_name(subgraph(), index),
                       junco::Tensor::view(stored_type(tensor, dtype), tensor.data)});
  }
  if (changed.empty()) return;
  update_state(*session_, changed);
  remember_variables();
}

void Kernel::remember_variables() {
  for (std::size_t i = 0; i < last_variables_.size(); ++i)
    last_variables_[i] = bytes_of(subgraph().tensor(subgraph().variables[i]));
}

void Kernel::run_in_place() {
  const std::span<const junco::Port> ports = model_->outputs();
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    keep_viewing(outputs_[i], subgraph().tensor(results_[i]), ports[i].type.dtype);
  if (profiler_) {
    profiler_->record(session_->profile(inputs_, outputs_));
  } else {
    session_->run(inputs_, outputs_);
  }
}

void Kernel::run_and_copy() {
  if (profiler_) {  // this form of `profile` drops the results, so they take a second run
    const std::vector<junco::StateTensor> before = session_->state();
    profiler_->record(session_->profile(inputs_));
    update_state(*session_, before);
  }
  const std::vector<junco::Tensor> results = session_->run(inputs_);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const litert::Tensor& tensor = subgraph().tensor(results_[i]);
    if (tensor.allocation == litert::Allocation::dynamic)
      resize(subgraph(), results_[i], results[i].shape());
    check(tensor.bytes == results[i].bytes(), "a result is {}, but its tensor has {} bytes",
          to_string(results[i].type()), tensor.bytes);
    if (tensor.bytes > 0) std::memcpy(tensor.data, results[i].data(), tensor.bytes);
  }
}

void Kernel::print_profile() const {
  if (!profiler_ || !session_) return;
  profiler_->Print(std::cout);
  std::cout.flush();
}

}  // namespace armnnDelegate::detail
