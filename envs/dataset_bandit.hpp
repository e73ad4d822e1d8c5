#pragma once

#include <memory>
#include <string>
#include <vector>

#include <lapsrl/core/data/bandit_problem.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

/// What an action may pay in a row of some class.
struct ClassReward {
  std::string action{};
  std::optional<std::string> label{};
  double reward = 0;
  double weight = 1;

  void fields(auto& field) {
    field("action", action, "The name of an arm. Required.");
    field("class", label,
          "A value of the target. Default: every class that is not otherwise listed for this arm.");
    field("reward", reward, Range{-1e20, 1e20}, "The reward for this arm and class.");
    field("weight", weight, positive,
          "If an arm and a class are listed several times, one reward is drawn in proportion to "
          "this weight.");
  }
};

struct DatasetBanditOptions {
  DataOptions data{};
  bool standardize = true;
  bool with_replacement = false;
  std::vector<ClassReward> rewards{};
  std::vector<std::string> sparse{};

  void fields(auto& field) {
    field("data", data, "The file, whose target holds the classes. Required.");
    field("standardize", standardize,
          "Give each numeric feature mean 0 and variance 1 over the file.");
    field("with_replacement", with_replacement,
          "Draw each episode's row from all rows, which allows more episodes than rows.");
    field("rewards", rewards,
          "The arms, and what each pays for each class. Default: the arms are the classes, and the "
          "right one pays 1.");
    detail::sparse_field(field, sparse);
  }
};

/// A labelled table as a contextual bandit. An episode shows the features of one row, and the row's
/// class decides what each arm pays. A seeded reset shuffles the rows.
///
/// Copies share the rows and may run in different threads, so read a file once and copy.
class DatasetBandit final : public Environment, private GroundTruth {
 public:
  using Options = DatasetBanditOptions;
  static constexpr bool built_once = true;

  /// Reads the file. Throws InputError as read_dataset() does, and if there is no feature.
  explicit DatasetBandit(const Options& options);
  const Options& options() const { return options_; }

  /// The names of the arms, and the encoding that makes contexts of new rows.
  const BanditProblem& problem() const;
  Index rows() const;

  const GroundTruth* ground_truth() const override { return this; }
  /// Only where contexts hold codes, as agents must then draw no more than a decision reads.
  const Offer* current_offer() const override;
  /// Without replacement there is an episode for each row, and a further reset throws InputError.
  void check_episodes(Index episodes) const override;
  std::vector<std::string> warnings() const override;

 private:
  struct Data;

  static std::shared_ptr<const Data> read(const Options& options);
  DatasetBandit(Options options, std::shared_ptr<const Data> data);

  void draw_instance(Rng& rng) override;
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return rewards_; }
  double optimal_value(const Observation& /*start*/) const override {
    return rewards_.means.maxCoeff();
  }
  double gap(const Observation& /*observation*/, const Action& action,
             Index /*time*/) const override {
    return rewards_.means.maxCoeff() - rewards_.means[action.index()];
  }

  Options options_;
  std::shared_ptr<const Data> data_;
  std::vector<Index> unused_rows_;
  Observation context_;
  Index class_ = 0;
  /// The mean rewards of the current row. Its features may not tell them, as rows can be alike.
  ArmMeans rewards_;
};

}  // namespace lapsrl
