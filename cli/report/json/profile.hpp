#pragma once

#include "report/json/json.hpp"
#include "report/profile_summary.hpp"

// What a profile's JSON, trace and page share.

namespace junco::cli {

Json step_json(const StepSummary& row, const ProfileSummary& summary);
Json profile_json(const ProfileSummary& summary);

/// The run whose length is nearest to the median.
Profile::Interval median_run(const ProfileSummary& summary);
bool is_within(const Profile::Interval& call, const Profile::Interval& run);

}  // namespace junco::cli
