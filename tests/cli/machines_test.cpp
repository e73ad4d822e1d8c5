// Files, launchers and limits that the program shares with the rest of a machine or a cluster.

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lapsrl/core/files.hpp>
#include <lapsrl/core/storage/file.hpp>
#include <lapsrl/experiment/folder/shard.hpp>
#include <lapsrl/experiment/threads/cpu_quota.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"
#include "tests/support/sanitized.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

Index files_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

/// Runs `action` in a child process, and returns its status as waitpid() gives it.
int in_child(auto action) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(action());
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

Shard shard_among(std::map<std::string, std::string> variables) {
  return parse_shard("auto", [&](const char* name) {
    return variables.contains(name) ? variables[name].c_str() : nullptr;
  });
}

constexpr std::string_view small_config =
    "{runs: 12, episodes: 5, env: gaussian_bandit, agents: [psrl]}";

}  // namespace

TEST_CASE("a write clears what killed writes of its file left, and follows a link") {
  const ScratchFolder folder;
  const auto target = folder.write("agent", "old");
  for (int kill = 0; kill < 3; ++kill) {
    const int status = in_child([&] {
      const rlimit ten_bytes{10, 10};
      ::setrlimit(RLIMIT_FSIZE, &ten_bytes);
      std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
      write_atomically(target, std::string(100, 'x'));
      return 0;
    });
    REQUIRE(WIFSIGNALED(status));
    CHECK(files_in(folder.path()) == 2);
  }
  CHECK(read_bytes(target) == "old");

  const auto link = folder.path() / "latest";
  std::filesystem::create_symlink("agent", link);
  write_atomically(link, "new");
  CHECK(std::filesystem::is_symlink(link));
  CHECK(read_bytes(target) == "new");
  CHECK(files_in(folder.path()) == 2);

  std::filesystem::create_symlink("loop", folder.path() / "loop");
  CHECK_FAILS(write_atomically(folder.path() / "loop", ""), "symbolic links");
}

TEST_CASE("a resumed run repairs this machine's files alone") {
  const ScratchFolder folder;
  const auto out = folder.path() / "out";
  const std::vector<std::string> run = {"run", folder.write("config.yaml", small_config), "--out",
                                        out};
  REQUIRE(Program(run).wait().status == 0);
  const auto ours = std::filesystem::directory_iterator(out / "runs")->path();
  const std::string whole = read_bytes(ours);
  std::ofstream(ours, std::ios::app) << "psrl,,3,o";
  const auto theirs = out / "runs" / (ours.stem().string().substr(0, 17) + "0000000000000000.csv");
  std::filesystem::copy_file(ours, theirs);
  const auto our_partial =
      folder.write(fmt::format("out/.0.{}.0.lapsrl-partial", detail::host_word()), "");
  const auto their_partial = folder.write("out/.0.0000000000000000.0.lapsrl-partial", "");

  REQUIRE(Program(run).wait().status == 0);
  CHECK(read_bytes(ours) == whole);
  CHECK(read_bytes(theirs) == whole + "psrl,,3,o");
  CHECK_FALSE(std::filesystem::exists(our_partial));
  CHECK(std::filesystem::exists(their_partial));
}

TEST_CASE("a report on a read-only folder prints its table") {
  using std::filesystem::perms;
  const ScratchFolder folder;
  const auto out = folder.path() / "out";
  REQUIRE(Program({"run", folder.write("config.yaml", small_config), "--out", out}).wait().status ==
          0);
  const auto program = folder.path() / "lapsrl";
  std::filesystem::copy_file(program_path(), program);  // To where any user can reach it.
  std::filesystem::permissions(folder.path(), perms{0755});
  std::filesystem::permissions(out, perms{0555});
  const auto printed = folder.path() / "printed";
  const int status = in_child([&] {
    constexpr uid_t nobody = 65534;  // No folder is read-only to root.
    if (std::freopen(printed.c_str(), "w", stdout) == nullptr ||
        (::geteuid() == 0 && ::setuid(nobody) != 0))
      return 100;
    return ::execl(program.c_str(), "lapsrl", "report", out.c_str(), nullptr);
  });
  std::filesystem::permissions(out, perms{0755});
  CHECK(status == 0);
  CHECK_CONTAINS(read_bytes(printed), "\npsrl ");
  CHECK_CONTAINS(read_bytes(printed), "is read-only");
}

