#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/sample/load.hpp>
#include <lapsrl/experiment/sample/output.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// 400 rows of y = 5000 + 0.003 x + N(0, 2^2), with x round a million, under this header.
std::string line_data(std::string_view header = "x,y") {
  Rng rng(1);
  std::string text = fmt::format("{}\n", header);
  for (int i = 0; i < 400; ++i) {
    const double x = 1e6 + 1e4 * rng.normal();
    text += fmt::format("{},{}\n", x, 5000 + 0.003 * x + 2 * rng.normal());
  }
  return text;
}

LoadedSampling load(const ScratchFolder& folder, std::string_view data, std::string_view rest) {
  folder.write("data.csv", data);
  return load_sampling(read_yaml(
      folder.write("config.yaml", fmt::format("data: {{path: data.csv, target: y}}\n{}", rest))));
}

}  // namespace

TEST_CASE("with every default, a regression finds its weights in the file's units") {
  const ScratchFolder folder;
  const LoadedSampling loaded = load(folder, line_data(), "model: linear_regression");
  CHECK_NEAR(detail::read_double(loaded.resolved.at("model").at("noise_std")), 2,
             4 * 2 / std::sqrt(800));
  const SamplingResult result = run_sampling(loaded.sampling);
  CHECK(result.warnings().empty());
  const double slope_error = 2 / (1e4 * 20);
  CHECK(result.parameters.at(0).name == "x");
  CHECK_NEAR(result.parameters.at(0).mean, 0.003, 4 * slope_error);
  CHECK_NEAR(result.parameters.at(0).std.value() / slope_error, 1, 0.25);
  CHECK(result.parameters.at(1).name == "intercept");
  CHECK_NEAR(result.parameters.at(1).mean, 5000, 4 * slope_error * 1e6);

  SUBCASE("the resolved config and any number of threads give the same draws") {
    const LoadedSampling again = load_sampling(parse_yaml(write_yaml(loaded.resolved)));
    CHECK(draws_csv(run_sampling(again.sampling, {.jobs = 3})) == draws_csv(result));
  }
  SUBCASE("a plotted density has the mass 1") {
    const Series curve = density_figure(result).panels.at(1).series.at(0);
    CHECK_NEAR(Vector::Map(curve.y.data(), std::ssize(curve.y)).sum() * (curve.x[1] - curve.x[0]),
               1, 0.01);
  }
}

TEST_CASE("a logistic regression models the later label") {
  std::string data = "y\n";
  for (int i = 0; i < 400; ++i) data += i % 4 == 0 ? "no\n" : "yes\n";
  const ScratchFolder folder;
  const SamplingResult result =
      run_sampling(load(folder, data, "model: logistic_regression").sampling);
  CHECK_NEAR(result.parameters.at(0).mean, std::log(3), 0.02);
}

TEST_CASE("names stay text, and apart from the fixed columns") {
  const ScratchFolder folder;
  const auto result = [&](std::string_view header) {
    return run_sampling(
        load(folder, line_data(header), "model: linear_regression\ndraws: 5").sampling);
  };
  CHECK(draws_csv(result("draw,y")).starts_with("chain,draw,draw_,intercept\n0,0,"));
  CHECK(draws_csv(result("intercept,y")).starts_with("chain,draw,intercept,intercept_\n"));
  CHECK_CONTAINS(render_svg(trace_figure(result("<b>x,y"))), "&lt;b&gt;x");
}

TEST_CASE("chains that do not move or do not agree are warned of") {
  const ScratchFolder folder;
  const auto warnings = [&](std::string_view sampler) {
    const SamplingResult result =
        run_sampling(load(folder, line_data(),
                          fmt::format("model: linear_regression\ndraws: 100\nsampler: {}", sampler))
                         .sampling);
    CHECK(summary_csv(result).find("nan") == std::string::npos);
    CHECK(render_svg(density_figure(result)).find("nan") == std::string::npos);
    return fmt::format("{}", fmt::join(result.warnings(), "\n"));
  };
  CHECK_CONTAINS(warnings("{type: mala, schedule: fixed, step_size: 10, steps: 2}"),
                 "a chain never moved");
  CHECK_CONTAINS(warnings("{type: ula, schedule: fixed, step_size: 1e-15, steps: 2}"),
                 "the chains disagree");
}

TEST_CASE("numbers with a unit are not taken as categories in silence") {
  const ScratchFolder folder;
  const char* model = "model: {type: linear_regression, noise_std: 1}";
  CHECK_CONTAINS(load(folder, "x,y\n5 ml,1\n7 ml,2\n9 ml,0\n", model).warnings.at(0),
                 "Remove the unit");
  CHECK(load(folder, "x,y\nv5,1\nv7,2\nv9,0\n", model).warnings.empty());
}

TEST_CASE("bad input is refused before any draw") {
  const ScratchFolder folder;
  CHECK_FAILS(load(folder, line_data(), "model: linear_regresion"),
              "Did you mean 'linear_regression'?");
  CHECK_FAILS(load(folder, line_data(), "model: logistic_regression"), "config.yaml:2: model: ");
  CHECK_FAILS(load(folder, "x,y\n1,2\n2,4\n", "model: linear_regression"),
              "noise_std: is required");
  CHECK_FAILS(load(folder, line_data(), "model: linear_regression\ndraws: 1e7\nchains: 100"),
              "over the limit");
  CHECK_FAILS(load(folder, line_data(),
                   "model: linear_regression\nsampler: {type: sarah_ld, schedule: theory}"),
              "config.yaml:3: sampler: the theory schedule needs");
}

TEST_CASE("a warm-up is the first draws of each chain, discarded") {
  const ScratchFolder folder;
  const auto draws = [&](std::string_view options) {
    const std::string config = fmt::format("model: linear_regression\n{}", options);
    return run_sampling(load(folder, line_data(), config).sampling).parameters.at(0).draws;
  };
  CHECK(draws("draws: 4\nwarmup: 6") == draws("draws: 10").bottomRows(4));
}

TEST_CASE("sampling reports each draw, for a progress bar") {
  LoadedSampling loaded = load_sampling(read_yaml(source_path("examples/regression.yaml")));
  loaded.sampling.options = {.chains = 2, .draws = 10, .warmup = 3};
  std::atomic<int> draws = 0;
  run_sampling(loaded.sampling, {}, [&] { ++draws; });
  CHECK(draws == 26);
}
