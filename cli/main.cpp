#include "arguments.hpp"
#include "messages.hpp"

int main(int argc, char** argv) {
  return junco::cli::exit_status_of("junco", [&] { junco::cli::parse_arguments(argc, argv)(); });
}
