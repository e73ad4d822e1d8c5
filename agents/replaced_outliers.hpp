#pragma once

#include <vector>

#include <lapsrl/core/point.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// A bandit's round.
struct Pull {
  Observation context{};
  Index arm = 0;
  double reward = 0;

  friend bool operator==(const Pull&, const Pull&) = default;
};

/// The few pulls that went into an agent's sums with an outlier replaced, or that may yet turn out
/// to have one, so that it can forget the same that it learned.
class ReplacedOutliers {
 public:
  void add(const Pull& given, const Pull& learned) { pulls_.push_back({given, learned}); }
  Index size() const { return std::ssize(pulls_); }
  /// Has `learn(given)` return anew what is learned of each, from the oldest on.
  void relearn(auto learn) {
    for (Entry& entry : pulls_) entry.learned = learn(entry.given);
  }
  /// What was learned for `given`, which is being forgotten.
  Pull take(const Pull& given);

  void persist(Archive& archive, Index features, Index arms);

 private:
  struct Entry {
    Pull given{};
    Pull learned{};

    void persist(Archive& archive, Index features, Index arms);
  };
  std::vector<Entry> pulls_;
};

}  // namespace lapsrl::detail
