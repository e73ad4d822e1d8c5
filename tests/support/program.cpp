#include "tests/support/program.hpp"

#include <csignal>
#include <stdexcept>
#include <utility>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lapsrl::testing {

Program::Program(std::vector<std::string> arguments, long max_file_bytes) {
  std::string path = program_path();
  std::vector<char*> words = {path.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  const std::string out = streams_.write("out", "");
  const std::string err = streams_.write("err", "");
  id_ = ::fork();
  if (id_ < 0) throw std::runtime_error("could not start the program");
  if (id_ > 0) return;
  ::dup2(::open(out.c_str(), O_WRONLY), STDOUT_FILENO);
  ::dup2(::open(err.c_str(), O_WRONLY), STDERR_FILENO);
  const auto bytes = static_cast<rlim_t>(max_file_bytes);
  if (const rlimit limit{bytes, bytes}; bytes > 0) ::setrlimit(RLIMIT_FSIZE, &limit);
  ::execv(path.c_str(), words.data());
  ::_exit(127);
}

Program::~Program() {
  signal(SIGKILL);
  if (id_ > 0) ::waitpid(id_, nullptr, 0);
}

void Program::signal(int number) const {
  if (id_ > 0) ::kill(id_, number);
}

Exit Program::wait() {
  int status = 0;
  rusage usage{};
  ::wait4(std::exchange(id_, 0), &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read_bytes(streams_.path() / "out"), read_bytes(streams_.path() / "err"),
          1024.0 * static_cast<double>(usage.ru_maxrss)};
}

}  // namespace lapsrl::testing
