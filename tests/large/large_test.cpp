#include <algorithm>

#include "support/tensors.hpp"

namespace junco {
namespace {

using testing::ElementsAre;

constexpr std::int64_t rows = (std::int64_t{1} << 31) / 3 + 100;
constexpr std::int64_t count = rows * 3;

TEST(MoreThan2To31Elements, EachFamilyReachesTheLast) {
  for (const int threads : {1, 3}) {
    const Options options{.threads = threads, .strict = true};
    const Tensor pixels({DType::u8, {rows, 3}});
    const Tensor flat = pixels.reinterpret({DType::u8, {count}});
    const std::span<std::uint8_t> stored = pixels.mutable_values<std::uint8_t>();
    const auto last_pixels = [](const Tensor& tensor) {
      const auto last = tensor.values<std::uint8_t>().last(6);
      return std::vector<int>(last.begin(), last.end());
    };
    std::ranges::fill(stored, 1);

    const Tensor at = Tensor::of<std::int64_t>({1, 1}, {count - 2});
    const Tensor update = Tensor::of<std::uint8_t>({1}, {49});
    Function(ScatterNd{.combine = Combine::add}, {flat.type(), at, update}, options)
        .run({flat}, {flat});
    EXPECT_THAT(last_pixels(pixels), ElementsAre(1, 1, 1, 1, 50, 1));

    const Tensor gains = Tensor::of<std::uint8_t>({3}, {2, 3, 4});
    Function(Multiply{}, {pixels.type(), gains}, options).run({pixels}, {pixels});
    EXPECT_THAT(last_pixels(pixels), ElementsAre(2, 3, 4, 2, 150, 4));
    EXPECT_EQ(std::ranges::count(stored, 4), rows);

    EXPECT_THAT(junco::apply(ArgMax{}, {flat}, options).values<std::int64_t>(),
                ElementsAre(count - 2));
    EXPECT_THAT(junco::apply(ArgMin{.last = true}, {flat}, options).values<std::int64_t>(),
                ElementsAre(count - 3));

    const Slice mirror{.begin = {-1}, .end = {INT64_MIN}, .strides = {-1}, .axes = {1}};
    EXPECT_THAT(last_pixels(junco::apply(mirror, {pixels}, options)),
                ElementsAre(4, 3, 2, 4, 150, 2));
  }
}

}  // namespace
}  // namespace junco
