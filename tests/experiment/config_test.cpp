
#include <fmt/format.h>

#include <lapsrl/core/text/encoding.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/run/sweep.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/locale.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

constexpr std::string_view clean = R"(seed: 1
runs: 6
episodes: 100
env: {type: gaussian_bandit, means: [0.0, 0.1], noise_std: 0.5}
agents:
  - {name: exact, type: psrl}
  - {name: chained, type: lapsrl, sampler: sarah_ld}
)";

std::string with(std::string_view old_text, std::string_view new_text) {
  std::string text(clean);
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

std::string followed_by(std::string_view more) { return fmt::format("{}{}", clean, more); }

std::string resolved(std::string_view text, const std::vector<std::string>& overrides = {}) {
  ConfigNode config = parse_yaml(decode_text(std::string(text)), "study.yaml");
  for (const std::string& assignment : overrides) apply_override(config, assignment);
  return write_yaml(load_experiment(config).resolved);
}

}  // namespace

TEST_CASE("other spellings of one config read as it does") {
  const std::string expected = resolved(clean);
  CHECK(resolved(with("100", "1e2")) == expected);
  CHECK(resolved(with("100", "1_00")) == expected);
  CHECK(resolved(with("100", "0100")) == expected);
  CHECK(resolved(with("0.5", "'+.5'")) == expected);
  CHECK(resolved(with("sarah_ld", "{type: sarah_ld}")) == expected);
  CHECK(resolved(with("type: psrl", "<<: [{type: psrl, name: other}, {type: ucb}]")) == expected);
  CHECK(resolved("---\ndefaults: &a {type: psrl}\n" + with("type: psrl", "<<: *a") + "...\n") ==
        expected);

  std::string windows = "\xEF\xBB\xBF";
  for (const char c : clean) windows += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(resolved(windows) == expected);
  CHECK(resolved(with("seed: 1", "seed: 010")) == resolved(with("seed: 1", "seed: 10")));
  CHECK_FAILS(resolved(with("exact", "caf\xE9")), "is not UTF-8. Save the file as UTF-8");
}

TEST_CASE("UTF-16 with a byte-order mark reads as UTF-8 does, in both byte orders") {
  const std::u16string text(clean.begin(), clean.end());
  for (const bool big_endian : {false, true}) {
    CHECK(resolved(utf16(u"\uFEFF" + text, big_endian)) == resolved(clean));
    const ConfigNode wide = parse_yaml(decode_text(utf16(u"\uFEFFa: é日😀\r\n", big_endian)));
    CHECK(wide.at("a").value == "é日😀");
    CHECK_FAILS(resolved(utf16(text, big_endian)), "no byte-order mark. Save the file as UTF-8");
  }
}

TEST_CASE("a code point that Unicode lacks is refused, in any encoding") {
  using namespace std::string_literals;
  CHECK(decode_text("a\n\xF4\x8F\xBF\xBF") == "a\n\U0010FFFF");
  for (const char* bytes : {"\xF4\x90\x80\x80", "\xF8\x88\x80\x80\x80", "\xED\xA0\x80"}) {
    CHECK_FAILS(decode_text("a\n"s + bytes), "line 2 is not UTF-8");
    CHECK_FAILS(decode_text("a\n"s + bytes, {.encoding = "utf-8"}), "line 2 is not");
  }
  CHECK_FAILS(decode_text("\0\x11\0\0"s, {.encoding = "UTF-32BE"}), "line 1 is not");
}

TEST_CASE("an escape gives its character in UTF-8, and a path may not hold a NUL") {
  CHECK(parse_yaml(R"("à\_\N…\xe9")").value == "à\u00A0\u0085…é");
  CHECK_FAILS(resolved(R"({agents: [ucb], env: {type: dataset_bandit, data: {path: "a\0b"}}})"),
              "env.data.path: expected a path");
}

TEST_CASE("every character is written so that it reads as itself, in a key and in a value") {
  for (unsigned first = 0; first < 0x110000; first += 0x80) {
    if (first >= 0xD800 && first < 0xE000) continue;  // Surrogates are no characters.
    CAPTURE(first);
    std::string escapes;
    for (unsigned code = first; code < first + 0x80; ++code)
      escapes += fmt::format("\\U{:08x}", code);
    ConfigNode config = parse_yaml(fmt::format("key: \"{}\"", escapes));
    const std::string text = config.children.at(0).key = config.children.at(0).value;
    const ConfigNode again = parse_yaml(decode_text(write_yaml(config)));
    REQUIRE(again.children.at(0).key == text);
    REQUIRE(again.children.at(0).value == text);
  }
}

