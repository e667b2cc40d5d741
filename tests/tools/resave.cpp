// resave MODEL OUTPUT: loads any model as a graph, and saves that.

#include <exception>
#include <iostream>

#include "junco/graph.hpp"

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "usage: resave MODEL OUTPUT\n";
    return 2;
  }
  try {
    junco::Graph::load(arguments[1]).save(arguments[2]);
  } catch (const std::exception& error) {
    std::cerr << "resave: " << error.what() << '\n';
    return 1;
  }
  return 0;
}
