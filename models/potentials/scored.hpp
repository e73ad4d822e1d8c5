#pragma once

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/samplers/linear_scores.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl::detail {

/// LogisticPotential or LinearPotential with LinearScores. Those two do not have it themselves, as
/// a class derived from one may change the likelihood.
template <class Base>
class Scored : public Base, public LinearScores {
 public:
  using Base::Base;

  PotentialAbilities abilities() const final { return {.linear_scores = this}; }

  std::optional<ScoreModel> score_model() const final {
    if (this->prior_precision() == 0) return {};
    return ScoreModel{Base::link, head(), this->prior_center(),
                      1 / std::sqrt(this->prior_precision())};
  }

  Index dropped() const final { return this->stored_rows().dropped(); }

  bool read_row(Index i, ScoreRow& row) const final {
    const Rows& rows = this->stored_rows();
    if (i < 0 && !rows.has_last_dropped()) return false;
    lay_out(rows[i].head(this->dimension()), row);
    if constexpr (Base::link == ScoreLink::gaussian) row.target = rows[i][this->dimension()];
    return true;
  }

  /// Overwrites the features of `row`.
  void lay_out(const Eigen::Ref<const Vector>& features, ScoreRow& row) const {
    row.head = features.head(head());
    row.tail.clear();
    for (Index j = row.head.size(); j < features.size(); ++j) {
      if (features[j] != 0) row.tail.push_back({j - row.head.size(), features[j]});
    }
  }

 private:
  Index head() const { return std::min(this->dimension(), ScoreModel::longest_head); }
};

}  // namespace lapsrl::detail
