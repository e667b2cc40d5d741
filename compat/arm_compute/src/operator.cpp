#include "arm_compute/detail/operator.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "arm_compute/src/program.hpp"

namespace arm_compute::detail {

/// A pack tensor's description, with what only `configure` decides.
class SlotInfo : public ITensorInfo {
 public:
  explicit SlotInfo(const ITensorInfo& configured) { describe_as(configured); }

  /// Allocates nothing.
  void follow(const ITensorInfo& given, const ITensorInfo& configured) {
    describe_as(given);
    whole_.padding = {};  // the strides tell all, so packs that differ in it share a model
    whole_.is_constant = configured.are_values_constant();
    if (whole_.quantization.empty()) whole_.quantization = configured.quantization_info();
  }
};

/// Stands in a recipe for whichever tensor the current pack has in a slot.
class StandIn : public ITensor {
 public:
  StandIn(int id, const ITensorInfo& info)
      : slot(id), callers_info(&info), configured(info), info_(info) {}

  ITensorInfo* info() const override { return &info_; }
  ITensorInfo* info() override { return &info_; }
  uint8_t* buffer() const override { return given != nullptr ? given->buffer() : nullptr; }
  size_t capacity() const override { return given != nullptr ? given->capacity() : 0; }

  void point_at(const ITensor* tensor) {
    given = tensor;
    if (tensor != nullptr && tensor->info() != nullptr && !is_empty(*tensor->info())) {
      info_.follow(*tensor->info(), configured);
    }
  }

  int slot;
  const ITensorInfo* callers_info;  ///< valid only during `configure`
  TensorInfo configured;
  const ITensor* given = nullptr;
  /// Where the elements were when the program copied them, as constant weights.
  const uint8_t* copied_from = nullptr;

 private:
  mutable SlotInfo info_;
};

namespace {

std::string name_of_slot(int slot) {
  return slot < ACL_DST ? fmt::format("ACL_SRC_{}", slot)
                        : fmt::format("ACL_DST_{}", slot - ACL_DST);
}

const ITensor* pack_tensor_for(const ITensor* tensor) {
  const auto& stand_in = static_cast<const StandIn&>(*tensor);
  if (stand_in.given == nullptr) {
    throw BadInput(fmt::format("the pack has no {}tensor in {}",
                               stand_in.slot >= ACL_DST ? "writable " : "",
                               name_of_slot(stand_in.slot)));
  }
  return stand_in.given;
}

}  // namespace

class Slots : public std::list<StandIn> {
 public:
  StandIn* find(int slot) {
    const auto found = std::ranges::find(*this, slot, &StandIn::slot);
    return found != end() ? &*found : nullptr;
  }

  void point_at(ITensorPack& pack) {
    for (StandIn& stand_in : *this) stand_in.point_at(tensor_in(pack, stand_in));
  }

 private:
  const ITensor* tensor_in(ITensorPack& pack, const StandIn& stand_in) {
    if (stand_in.slot < ACL_DST) return pack.get_const_tensor(stand_in.slot);
    if (pack.get_const_tensor(stand_in.slot) != nullptr) return pack.get_tensor(stand_in.slot);
    const bool is_in_place = stand_in.callers_info == find(ACL_SRC)->callers_info;
    return is_in_place ? pack.get_tensor(ACL_SRC_DST) : nullptr;
  }
};

Operand in_slot(Slots& slots, int slot, const ITensorInfo* info) {
  if (info == nullptr) return {};
  const StandIn* known = slots.find(slot);
  return known != nullptr ? known : &slots.emplace_back(slot, *info);
}

Status validate_operator(Target target, const char* name, const OperatorRecipe& recipe) {
  Slots slots;
  return validate(target, name, [&](Builder& builder) { recipe(builder, slots); });
}

/// The mutex guards all of it. A run holds that only while it readies a runner of its own.
struct Operator::Configured {
  Configured(Target target, const char* name, OperatorRecipe recipe)
      : program(target, name, "configure",
                [this, follow = std::move(recipe)](Builder& builder) { follow(builder, slots); }) {}

  /// Constant weights are read once. But a pack that brings others in their place means those.
  void take(ITensorPack& pack) {
    slots.point_at(pack);
    for (const StandIn& stand_in : slots) {
      const bool has_moved = stand_in.buffer() != nullptr && stand_in.copied_from != nullptr &&
                             stand_in.ptr_to_element({}) != stand_in.copied_from;
      if (has_moved) program.watch(&stand_in);
    }
  }

  /// Passes it on when the program has copied a stand-in's weights.
  void note_copies() {
    for (StandIn& stand_in : slots) {
      if (stand_in.is_used() || stand_in.copied_from != nullptr) continue;
      if (stand_in.buffer() == nullptr) continue;
      stand_in.copied_from = stand_in.ptr_to_element({});
      stand_in.given->mark_as_unused();
    }
  }

  std::mutex mutex;
  Slots slots;
  Program program;
  std::list<Runner> idle;
};

Operator::Operator() = default;
Operator::Operator(Operator&&) noexcept = default;
Operator& Operator::operator=(Operator&&) noexcept = default;
Operator::~Operator() = default;

void Operator::bind(Target target, const char* name, OperatorRecipe recipe) {
  configured_.reset();
  configured_ = std::make_unique<Configured>(target, name, std::move(recipe));
  configured_->program.fill_in_outputs();
  for (StandIn& stand_in : configured_->slots) {
    if (!is_empty(stand_in.configured) || is_empty(*stand_in.info())) continue;
    stand_in.configured = *stand_in.info();
    fill_in(const_cast<ITensorInfo&>(*stand_in.callers_info), stand_in.configured);  // an `Out`
  }
}

Operator::Configured& Operator::configured() {
  if (!configured_) throw std::runtime_error("an operator is used before configure has succeeded");
  return *configured_;
}

void Operator::prepare(ITensorPack& constants) {
  Configured& state = configured();
  const std::scoped_lock lock(state.mutex);
  state.take(constants);
  state.program.prepare();
  state.note_copies();
}

void Operator::update_quantization_parameters(ITensorPack& tensors) {
  Configured& state = configured();
  const std::scoped_lock lock(state.mutex);
  state.take(tensors);
  state.program.update_quantization();
}

void Operator::run(ITensorPack& tensors) {
  Configured& state = configured();
  std::unique_lock lock(state.mutex);
  state.take(tensors);
  state.program.refresh();
  state.note_copies();

  if (state.idle.empty()) state.idle.emplace_back();
  std::list<Runner> own;  // moving a node between lists allocates nothing
  own.splice(own.end(), state.idle, state.idle.begin());
  try {
    state.program.ready(own.front());
    state.program.redirect(own.front(), pack_tensor_for);
    lock.unlock();
    own.front().run();
  } catch (const std::runtime_error& error) {
    if (!lock) lock.lock();
    state.program.explain("run", error);
  }
  lock.lock();
  state.idle.splice(state.idle.begin(), own);
}

experimental::MemoryRequirements Operator::workspace() const {
  experimental::MemoryRequirements slots(16);
  for (int i = 0; i < std::ssize(slots); ++i) slots[i].slot = ACL_INT_VEC + i;
  return slots;
}

}  // namespace arm_compute::detail
