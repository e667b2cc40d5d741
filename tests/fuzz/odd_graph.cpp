#include "fuzz/odd_graph.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "cases/choices.hpp"
#include "cases/families.hpp"
#include "core/dtype.hpp"
#include "fuzz/fuzzer.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/fields.hpp"

namespace junco::test {
namespace {

/// Takes a byte for each choice, and zeros when there are none left.
class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  bool are_left() const { return !bytes_.empty(); }
  /// In `[0, count)`.
  std::size_t below(std::size_t count) {
    if (bytes_.empty()) return 0;
    return std::exchange(bytes_, bytes_.subspan(1))[0] % count;
  }
  bool one_in(std::size_t count) { return below(count) == count - 1; }
  template <class T>
  T of(std::initializer_list<T> all) {
    return all.begin()[below(all.size())];
  }

  std::int64_t odd_integer() { return odd_integers[below(std::size(odd_integers))]; }
  std::int64_t integer() { return one_in(4) ? odd_integer() : of({1, 0, 2, -1, 3, 1, -2, 5}); }
  std::int64_t extent() { return of({2, 1, 3, 4, 1, 0, 5, 8, 15, 17, 33, 65}); }

  float real() {
    using Limits = std::numeric_limits<float>;
    if (!one_in(6)) return of({1.F, 0.F, 0.5F, -1.F, 2.F, 6.F, 1.F / 255, -0.F});
    return of({Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::max(),
               Limits::min(), Limits::denorm_min(), 1e9F, -1e-9F});
  }

  DType dtype() {
    if (one_in(2)) return static_cast<DType>(below(static_cast<int>(DType::boolean) + 1));
    return of({DType::f32, DType::i8, DType::u8, DType::i64});
  }

  Encoding encoding() {
    const DType stored = dtype();
    if (!is_integer(stored) || size_of(stored) > 4 || one_in(3)) return {stored};
    const float scale = of({0.05F, 1.F, 0.5F, 1.F / 256, 3e-5F, 1e-30F, 1e30F, 300.F});
    const IntegerRange range = range_of(size_of(stored) > 2 ? DType::u8 : stored);
    return {stored,
            {scale, static_cast<std::int32_t>(of<std::int64_t>({0, 3, range.min, range.max}))}};
  }

  Shape shape() {
    Shape made;
    for (int rank = of({2, 1, 4, 3, 0, 5, 8}); rank > 0; --rank) {
      made.push_back(made.elements() > 100 || made.rank() > 4 ? 1 : extent());
    }
    return made;
  }

 private:
  std::span<const std::uint8_t> bytes_;
};

template <class T>
void change(T& field, Choices& choices) {
  if constexpr (ops::HasFields<T>) {
    std::apply(
        [&](auto&... inner) { ((choices.one_in(4) ? change(inner, choices) : void()), ...); },
        field.fields());
  } else if constexpr (std::is_same_v<T, Ints>) {
    if (field.empty() || choices.one_in(8)) {
      field.resize(choices.of({2, 2, 1, 1, 3, 4, 0, 8}));
      std::ranges::generate(field, [&] { return choices.integer(); });
    } else {
      field[choices.below(field.size())] = choices.integer();
    }
  } else if constexpr (std::is_same_v<T, bool>) {
    field = !field;
  } else if constexpr (std::is_same_v<T, float>) {
    field = choices.real();
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    field = choices.integer();
  } else if constexpr (std::is_same_v<T, DType>) {
    field = choices.dtype();
  } else if constexpr (std::is_enum_v<T>) {
    field = static_cast<T>(choices.below(names_of(field).size()));
  } else if constexpr (std::is_assignable_v<T&, Encoding>) {
    field = choices.encoding();
  }
}

/// Where a struct's integers are.
template <class T>
void find_integers(T& field, std::vector<std::int64_t*>& found) {
  if constexpr (ops::HasFields<T>) {
    std::apply([&](auto&... inner) { (find_integers(inner, found), ...); }, field.fields());
  } else if constexpr (std::is_same_v<T, Ints>) {
    for (std::int64_t& entry : field) found.push_back(&entry);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    found.push_back(&field);
  }
}

/// In any of its fields, or else in just an integer or two, which more often leaves it valid.
Op changed(const Op& op, Choices& choices) {
  return ops::visit_op(op, [&](auto attributes) {
    std::vector<std::int64_t*> integers;
    find_integers(attributes, integers);
    if (integers.size() < 2 || choices.one_in(2)) {
      change(attributes, choices);
    } else {
      const std::int64_t odd = choices.odd_integer();
      for (int left = choices.of({1, 1, 2, 3}); left > 0; --left)
        *integers[choices.below(integers.size())] = odd;
    }
    return Op(attributes);
  });
}

class Maker {
 public:
  explicit Maker(std::span<const std::uint8_t> bytes) : choices_(bytes) {
    random_.seed(choices_.below(256) * 256 + choices_.below(256));
  }

