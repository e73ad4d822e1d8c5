// The program with plugins, each of which has its own copy of a static library.

#include <cstdlib>

#include <fmt/format.h>

#include <lapsrl/experiment/folder/fingerprint.hpp>
#include <lapsrl/experiment/loader/build_identity.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace lapsrl::testing {
namespace {

const std::filesystem::path probe_plugin = LAPSRL_TEST_PLUGINS "/libprobe.so";
constexpr const char* plugged_river = "env: river_swim\nagents: [q_learning]\nruns: 2\nepisodes: 5";

struct Plugged {
  ScratchFolder scratch;
  std::filesystem::path out = scratch.path() / "out";

  Exit run(const std::string& config, const std::filesystem::path& plugin = probe_plugin) const {
    return Program({"run", "--plugin", plugin, scratch.write("config.yaml", config), "--out", out})
        .wait();
  }

  std::string refusal(const std::string& config, const std::filesystem::path& plugin) const {
    const Exit exit = run(config, plugin);
    CHECK_MESSAGE(exit.status == 2, exit.err);
    return exit.err;
  }

  /// A copy of the probe in which each `from` is `to`.
  std::filesystem::path edited(std::string_view from, std::string_view to) const {
    std::string bytes = read_bytes(probe_plugin);
    for (auto at = bytes.find(from); at != std::string::npos; at = bytes.find(from, at + 1))
      bytes.replace(at, to.size(), to);
    return scratch.write("edited.so", bytes);
  }
};

std::string plugged_curves(const std::string& config) {
  const Plugged plugged;
  const Exit exit = plugged.run(config);
  REQUIRE_MESSAGE(exit.status == 0, exit.err);
  return read_bytes(plugged.out / "curves.csv");
}

TEST_CASE("Each command that reads a registry takes a plugin") {
  const ScratchFolder scratch;
  const std::string config = scratch.write("config.yaml", plugged_river);
  for (std::vector<std::string> words :
       std::vector<std::vector<std::string>>{{"list"}, {"schema"}, {"check", config}}) {
    words.insert(words.end(), {"--plugin", probe_plugin});
    CHECK_CONTAINS(Program(words).wait().out, "q_learning");
  }
  const Exit replayed =
      Program({"replay", config, "--agent", "q_learning", "--run", "0", "--plugin", probe_plugin})
          .wait();
  CHECK_MESSAGE(replayed.status == 0, replayed.err);
  for (const char* command : {"sample", "optimize", "evaluate"})
    CHECK_CONTAINS(Program({command, config, "--plugin", "lost.so"}).wait().err, "'lost.so'");
  CHECK_CONTAINS(Program({"check", config}).wait().err, "unknown agent type 'q_learning'");
}

TEST_CASE("LAPSRL_PLUGINS lists plugins, and one that is named twice loads once") {
  const auto list_with = [](const std::string& variable, std::vector<std::string> words) {
    ::setenv("LAPSRL_PLUGINS", variable.c_str(), 1);
    Program program(std::move(words));
    ::unsetenv("LAPSRL_PLUGINS");
    return program.wait();
  };
  const std::string path = probe_plugin;
  CHECK_CONTAINS(list_with(":" + path, {"list"}).out, "q_learning");
  CHECK_CONTAINS(list_with(path, {"list", "--plugin", path}).out, "q_learning");
  CHECK_CONTAINS(list_with(path + ":lost.so", {"list"}).err,
                 "LAPSRL_PLUGINS: the plugin 'lost.so': No such file");
}

TEST_CASE("What is no plugin is refused") {
  const Plugged plugged;
  CHECK_CONTAINS(plugged.refusal(plugged_river, "lost.so"), "the plugin 'lost.so': No such file");
  CHECK_CONTAINS(plugged.refusal(plugged_river, plugged.scratch.path()), "it is not a file");
  CHECK_CONTAINS(plugged.refusal(plugged_river, plugged.scratch.write("text.so", "words")),
                 "text.so': it cannot be loaded");
  CHECK_CONTAINS(plugged.refusal(plugged_river, LAPSRL_TEST_PLUGINS "/libunrelated.so"),
                 "none of its sources has LAPSRL_PLUGIN");
#ifdef __ELF__
  const std::string start = read_bytes(probe_plugin).substr(0, 100000);
  CHECK_CONTAINS(plugged.refusal(plugged_river, plugged.scratch.write("start.so", start)),
                 "cut short");
#endif
  CHECK_FALSE(std::filesystem::exists(plugged.out));
}

TEST_CASE("A plugin for another build is refused before it is called") {
  const Plugged plugged;
  std::string other(detail::build_identity());
  other.replace(other.find("sources ") + 8, 5, "other");
  CHECK_CONTAINS(plugged.refusal(plugged_river, plugged.edited(detail::build_identity(), other)),
                 fmt::format("built with\n  {}\nbut this program with\n  {}\n", other,
                             detail::build_identity()));
  CHECK_CONTAINS(plugged.refusal(plugged_river, plugged.edited("__cxa_throw", "__cxa_other")),
                 "it needs code that it was not linked with");
#if defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG)
  CHECK_CONTAINS(plugged.refusal(plugged_river, LAPSRL_TEST_PLUGINS "/libdebug_mode.so"),
                 "libstdc++ in debug mode");
#endif
}

TEST_CASE("A plugin may not take a name") {
  const Plugged plugged;
  const std::string second = plugged.edited("From scratch", "Another");
  const Exit exit = Program({"list", "--plugin", probe_plugin, "--plugin", second}).wait();
  CHECK(exit.status == 2);
  CHECK_CONTAINS(exit.err, "edited.so': the agent 'q_learning' is already registered");
}

TEST_CASE("A plugin's errors keep their types") {
  const Plugged plugged;
  // Only an OptionError is traced to the line of its key.
  CHECK_CONTAINS(plugged.refusal("env: shop_window\nagents:\n  - type: scaled_psrl\n"
                                 "    model: poisson_arms\n",
                                 probe_plugin),
                 "config.yaml:4:");
  CHECK_CONTAINS(plugged.refusal("env: pendulum\nagents: [q_learning]", probe_plugin),
                 "q_learning needs");
}

TEST_CASE("The program finds the abilities of a plugin's components") {
  const Plugged plugged;
  const Exit scored = plugged.run(fmt::format("{}\nscore_policy: {{every: 5}}", plugged_river));
  REQUIRE_MESSAGE(scored.status == 0, scored.err);
  CHECK_CONTAINS(read_bytes(plugged.out / "policy.csv"), "q_learning");

  // Regret needs the environment's GroundTruth.
  const Exit shop = Plugged().run(
      "env: shop_window\nagents: [{type: lapsrl, model: poisson_arms}]\nruns: 2\nepisodes: 10");
  CHECK_CONTAINS(shop.out, "Regret");
}

TEST_CASE("Parts of a plugin and of the program work together as the program's alone do") {
  const auto curves = [](std::string_view parts) {
    return plugged_curves(
        fmt::format("env: river_swim\nruns: 2\nepisodes: 20\nagents: [{{name: a, {}}}]", parts));
  };
  const std::string expected = curves("type: lapsrl");
  CHECK(curves("type: twin_lapsrl") == expected);
  CHECK(curves("type: lapsrl, model: twin_tabular") == expected);
  CHECK(curves("type: lapsrl, planner: twin_value_iteration") == expected);
  CHECK(curves("type: lapsrl, sampler: twin_auto") == expected);
}

TEST_CASE("A results folder notices a recompiled plugin, but not a moved one") {
  const Plugged plugged;
  REQUIRE(plugged.run(plugged_river).status == 0);
  CHECK_CONTAINS(read_bytes(plugged.out / "manifest.yaml"),
                 "+" + detail::file_fingerprint(probe_plugin));
  const std::filesystem::path moved = plugged.scratch.write("moved.so", read_bytes(probe_plugin));
  CHECK(plugged.run(plugged_river, moved).status == 0);
  CHECK_CONTAINS(plugged.refusal(plugged_river, plugged.edited("From scratch", "Another")),
                 "the executable");
}

TEST_CASE("The manual's scaled PSRL is PSRL at a scale of 1 only") {
  const auto curves = [](std::string_view agent) {
    return plugged_curves(
        fmt::format("env: {{type: gaussian_bandit, means: [0, 0.2, 0.4]}}\nruns: 4\nepisodes: 50\n"
                    "agents: [{{name: a, {}}}]",
                    agent));
  };
  const std::string psrl = curves("type: psrl");
  CHECK(curves("type: scaled_psrl, scale: 1") == psrl);
  CHECK(curves("type: scaled_psrl, scale: 0.5") != psrl);
}

}  // namespace
}  // namespace lapsrl::testing
