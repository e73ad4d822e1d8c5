#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/models/declared_potential.hpp>

namespace lapsrl::detail {
namespace {

void require_count(Index count, Index declared) {
  if (count == declared) return;
  throw InputError(fmt::format(
      "a log density must declare the same parameters and derived quantities in every evaluation, "
      "but their number went from {} to {}",
      declared, count));
}

}  // namespace

void Declared::declare() {
  Rng rng(0);
  Parameters parameters;
  parameters.rng_ = &rng;
  parameters.names_ = &names_;
  log_density(parameters);
  dimension_ = parameters.count_;
  proper_ = parameters.proper_;
  if (dimension_ == 0) throw InputError("a log density must declare a free parameter");
  std::set<std::string_view> seen;
  for (const std::string& name : names_) {
    if (!seen.insert(name).second)
      throw InputError(fmt::format("a log density declares {} twice", quote(name)));
  }
}

void Declared::constrain(const Vector& x, std::span<double> parameters) const {
  std::vector<Var> values;
  values.reserve(names_.size());
  Parameters reader;
  reader.x_ = &x;
  reader.values_ = &values;
  log_density(reader);
  require_count(std::ssize(values), constrained_size());
  std::ranges::transform(values, parameters.begin(), &Var::value);
}

double Declared::energy(const Vector& x, bool prior, double likelihood, Vector& gradient) const {
  const Recording recording(dimension_);
  Parameters reader;
  reader.x_ = &x;
  reader.recording_ = &recording;
  if (prior) reader.prior_gradient_ = &gradient;
  const Var rest = log_density(reader);
  require_count(reader.count_, dimension_);
  const Var weighted = likelihood > 0 ? -likelihood * rest : Var();
  recording.add_gradient(weighted, gradient);
  return reader.prior_energy_ + weighted.value;
}

double Declared::share(const Batch& batch) const {
  return static_cast<double>(batch.size()) / static_cast<double>(std::max<Index>(size(), 1));
}

double Declared::prior_energy(const Vector& x, Vector& gradient) const {
  return energy(x, true, 0, gradient);
}

double Declared::likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const {
  return energy(x, false, share(batch), gradient);
}

double Declared::weighted_energy(const Vector& x, const Batch& batch, double weight,
                                 Vector& gradient) const {
  return energy(x, true, weight * share(batch), gradient.setZero());
}

void Declared::draw(Rng& rng, Vector& x) const {
  Parameters reader;
  reader.rng_ = &rng;
  log_density(reader);
  require_count(reader.count_, dimension_);
  x = Eigen::Map<const Vector>(reader.drawn_.data(), dimension_);
}

void Declared::draw_prior(Rng& rng, Vector& x) const {
  proper_ ? draw(rng, x) : Potential::draw_prior(rng, x);
}

bool Declared::starting_point(Rng& rng, Vector& x) const {
  if (!proper_) draw(rng, x);
  return !proper_;
}

}  // namespace lapsrl::detail
