#include <numeric>

#include <armnn/Conversion.hpp>
#include <armnn/Numpy.hpp>
#include <armnn/utility/StringUtils.hpp>
#include <armnn/utility/TransformIterator.hpp>
#include <armnnOnnxParser/Version.hpp>
#include <armnnTfLiteParser/Version.hpp>
#include <armnnUtils/Filesystem.hpp>
#include <armnnUtils/FloatingPointComparison.hpp>
#include <armnnUtils/FloatingPointConverter.hpp>
#include <armnnUtils/TensorUtils.hpp>
#include <unistd.h>
#if __has_include(<mapbox/variant.hpp>)
#include <armnnUtils/TensorIOUtils.hpp>
#endif

#include "expectations.hpp"

namespace armnn::test {
namespace {

using testing::ElementsAre;

TEST(Strings, AreCutTrimmedAndJoined) {
  using namespace stringUtils;
  EXPECT_THAT(StringTokenizer("a,,b;c\nd,", ",;"), ElementsAre("a", "b", "c", "d"));
  EXPECT_THAT(StringTokenizer(",a,,b,\n\nc", ",", false), ElementsAre("", "a", "", "b", "c"));
  EXPECT_EQ(StringTrimCopy("\t a b \n"), "a b");
  EXPECT_EQ(StringTrimCopy("xx", "x"), "");
  EXPECT_EQ(StringConcat({"a", "b"}, "-"), "a-b-");
  std::string text = "banana";
  StringReplaceAll(text, "a", "aa");
  EXPECT_EQ(text, "baanaanaa");
  EXPECT_TRUE(StringToBool("TRUE") && StringToBool("1"));
  EXPECT_FALSE(StringToBool("False") || StringToBool("0") || StringToBool("yes", false));
  EXPECT_THROW(StringToBool("yes"), InvalidArgumentException);
}

TEST(SmallHelpers, GiveTheirValues) {
  const std::vector<int> numbers = {1, 2, 3};
  const auto squares = MakeTransformIterator(numbers.begin(), [](int x) { return x * x; });
  EXPECT_EQ(std::accumulate(squares, squares + 3, 0), 14);
  EXPECT_EQ(squares[2], 9);
  EXPECT_EQ(Combine(MemorySource::Malloc, MemorySource::DmaBuf, MemorySource::Gralloc), 11U);
  EXPECT_FALSE(CheckFlag(11, MemorySource::DmaBufProtected));
  static_assert(StrEqual("abc", "abc") && !StrEqual("ab", "abc") && !StrEqual("abcd", "abc"));
  EXPECT_TRUE(armnnUtils::within_percentage_tolerance(-200, -201.5));
  EXPECT_FALSE(armnnUtils::within_percentage_tolerance(-200, -203));
  EXPECT_TRUE(armnnUtils::CompatibleTypes<std::int8_t>(DataType::QSymmS8));
  EXPECT_FALSE(armnnUtils::CompatibleTypes<std::int8_t>(DataType::QAsymmU8));
  expect_error<InvalidArgumentException>([&] { ARMNN_THROW_INVALIDARG_IF_FALSE(numbers.empty()); },
                                         "numbers.empty()");
}

TEST(SmallHelpers, ReadOptionsAndLstmParameters) {
  using Var = BackendOptions::Var;
  EXPECT_TRUE(ParseBooleanBackendOption(Var(true), false));
  EXPECT_FALSE(ParseBooleanBackendOption(Var(1), false));
  EXPECT_EQ(ParseIntBackendOption(Var(3), 7), 3);
  EXPECT_EQ(ParseIntBackendOption(Var(3U), 7), 7);
  EXPECT_EQ(ParseStringBackendOption(Var("a"), "b"), "a");
  EXPECT_EQ(ParseStringBackendOption(Var(false), "b"), "b");

  const TensorInfo info = float_info({4});
  LstmInputParamsInfo parameters;
  parameters.m_CellBias = &info;
  EXPECT_EQ(&parameters.GetCellBias(), &info);
  expect_error<InvalidArgumentException>([] { QuantizedLstmInputParams().GetCellBias(); },
                                         "m_CellBias is not set");
}

TEST(TensorUtils, ChangeShapes) {
  using namespace armnnUtils;
  EXPECT_EQ(GetTensorShape(1, 2, 3, 4, DataLayout::NHWC), TensorShape({1, 3, 4, 2}));
  EXPECT_EQ(GetTensorInfo(1, 2, 3, 4, 5, DataLayout::NCDHW, DataType::Float32),
            float_info({1, 2, 3, 4, 5}));
  EXPECT_THROW(GetTensorShape(1, 2, 3, 4, DataLayout::NDHWC), InvalidArgumentException);
  const TensorShape shape = {1, 5, 1, 7};
  EXPECT_EQ(ReduceDims(shape, 2), TensorShape({5, 1, 7}));
  EXPECT_EQ(ExpandDims(shape, -1), TensorShape({1, 5, 1, 7, 1}));
  EXPECT_THROW(ExpandDims(shape, 5), InvalidArgumentException);
  EXPECT_EQ(ExpandDimsToRank({5, 7}, 4), TensorShape({1, 1, 5, 7}));
  EXPECT_THAT(SqueezeDims(shape), ElementsAre(5, 7));
  EXPECT_EQ(GetNumElementsAfter(shape, 0), 35U);
  EXPECT_THROW(GetNumElementsBetween(shape, 1, 5), InvalidArgumentException);
}

TEST(TensorUtils, ConvertElements) {
  const TensorInfo by_row({2, 2}, DataType::QSymmS8, std::vector{0.5F, 3.0F}, 0);
  const auto reals = armnnUtils::ToFloatArray(std::vector<std::uint8_t>{1, 254, 3, 4}, by_row);
  EXPECT_THAT(std::vector(reals.get(), reals.get() + 4), ElementsAre(0.5, -1, 9, 12));
  EXPECT_THROW(armnnUtils::ToFloatArray(std::vector<std::int8_t>(5), by_row),
               InvalidArgumentException);

  using Converter = armnnUtils::FloatingPointConverter;
  float wide[2] = {-2, 2049};
  std::uint16_t narrow[2] = {};
  Converter::ConvertFloat32To16(wide, 2, narrow);
  EXPECT_THAT(narrow, ElementsAre(0xc000, 0x6800));
  Converter::ConvertFloat16To32(narrow, 2, wide);
  Converter::ConvertFloat32ToBFloat16(wide, 2, narrow);
  EXPECT_THAT(narrow, ElementsAre(0xc000, 0x4500));
  Converter::ConvertBFloat16ToFloat32(narrow, 2, wide);
  EXPECT_THAT(wide, ElementsAre(-2, 2048));
}

#if __has_include(<mapbox/variant.hpp>)
TEST(Containers, AreBoundAndRun) {
  const TensorInfo info = float_info({2});
  const Loaded loaded(*network_around(ADD(Floor), {info}, {info}), "CpuAcc");
  const std::vector<armnnUtils::TContainer> in = {std::vector{1.5F, -1.5F}};
  std::vector<armnnUtils::TContainer> out = {std::vector<float>(2)};
  loaded.runtime->EnqueueWorkload(loaded.id, armnnUtils::MakeInputTensors({{0, info}}, in),
                                  armnnUtils::MakeOutputTensors({{0, info}}, out));
  EXPECT_THAT(out[0].get<std::vector<float>>(), ElementsAre(1, -2));
  expect_error<Exception>(
      [&] {
        armnnUtils::MakeInputTensors({{4, float_info({3})}}, in);
      },
      "binding 4");
  EXPECT_THROW(armnnUtils::MakeOutputTensors({}, out), Exception);
}
#endif

struct UtilityFiles : testing::Test {
  ~UtilityFiles() override { armnnUtils::Filesystem::RemoveDirectoryAndContents(folder); }

