#include "report/json/profile.hpp"

namespace junco::cli {

std::string to_html(const ProfileSummary& summary) {
  const Profile::Interval run = median_run(summary);
  Json calls = Json::array();
  for (std::size_t i = 0; i < summary.steps.size(); ++i) {
    for (const Profile::Interval& call : summary.steps[i].step->calls) {
      if (!is_within(call, run)) continue;
      calls.push_back(
          {i, in_units(call.start - run.start, 1e6), in_units(call.end - call.start, 1e6)});
    }
  }
  std::string data;
  for (const char c : dump({{"profile", profile_json(summary)},
                            {"run_us", in_units(run.end - run.start, 1e6)},
                            {"calls", calls}})) {
    c == '<' ? data += "\\u003c" : data += c;  // so that no name can end the script
  }
  std::string page =
#include "profile_page.inc"
      ;
  constexpr std::string_view place = "PROFILE_DATA";
  return page.replace(page.find(place), place.size(), data);
}

}  // namespace junco::cli
