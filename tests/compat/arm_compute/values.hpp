#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "arm_compute/runtime/NEON/NEFunctions.h"

// Makes and checks tensors with plain loops, and with none of Junco's operators.

namespace arm_compute {

std::ostream& operator<<(std::ostream& stream, const TensorShape& shape);
std::ostream& operator<<(std::ostream& stream, const Coordinates& position);

namespace test {

/// In the order of a dense tensor's memory.
using Values = std::vector<double>;

struct Type {
  Type(DataType type = DataType::F32, QuantizationInfo scales = {})
      : data_type(type), quantization(std::move(scales)) {}
  DataType data_type;
  QuantizationInfo quantization;
};

double load(DataType type, const void* address);
void store(DataType type, void* address, double number);
/// The least and the greatest stored integer.
std::pair<double, double> range_of(DataType type);

TensorInfo info_of(const TensorShape& shape, const Type& type = {});
/// With no memory yet.
Tensor described(const TensorShape& shape, const Type& type = {});
Tensor filled(const TensorShape& shape, const Values& stored, const Type& type = {});
/// Holds 0, 1, 2 and so on.
Tensor counting(const TensorShape& shape, const Type& type = {});
/// Floats are from -1 to 1, and integers take any value of 8 bits. Each call gives other numbers.
Tensor scattered(const TensorShape& shape, const Type& type = {});

void fill(ITensor& tensor, const Values& stored);
Values stored_values(const ITensor& tensor);
/// What an element means. Several scales are indexed by `channel`.
double real_at(const ITensor& tensor, const Coordinates& position, int channel = 0);

/// Allocates the output unless it has memory, runs, and returns what the output stores.
Values run(IFunction& function, Tensor& output);
void expect_result(IFunction& function, Tensor& output, const TensorShape& shape,
                   const Values& stored);
/// Each element must mean what `formula` gives, to the precision of its type.
void expect_formula(IFunction& function, Tensor& output, const TensorShape& shape,
                    const std::function<double(const Coordinates&)>& formula);

/// A place in an image, or an image's extents, whatever the layout.
struct Place {
  int n, c, y, x;
};

Tensor image(const Place& extents, DataLayout layout, const Type& type = {});
/// An empty output, but for the quantization that `type` may have.
Tensor output_for(const Type& type);
Place extents_of(const ITensor& image);
bool holds(const ITensor& image, const Place& place);
/// The real value, which is 0 outside. Several scales are indexed by `n`.
double pixel(const ITensor& image, const Place& place);
void expect_image(IFunction& function, Tensor& output, const Place& extents,
                  const std::function<double(const Place&)>& formula);

/// Calls `test` for both layouts, each with F32, F16 and both 8-bit quantized types.
void for_layouts_and_types(const std::function<void(DataLayout, const Type&)>& test);
void for_types(const std::function<void(const Type&)>& test);
void for_layouts(const std::function<void(DataLayout)>& test);

/// How often the program has called `new`.
int allocations();

/// The status is an error, or the call throws std::runtime_error, with a message that holds `part`.
void expect_refusal(const Status& status, const std::string& part);
void expect_error(const std::function<void()>& call, const std::string& part);

}  // namespace test
}  // namespace arm_compute