TEST_CASE("a resolved config reads as itself, for every component with its defaults") {
  std::vector<std::string> configs = {std::string(clean), with("exact", R"('<b>a,"b"\ #: </b>')"),
                                      with("exact", "'true'"), with("exact", "'010'"),
                                      with("exact", "'null'")};
  for (const std::string& env : Registry::builtin().catalogs().environments.types()) {
    if (env == "dataset_bandit") continue;  // It needs a file; the contract test gives it one.
    configs.push_back("env: " + env + "\nagents: [lapsrl, epsilon_greedy, random, oracle]");
  }
  for (const std::string& sampler : Registry::builtin().catalogs().samplers.types()) {
    for (const char* rest :
         {"}", ", schedule: theory}", ", schedule: fixed, step_size: 1e-7, steps: 3}"}) {
      configs.push_back(with("sarah_ld", "{type: " + sampler + rest));
      if (sampler == "ensemble" || sampler == "nuts" || sampler == "normal_approximation")
        break;  // They have no schedule.
    }
  }
  for (const std::string& config : configs) {
    CAPTURE(config);
    const std::string once = resolved(config);
    CHECK(resolved(once) == once);
  }
}

TEST_CASE("written numbers are exact, and are numbers to a YAML 1.1 reader in any locale") {
  const std::string text = with_decimal_comma(
      [] { return resolved(with("[0.0, 0.1]", "[1e-7, 1e22, 0.30000000000000004]")); });
  CHECK_CONTAINS(text.c_str(), "[1.0e-07, 1.0e+22, 0.30000000000000004]");
  CHECK_CONTAINS(text.c_str(), "episodes: 100\n");
  CHECK_CONTAINS(resolved(with("seed: 1", "seed: 18446744073709551615")), "18446744073709551615");
}

TEST_CASE("an error gives the file, line, key, cause and nearest spelling") {
  CHECK_FAILS(resolved(with("noise_std", "noise_sdt")),
              "study.yaml:4: env: unknown key 'noise_sdt'. Did you mean 'noise_std'?");
  CHECK_FAILS(
      resolved(with("sarah_ld", "sarah")),
      "study.yaml:7: agents.1.sampler: unknown sampler type 'sarah'. Did you mean 'sarah_ld'?");
  CHECK_FAILS(resolved(with("sampler: sarah_ld", "init: Cold")), "Did you mean 'cold'?");
  CHECK_FAILS(resolved(with("0.5", "-1")),
              "study.yaml:4: env.noise_std: must be positive, but is -1");
  CHECK_FAILS(resolved(with("runs: 6", "runs: 6\nruns: 7")),
              "'runs' is given twice, on lines 2 and 3");
  CHECK_FAILS(resolved(with("chained", "exact")), "two agents are named 'exact', on lines 6 and 7");
  CHECK_FAILS(resolved(with("  - {name: exact", "\t- {name: exact")),
              "study.yaml:6: this line is indented with a tab");
  CHECK_FAILS(resolved(with("type: psrl", "type: psrl, sampler: ula")), "unknown key 'sampler'");
  CHECK_FAILS(resolved(with("noise_std: ", "noise_std:")), "Put a space after the colon");
  CHECK_FAILS(resolved(with("sarah_ld", "{type: ula, steps: 5}")),
              "agents.1.sampler.steps: has no effect");
  CHECK_FAILS(resolved(followed_by("model:\n  prior: student_t\n")),
              "study.yaml:8: model: gaussian_arms has no exact posterior");
  CHECK_FAILS(resolved(followed_by(
                  "model:\n  prior:\n    type: mixture\n    components:\n      - {std: 0}\n")),
              "study.yaml:12: model.prior.components.0.std: must be positive");
}

TEST_CASE("what is not a number of the right kind is an error that names the key") {
  for (const char* bad :
       {".nan", ".inf", "nan", "1e-3x", "0,5", "'0,5'", "1e999", "[1]", "0x1.8", "1__0"}) {
    CAPTURE(bad);
    CHECK_FAILS(resolved(with("0.5", bad)), "env.noise_std: ");
  }
  for (const char* bad : {"-1", "0", "2.5", "1e18", "1e30", "many", "true"}) {
    CAPTURE(bad);
    CHECK_FAILS(resolved(with("100", bad)), "study.yaml:3: episodes: ");
  }
  CHECK_FAILS(resolved(with("seed: 1", "seed: -1")),
              "seed: expected a whole number that is not negative");
}

