#include "input/file_flags.hpp"

#include "flag_types.hpp"

namespace junco::cli {
namespace {

using Flags = std::initializer_list<CLI::Option*>;

void group(const std::string& name, Flags flags) {
  for (CLI::Option* flag : flags) flag->group(name);
}

void add_table_flags(CLI::App& app, io::TableOptions& table) {
  group("Tables",
        {add_optional(app, "--heading-lines", table.heading_lines,
                      "How many lines come before the numbers (default: as the text shows)")
             ->type_name("N")
             ->check(zero_or_more()),
         add_optional(app, "--index-columns", table.index_columns,
                      "How many columns come before them (default: as the heading shows)")
             ->type_name("N")
             ->check(zero_or_more()),
         add_choice(app, "--decimal", table.decimal,
                    {{"point", io::Decimal::point}, {"comma", io::Decimal::comma}},
                    "The mark before a number's fraction"),
         add_optional(app, "--missing", table.missing,
                      "The number, or nan, for an empty cell or an NA (default: an error)")
             ->type_name("X"),
         app.add_flag("--skip-empty-rows", table.skips_empty_rows,
                      "Take an empty row as space, and not as missing values")});
}

void add_sound_flags(CLI::App& app, io::SoundOptions& sound) {
  group("Sound", {app.add_option("--sample-rate", sound.rate, "The rate that the model expects")
                      ->type_name("HZ")
                      ->check(positive_number()),
                  add_optional(app, "--cut-from", sound.cut_from,
                               "Take as much as the input holds, from this second on")
                      ->type_name("S")
                      ->check(zero_or_more())});
}

void add_range_flags(CLI::App& app, io::Preprocessing& image) {
  std::map<std::string, const io::PixelRange*> ranges;
  for (const io::PixelRange& range : io::pixel_ranges) ranges.emplace(range.name, &range);
  CLI::Option* range =
      add_choice(app, "--range", image.range, ranges, "The range of pixels that the model expects");
  group("Images",
        {range,
         add_list(app, "--mean", image.mean,
                  "Or values are (pixel - mean) / std, for pixels of 0 to 255")
             ->type_name("X[,X,X]")
             ->delimiter(',')
             ->check(number("a number", [](float) { return true; }))
             ->excludes(range),
         add_list(app, "--std", image.deviation, "Like --mean, one number or one for each channel")
             ->type_name("X[,X,X]")
             ->delimiter(',')
             ->check(positive_number())
             ->excludes(range)});
}

void add_image_flags(CLI::App& app, io::Preprocessing& image) {
  add_range_flags(app, image);
  group("Images",
        {add_choice(app, "--resize", image.resize,
                    {{"stretch", io::ResizeMode::stretch},
                     {"crop", io::ResizeMode::crop},
                     {"pad", io::ResizeMode::pad}},
                    "How to meet the model's proportions (default stretch)"),
         add_choice(app, "--channel-order", image.channel_order,
                    {{"rgb", io::ChannelOrder::rgb}, {"bgr", io::ChannelOrder::bgr}},
                    "The order that the model expects (default rgb)"),
         add_choice(app, "--layout", image.layout,
                    {{"nhwc", io::Layout::nhwc}, {"nchw", io::Layout::nchw}},
                    "Channels last or first (default: as the input's shape suggests)"),
         add_choice(app, "--background", image.background,
                    {{"white", io::Background::white},
                     {"black", io::Background::black},
                     {"none", io::Background::none}},
                    "What is behind transparent pixels (default white; black for white ink)"),
         app.add_flag("--invert", image.inverts, "Swap dark and light, as MNIST has them"),
         app.add_flag("--ignore-exif", image.ignore_exif, "Do not turn a photo upright")});
}

void add_limit_flags(CLI::App& app, io::Limits& limits) {
  app.add_option("--max-pixels", limits.max_pixels, "Of an image (default 268435456)")
      ->type_name("N")
      ->check(positive_number())
      ->group("Limits");
  add_size(app, "--max-unpacked", limits.max_unpacked,
           "What unpacking an archive may add to its size (default 1G)");
}

}  // namespace

void add_file_flags(CLI::App& app, InputArguments& inputs) {
  add_table_flags(app, inputs.table);
  add_sound_flags(app, inputs.sound);
  add_image_flags(app, inputs.preprocessing);
  add_limit_flags(app, inputs.limits);
}

}  // namespace junco::cli
