#include "delegate/src/resources.hpp"

#include <algorithm>
#include <utility>

#include "delegate/src/parameters.hpp"

namespace armnnDelegate::detail {
namespace {

bool is_resource(const litert::Tensor& tensor) { return tensor.type == litert::Type::resource; }

bool has_resources(const litert::Context& context) {
  return std::ranges::any_of(std::span(context.tensors, context.tensor_count), is_resource);
}

bool is_call_once(const Operator& op) { return op.builtin == schema::Builtin::CALL_ONCE; }

void ignore_error(litert::Context*, const char*, ...) {}

/// Every subgraph of the interpreter, with the operators that it had before we took any.
std::vector<Subgraph> all_subgraphs(litert::Context& context) {
  std::vector<Subgraph> all;
  for (int index = 0;; ++index) {
    // Only an index past the last tells their number, and LiteRT would report that as an error.
    const auto reporter = std::exchange(context.report_error, &ignore_error);
    litert::Context* acquired = nullptr;
    const litert::Status status = context.acquire_subgraph(&context, index, &acquired);
    context.report_error = reporter;
    if (status != litert::Status::ok) return all;
    const auto release = [&](litert::Context*) { context.release_subgraph(&context, index); };
    const std::unique_ptr<litert::Context, decltype(release)> held(acquired, release);
    all.push_back({acquired, original_operators_of(*acquired)});
  }
}

}  // namespace

bool uses_resources(const litert::Context& context, const Operator& op) {
  const auto is_handle = [&](int index) {
    return index != litert::no_tensor && is_resource(context.tensors[index]);
  };
  return is_call_once(op) || std::ranges::any_of(op.inputs, is_handle) ||
         std::ranges::any_of(op.outputs, is_handle);
}

bool is_initializer(litert::Context& context) {
  if (!has_resources(context)) return false;
  const std::vector<Subgraph> all = all_subgraphs(context);
  const auto place = std::ranges::find(all, &context, &Subgraph::context) - all.begin();
  return std::ranges::any_of(all, [&](const Subgraph& caller) {
    return std::ranges::any_of(caller.operators, [&](const Operator& op) {
      return is_call_once(op) && initializer_of(op) == place;
    });
  });
}

std::optional<Fragment> with_initializers(Subgraph whole) {
  litert::Context& context = *whole.context;
  const auto is_user = [&](const Operator& op) { return uses_resources(context, op); };
  if (std::ranges::none_of(whole.operators, is_user)) return Fragment{std::move(whole)};

  const std::vector<Subgraph> all = all_subgraphs(context);
  Fragment fragment(1);
  for (Operator& op : whole.operators) {
    if (!is_call_once(op)) continue;
    const Subgraph& initializer = all.at(initializer_of(op));
    if (std::ranges::any_of(initializer.operators, is_call_once)) return {};
    const auto found = std::ranges::find(fragment, initializer.context, &Subgraph::context);
    op.called = static_cast<int>(found - fragment.begin());
    if (found == fragment.end()) fragment.push_back(initializer);
  }
  fragment.front() = std::move(whole);
  for (const Subgraph& other : all) {
    const bool is_outside = std::ranges::count(fragment, other.context, &Subgraph::context) == 0;
    if (is_outside && has_resources(*other.context)) return {};
  }
  return fragment;
}

}  // namespace armnnDelegate::detail
