#include <algorithm>
#include <set>
#include <sstream>

#include "cases/families.hpp"
#include "kernels/table.hpp"

namespace junco::test {
namespace {

class Differential : public testing::TestWithParam<Family> {};

TEST_P(Differential, SmallCasesMatchTheReference) {
  for (int i = 0; i < GetParam().small_cases; ++i) {
    ASSERT_TRUE(matches_reference(GetParam().case_at(Size::small, i))) << "case " << i;
  }
}

TEST_P(Differential, LargeCasesRunInParallelAndMatchTheReference) {
  bool is_parallel = false;
  for (int i = 0; i < GetParam().large_cases; ++i) {
    const Case test = GetParam().case_at(Size::large, i);
    ASSERT_TRUE(matches_reference(test)) << "case " << i;
    is_parallel = is_parallel || outline_of(test, {.threads = 4}).threads > 1;
  }
  EXPECT_TRUE(is_parallel);
}

INSTANTIATE_TEST_SUITE_P(Cpu, Differential, testing::ValuesIn(families),
                         testing::PrintToStringParamName());

TEST(KernelTable, NamesTellKernelsApart) {
  std::set<std::string> names;
  for (const kernels::Entry& entry : kernels::kernel_table()) {
    EXPECT_TRUE(names.insert(name_of(entry)).second) << name_of(entry);
  }
}

TEST(KernelTable, NamesFollowFromDescriptors) {
  const auto name = [](const char* family, DType dtype, const kernels::Variant& variant) {
    return name_of(kernels::Entry{{family, dtype, kernels::Isa::avx2, 8, 1, nullptr}, variant});
  };
  EXPECT_EQ(name("gemm", DType::u8, kernels::GemmDescriptor{6, 16, 8, 4}),
            "gemm.6x16c4.uint8.avx2");
  EXPECT_EQ(name("depthwise", DType::f32, kernels::DepthwiseDescriptor{3, 1, 2}),
            "depthwise.3x3s1p2.float32.avx2");
  EXPECT_EQ(name("winograd_input", DType::f32, kernels::WinogradDescriptor{1, 5, 1, 11, true}),
            "winograd_input.1x5_1x11.float32.avx2");
}

TEST(KernelTable, EveryKernelIsInSomeCase) {
  const std::vector<std::string> isas = tested_isas();
  std::set<std::string> unused;
  for (const kernels::Entry& entry : kernels::kernel_table()) {
    if (entry.family == std::string_view("peak")) continue;  // these only measure the machine
    if (std::ranges::count(isas, name_of(entry.isa)) > 0) unused.insert(name_of(entry));
  }
  ASSERT_FALSE(unused.empty());

  const auto strike_off = [&](const Case& test, const std::string& isa, int threads) {
    for (const Outline::Step& step : outline_of(test, {.threads = threads, .isa = isa}).steps) {
      std::istringstream names(step.kernel);
      for (std::string name; names >> name;) unused.erase(name);
    }
  };
  for (const Size size : {Size::small, Size::large}) {
    for (const Family& family : families) {
      for (int i = 0; i < family.count(size) && !unused.empty(); ++i) {
        const Case test = family.case_at(size, i);
        for (const std::string& isa : isas) strike_off(test, isa, size == Size::small ? 1 : 4);
      }
    }
  }
  EXPECT_THAT(unused, testing::IsEmpty());
}

}  // namespace
}  // namespace junco::test
