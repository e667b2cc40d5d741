#pragma once

#include "report/json/json.hpp"
#include "report/profile_summary.hpp"

// What a profile's JSON, trace and page share.

namespace junco::cli {

Json step_json(const StepSummary& row, const ProfileSummary& summary);
Json profile_json(const ProfileSummary& summary);

/// The round whose length is nearest to the median.
Profile::Interval median_round(const ProfileSummary& summary);
bool is_within(const Profile::Interval& call, const Profile::Interval& round);

}  // namespace junco::cli
