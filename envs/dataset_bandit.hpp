#pragma once

#include <memory>
#include <string>
#include <vector>

#include <lapsrl/data/bandit_problem.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

struct DatasetBanditOptions {
  DataOptions data{};
  bool standardize = true;
  bool with_replacement = false;

  void fields(auto& field) {
    field("data", data, "The file, whose target holds the classes. Required.");
    field("standardize", standardize,
          "Give each numeric feature mean 0 and variance 1 over the file.");
    field("with_replacement", with_replacement,
          "Draw each episode's row from all rows, which allows more episodes than rows.");
  }
};

/// A labelled table as a contextual bandit. An episode shows the features of one row, the arms are
/// the classes, and the row's class pays 1 and any other 0. A seeded reset shuffles the rows.
///
/// Copies share the rows and may run in different threads, so read a file once and copy.
class DatasetBandit final : public Environment, private GroundTruth {
 public:
  using Options = DatasetBanditOptions;
  static constexpr bool built_once = true;

  /// Reads the file. Throws InputError as read_dataset() does, and if there is no feature.
  explicit DatasetBandit(const Options& options);
  const Options& options() const { return options_; }

  /// The names of the classes, and the encoding that makes contexts of new rows.
  const BanditProblem& problem() const;
  Index rows() const;

  const GroundTruth* ground_truth() const override { return this; }
  /// Without replacement there is an episode for each row, and a further reset throws InputError.
  void check_episodes(Index episodes) const override;
  std::vector<std::string> warnings() const override;

 private:
  struct Data;

  /// The rewards of the current row. Its features may not tell them, as rows can be alike.
  struct Rewards final : ArmValues {
    const Vector& values(const Observation& /*context*/) const override { return of_row; }
    Vector of_row;
  };

  static std::shared_ptr<const Data> read(const Options& options);
  DatasetBandit(Options options, std::shared_ptr<const Data> data);

  void draw_instance(Rng& rng) override;
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return rewards_; }
  double optimal_value(const Observation& /*start*/) const override { return 1; }
  double gap(const Observation& /*observation*/, const Action& action,
             Index /*time*/) const override {
    return 1 - rewards_.of_row[action.index()];
  }

  Options options_;
  std::shared_ptr<const Data> data_;
  std::vector<Index> unused_rows_;
  Observation context_;
  Rewards rewards_;
};

}  // namespace lapsrl
