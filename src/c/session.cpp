#include <memory>

#include <fmt/core.h>

#include "c/handles.hpp"

using namespace junco;
using namespace junco::c;

namespace {

/// For a scope, the tensors behind handles. The session refuses the one that stands for NULL.
class Unwrapped {
 public:
  Unwrapped(junco_tensor* const* handles, std::size_t count, std::vector<Tensor>& room)
      : tensors(room) {
    if (count > 0) required(handles, "a list of tensors");
    room.resize(count);
    for (std::size_t i = 0; i < count; ++i) room[i] = handles[i] ? handles[i]->tensor : Tensor();
  }
  Unwrapped(const Unwrapped&) = delete;
  Unwrapped& operator=(const Unwrapped&) = delete;
  ~Unwrapped() { tensors.clear(); }

  std::vector<Tensor>& tensors;
};

}  // namespace

junco_status junco_session_create(const junco_model* model, junco_session** session) {
  return attempt([&] {
    required(session, "the place for the session");
    *session = new junco_session{required(model, "model")->model};
  });
}

void junco_session_destroy(junco_session* session) { delete session; }

junco_status junco_session_run(junco_session* session, junco_tensor* const* inputs,
                               size_t input_count, junco_tensor** outputs, size_t output_count) {
  return attempt([&] {
    const std::size_t count = required(session, "session")->model.outputs().size();
    if (output_count != count) {
      throw BadInput(fmt::format("expected room for {} outputs, got {}", count, output_count));
    }
    if (count > 0) required(outputs, "outputs");
    // Made first, so that nothing can fail once the state has moved on.
    std::vector<std::unique_ptr<junco_tensor>> handles(count);
    for (auto& handle : handles) handle = std::make_unique<junco_tensor>();

    std::vector<Tensor> results =
        session->session.run(Unwrapped(inputs, input_count, session->inputs).tensors);
    for (std::size_t i = 0; i < count; ++i) {
      handles[i]->tensor = std::move(results[i]);
      outputs[i] = handles[i].release();
    }
  });
}

junco_status junco_session_run_into(junco_session* session, junco_tensor* const* inputs,
                                    size_t input_count, junco_tensor* const* outputs,
                                    size_t output_count) {
  return attempt([&] {
    required(session, "session");
    session->session.run(Unwrapped(inputs, input_count, session->inputs).tensors,
                         Unwrapped(outputs, output_count, session->outputs).tensors);
  });
}

junco_status junco_session_reset(junco_session* session) {
  return attempt([&] { required(session, "session")->session.reset(); });
}

junco_status junco_session_select(junco_session* session, const char* signature) {
  return attempt([&] {
    Model selected =
        required(session, "session")->model.signature(required(signature, "signature"));
    session->session.select(signature);
    session->model = std::move(selected);
  });
}

void junco_session_cancel(junco_session* session) {
  if (session != nullptr) session->session.cancel();
}

void junco_session_resume(junco_session* session) {
  if (session != nullptr) session->session.resume();
}

junco_status junco_session_set_timeout(junco_session* session, double seconds) {
  return attempt([&] { required(session, "session")->session.set_timeout(seconds); });
}
