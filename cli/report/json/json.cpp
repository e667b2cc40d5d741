#include "report/json/json.hpp"

#include "report/results.hpp"

namespace junco::cli {

std::string quote_for_json(const std::string& text) { return dump(text); }

}  // namespace junco::cli