  std::string contents() const { return armnnUtils::Filesystem::ReadFileContentsIntoString(path); }

  std::vector<std::int16_t> read_array() {
    std::ifstream file(path, std::ios::binary);
    armnnNumpy::HeaderInfo info;
    armnnNumpy::CreateHeaderInfo(file, info);
    armnnNumpy::CreateHeader(file, info, header);
    std::vector<std::int16_t> elements(armnnNumpy::getNumElements(header));
    armnnNumpy::ReadData(file, elements.data(), static_cast<unsigned int>(elements.size()));
    return elements;
  }

  std::string name = "/junco-utilities-" + std::to_string(getpid());
  std::string folder = armnnUtils::Filesystem::CreateDirectory(name);
  std::string path = folder + "file";
  armnnNumpy::Header header;
};

TEST_F(UtilityFiles, AFolderIsMadeEmpty) {
  std::ofstream(path) << "old";
  EXPECT_EQ(contents(), "old");
  EXPECT_EQ(armnnUtils::Filesystem::CreateDirectory(name), folder);
  EXPECT_THROW(contents(), RuntimeException);
}

TEST_F(UtilityFiles, ArraysAreWrittenAndRead) {
  const std::int16_t elements[] = {1, -2, 3};
  armnnNumpy::WriteToNumpyFile(path, elements, 3, DataType::QSymmS16, {3, 1});
  EXPECT_THAT(read_array(), ElementsAre(1, -2, 3));
  EXPECT_EQ(header.m_HeaderString, "{'descr':'<i2','fortran_order':False,'shape':(3,1,),}");
  EXPECT_EQ(armnnNumpy::getArmNNDataType(header.m_DescrString), DataType::QSymmS16);
  EXPECT_TRUE(armnnNumpy::compareCTypes<std::int16_t>(header.m_DescrString));
  EXPECT_FALSE(armnnNumpy::compareCTypes<float>(header.m_DescrString));
  EXPECT_THROW(armnnNumpy::getArmNNDataType("'<f8'"), InvalidArgumentException);
  EXPECT_THROW(armnnNumpy::getArmNNDataType("'>f4'"), InvalidArgumentException);

  const std::string whole = contents();
  ASSERT_EQ(whole.size(), 128 + sizeof elements);
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    std::ofstream(path) << whole.substr(0, size);
    EXPECT_THROW(read_array(), ParseException) << size;
  }
  for (const char* part : {"NUMPY", "descr", "3,", ")"}) {
    std::ofstream(path) << std::string(whole).replace(whole.find(part), 1, "?");
    EXPECT_THROW(read_array(), ParseException) << part;
  }
}

TEST_F(UtilityFiles, TunedParametersKeepTheirFile) {
  using Tuned = IGpuAccTunedParameters;
  const auto tuned = Tuned::Create(Tuned::Mode::UpdateTunedParameters, Tuned::TuningLevel::Rapid);
  EXPECT_THROW(tuned->Load(path.c_str()), RuntimeException);
  std::ofstream(path) << "kernel;4;4;1\n";
  tuned->Load(path.c_str());
  tuned->Save(path.c_str());
  EXPECT_EQ(contents(), "kernel;4;4;1\n");
  EXPECT_THROW(tuned->Save(folder.c_str()), RuntimeException);
}

TEST(StridedSliceDescriptor, ResolvesItsBounds) {
  const TensorShape shape({5, 5, 5, 5});
  StridedSliceDescriptor slice({-2, 9, 1, 2}, {9, -9, 3, 0}, {1, -1, -1, 1});
  slice.m_BeginMask = slice.m_EndMask = 4;
  slice.m_ShrinkAxisMask = 8;
  std::vector<int> bounds;
  for (unsigned int axis = 0; axis < 4; ++axis) {
    bounds.push_back(slice.GetStartForAxis(shape, axis));
    bounds.push_back(slice.GetStopForAxis(shape, axis, bounds.back()));
  }
  EXPECT_THAT(bounds, ElementsAre(3, 5, 4, -1, 4, -1, 2, 3));
  EXPECT_THROW(StridedSliceDescriptor().GetStartForAxis(shape, 0), InvalidArgumentException);
}

TEST(BatchMatMulDescriptor, FindsItsMatrices) {
  using Product = BatchMatMulDescriptor;
  const TensorShape shape({2, 3, 4, 5});
  EXPECT_EQ(Product::GetAxesToMul(DataLayout::NCHW, shape), std::pair(2U, 3U));
  EXPECT_THAT(Product::GetAxesNotMul(DataLayout::NHWC, shape), ElementsAre(0, 3));
  EXPECT_TRUE(Product::GetPermuteVec(DataLayout::NHWC, shape).IsEqual({0, 2, 1, 3}));
  EXPECT_THROW(Product::GetAxesToMul(DataLayout::NHWC, {2, 3}), InvalidArgumentException);
}

TEST(Capabilities, AreFoundByNameTypeAndValue) {
  using Capability = BackendOptions::BackendOption;
  EXPECT_TRUE(HasMatchingCapability(Capability("NonConstWeights", true), Compute::CpuAcc));
  EXPECT_FALSE(HasMatchingCapability(Capability("NonConstWeights", 1), Compute::CpuAcc));
  EXPECT_TRUE(HasCapability("ProtectedContentAllocation", Compute::CpuRef));
  EXPECT_FALSE(GetCapability("ProtectedContentAllocation", "CpuRef").value().GetValue().AsBool());
  EXPECT_FALSE(HasCapability("NonConstWeights", "Absent"));
  const BackendCapabilities own("Own", {{"Lanes", 4}});
  EXPECT_TRUE(HasCapability(Capability("Lanes", 4), own));
  EXPECT_FALSE(HasCapability(Capability("Lanes", 5), own));
}

}  // namespace
}  // namespace armnn::test
