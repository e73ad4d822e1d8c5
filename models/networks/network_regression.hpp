#pragma once

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/models/networks/network_potential.hpp>

namespace lapsrl {

/// A NetworkPotential that holds its own rows.
class NetworkRegression : public NetworkPotential {
 public:
  /// Throws OptionError.
  explicit NetworkRegression(const NetworkPotentialOptions& options)
      : NetworkPotential(options), rows_(row_length()) {}

  /// Throws InputError, and adds nothing, for a wrong length or a value over 1e30 in size.
  void add(const Eigen::Ref<const Vector>& inputs, const Eigen::Ref<const Vector>& targets);
  /// Requires a row.
  void remove_oldest() { rows_.pop_front(); }
  void persist(Archive& archive);

  Index size() const override { return rows_.size(); }
  std::uint64_t revision() const override { return rows_.changes(); }

 private:
  void read(const Batch& batch, Index first, Eigen::Ref<Matrix> rows) const final;

  detail::Rows rows_;
};

}  // namespace lapsrl
