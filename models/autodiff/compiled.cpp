// A declared potential whose function has been traced once, and is replayed for each gradient.

#include <utility>

#include <lapsrl/models/autodiff/program.hpp>
#include <lapsrl/models/declared_potential.hpp>

namespace lapsrl::detail {

class Declared::Compiled final : public Declared {
 public:
  Compiled(const Declared& source, Program program, std::vector<DeclaredPrior> priors)
      : Declared(source),
        source_(source),
        program_(std::move(program)),
        priors_(std::move(priors)) {}

  Index size() const override { return source_.size(); }
  PotentialTraits traits() const override { return source_.traits(); }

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

  const Declared& source_;
  Program program_;
  std::vector<DeclaredPrior> priors_;
};

std::unique_ptr<Potential> Declared::compiled(Rng& rng) const {
  Vector x;
  draw(rng, x);
  Trace trace(dimension_);
  std::vector<DeclaredPrior> priors;
  Parameters reader;
  reader.x_ = &x;
  reader.traced_priors_ = &priors;
  const Var output = log_density(reader);
  std::optional<Program> program = Program::of(trace, output);
  if (!program || reader.count_ != dimension_) return nullptr;
  // A function that branches on each row goes another way at nearly every point.
  constexpr int trials = 8;
  Vector gradient = Vector::Zero(dimension_);
  for (int k = 0; k < trials; ++k) {
    draw(rng, x);
    if (program->evaluate(x, 1, gradient))
      return std::make_unique<Compiled>(*this, std::move(*program), std::move(priors));
  }
  return nullptr;
}

}  // namespace lapsrl::detail
