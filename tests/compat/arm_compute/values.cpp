#include "compat/arm_compute/values.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <random>

namespace {
std::atomic<int> allocation_count = 0;
}

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++allocation_count;
  return std::malloc(bytes + 1);
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace arm_compute {
namespace {

template <class T>
std::ostream& print(std::ostream& stream, const Dimensions<T>& numbers) {
  for (size_t i = 0; i < numbers.num_dimensions(); ++i) stream << (i > 0 ? "," : "") << numbers[i];
  return stream;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const TensorShape& shape) {
  return print(stream, shape);
}
std::ostream& operator<<(std::ostream& stream, const Coordinates& position) {
  return print(stream, position);
}

namespace test {
namespace {

/// Calls `body` with a value of the type that stores the elements.
template <class Body>
auto with_storage(DataType type, const Body& body) {
  switch (type) {
    case DataType::U8:  // NOLINT(bugprone-branch-clone): the types differ
    case DataType::QASYMM8: return body(uint8_t());
    case DataType::S8:
    case DataType::QSYMM8:
    case DataType::QASYMM8_SIGNED:
    case DataType::QSYMM8_PER_CHANNEL: return body(int8_t());
    case DataType::U16:
    case DataType::QASYMM16: return body(uint16_t());
    case DataType::S16:
    case DataType::QSYMM16: return body(int16_t());
    case DataType::U32: return body(uint32_t());
    case DataType::S32: return body(int32_t());
    case DataType::U64: return body(uint64_t());
    case DataType::S64: return body(int64_t());
    case DataType::BFLOAT16: return body(bfloat16());
    case DataType::F16: return body(half());
    default: return body(float());
  }
}

/// The address of each element, and of each of its channels.
std::vector<uint8_t*> addresses_of(const ITensor& tensor) {
  const ITensorInfo& info = *tensor.info();
  const size_t bytes = data_size_from_type(info.data_type());
  const size_t row = info.dimension(0) * info.num_channels();
  std::vector<uint8_t*> addresses;
  for (size_t i = 0; i < info.tensor_shape().total_size(); i += info.dimension(0)) {
    uint8_t* first = tensor.ptr_to_element(index2coords(info.tensor_shape(), static_cast<int>(i)));
    for (size_t j = 0; j < row; ++j) addresses.push_back(first + j * bytes);
  }
  return addresses;
}

void expect_real(const ITensor& tensor, const Coordinates& position, double expected) {
  const ITensorInfo& info = *tensor.info();
  double tolerance =
      (info.data_type() == DataType::F16 ? 2e-3 : 1e-5) * std::max(1.0, std::abs(expected));
  if (is_data_type_quantized(info.data_type())) {
    const auto [scale, offset] = info.quantization_info().uniform();
    const auto [least, most] = range_of(info.data_type());
    expected = std::clamp(expected / scale, least - offset, most - offset) * scale;
    tolerance = 0.501 * std::abs(scale);
  }
  ASSERT_NEAR(real_at(tensor, position), expected, tolerance) << "at " << position;
}

Coordinates position_of(DataLayout layout, const Place& place) {
  const auto [n, c, y, x] = place;
  return layout == DataLayout::NCHW ? Coordinates(x, y, c, n) : Coordinates(c, x, y, n);
}

Place place_of(DataLayout layout, const Coordinates& at) {
  return layout == DataLayout::NCHW ? Place{at[3], at[2], at[1], at[0]}
                                    : Place{at[3], at[0], at[2], at[1]};
}

TensorShape shape_of(DataLayout layout, const Place& extents) {
  const Coordinates ordered = position_of(layout, extents);
  return {ordered[0], ordered[1], ordered[2], ordered[3]};
}

}  // namespace

double load(DataType type, const void* address) {
  return with_storage(type, [&](auto element) {
    std::memcpy(static_cast<void*>(&element), address, sizeof element);
    return static_cast<double>(element);
  });
}

void store(DataType type, void* address, double number) {
  with_storage(type, [&](auto element) {
    element = static_cast<decltype(element)>(number);
    std::memcpy(address, &element, sizeof element);
  });
}

std::pair<double, double> range_of(DataType type) {
  return with_storage(type, [](auto element) {
    using Limits = std::numeric_limits<decltype(element)>;
    return std::pair<double, double>(Limits::lowest(), Limits::max());
  });
}

TensorInfo info_of(const TensorShape& shape, const Type& type) {
  return {shape, 1, type.data_type, type.quantization};
}

Tensor described(const TensorShape& shape, const Type& type) {
  Tensor tensor;
  tensor.allocator()->init(info_of(shape, type));
  return tensor;
}

Tensor filled(const TensorShape& shape, const Values& stored, const Type& type) {
  Tensor tensor = described(shape, type);
  tensor.allocator()->allocate();
  fill(tensor, stored);
  return tensor;
}

Tensor counting(const TensorShape& shape, const Type& type) {
  Values values(shape.total_size());
  std::iota(values.begin(), values.end(), 0);
  return filled(shape, values, type);
}

Tensor scattered(const TensorShape& shape, const Type& type) {
  static std::mt19937 random;
  const double least = range_of(type.data_type).first < 0 ? -128 : 0;
  Values values(shape.total_size());
  for (double& value : values) {
    value = least + static_cast<double>(random() % 256);
    if (is_data_type_float(type.data_type)) value /= 128;
  }
  return filled(shape, values, type);
}

void fill(ITensor& tensor, const Values& stored) {
  const std::vector<uint8_t*> addresses = addresses_of(tensor);
  ASSERT_EQ(addresses.size(), stored.size());
  for (size_t i = 0; i < stored.size(); ++i)
    store(tensor.info()->data_type(), addresses[i], stored[i]);
}

Values stored_values(const ITensor& tensor) {
  Values values;
  for (const uint8_t* address : addresses_of(tensor))
    values.push_back(load(tensor.info()->data_type(), address));
  return values;
}

double real_at(const ITensor& tensor, const Coordinates& position, int channel) {
  const ITensorInfo& info = *tensor.info();
  const double stored = load(info.data_type(), tensor.ptr_to_element(position));
  const std::vector<float>& scales = info.quantization_info().scale();
  if (scales.empty()) return stored;
  return (stored - info.quantization_info().uniform().offset) *
         scales[scales.size() > 1 ? channel : 0];
}

Values run(IFunction& function, Tensor& output) {
  if (output.buffer() == nullptr) output.allocator()->allocate();
  function.run();
  return stored_values(output);
}

void expect_result(IFunction& function, Tensor& output, const TensorShape& shape,
                   const Values& stored) {
  EXPECT_EQ(output.info()->tensor_shape(), shape);
  EXPECT_EQ(run(function, output), stored);
}

void expect_formula(IFunction& function, Tensor& output, const TensorShape& shape,
                    const std::function<double(const Coordinates&)>& formula) {
  ASSERT_EQ(output.info()->tensor_shape(), shape);
  const int count = static_cast<int>(run(function, output).size());
  for (int i = 0; i < count; ++i) {
    const Coordinates position = index2coords(shape, i);
    ASSERT_NO_FATAL_FAILURE(expect_real(output, position, formula(position)));
  }
}

Tensor image(const Place& extents, DataLayout layout, const Type& type) {
  Tensor tensor = scattered(shape_of(layout, extents), type);
  tensor.info()->set_data_layout(layout);
  return tensor;
}

Tensor output_for(const Type& type) {
  Tensor tensor;
  if (!type.quantization.empty())
    tensor.info()->set_quantization_info({0.04F, type.quantization.uniform().offset - 7});
  return tensor;
}

Place extents_of(const ITensor& image) {
  const TensorShape& shape = image.info()->tensor_shape();
  return place_of(image.info()->data_layout(), {shape[0], shape[1], shape[2], shape[3]});
}

bool holds(const ITensor& image, const Place& place) {
  const Place extents = extents_of(image);
  return place.c >= 0 && place.c < extents.c && place.y >= 0 && place.y < extents.y &&
         place.x >= 0 && place.x < extents.x;
}

double pixel(const ITensor& image, const Place& place) {
  if (!holds(image, place)) return 0;
  return real_at(image, position_of(image.info()->data_layout(), place), place.n);
}

void expect_image(IFunction& function, Tensor& output, const Place& extents,
                  const std::function<double(const Place&)>& formula) {
  const DataLayout layout = output.info()->data_layout();
  expect_formula(function, output, shape_of(layout, extents),
                 [&](const Coordinates& position) { return formula(place_of(layout, position)); });
}

void for_types(const std::function<void(const Type&)>& test) {
  for (const Type& type :
       {Type(DataType::F32), Type(DataType::F16), Type(DataType::QASYMM8, {0.01F, 120}),
        Type(DataType::QASYMM8_SIGNED, {0.008F, -5})}) {
    SCOPED_TRACE(string_from_data_type(type.data_type));
    test(type);
  }
}

void for_layouts(const std::function<void(DataLayout)>& test) {
  for (const DataLayout layout : {DataLayout::NCHW, DataLayout::NHWC}) {
    SCOPED_TRACE(string_from_data_layout(layout));
    test(layout);
  }
}

void for_layouts_and_types(const std::function<void(DataLayout, const Type&)>& test) {
  for_layouts([&](DataLayout layout) { for_types([&](const Type& type) { test(layout, type); }); });
}

int allocations() { return allocation_count; }

void expect_refusal(const Status& status, const std::string& part) {
  EXPECT_EQ(status.error_code(), ErrorCode::RUNTIME_ERROR) << part;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, status.error_description());
}

void expect_error(const std::function<void()>& call, const std::string& part) {
  try {
    call();
    ADD_FAILURE() << "nothing was thrown for: " << part;
  } catch (const std::runtime_error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, error.what());
  }
}

}  // namespace test
}  // namespace arm_compute
