// A declared potential whose function has been traced once, and is replayed for each gradient.

#include <utility>

#include <lapsrl/models/autodiff/program.hpp>
#include <lapsrl/models/declared_potential.hpp>

namespace lapsrl::detail {

class Declared::Compiled final : public Declared {
 public:
  Compiled(const Declared& source, Program program, std::optional<Program> quantities,
           std::vector<DeclaredPrior> priors)
      : Declared(source),
        source_(source),
        program_(std::move(program)),
        quantities_(std::move(quantities)),
        priors_(std::move(priors)) {}

  Index size() const override { return source_.size(); }
  PotentialTraits traits() const override { return source_.traits(); }

  void constrain(const Vector& x, std::span<double> parameters) const override {
    if (!quantities_ || !quantities_->values_at(x, parameters)) Declared::constrain(x, parameters);
  }

 private:
  Var log_density(Parameters& parameters) const override { return source_.log_density(parameters); }

  double energy(const Vector& x, bool prior, double likelihood, Vector& gradient) const override {
    std::optional<double> total = likelihood > 0 ? program_.evaluate(x, -likelihood, gradient) : 0;
    if (!total) return Declared::energy(x, prior, likelihood, gradient);
    if (!prior) return *total;
    for (const auto& [first, count, distribution] : priors_)
      *total += add_prior(*distribution, x, first, count, gradient);
    return *total;
  }

  void draw(Rng& rng, Vector& x) const override {
    x.resize(dimension());
    Index i = 0;
    for (const auto& [first, count, distribution] : priors_) {
      while (i < first) x[i++] = flat_start(rng);
      while (i < first + count) x[i++] = distribution->draw_unconstrained(rng);
    }
    while (i < x.size()) x[i++] = flat_start(rng);
  }

  const Declared& source_;
  Program program_;
  std::optional<Program> quantities_;  ///< Of the parameters and the derived quantities.
  std::vector<DeclaredPrior> priors_;
};

std::unique_ptr<Potential> Declared::compiled(Rng& rng) const {
  Vector x;
  draw(rng, x);
  Trace trace(dimension_);
  std::vector<DeclaredPrior> priors;
  std::vector<Var> quantities;
  Parameters reader;
  reader.values_ = &quantities;
  reader.x_ = &x;
  reader.traced_priors_ = &priors;
  const Var output = log_density(reader);
  std::optional<Program> program = Program::of(trace, {&output, 1});
  if (!program || reader.count_ != dimension_ || quantities.size() != names_.size()) return nullptr;
  // A function that branches on each row goes another way at nearly every point.
  constexpr int trials = 8;
  Vector gradient = Vector::Zero(dimension_);
  for (int k = 0; k < trials; ++k) {
    draw(rng, x);
    if (!program->evaluate(x, 1, gradient)) continue;
    return std::make_unique<Compiled>(*this, std::move(*program), Program::of(trace, quantities),
                                      std::move(priors));
  }
  return nullptr;
}

}  // namespace lapsrl::detail
