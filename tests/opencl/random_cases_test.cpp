#include <cstdlib>
#include <set>

#include "cases/families.hpp"
#include "opencl/on_device.hpp"

namespace junco::test {
namespace {

/// The device takes every case of these.
const std::set<std::string_view> whole_families = {
    "arg_extreme", "long_axis", "integer_multiply", "scatter_elements",
    "scatter_nd",  "slice",     "strided_slice"};
/// And none of these.
const std::set<std::string_view> host_families = {"dft", "grid_sample", "plain_recurrent",
                                                  "recurrent", "top_k"};

/// Few by default, since each new kind of kernel takes PoCL a second to compile.
int most_cases() {
  const char* limit = std::getenv("JUNCO_TEST_CASES");
  return limit != nullptr ? std::stoi(limit) : 6;
}

std::vector<Family> device_families() {
  std::vector<Family> all(std::begin(families), std::end(families));
  std::erase_if(all, [](const Family& family) { return host_families.contains(family.name); });
  return all;
}

class RandomCases : public testing::TestWithParam<Family> {
 protected:
  static void expect_matches(Size size, int count) {
    const Family& family = GetParam();
    const Options options{.backends = {"opencl"}, .strict = whole_families.contains(family.name)};
    for (int i = 0; i < std::min(family.count(size), count); ++i) {
      EXPECT_TRUE(matches_on_device(family.case_at(size, i), options)) << "case " << i;
    }
  }
};

TEST_P(RandomCases, SmallOnesMatchTheReference) { expect_matches(Size::small, most_cases()); }

TEST_P(RandomCases, LargeOnesMatchTheReference) { expect_matches(Size::large, most_cases() / 6); }

TEST_P(RandomCases, ReachTheDevice) {
  const Size size = GetParam().small_cases > 0 ? Size::small : Size::large;
  bool is_reached = false;
  for (int i = 0; i < GetParam().count(size) && !is_reached; ++i) {
    is_reached = outline_of(GetParam().case_at(size, i), {.backends = {"opencl"}}).uses_device;
  }
  EXPECT_TRUE(is_reached);
}

INSTANTIATE_TEST_SUITE_P(Opencl, RandomCases, testing::ValuesIn(device_families()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace junco::test
