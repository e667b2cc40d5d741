#include "input/inputs.hpp"

#include <fmt/core.h>

#include "input/sources.hpp"
#include "input/turns.hpp"

namespace junco::cli {

/// Makes one input of each kind of content.
struct InputReader::Fitter {
  const InputReader& reader;
  std::size_t index;
  const TensorType& type;
  io::Notices& notices;

  const InputArguments& arguments() const { return reader.arguments_; }
  io::Metadata::Input metadata() const {
    return reader.file_ != nullptr ? reader.file_->metadata().inputs[index] : io::Metadata::Input();
  }

  Tensor operator()(const Tensor& array) const { return io::fit_array(array, type, notices); }
  Tensor operator()(const io::Raw& raw) const { return io::fit_raw(raw, type, notices); }
  Tensor operator()(const io::Table& table) const {
    return io::fit_table(table, type, arguments().table, reader.guessing_, notices);
  }

  Tensor operator()(const io::Audio& audio) const {
    io::SoundOptions sound = arguments().sound;
    if (sound.rate == 0) sound.rate = metadata().sample_rate;
    return io::fit_audio(audio, type, sound, reader.guessing_, notices);
  }

  Tensor operator()(const io::Image& image) const {
    io::Preprocessing preprocessing = arguments().preprocessing;
    // An 8-bit input's steps are the pixels' own, whatever real values they stand for.
    if (!preprocessing.gives_range() && size_of(type.dtype) > 1) {
      const io::Metadata::Input known = metadata();
      preprocessing.mean = known.mean;
      preprocessing.deviation = known.deviation;
      if (preprocessing != arguments().preprocessing) {
        notices.emplace_back("the mean and the deviation are from the model's metadata");
      }
    }
    return io::fit_image(image, type, preprocessing, arguments().limits, reader.guessing_, notices);
  }
};

InputReader::InputReader(std::span<const Port> ports, const InputArguments& arguments,
                         io::Guessing guessing)
    : arguments_(arguments),
      guessing_(guessing),
      ports_(ports.begin(), ports.end()),
      shapes_(shapes_in_turn(ports, arguments.shapes)) {
  if (shapes_.size() > 1 && !arguments.takes_turns) {
    throw UsageError(
        fmt::format("--shape gives {} sets of shapes, but only bench and profile take several",
                    shapes_.size()));
  }
}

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
                                      const Teller& teller, const DefaultExtents& defaults) const {
  const auto sources =
      read_sources({ports_}, requests, missing == Missing::is_an_error, arguments_.limits);
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    RandomInput random;
    inputs.push_back(
        make_input(i, 0, sources[i] ? &*sources[i] : nullptr, random, defaults, teller));
  }
  return inputs;
}

std::vector<std::vector<Tensor>> InputReader::read_turns(
    const std::vector<std::vector<Request>>& lists) const {
  const auto sources = read_sources_in_turn({ports_}, lists, arguments_.limits);
  TurnCount count;
  count.add(shapes_.size(), "--shape");
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    count.add(sources[i].size(), fmt::format("--input for \"{}\"", ports_[i].name));
  }
  std::vector<RandomInput> random(ports_.size());
  std::vector<std::vector<Tensor>> turns(count.turns());
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      const Source* source = sources[i].empty() ? nullptr : &in_turn(sources[i], turn);
      turns[turn].push_back(
          make_input(i, turn, source, random[i], {}, turn == 0 ? tell : keep_quiet));
    }
  }
  return turns;
}

Tensor InputReader::make_input(std::size_t index, std::size_t turn, const Source* source,
                               RandomInput& random, const DefaultExtents& defaults,
                               const Teller& teller) const {
  TensorType type = ports_[index].type;
  type.shape = in_turn(shapes_, turn)[index];
  const auto make = [&](io::Notices& notices) {
    if (source == nullptr) return random.make(type, ports_[index].axis_names, defaults, notices);
    if (arguments_.preprocessing != io::Preprocessing() &&
        !std::holds_alternative<io::Image>(source->content)) {
      notices.emplace_back("the flags for images do not apply to an array");
    }
    return std::visit(Fitter{*this, index, type, notices}, source->content);
  };
  const std::string origin = source != nullptr ? " from " + source->path : "";
  return about(fmt::format("input \"{}\"{}", ports_[index].name, origin), make, teller);
}

}  // namespace junco::cli
