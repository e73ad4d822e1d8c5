// Usage: serve_policy FILE POSITION VELOCITY. Prints the thrust. It knows no boat and no agent.

#include <iostream>
#include <string>

#include <lapsrl/planners/policy.hpp>

int main(int argc, char** argv) try {
  if (argc != 4) throw lapsrl::InputError("usage: serve_policy FILE POSITION VELOCITY");
  const lapsrl::Policy policy = lapsrl::load_policy(argv[1]);
  std::cout << policy({std::stod(argv[2]), std::stod(argv[3])})[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
