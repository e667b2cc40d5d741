#include <fmt/format.h>

#include "commands.hpp"
#include "junco/error.hpp"
#include "survey.hpp"

namespace junco::cli {

void inspect_model(const InspectArguments& arguments) {
  const Survey survey = survey_model(arguments);
  const bool is_blocked = !survey.blockers.empty();
  if (is_blocked && arguments.dot) {
    throw Unsupported(fmt::format("the model cannot run:\n{}", fmt::join(survey.blockers, "\n")));
  }
  fmt::print("{}", arguments.json  ? to_json(survey)
                   : arguments.dot ? to_dot(survey)
                                   : to_text(survey));
  if (is_blocked) throw Unsupported(survey.model + ": the model cannot run");
}

}  // namespace junco::cli
