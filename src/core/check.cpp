#include "core/check.hpp"

// clang and g++ mangle the function behind `fmt::format_to` differently, so clang cannot find it in
// a libfmt that g++ built. This compiles a copy, which serves every ToStringFormatter.
#ifdef __clang__
#include <fmt/format.h>
template struct junco::ToStringFormatter<junco::DType>;
#endif

namespace junco {

void rethrow_from(std::string_view where, bool blames_model) {
  const auto message = [&](const Error& error) {
    return fmt::format("{}: {}", where, error.what());
  };
  try {
    throw;
  } catch (const BadInput& error) {
    if (blames_model) throw InvalidModel(message(error));
    throw BadInput(message(error));
  } catch (const InvalidModel& error) {
    throw InvalidModel(message(error));
  } catch (const PastLimit& error) {
    // A function that calls itself would otherwise be named once for each level of nesting.
    if (std::string_view(error.what()).find(fmt::format("{}: ", where)) != std::string_view::npos)
      throw;
    throw PastLimit(message(error));
  } catch (const Unsupported& error) {
    throw Unsupported(message(error));
  } catch (const Cancelled& error) {
    throw Cancelled(message(error));
  }
}

}  // namespace junco
