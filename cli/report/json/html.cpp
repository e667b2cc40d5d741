#include "report/json/profile.hpp"

namespace junco::cli {

std::string to_html(const ProfileSummary& summary) {
  const Profile::Interval round = median_round(summary);
  Json calls = Json::array();
  // `subject` is a step's index, or the name of other work.
  const auto add_calls = [&](const Json& subject, const std::vector<Profile::Interval>& intervals) {
    for (const Profile::Interval& call : intervals) {
      if (!is_within(call, round)) continue;
      calls.push_back(Json::array({subject, in_units(call.start - round.start, 1e6),
                                   in_units(call.end - call.start, 1e6)}));
    }
  };
  for (std::size_t i = 0; i < summary.steps.size(); ++i) add_calls(i, summary.steps[i].step->calls);
  add_calls("binding", summary.profile->binds);
  add_calls("compiling", summary.profile->compiles);
  std::string data;
  for (const char c : dump({{"profile", profile_json(summary)},
                            {"round_us", in_units(round.end - round.start, 1e6)},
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
