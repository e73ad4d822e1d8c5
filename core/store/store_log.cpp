#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/data/feature_map.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/storage/forks.hpp>
#include <lapsrl/core/store/decision_store.hpp>
#include <lapsrl/core/store/store_log.hpp>

namespace lapsrl::detail {
namespace {

/// Throws OptionError for any but the path that is not at its default.
void refuse_csv_options(DecisionLogOptions options) {
  DecisionLogOptions defaults{.path = options.path};
  std::vector<const void*> usual;
  visit_fields(defaults,
               [&](std::string_view, auto& value, auto&&...) { usual.push_back(&value); });
  auto next = usual.begin();
  visit_fields(options, [&]<class T>(std::string_view key, T& value, auto&&...) {
    const T& fallback = *static_cast<const T*>(*next++);
    if constexpr (OptionalField<T>) {
      if (value.has_value() == fallback.has_value()) return;
    } else if (value == fallback) {
      return;
    }
    throw OptionError(std::string(key), "has no effect on a store");
  });
}

/// The arms that were not retired after any number of changes, each of which turns one on or off.
class ActiveArms {
 public:
  void add_change(Index action) { changes_.push_back(action); }
  Index changes() const { return std::ssize(changes_); }

  /// It is quick for a number near the last.
  const std::vector<Index>& after(Index count) {
    while (applied_ != count) {
      const Index action = changes_[applied_ < count ? applied_++ : --applied_];
      const auto place = std::ranges::lower_bound(arms_, action);
      place != arms_.end() && *place == action ? arms_.erase(place) : arms_.insert(place, action);
    }
    return arms_;
  }

 private:
  std::vector<Index> changes_;
  Index applied_ = 0;
  std::vector<Index> arms_;
};

class StoreLogReader {
 public:
  explicit StoreLogReader(const std::filesystem::path& path)
      : name_(path.string()), store_(path, {}) {}

  DecisionLog read(const BanditProblem* known) && {
    store_.begin_reading();
    read_problem();
    if (known != nullptr) adopt_encoding(known->encoding);
    log_.origin = store_.first_id();
    const Index most = store_.tally().lessons;
    const Index pairs = log_.problem.pair_encoding.size();
    count_cells(most, log_.problem.encoding.size() + arms() * pairs);
    log_.contexts.resize(most, log_.problem.encoding.size());
    log_.pair_features.setZero(pairs > 0 ? most * arms() : 0, pairs);
    store_.read_decisions([&](const auto&... row) { take(row...); });
    store_.require(rewarded_ == most, "a reward or its decision is missing");
    log_.contexts.conservativeResize(log_.rows(), Eigen::NoChange);
    if (pairs > 0) log_.pair_features.conservativeResize(log_.rows() * arms(), Eigen::NoChange);
    warn_of(store_.tally().pending(),
            "still await a reward, or a worker to give them the default one");
    warn_of(most - log_.rows(), "were learned from another log");
    try {
      log_.check();
    } catch (const InputError& error) {
      store_.require(false, error.what());
    }
    return std::move(log_);
  }

 private:
  Index arms() const { return std::ssize(log_.problem.arms); }

  void read_problem() {
    BanditProblem& problem = log_.problem = store_.problem();
    problem.slots = store_.tally().slots;
    store_.read_arm_changes(0, [&](const ArmChange& change) {
      store_.require(change.action >= 0 && change.action <= arms(), "an arm is missing");
      active_.add_change(change.action);
      if (change.action < arms()) return;
      problem.arms.push_back(change.name);
      if (change.features.size() > 0) problem.arm_features.push_back(change.features);
    });
  }

  void adopt_encoding(const FeatureEncoding& encoding) {
    try {
      map_.emplace(log_.problem.encoding, encoding);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: the store is of another problem: {}", name_, error.what()));
    }
    log_.problem.encoding = encoding;
  }

  void take(const DecisionRecord& record, const OfferRecord& offer) {
    const Index arm_changes = offer.arm_changes;
    const bool has_reward =
        record.outcome == Outcome::rewarded || record.outcome == Outcome::defaulted;
    rewarded_ += has_reward ? 1 : 0;
    if (!record.propensity) return;
    store_.require(arm_changes >= 0 && arm_changes <= active_.changes(), "an arm is missing");
    if (record.slot == 0) {
      slate_ = offer;
      left_ = offer.eligible.empty() ? active_.after(arm_changes) : offer.eligible;
    }
    if (has_reward) add_row(record);
    std::erase(left_, record.action);
  }

  void add_row(const DecisionRecord& record) {
    const Index row = log_.rows();
    store_.require(row < log_.contexts.rows(), "a reward has an impossible number");
    const Vector context =
        map_ ? (*map_)(record.context.vector()) : Vector(record.context.vector());
    for (Index j = 0; j < log_.contexts.cols(); ++j) log_.contexts(row, j) = context[j];
    log_.actions.push_back(record.action);
    log_.rewards.push_back(record.reward);
    log_.propensities.push_back(record.propensity.value_or(0));
    if (log_.problem.slots > 1) log_.slots.push_back(record.slot);
    for (Index k = 0; k < slate_.pairs.cols() && slate_.pairs.rows() > 0; ++k) {
      store_.require(slate_.eligible[k] >= 0 && slate_.eligible[k] < arms(), "an arm is missing");
      log_.pair_features.row(row * arms() + slate_.eligible[k]) = slate_.pairs.col(k);
    }
    if (log_.eligible.empty()) {
      if (std::ssize(left_) == arms()) return;
      count_cells(row, arms());
      log_.eligible.assign(row, Offer::all(arms()).arms);
    }
    count_cells(1, std::ssize(left_));
    log_.eligible.push_back(left_);
  }

  void count_cells(Index rows, Index each) {
    cells_ += static_cast<double>(rows) * static_cast<double>(std::max<Index>(each, 1));
    if (cells_ <= static_cast<double>(limits::table_cells)) return;
    throw InputError(
        fmt::format("{}: its features and eligible arms are over a log's limit of {} cells", name_,
                    limits::table_cells));
  }

  void warn_of(Index decisions, std::string_view reason) {
    if (decisions == 0) return;
    log_.warnings.push_back(fmt::format("{}: left out {} of its {} decisions, which {}", name_,
                                        decisions, store_.tally().decisions, reason));
  }

  std::string name_;
  DecisionStore store_;
  DecisionLog log_;
  std::optional<FeatureMap> map_;
  ActiveArms active_;
  OfferRecord slate_;
  std::vector<Index> left_;  ///< The arms that the slate's next slot chooses from.
  Index rewarded_ = 0;
  double cells_ = 0;
};

}  // namespace

DecisionLog read_store_log(const DecisionLogOptions& options, const BanditProblem* known) {
  refuse_csv_options(options);
  ForkSafeMutex reading;
  const std::scoped_lock no_fork_meanwhile(reading);
  return StoreLogReader(options.path).read(known);
}

}  // namespace lapsrl::detail
