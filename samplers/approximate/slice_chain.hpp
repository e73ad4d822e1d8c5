#pragma once

#include <unordered_map>
#include <vector>

#include <lapsrl/samplers/approximate/score_gaussian.hpp>
#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

/// The chain of `auto` on a logistic regression whose data arrives between draws. The posterior is
/// a ScoreGaussian times each likelihood over its site. Elliptical slice steps (Murray, Adams and
/// MacKay, 2010) are exact on that Gaussian and correct for the rest, with nothing to tune.
///
/// Past a limit, only the observations that their sites fit worst are corrected for. So a draw
/// costs the same at any amount of data.
class SliceChain final : SiteWatcher {
 public:
  static constexpr std::string_view name = "slice";

  static bool suits(const Potential& potential, const LangevinOptions& options);
  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

  /// Takes in the changes of the data, and returns gaussian().
  const ScoreGaussian& update(const Potential& potential, const LangevinOptions& options);
  const ScoreGaussian& gaussian() const { return gaussian_; }

 private:
  void fitted(Index number, const ScoreRow& row, Site site, double misfit) override;
  void dropped(Index number) override;
  void cleared() override;

  Index count() const { return std::ssize(numbers_); }
  /// count() if it is not corrected for.
  Index slot_of(Index number) const;
  /// The margins of the corrected rows under these weights.
  void fill_margins(const Vector& weights, Vector& margins, SamplerReport& report) const;
  /// The same under S z.
  void fill_displacement(const Vector& z, Vector& margins, SamplerReport& report);
  /// Returns the cosine of the angle that it turned.
  double step(Rng& rng, SamplerReport& report);
  double energy_at(double cosine, double sine) const;

  ScoreGaussian gaussian_;
  Index capacity_ = 0;
  // Of each observation that is corrected for.
  std::vector<Index> numbers_;
  std::unordered_map<Index, Index> slots_;  ///< Where each of those is.
  std::vector<double> features_;
  std::vector<double> precisions_;
  std::vector<double> shifts_;
  std::vector<double> misfits_;

  /// The state, in coordinates that make the Gaussian standard. It moves with the Gaussian.
  Vector z_;
  /// The running mean of step(): the correlation of successive states.
  double correlation_ = 0;
  /// The data that changed since the last draw. Until it is 0, the next three are out of date.
  Index changes_ = 0;
  Vector center_;
  Vector here_;
  double energy_ = 0;

  Vector direction_;
  Vector across_;
  Vector offset_;
};

}  // namespace lapsrl::detail
