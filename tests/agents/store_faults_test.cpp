// Workers that are killed, a disk that is full, and a lock that stays taken.

#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <set>
#include <thread>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lapsrl/core/store/database.hpp>
#include <lapsrl/core/store/shared_file.hpp>

#include "tests/support/live.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Runs `work` in a child process, which exits with 0 unless that throws.
pid_t start_worker(auto work) {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child > 0) return child;
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    ::_exit(1);
  }
  ::_exit(0);
}

int status_of(pid_t child) {
  int status = 0;
  REQUIRE_EQ(::waitpid(child, &status, 0), child);
  return status;
}

std::string integrity_of(const std::filesystem::path& path) {
  detail::Database database(path, {});
  detail::Query result = database.query("PRAGMA integrity_check");
  result.next();
  return std::string(result.bytes(0));
}

/// Makes slates and pays them in batches for ever, and writes a line to `receipts` after each call.
void serve_slates(const std::filesystem::path& store, const std::filesystem::path& receipts) {
  LiveAgent agent(three_coins(), {.store = store});
  std::ofstream lines(receipts);
  for (int k = 0;; ++k) {
    const std::string event = receipts.filename().string() + "-" + std::to_string(k);
    const std::vector<Decision> slate = agent.rank({}, 2, {.event = event});
    lines << "decided " << event << ' ' << slate[1].id << " .\n" << std::flush;
    if (k % 3 == 0) continue;
    agent.learn({{slate[0].id, 1}, {slate[1].id, 0}});
    lines << "learned " << event << ' ' << slate[1].id << " .\n" << std::flush;
  }
}

/// Files cannot grow past so many bytes while it lasts.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit small{bytes, usual_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &small);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit usual_{};
  void (*handler_)(int);
};

/// Makes every call that writes, and returns the messages. Those must be of StoreErrors.
std::vector<std::string> failed_writes(LiveAgent& agent, DecisionId pending) {
  const std::vector<std::function<void()>> calls = {
      [&] { agent.decide({}, {.event = "new"}); },
      [&] { agent.rank({}, 2); },
      [&] { agent.learn(pending, 1); },
      [&] { agent.discard(pending); },
      [&] { agent.add_arm("d"); },
      [&] { agent.retire_arm("a"); },
      [&] { agent.learn(DecisionLog{three_coins(), Matrix(1, 0), {0}, {1}}); }};
  std::vector<std::string> messages;
  for (const auto& call : calls) {
    try {
      call();
      messages.emplace_back("nothing was thrown");
    } catch (const StoreError& error) {
      messages.emplace_back(error.what());
    }
  }
  return messages;
}

/// `obstruct(store, calls)` runs `calls` while the store cannot be written.
void check_obstructed(auto obstruct, const char* reason) {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db", .timeout = 0.02};
  LiveAgent agent(three_coins(), options);
  for (int k = 0; k < 10; ++k) agent.learn(agent.decide().id, k % 2);
  const Decision waiting = agent.decide({}, {.event = "old"});
  const std::vector<ArmBelief> before = agent.beliefs();
  std::vector<std::string> messages;
  DecisionId repeated = 0;
  obstruct(*options.store, [&] {
    messages = failed_writes(agent, waiting.id);
    repeated = agent.decide({}, {.event = "old"}).id;  // Reading goes on.
  });
  for (const std::string& message : messages) CHECK_CONTAINS(message, reason);
  CHECK_EQ(repeated, waiting.id);
  LiveAgent other(three_coins(), options);
  for (const LiveAgent* each : {&agent, &other}) {
    check_alike(each->beliefs(), before, 0);
    CHECK_EQ(each->pending(), std::vector{waiting.id});
    CHECK_EQ(each->problem(), three_coins());
  }
  agent.learn("old", 1);
  CHECK_EQ(agent.add_arm("d"), 3);
  CHECK_EQ(other.learned(), 11);
  CHECK_EQ(integrity_of(*options.store), "ok");
}

}  // namespace

