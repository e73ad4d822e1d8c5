#include <numeric>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/envs/dataset_bandit.hpp>
#include <lapsrl/envs/parts/reward_table.hpp>

namespace lapsrl {

struct DatasetBandit::Data {
  BanditProblem problem;
  Matrix features;
  std::vector<Index> classes;
  std::vector<std::string> warnings;
  detail::RewardTable rewards;
  Offer offer;
};

std::shared_ptr<const DatasetBandit::Data> DatasetBandit::read(const Options& options) {
  constexpr Index too_many_for_chance = 10;
  constexpr Index least_rows_per_class = 20;
  Dataset dataset = read_dataset(options.data, options.sparse);
  const std::string file = options.data.path.string();
  if (dataset.encoding().size() == 0) {
    throw InputError(fmt::format("{}: there is no column but the target, and so no context", file));
  }
  if (options.standardize) dataset.standardize();
  Labels labels = dataset.class_target();
  std::vector<std::string> warnings = dataset.warnings();
  const Index classes = std::ssize(labels.names);
  if (options.rewards.empty() && classes >= too_many_for_chance &&
      least_rows_per_class * classes > dataset.rows()) {
    warnings.push_back(
        fmt::format("{}: the target {} has {} different values in {} rows, and each becomes an arm",
                    file, quote(dataset.target_name()), classes, dataset.rows()));
  }
  detail::RewardTable rewards(labels.names, options.rewards);
  BanditProblem problem{.arms = rewards.arms(),
                        .encoding = dataset.encoding(),
                        .binary_rewards = rewards.is_binary()};
  Offer offer = Offer::all(std::ssize(problem.arms));
  return std::make_shared<const Data>(Data{std::move(problem), std::move(dataset).features(),
                                           std::move(labels.codes), std::move(warnings),
                                           std::move(rewards), std::move(offer)});
}

DatasetBandit::DatasetBandit(const Options& options)
    : DatasetBandit(options, read(validated(options))) {}

DatasetBandit::DatasetBandit(Options options, std::shared_ptr<const Data> data)
    : Environment(data->problem.spec()), options_(std::move(options)), data_(std::move(data)) {
  rewards_.means.setZero(spec().action_space.count());
}

const BanditProblem& DatasetBandit::problem() const { return data_->problem; }

Index DatasetBandit::rows() const { return data_->features.rows(); }

std::vector<std::string> DatasetBandit::warnings() const { return data_->warnings; }

const Offer* DatasetBandit::current_offer() const {
  return spec().categories.empty() ? nullptr : &data_->offer;
}

void DatasetBandit::check_episodes(Index episodes) const {
  if (options_.with_replacement || episodes <= rows()) return;
  throw InputError(
      fmt::format("{} has {} rows, too few for {} episodes. Play fewer, or set `with_replacement: "
                  "true` beside `data` to draw rows again",
                  options_.data.path.string(), rows(), episodes));
}

void DatasetBandit::draw_instance(Rng& /*rng*/) {
  if (options_.with_replacement) return;
  unused_rows_.resize(rows());
  std::iota(unused_rows_.begin(), unused_rows_.end(), 0);
}

Observation DatasetBandit::start(Rng& rng) {
  Index row = 0;
  if (options_.with_replacement) {
    row = rng.index(rows());
  } else {
    if (unused_rows_.empty()) check_episodes(rows() + 1);
    // One step of Fisher and Yates's shuffle.
    row = std::exchange(unused_rows_[rng.index(std::ssize(unused_rows_))], unused_rows_.back());
    unused_rows_.pop_back();
  }
  context_ = data_->features.row(row).transpose();
  class_ = data_->classes[row];
  rewards_.means = data_->rewards.means().col(class_);
  return context_;
}

Step DatasetBandit::advance(const Action& action, Rng& rng) {
  return {.observation = context_, .reward = data_->rewards.draw(action.index(), class_, rng)};
}

}  // namespace lapsrl