TEST_CASE("malformed and hostile files are refused") {
  CHECK_FAILS(resolved(""), "the config is empty");
  CHECK_FAILS(resolved("just text"), "expected a map");
  CHECK_FAILS(resolved(followed_by("```")), "study.yaml:8: remove this Markdown fence");
  CHECK_FAILS(resolved(with("runs: ", "runs:\u00A0")),
              "study.yaml:2: this line has a no-break space");
  CHECK_FAILS(resolved("env: gaussian_bandit"), "the key 'agents' is required");
  CHECK_FAILS(resolved("env: [1, 2"), "not valid YAML");
  CHECK_FAILS(resolved(followed_by("---\nseed: 2\n")), "this is a second");
  CHECK_FAILS(resolved("env: " + std::string(100'000, '[')), "nested deeper than the limit of 64");
  CHECK_FAILS(resolved("env: &a [*a]"), "an alias refers to a value that contains it");
  CHECK_FAILS(resolved("env: &a {<<: *a}"), "an alias refers to a value that contains it");
  CHECK_FAILS(resolved("%TAG !a! long\n---\nenv: !a!b lqr"), "study.yaml:1: remove this %TAG");
  CHECK_FAILS(resolved(std::string("ab\0\1", 4)), "binary");

  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 20; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  CHECK_FAILS(resolved(bomb), "with its aliases expanded");

  const ScratchFolder folder;
  CHECK_FAILS(read_yaml(folder.write("big.yaml", std::string(5'000'000, '#'))), "over the limit");
  CHECK_FAILS(read_yaml(folder.path()), "a folder, not a file");
  CHECK_FAILS(read_yaml(folder.path() / "none.yaml"), "No such file");
}

TEST_CASE("--set reaches any key, with agents by name or index") {
  CHECK(resolved(clean, {"env.means=[0, 0.2]"}) == resolved(with("0.1", "0.2")));
  const std::string expected = resolved(with("sarah_ld", "{type: sarah_ld, batch_size: 8}"));
  CHECK(resolved(clean, {"agents.chained.sampler.batch_size=8"}) == expected);
  CHECK(resolved(clean, {"agents.1.sampler.batch_size=8"}) == expected);
  CHECK_FAILS(resolved(clean, {"agents.chaind.init=cold"}), "Did you mean 'chained'?");
  CHECK_FAILS(resolved(clean, {"env.noise_std=-2"}),
              "command line: env.noise_std: must be positive");
  CHECK_FAILS(resolved(clean, {"episodes"}), "expected KEY=VALUE");
}

TEST_CASE("parts at the top serve the agents that have none, and warn if none does") {
  const std::string text = with("type: psrl", "type: psrl, model: {noise_std: 3}") +
                           "model: {noise_std: 7}\nsampler: mala\n";
  const LoadedExperiment loaded = load_experiment(parse_yaml(text));
  CHECK(loaded.resolved.at("agents").at("exact").at("model").at("noise_std").value == "3");
  CHECK(loaded.resolved.at("agents").at("chained").at("model").at("noise_std").value == "7");
  REQUIRE(loaded.warnings.size() == 1);
  CHECK_CONTAINS(loaded.warnings[0], "sampler: has no effect");
}

TEST_CASE("a prior that rules out the best arm is warned of") {
  CHECK(load_experiment(parse_yaml(std::string(clean))).warnings.empty());
  const std::string far = "env: {type: gaussian_bandit, means: [100, 101]}\nagents: [psrl]\n";
  CHECK(load_experiment(parse_yaml(far)).warnings.empty());
  CHECK_CONTAINS(load_experiment(parse_yaml(far + "model: {prior: gaussian}")).warnings.at(0),
                 "rules out the best rewards");
}

TEST_CASE("a warm-up of every episode, and a tolerance that nothing reads, are warned of") {
  const auto load = [](const std::string& rest) { return load_experiment(parse_yaml(rest)); };
  CHECK_CONTAINS(load("{episodes: 3, env: lqr, agents: [psrl]}").warnings.at(0),
                 "its warm-up of 3 covers all 3 episodes");
  CHECK(load("{episodes: 4, env: lqr, agents: [psrl]}").warnings.empty());

  const std::string fixed = "env: lqr\nsampler: {schedule: fixed, steps: 1, step_size: 0.1}\n";
  const std::string tolerant = "agents: [{type: lapsrl, tolerance: {scale: 2}}]";
  CHECK_CONTAINS(load(fixed + tolerant).warnings.at(0), "tolerance: has no effect under");
  CHECK(load("env: lqr\n" + tolerant).warnings.empty());
  CHECK(load_experiment(load(fixed + "agents: [lapsrl]").resolved).warnings.empty());
}

TEST_CASE("a config for another command says which") {
  CHECK_FAILS(resolved("chains: 2\ndata: {path: a.csv}"), "this is a config for `lapsrl sample`");
}

TEST_CASE("the names of listed points stay as they are written") {
  const auto sweep = lapsrl::load_sweep(lapsrl::parse_yaml(
      "{env: gaussian_bandit, agents: [psrl], sweep: [{at: {v: '1.1'}}, {at: {v: '1.10'}}]}"));
  CHECK(sweep.design.point_label(1) == "v=1.10");
}

TEST_CASE("a derived default that leaves its range is refused, and never written") {
  CHECK_FAILS(resolved("env: {type: gaussian_bandit, noise: {type: gamma, rate: 1e-100, shape: "
                       "1e12}}\nagents: [ucb]"),
              "agents.0.noise_std: must be");
}
