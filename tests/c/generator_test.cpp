#include "junco/generator.hpp"

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "c/owned.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A decoder of four tokens, whose logits count the text's tokens: each votes for the one after it.
class VotingDecoder : public testing::Test {
 protected:
  void SetUp() override {
    Graph graph;
    const Value tokens = graph.input("input_ids", {DType::i64, {1, unknown}});
    const Value past = graph.input("past_votes", {DType::f32, {1, unknown, 4}});
    const Value table =
        graph.constant(floats({4, 4}, {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0}));
    const Value votes = graph.add(Concat{1}, {past, graph.add(Gather{}, {table, tokens})});
    graph.output("present_votes", votes);
    graph.output("logits", graph.add(Accumulate{.axis = 1}, {votes}));
    std::filesystem::create_directories(folder);
    graph.save(folder / "model.onnx");
    std::ofstream(folder / "config.json") << R"({"n_positions": 12, "eos_token_id": 2})";
    ASSERT_EQ(junco_decoder_load(folder.c_str(), nullptr, nullptr, &decoder.handle), JUNCO_OK);
    ASSERT_EQ(junco_generator_create(decoder.handle, &generator.handle), JUNCO_OK);
  }

  void TearDown() override { std::filesystem::remove_all(folder); }

  std::vector<Token> text() const {
    const junco_token* tokens = junco_generator_tokens(generator.handle);
    return {tokens, tokens + junco_generator_length(generator.handle)};
  }

  const std::filesystem::path folder = testing::TempDir() + "junco_voting_decoder";
  const std::vector<Token> prompt = {0, 0, 2};
  Owned<junco_decoder, junco_decoder_destroy> decoder;
  Owned<junco_generator, junco_generator_destroy> generator;
};

TEST_F(VotingDecoder, DescribesItself) {
  EXPECT_EQ(junco_decoder_vocabulary_size(decoder.handle), 4);
  EXPECT_EQ(junco_decoder_context_length(decoder.handle), 12);
  EXPECT_EQ(junco_decoder_needs_encoder(decoder.handle), 0);
  EXPECT_EQ(junco_decoder_encoder_file(decoder.handle), nullptr);
  EXPECT_EQ(junco_decoder_start_token(decoder.handle), -1);
}

TEST_F(VotingDecoder, AppendsAndRewinds) {
  const float* logits = nullptr;
  ASSERT_EQ(junco_generator_append(generator.handle, prompt.data(), 3, &logits), JUNCO_OK);
  EXPECT_THAT(std::vector(logits, logits + 4), ElementsAre(0, 2, 0, 1));
  ASSERT_EQ(junco_generator_rewind(generator.handle, 1), JUNCO_OK);
  ASSERT_EQ(junco_generator_append(generator.handle, nullptr, 0, &logits), JUNCO_OK);
  EXPECT_THAT(std::vector(logits, logits + 4), ElementsAre(0, 1, 0, 0));
}

TEST_F(VotingDecoder, GeneratesUntilSomethingEndsIt) {
  const auto generate = [&](const junco_sampling* sampling, int (*on_token)(junco_token, void*)) {
    int calls = 0;
    EXPECT_EQ(junco_generator_set_tokens(generator.handle, prompt.data(), 3), JUNCO_OK);
    EXPECT_EQ(junco_generator_generate(generator.handle, 99, sampling, on_token, &calls), JUNCO_OK);
    return text();
  };
  EXPECT_THAT(generate(nullptr, nullptr), ElementsAre(0, 0, 2, 1, 1, 1, 2));
  const auto twice = [](junco_token, void* calls) {
    return ++*static_cast<int*>(calls) < 2 ? 1 : 0;
  };
  EXPECT_THAT(generate(nullptr, twice), ElementsAre(0, 0, 2, 1, 1));

  Owned<junco_sampling, junco_sampling_destroy> sampling;
  ASSERT_EQ(junco_sampling_create(decoder.handle, &sampling.handle), JUNCO_OK);
  const std::vector<Token> banned = {0, 1, 2};
  ASSERT_EQ(junco_sampling_set_tokens(sampling.handle, "banned_tokens", banned.data(), 3),
            JUNCO_OK);
  ASSERT_EQ(junco_sampling_set(sampling.handle, "temperature", "0.5"), JUNCO_OK);
  EXPECT_THAT(generate(sampling.handle, nullptr), ElementsAre(0, 0, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3));
  EXPECT_EQ(junco_sampling_set(sampling.handle, "top_k", "0.5"), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_sampling_set(sampling.handle, "heat", "1"), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_sampling_set_tokens(sampling.handle, "top_k", nullptr, 0), JUNCO_BAD_INPUT);
}

TEST_F(VotingDecoder, KeepsItsTextThroughFailures) {
  ASSERT_EQ(junco_generator_append(generator.handle, prompt.data(), 3, nullptr), JUNCO_OK);
  const Token wrong = 4;
  EXPECT_EQ(junco_generator_append(generator.handle, &wrong, 1, nullptr), JUNCO_BAD_INPUT);
  EXPECT_THAT(junco_last_error(), HasSubstr("out of range"));
  EXPECT_EQ(junco_generator_append(generator.handle, nullptr, 1, nullptr), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_generator_set_encoder_output(generator.handle, nullptr, nullptr),
            JUNCO_BAD_INPUT);
  const auto cancel = [](junco_token, void* self) {
    junco_generator_cancel(static_cast<junco_generator*>(self));
    return 1;
  };
  EXPECT_EQ(junco_generator_generate(generator.handle, 9, nullptr, cancel, generator.handle),
            JUNCO_CANCELLED);
  EXPECT_EQ(text(), prompt);
  junco_generator_resume(generator.handle);
  EXPECT_EQ(junco_generator_generate(generator.handle, 1, nullptr, nullptr, nullptr), JUNCO_OK);
  EXPECT_THAT(text(), ElementsAre(0, 0, 2, 1));
}

TEST_F(VotingDecoder, TakesItsOwnTokensAndAThrowingCallback) {
  Generator own(folder);
  own.append(prompt);
  own.append(own.tokens());
  EXPECT_EQ(own.set_tokens(own.tokens().first(5)), 5);
  const auto refuse = [](Token) -> bool { throw std::runtime_error("no"); };
  EXPECT_THROW(own.generate(3, {}, refuse), std::runtime_error);
  EXPECT_TRUE(std::ranges::equal(own.tokens(), std::vector{0, 0, 2, 0, 0}));
  EXPECT_EQ(own.next({}), 1);
}

}  // namespace
}  // namespace junco::test