TEST_CASE("nothing that a killed worker had returned is lost, and no call is half done") {
  for_each_seed(1, [](Rng& rng) {
    const ScratchFolder folder;
    const auto store = folder.path() / "store.db";
    std::vector<std::filesystem::path> receipts;
    for (int life = 0; life < 12; ++life) {
      std::vector<pid_t> workers;
      for (int k = 0; k < 3; ++k) {
        receipts.push_back(folder.write(std::to_string(3 * life + k), ""));
        workers.push_back(start_worker([&] { serve_slates(store, receipts.back()); }));
      }
      // Every other time they may still be creating or opening the store.
      for (int waited = 0;
           life % 2 == 1 && waited < 30'000 && std::filesystem::is_empty(receipts.back()); ++waited)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      for (const pid_t worker : workers) {
        std::this_thread::sleep_for(std::chrono::microseconds(rng.index(life < 3 ? 2000 : 20'000)));
        ::kill(worker, SIGKILL);
        CHECK(WIFSIGNALED(status_of(worker)));
      }
    }

    LiveAgent agent(three_coins(), {.store = store});
    const std::vector<DecisionId> listed = agent.pending();
    const std::set<DecisionId> pending(listed.begin(), listed.end());
    Index paid = 0;
    Index faults = 0;
    for (const auto& path : receipts) {
      std::ifstream lines(path);
      std::string kind;
      std::string event;
      std::string end;
      for (DecisionId id = 0; lines >> kind >> event >> id >> end;) {
        faults += agent.rank({}, 2, {.event = event}).at(1).id != id ? 1 : 0;
        faults += pending.contains(id) != pending.contains(id - 1) ? 1 : 0;
        faults += kind == "learned" && pending.contains(id) ? 1 : 0;
        paid += kind == "learned" ? 2 : 0;
      }
    }
    CHECK_EQ(faults, 0);
    CHECK_GT(paid, 0);
    CHECK_GE(agent.learned(), paid);
    CHECK_LE(agent.learned(),
             paid + 2 * std::ssize(receipts));  // Each may have been killed before a receipt.
    CHECK_EQ(agent.learned() % 2, 0);
    CHECK_EQ(read_decision_log({.path = store}).rows(), agent.learned());
    CHECK_EQ(integrity_of(store), "ok");
  });
}

TEST_CASE("on a full disk a call fails and changes nothing, and later ones work") {
  // The last two let a part of a transaction through.
  for (const rlim_t room : {0, 100, 4000}) {
    check_obstructed(
        [&](const std::filesystem::path& store, auto calls) {
          const FullDisk full(std::filesystem::file_size(store.string() + "-wal") + room);
          calls();
        },
        "store.db: disk I/O error");
  }
}

TEST_CASE("under a lock that stays taken a call fails and changes nothing, and later ones work") {
  check_obstructed(
      [](const std::filesystem::path& store, auto calls) {
        detail::Database holder(store, {});
        holder.execute("BEGIN IMMEDIATE");
        calls();
      },
      "locked by another connection, for longer than the timeout of 0.02 s");
}

TEST_CASE("forked workers that race on the same events agree, and each counts once") {
  constexpr int events = 300;
  const ScratchFolder folder;
  LiveAgent agent(three_coins(), {.store = folder.path() / "store.db"});
  const auto race = [&] {
    for (int k = 0; k < events; ++k) {
      // Another answer would give another reward, which is refused.
      error_of([&] { agent.add_arm(std::to_string(k / 3)); });  // One of them is first.
      const Decision decision =
          agent.decide_among({std::to_string(k / 3), "a"}, {}, {.event = std::to_string(k)});
      agent.learn(std::to_string(k), static_cast<double>((decision.id + decision.action) % 2));
    }
  };
  const std::array workers = {start_worker(race), start_worker(race), start_worker(race)};
  for (const pid_t worker : workers) CHECK_EQ(status_of(worker), 0);
  CHECK_EQ(agent.learned(), events);
  CHECK(agent.pending().empty());
}

TEST_CASE("a fork while another thread is in a call harms neither process") {
  constexpr int forks = 20;
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  LiveAgent agent(three_coins(), options);
  Index paid = 0;
  std::string fault;
  {
    const std::jthread busy([&](const std::stop_token& stop) {
      fault = error_of([&] {
        for (; !stop.stop_requested(); ++paid) agent.learn(agent.decide().id, 1);
      });
    });
    for (int k = 0; k < forks; ++k)
      CHECK_EQ(status_of(start_worker([&] { agent.learn(agent.decide().id, 1); })), 0);
  }
  CHECK_EQ(fault, "nothing was thrown");
  CHECK_EQ(LiveAgent(three_coins(), options).learned(), paid + forks);
}

TEST_CASE("a fork does not deadlock with a thread that opens and closes a store") {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  LiveAgent agent(three_coins(), options);
  agent.learn(agent.decide().id, 1);
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) read_decision_log({.path = *options.store});
  });
  for (int k = 0; k < 100; ++k) CHECK_EQ(status_of(start_worker([] {})), 0);
}

TEST_CASE("a worker that reads the store's file as any other loses no later write") {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  const auto opens_with = [&](Index learned) {
    return status_of(start_worker([&] {
             if (LiveAgent(three_coins(), options).learned() != learned)
               throw Error("a reward is lost");
           })) == 0;
  };
  LiveAgent agent(three_coins(), options);
  for (int k = 1; k <= 3; ++k) {
    read_bytes(*options.store);
    agent.learn(agent.decide().id, 1);
    CHECK(opens_with(k));
  }
}

TEST_CASE("a worker's lock outlasts the reading of its files as any others") {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  const LiveAgent agent(three_coins(), options);
  detail::Database holder(*options.store, {});
  holder.execute("BEGIN IMMEDIATE");
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) read_bytes(file);
  constexpr detail::ByteRange writers_byte{120, 1};
  CHECK(
      detail::SharedFile(options.store->string() + "-shm", O_RDONLY).lock_of_others(writers_byte) ==
      detail::LockKind::exclusive);
}

TEST_CASE("a child does not keep the lock of a worker that dies") {
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  LiveAgent agent(three_coins(), options);
  std::array<int, 2> pipe{};
  REQUIRE_EQ(::pipe(pipe.data()), 0);
  const auto wait_for_the_test = [&] {
    ::close(pipe[1]);
    char nothing = 0;
    std::ignore = ::read(pipe[0], &nothing, 1);
  };
  status_of(start_worker([&] {
    detail::Database holder(*options.store, {});
    holder.execute("BEGIN IMMEDIATE");
    start_worker(wait_for_the_test);
    ::raise(SIGKILL);
  }));
  CHECK_NOTHROW(agent.decide());
  for (const int end : pipe) ::close(end);
}

TEST_CASE("descriptors do not pile up while a store is in use, and none is left after") {
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const ScratchFolder folder;
  const LiveAgentOptions options{.store = folder.path() / "store.db"};
  const auto before = descriptors();
  {
    LiveAgent agent(three_coins(), options);
    agent.learn(agent.decide().id, 1);
    read_decision_log({.path = *options.store});
    const auto after_one = descriptors();
    for (int k = 0; k < 5; ++k) read_decision_log({.path = *options.store});
    CHECK_EQ(descriptors(), after_one);
  }
  CHECK_LE(descriptors(), before);
}
