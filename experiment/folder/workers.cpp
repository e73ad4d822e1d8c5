// A thread sends a worker the number of a task. The worker answers with numbers: a negative one is
// so many episodes of progress, and any other is the length of the result that follows.

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <fmt/format.h>

#include <lapsrl/experiment/folder/workers.hpp>

namespace lapsrl::detail {
namespace {

/// Each returns false if the other side has gone.
bool send_bytes(int socket, const void* bytes, std::size_t size) {
  for (const auto* next = static_cast<const char*>(bytes); size > 0;) {
    const ssize_t sent = ::send(socket, next, size, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    next += std::max<ssize_t>(sent, 0);
    size -= std::max<ssize_t>(sent, 0);
  }
  return true;
}

/// `is_gone` is asked whenever nothing has come for a while.
bool receive_bytes(int socket, void* bytes, std::size_t size, auto is_gone) {
  constexpr int patience_ms = 50;
  for (auto* next = static_cast<char*>(bytes); size > 0;) {
    pollfd watched{.fd = socket, .events = POLLIN};
    if (::poll(&watched, 1, patience_ms) <= 0) {
      if (is_gone()) return false;
      continue;
    }
    const ssize_t received = ::recv(socket, next, size, 0);
    if (received <= 0) return false;
    next += received;
    size -= received;
  }
  return true;
}

/// How a child has ended. With WNOHANG, `si_pid` is 0 if it has not. It is left to be waited for.
siginfo_t end_of(int child, int flags) {
  siginfo_t end{};
  ::waitid(P_PID, child, &end, WEXITED | WNOWAIT | flags);
  return end;
}

/// Never returns into the parent's code, and runs none of its destructors.
[[noreturn]] void serve(int socket, const Workers::Task& task) try {
#ifdef __linux__
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // Or a run would go on after its parent was killed.
#endif
  const auto answer = [socket](Index number, const std::string& text) {
    if (!send_bytes(socket, &number, sizeof number) ||
        !send_bytes(socket, text.data(), text.size()))
      throw Interrupted();
  };
  const RunnerOptions options{.on_progress = [&](Index episodes) {
    if (episodes > 0) answer(-episodes, "");
  }};
  for (Index number = 0; receive_bytes(socket, &number, sizeof number, [] { return false; });) {
    const std::string result = task(number, options);
    answer(std::ssize(result), result);
  }
  ::_exit(0);
} catch (...) {
  ::_exit(1);
}

}  // namespace

Workers::Process::~Process() {
  ::kill(id, SIGKILL);
  ::close(socket);
  ::waitpid(id, nullptr, 0);
}

Workers::Workers(Index count, const std::function<int()>& fork, const Task& task) {
  std::array<int, 2> ends{};
  while (std::ssize(idle_) < count &&
         ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    const int id = fork();
    ::close(ends[id == 0 ? 0 : 1]);
    if (id == 0) serve(ends[1], task);
    if (id < 0) {
      ::close(ends[0]);
      break;
    }
    idle_.emplace_back(id, ends[0]);
  }
}

std::optional<std::string> Workers::Process::run(Index number, const RunnerOptions& options) const {
  const auto receive = [&](void* bytes, std::size_t size) {
    options.parallel.check_stop();
    // The socket stays open after its death if a process that it started has a copy.
    return receive_bytes(socket, bytes, size, [&] {
      options.parallel.check_stop();
      return end_of(id, WNOHANG).si_pid != 0;
    });
  };
  if (!send_bytes(socket, &number, sizeof number)) return {};
  Index answer = -1;
  while (answer < 0) {
    if (!receive(&answer, sizeof answer)) return {};
    if (answer < 0 && options.on_progress) options.on_progress(-answer);
  }
  std::string result(answer, '\0');
  if (!receive(result.data(), result.size())) return {};
  return result;
}

std::optional<std::string> Workers::run(Index number, const RunnerOptions& options) {
  std::list<Process> taken;
  if (const std::scoped_lock lock(mutex_); !idle_.empty())
    taken.splice(taken.end(), idle_, idle_.begin());
  if (taken.empty()) return {};
  std::optional<std::string> result = taken.front().run(number, options);
  if (result) {
    const std::scoped_lock lock(mutex_);
    idle_.splice(idle_.end(), taken);
  } else if (const siginfo_t end = end_of(taken.front().id, 0);
             end.si_code == CLD_KILLED || end.si_code == CLD_DUMPED) {
    options.parallel.check_stop();
    throw Error(fmt::format("a worker process was ended by signal {} ({})", end.si_status,
                            ::strsignal(end.si_status)));
  }
  return result;
}

}  // namespace lapsrl::detail
