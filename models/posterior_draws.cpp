#include <lapsrl/core/limits.hpp>
#include <lapsrl/models/posterior_draws.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

namespace lapsrl {
namespace {

std::map<std::string, std::vector<Index>> places_by_name(const Posterior& posterior) {
  std::map<std::string, std::vector<Index>> places;
  for (Index i = 0, place = 0; i < posterior.blocks(); ++i) {
    std::vector<std::string> names = posterior.block(i).constrained_names();
    names.resize(posterior.block(i).constrained_size(), "parameters");
    for (const std::string& name : names) places[name].push_back(place++);
  }
  return places;
}

}  // namespace

Matrix detail::draw_parameters(const Model& model, Index count, Rng& rng, SamplerReport& report) {
  constexpr double tolerance = 0.01;
  Vector parameters(model.dimension());
  const Index most = static_cast<Index>(limits::table_entries) / parameters.size();
  Range{1, static_cast<double>(most)}.check("draws", static_cast<double>(count));

  PosteriorSampler sampler(AutoSampler(), Init::chained);
  Matrix all(count, parameters.size());
  for (auto row : all.rowwise()) {
    if (model.has_exact_posterior()) {
      model.draw_exact(rng, parameters);
    } else {
      report += sampler.draw(model, tolerance, rng, parameters);
    }
    row = parameters;
  }
  return all;
}

PosteriorDraws draw_posterior(const Model& model, Index count, Rng& rng) {
  PosteriorDraws draws;
  const Matrix all = detail::draw_parameters(model, count, rng, draws.report);
  for (const auto& [name, places] : places_by_name(model))
    draws.by_name[name] = all(Eigen::indexing::all, places);
  return draws;
}

}  // namespace lapsrl