  Case make() && {
    if (!choices_.one_in(3)) copy_changed(families[choices_.below(std::size(families))]);
    // Few, since one node that a run refuses hides all the others.
    const std::size_t nodes =
        std::max<std::size_t>(made_.graph.nodes.size() + choices_.of({0, 0, 1, 1, 2, 4}), 1);
    while (made_.graph.nodes.size() < nodes && choices_.are_left()) {
      const Case before = made_;
      if (!succeeds([&] { add_any(); })) made_ = before;
    }
    for (const ir::Port& input : made_.graph.inputs) {
      Shape& declared = made_.graph.values[input.value].type.shape;
      if (declared.rank() > 0 && choices_.one_in(8)) {
        declared[static_cast<int>(choices_.below(declared.rank()))] = Shape::unknown;
      }
    }
    const std::vector<int> uses = ir::count_uses(made_.graph);
    for (const ir::Node& node : made_.graph.nodes) {
      for (const ir::ValueId id : node.outputs) {
        if (uses[id] == 0 || choices_.one_in(4)) made_.output(id);
      }
    }
    return std::move(made_);
  }

 private:
  ir::ValueId add_tensor(const Tensor& tensor, bool is_constant) {
    return is_constant ? made_.graph.add_constant(tensor) : made_.input(tensor);
  }

  /// One extent is replaced wherever it occurs, which mostly leaves the case valid.
  void copy_changed(const Family& family) {
    const Case source = family.make(random_, Size::small);
    const std::int64_t from = source.inputs.empty() ? 0 : extent_of(source.inputs[0].shape());
    const std::int64_t to = choices_.one_in(2) ? choices_.extent() : from;
    const auto resized = [&](const Tensor& tensor) {
      TensorType type = tensor.type();
      for (int axis = 0; axis < type.shape.rank(); ++axis) {
        if (type.shape[axis] == from && !type.quantization.axis()) type.shape[axis] = to;
      }
      const bool stays = type == tensor.type() || type.shape.elements() > most_elements;
      return stays ? tensor.clone() : random_tensor(random_, type);
    };
    std::map<ir::ValueId, ir::ValueId> twins = {{ir::no_value, ir::no_value}};
    for (std::size_t i = 0; i < source.inputs.size(); ++i) {
      twins[source.graph.inputs[i].value] =
          add_tensor(resized(source.inputs[i]), choices_.one_in(12));
    }
    for (const ir::Node& node : source.graph.nodes) {
      std::vector<ir::ValueId> operands;
      for (const ir::ValueId id : node.inputs) {
        if (const Tensor* constant = source.graph.constant(id); constant && !twins.contains(id)) {
          twins[id] = add_tensor(resized(*constant), !choices_.one_in(8));
        }
        operands.push_back(twins.at(id));
      }
      const auto adds = [&](const Op& op) { return succeeds([&] { made_.add(op, operands); }); };
      const bool is_odd = source.graph.nodes.size() == 1 || choices_.one_in(2);
      bool is_added = false;
      for (int tries = 0; is_odd && !is_added && tries < 4; ++tries)
        is_added = adds(changed(node.op, choices_));
      if (!is_added && !adds(node.op)) return;
      const std::vector<ir::ValueId>& results = made_.graph.nodes.back().outputs;
      if (results.size() < node.outputs.size()) return;
      for (std::size_t i = 0; i < node.outputs.size(); ++i) twins[node.outputs[i]] = results[i];
    }
  }

  std::int64_t extent_of(const Shape& shape) {
    return shape.rank() == 0 ? 0 : shape[static_cast<int>(choices_.below(shape.rank()))];
  }

  Tensor any_list() {
    Tensor list(TensorType{choices_.of({DType::i64, DType::i32}), {choices_.of({1, 2, 3, 4, 0})}});
    ops::generate(list, [&](std::int64_t) { return choices_.integer(); });
    return list;
  }

  /// Like the operand before it, or not.
  ir::ValueId any_operand(std::span<const ir::ValueId> before) {
    const std::size_t known = made_.graph.values.size();
    if (known > 0 && !choices_.one_in(3)) {
      return static_cast<ir::ValueId>(known - 1 - choices_.below(known) / 2);
    }
    if (!before.empty() && choices_.one_in(3)) return add_tensor(any_list(), !choices_.one_in(8));
    const bool is_alike = !before.empty() && !choices_.one_in(4);
    const Encoding encoding =
        is_alike ? made_.graph.type(before.back()).encoding() : choices_.encoding();
    return add_tensor(pick_wild_tensor(random_, encoding, choices_.shape(), 2), choices_.one_in(2));
  }

  void add_any() {
    static const auto all = []<class... Ts>(TypeList<Ts...>) {
      return std::vector<Op>{Ts{}...};
    }(Operators{});
    const Op op = changed(all[choices_.below(all.size())], choices_);
    std::vector<ir::ValueId> operands;
    while (operands.size() < 2) {
      operands.push_back(any_operand(operands));
      if (!choices_.one_in(4) && succeeds([&] { made_.add(op, operands); })) return;
    }
    operands.push_back(any_operand(operands));
    made_.add(op, operands);
  }

  static constexpr std::int64_t most_elements = 1 << 15;

  Choices choices_;
  Random random_;
  Case made_;
};

}  // namespace

Case odd_graph(std::span<const std::uint8_t> bytes) { return Maker(bytes).make(); }

}  // namespace junco::test
