#pragma once

#include <cstddef>
#include <cstdint>

#include "junco/junco.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed);
}
// NOLINTEND(readability-identifier-naming)

namespace junco::test {

/// So tight that whatever escapes them is soon past libFuzzer's own limits, and so a finding.
inline Options tight_limits() {
  return {.threads = 1, .max_memory = 4 << 20, .max_nodes = 20'000, .timeout_seconds = 0.2};
}

/// Junco's own errors are the right answer to bad input. Any other exception is a finding.
template <class Body>
bool succeeds(const Body& body) {
  try {
    body();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Numbers that lie at the ends of some range.
inline constexpr std::int64_t odd_integers[] = {0,
                                                1,
                                                -1,
                                                2,
                                                -2,
                                                3,
                                                4,
                                                7,
                                                8,
                                                9,
                                                64,
                                                255,
                                                256,
                                                65536,
                                                1 << 24,
                                                1 << 30,
                                                INT32_MAX,
                                                INT32_MIN,
                                                std::int64_t{1} << 32,
                                                std::int64_t{1} << 47,
                                                std::int64_t{1} << 62,
                                                INT64_MAX,
                                                INT64_MAX - 1,
                                                INT64_MIN,
                                                INT64_MIN + 1};

}  // namespace junco::test
