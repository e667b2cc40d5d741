#include "input/inputs.hpp"

#include <fmt/core.h>

#include "input/random_input.hpp"
#include "input/sources.hpp"

namespace junco::cli {

/// Makes one input of each kind of content.
struct InputReader::Fitter {
  const InputReader& reader;
  std::size_t index;
  io::Notices& notices;

  const InputArguments& arguments() const { return reader.arguments_; }
  const TensorType& type() const { return reader.ports_[index].type; }
  io::Metadata::Input metadata() const {
    return reader.file_ != nullptr ? reader.file_->metadata().inputs[index] : io::Metadata::Input();
  }

  Tensor operator()(const Tensor& array) const { return io::fit_array(array, type(), notices); }
  Tensor operator()(const io::Raw& raw) const { return io::fit_raw(raw, type(), notices); }
  Tensor operator()(const io::Table& table) const {
    return io::fit_table(table, type(), arguments().table, reader.guessing_, notices);
  }

  Tensor operator()(const io::Audio& audio) const {
    io::SoundOptions sound = arguments().sound;
    if (sound.rate == 0) sound.rate = metadata().sample_rate;
    return io::fit_audio(audio, type(), sound, reader.guessing_, notices);
  }

  Tensor operator()(const io::Image& image) const {
    io::Preprocessing preprocessing = arguments().preprocessing;
    // An 8-bit input's steps are the pixels' own, whatever real values they stand for.
    if (!preprocessing.gives_range() && size_of(type().dtype) > 1) {
      const io::Metadata::Input known = metadata();
      preprocessing.mean = known.mean;
      preprocessing.deviation = known.deviation;
      if (preprocessing != arguments().preprocessing) {
        notices.emplace_back("the mean and the deviation are from the model's metadata");
      }
    }
    return io::fit_image(image, type(), preprocessing, arguments().limits, reader.guessing_,
                         notices);
  }
};

InputReader::InputReader(std::span<const Port> ports, const InputArguments& arguments,
                         io::Guessing guessing)
    : arguments_(arguments), guessing_(guessing), ports_(with_shapes(ports, arguments.shapes)) {}

InputReader::InputReader(const ModelFile& file, const InputArguments& arguments,
                         io::Guessing guessing)
    : InputReader(file.model().inputs(), arguments, guessing) {
  file_ = &file;
}

std::vector<Request> InputReader::requests() const {
  if (arguments_.files.empty() && file_ != nullptr) {
    if (const std::vector<TestSet> sets = file_->test_sets(); !sets.empty()) return sets[0].inputs;
  }
  return parse_requests({ports_}, arguments_.files);
}

std::vector<Tensor> InputReader::read(const std::vector<Request>& requests, Missing missing,
                                      const Teller& teller) const {
  const auto sources =
      read_sources({ports_}, requests, missing == Missing::is_an_error, arguments_.limits);
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    const std::optional<Source>& source = sources[i];
    const auto make = [&](io::Notices& notices) {
      if (!source) return random_input(ports_[i].type, notices);
      if (arguments_.preprocessing != io::Preprocessing() &&
          !std::holds_alternative<io::Image>(source->content)) {
        notices.emplace_back("the flags for images do not apply to an array");
      }
      return std::visit(Fitter{*this, i, notices}, source->content);
    };
    const std::string origin = source ? " from " + source->path : "";
    inputs.push_back(about(fmt::format("input \"{}\"{}", ports_[i].name, origin), make, teller));
  }
  return inputs;
}

}  // namespace junco::cli
