#pragma once

#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace lapsrl::testing {

struct Exit {
  int status = 0;  ///< Minus the signal, if one ended the program.
  std::string out;
  std::string err;
  double peak_bytes = 0;  ///< Resident.
};

/// The `lapsrl` program, started in the background.
class Program {
 public:
  /// With `max_file_bytes`, a write past that size fails as on a full disk.
  explicit Program(std::vector<std::string> arguments, long max_file_bytes = 0);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void signal(int number) const;
  Exit wait();

 private:
  ScratchFolder streams_;
  int id_ = 0;
};

}  // namespace lapsrl::testing
