#include <cmath>

#include <lapsrl/samplers/optimize/search_chain.hpp>

namespace lapsrl::detail {
namespace {

/// Each axis's width over the widest, rounded up to a power of 4. So the error of the measurement
/// leaves a round domain as it is, and no point is moved by rounding.
Vector axis_units(const Domain& domain, Rng& rng) {
  constexpr int pairs = 64;
  Vector widths = Vector::Zero(domain.dimension());
  for (int k = 0; k < pairs; ++k) {
    const Vector first = domain.draw(rng);
    widths += (first - domain.draw(rng)).cwiseAbs();
  }
  return (widths / widths.maxCoeff()).unaryExpr([](double share) {
    return share > 0 ? std::exp2(2 * std::ceil(std::log2(share) / 2)) : 1;
  });
}

class StretchedObjective final : public Objective {
 public:
  StretchedObjective(const Objective& inner, const Vector& units) : inner_(inner), units_(units) {}

  Index dimension() const override { return inner_.dimension(); }
  Index size() const override { return inner_.size(); }
  double loss(const Vector& z, Index observation) const override {
    return inner_.loss(units_.cwiseProduct(z), observation);
  }
  double value(const Vector& z) const override { return inner_.value(units_.cwiseProduct(z)); }
  bool gradient(const Vector& z, const Batch& batch, Vector& sum) const override {
    Vector own = Vector::Zero(z.size());
    if (!inner_.gradient(units_.cwiseProduct(z), batch, own)) return false;
    sum += units_.cwiseProduct(own);
    return true;
  }

 private:
  const Objective& inner_;
  const Vector& units_;
};

class StretchedDomain final : public Domain {
 public:
  StretchedDomain(const Domain& inner, const Vector& units) : inner_(inner), units_(units) {}

  Index dimension() const override { return inner_.dimension(); }
  bool contains(const Vector& z) const override { return inner_.contains(units_.cwiseProduct(z)); }
  Vector draw(Rng& rng) const override { return inner_.draw(rng).cwiseQuotient(units_); }
  void project(Vector& z) const override {
    Vector x = units_.cwiseProduct(z);
    inner_.project(x);
    z = x.cwiseQuotient(units_);
  }

 private:
  const Domain& inner_;
  const Vector& units_;
};

}  // namespace

Optimum on_even_axes(const Minimize& minimize, const Objective& objective, const Domain& domain,
                     const Search& search) {
  Rng rng(derive_seed(search.seed, 0, "axes"));
  const Vector units = axis_units(domain, rng);
  if (units.minCoeff() == 1) return minimize(objective, domain, search);
  Search stretched = search;
  stretched.start = search.start->cwiseQuotient(units);
  if (search.target)
    stretched.target = [&](const Vector& z) { return search.target(units.cwiseProduct(z)); };
  if (search.observer) {
    stretched.observer = [&](Index step, const Vector& z) {
      search.observer(step, units.cwiseProduct(z));
    };
  }
  Optimum optimum =
      minimize(StretchedObjective(objective, units), StretchedDomain(domain, units), stretched);
  optimum.x = units.cwiseProduct(optimum.x);
  return optimum;
}

}  // namespace lapsrl::detail