TEST_CASE("a count on the command line is decimal, also after a zero") {
  const ScratchFolder folder;
  const auto curve = [config = folder.write("config.yaml", small_config)](const char* run) {
    return Program({"replay", config, "--agent", "psrl", "--run", run}).wait().out;
  };
  CHECK(curve("010") == curve("10"));
  CHECK(curve("010") != curve("8"));
}

TEST_CASE("a failed run does not fail a rank of a launcher, but fails the report") {
  const ScratchFolder folder;
  const auto out = folder.path() / "out";
  const auto config =
      folder.write("config.yaml",
                   "{runs: 2, episodes: 50, env: gaussian_bandit, agents: [{type: lapsrl, sampler: "
                   "{type: ula, schedule: fixed, step_size: 1e90, steps: 50}}]}");
  CHECK(Program({"run", config, "--out", out, "--shard", "0/2"}).wait().status == 1);
  ::setenv("OMPI_COMM_WORLD_RANK", "1", 1);
  ::setenv("OMPI_COMM_WORLD_SIZE", "2", 1);
  const Exit rank = Program({"run", config, "--out", out, "--shard", "auto"}).wait();
  ::unsetenv("OMPI_COMM_WORLD_RANK");
  ::unsetenv("OMPI_COMM_WORLD_SIZE");
  CHECK(rank.status == 0);
  CHECK_CONTAINS(rank.err, "1 run of this shard failed");
  CHECK(Program({"report", out}).wait().status == 1);
}

TEST_CASE("a batch script is one shard, whatever step submitted it") {
  // As Slurm 22.05 sets them in a task of `srun -n4` in a batch job.
  std::map<std::string, std::string> variables = {{"ENVIRONMENT", "BATCH"},
                                                  {"SLURM_PROCID", "0"},
                                                  {"SLURM_NTASKS", "4"},
                                                  {"SLURM_GTIDS", "0,1,2,3"},
                                                  {"SLURM_TASKS_PER_NODE", "4"},
                                                  {"SLURM_STEP_NUM_TASKS", "4"},
                                                  {"SLURM_STEP_TASKS_PER_NODE", "4"},
                                                  {"PMI_JOBID", "1.0"},
                                                  {"PMI_RANK", "0"},
                                                  {"PMI_SIZE", "4"}};
  CHECK(shard_among(variables) == Shard{0, 4});
  // And in the scripts that this task submits with `sbatch -n4` and with `sbatch`.
  variables["SLURM_GTIDS"] = "0";
  CHECK(shard_among(variables) == Shard{});
  variables["SLURM_TASKS_PER_NODE"] = "1";
  CHECK(shard_among(variables) == Shard{});
  // The first of four tasks on four nodes.
  variables["SLURM_TASKS_PER_NODE"] = variables["SLURM_STEP_TASKS_PER_NODE"] = "1(x4)";
  CHECK(shard_among(variables) == Shard{0, 4});
}

TEST_CASE("the tightest CPU quota above a process counts, in both versions of control groups") {
  const ScratchFolder root;
  std::filesystem::create_directories(root.path() / "proc/self");
  std::filesystem::create_directories(root.path() / "sys/fs/cgroup/job/task");
  std::filesystem::create_directories(root.path() / "sys/fs/cgroup/cpu");
  root.write("proc/self/cgroup", "0::/job/task\n");
  root.write("sys/fs/cgroup/job/task/cpu.max", "max 100000\n");
  CHECK_FALSE(detail::cpu_quota(root.path()).has_value());
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  CHECK(detail::cpu_quota(root.path()) == 3);

  root.write("proc/self/cgroup", "5:cpuset:/job\n4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(detail::cpu_quota(root.path()).has_value());
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  CHECK(detail::cpu_quota(root.path()) == 1);
}

#ifndef LAPSRL_SANITIZED
TEST_CASE("a table's memory is a few numbers for each entry, and no chain") {
  const ScratchFolder folder;
  const auto peak_bytes = [&](int size) {
    const auto config = folder.write(
        "config.yaml",
        fmt::format("{{runs: 1, episodes: 2, env: {{type: deep_sea, size: {}}}, agents: [lapsrl]}}",
                    size));
    const Exit exit = Program({"replay", config, "--agent", "lapsrl", "--run", "0"}).wait();
    REQUIRE(exit.status == 0);
    return exit.peak_bytes;
  };
  // Size 44 has 991 states and 1.96 million entries. A chain and a potential for each took 160
  // bytes.
  CHECK(peak_bytes(44) - peak_bytes(2) < 50 * 1.96e6);
}
#endif
