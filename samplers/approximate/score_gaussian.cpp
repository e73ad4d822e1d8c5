#include <algorithm>
#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/triangle.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/approximate/score_gaussian.hpp>

namespace lapsrl {
namespace {

using detail::Site;

/// A site that holds all but this share of a score's precision cannot be divided out accurately.
constexpr double least_remainder = 1e-7;
/// Old sites are left as they are if all of them together would move the head by less than this
/// many deviations. Most revisits then cost a third.
constexpr double settled_move = 0.05;

/// Keeps a small file from asking for much memory. A longer one is left out, and fitted again.
constexpr Index longest_saved_tail = Index{1} << 23;

Site operator-(Site a, Site b) { return {a.precision - b.precision, a.shift - b.shift}; }

/// What a site of a weight's term in a score says of the weight, whose feature has this value.
Site of_weight(Site term, double value) {
  return {square(value) * term.precision, value * term.shift};
}

/// The factor by which a site raises the precision of a score.
double narrowing(Moments score, Site site) { return 1 + site.precision * score.variance; }

Moments times_site(Moments score, Site site) {
  const double factor = 1 / narrowing(score, site);
  return {factor * (score.mean + score.variance * site.shift), factor * score.variance};
}

/// What a site of a sum tells of one term, when the other terms have these moments.
Site share_of(Site site, Moments others) {
  const double factor = 1 / narrowing(others, site);
  return {factor * site.precision, factor * (site.shift - site.precision * others.mean)};
}

}  // namespace

Index ScoreGaussian::padded() const { return detail::padded_for_triangle(mean_.size()); }

const double* ScoreGaussian::pad(const double* values) const {
  if (input_.size() != padded()) input_.setZero(padded());
  std::copy_n(values, mean_.size(), input_.data());
  return input_.data();
}

void ScoreGaussian::clear_moments() {
  mean_.setConstant(model_.head, model_.prior_mean);
  root_.resize(0);
  tail_.reset({model_.prior_mean, square(model_.prior_std)});
}

void ScoreGaussian::reset(Index first) {
  clear_moments();
  sites_.clear();
  starts_.assign(1, 0);
  first_ = cursor_ = first;
}

void ScoreGaussian::update(const Potential& potential, Revisits revisits,
                           detail::SiteWatcher* watcher) {
  const LinearScores& scores = *potential.abilities().linear_scores;
  model_ = *scores.score_model();
  const Index first = scores.dropped();
  const Index size = potential.size();
  const Index tail_size = potential.dimension() - model_.head;
  bool fits = !starts_.empty() && mean_.size() == model_.head && tail_size_ <= tail_size &&
              first_ + rows() <= first + size;
  if (fits && first == first_ + 1 && rows() > 1) {
    if (watcher != nullptr) watcher->dropped(first_);
    fits = scores.read_row(-1, row_) && drop_oldest();
  }
  if (!fits || first != first_) {
    reset(first);
    if (watcher != nullptr) watcher->cleared();
  }
  tail_size_ = tail_size;

  // A Gaussian likelihood of the head alone is its own site.
  if (model_.link == ScoreLink::gaussian && tail_size_ == 0) revisits.count = 0;
  // Under a window the posterior never settles.
  if (first > 0) revisits.settled_variance = 0;
  while (rows() < size) {
    scores.read_row(rows(), row_);
    starts_.push_back(starts_.back() + 1 + std::ssize(row_.tail));
    sites_.resize(starts_.back() - starts_.front());
    if (fit(rows() - 1, watcher, /*is_new=*/true) >= revisits.settled_variance || tail_size_ > 0)
      revisit(scores, revisits.count, watcher);
  }
}

void ScoreGaussian::revisit(const LinearScores& scores, Index count, detail::SiteWatcher* watcher) {
  for (Index k = 0; k < std::min(count, rows() - 1); ++k) {
    if (cursor_ < first_ || cursor_ >= first_ + rows()) cursor_ = first_;
    const Index i = cursor_++ - first_;
    scores.read_row(i, row_);
    fit(i, watcher, /*is_new=*/i == rows() - 1);
  }
}

void ScoreGaussian::revise(const Potential& potential, Index i) {
  // A changed outcome is mostly a surprise, and puts the other sites further out than a new one.
  constexpr Index revisits = 16;
  const LinearScores& scores = *potential.abilities().linear_scores;
  scores.read_row(i, row_);
  for (Index k = starts_[i]; model_.link == ScoreLink::logistic && k < starts_[i + 1]; ++k)
    sites_[k - starts_.front()].shift *= -1;  // As the features are negated.
  if (fit(i, nullptr, /*is_new=*/true) < infinity) return revisit(scores, revisits, nullptr);
  reset(first_);
  update(potential, {});
}

void ScoreGaussian::rescale(const Potential& potential) {
  const LinearScores& scores = *potential.abilities().linear_scores;
  clear_moments();
  auto site = sites_.begin();
  for (Index i = 0; i < rows(); ++i) {
    scores.read_row(i, row_);
    multiply_head(head_score(row_.head), *site++);
    for (const auto [weight, value] : row_.tail)
      tail_.set(weight, times_site(tail_[weight], of_weight(*site++, value)));
  }
}

double ScoreGaussian::fit(Index i, detail::SiteWatcher* watcher, bool is_new) {
  if (starts_[i + 1] - starts_[i] != 1 + std::ssize(row_.tail)) return infinity;
  const auto head_site = sites_.begin() + (starts_[i] - starts_.front());

  // The cavity is the Gaussian without this observation's sites.
  const Moments head = head_score(row_.head);
  if (narrowing(head, Site() - *head_site) < least_remainder) return infinity;
  const Moments head_cavity = times_site(head, Site() - *head_site);
  Moments total = head_cavity;
  cavities_.clear();
  auto site = head_site;
  for (const auto [weight, value] : row_.tail) {
    const Site removal = Site() - of_weight(*++site, value);
    if (narrowing(tail_[weight], removal) < least_remainder) return infinity;
    const Moments cavity = cavities_.emplace_back(times_site(tail_[weight], removal));
    total.mean += value * cavity.mean;
    total.variance += square(value) * cavity.variance;
  }
  const auto [whole, misfit] = model_.link == ScoreLink::logistic
                                   ? detail::logistic_site(total)
                                   : detail::MatchedSite{{1, row_.target}};
  const auto part = [&, &of_sum = whole](Moments cavity, double value) {
    return share_of(of_sum, {total.mean - value * cavity.mean,
                             std::max(total.variance - square(value) * cavity.variance, 0.0)});
  };

  site = head_site;
  auto cavity = cavities_.begin();
  for (const auto [weight, value] : row_.tail) {
    const Site matched = part(*cavity++, value);
    tail_.set(weight, times_site(tail_[weight], of_weight(matched - *++site, value)));
    *site = matched;
  }
  const Site matched = part(head_cavity, 1);
  const Site change = matched - *head_site;
  const double move =
      std::abs(change.precision) * head.variance +
      std::abs(change.shift - change.precision * head.mean) * std::sqrt(head.variance);
  if (is_new || move * static_cast<double>(rows()) > settled_move) {
    multiply_head(head, change);
    *head_site = matched;
  }
  if (watcher != nullptr) watcher->fitted(first_ + i, row_, *head_site, misfit);
  return total.variance;
}

bool ScoreGaussian::drop_oldest() {
  if (starts_[1] - starts_[0] != 1 + std::ssize(row_.tail)) return false;
  auto site = sites_.begin();
  const Moments head = head_score(row_.head);
  if (narrowing(head, Site() - *site) < least_remainder) return false;
  multiply_head(head, Site() - *site);
  for (const auto [weight, value] : row_.tail) {
    const Site removal = Site() - of_weight(*++site, value);
    if (weight >= tail_size_ || narrowing(tail_[weight], removal) < least_remainder) return false;
    tail_.set(weight, times_site(tail_[weight], removal));
  }
  sites_.erase(sites_.begin(), ++site);
  starts_.pop_front();
  ++first_;
  return true;
}

void ScoreGaussian::multiply_head(Moments score, Site change) {
  if (root_.size() == 0) {
    root_.setZero(detail::triangle_column(padded()));
    for (Index j = 0; j < mean_.size(); ++j)
      root_[detail::triangle_column(j) + j] = model_.prior_std;
  }
  gain_.resize(padded());
  detail::narrow_triangle(root_.data(), padded(), white_.data(), change.precision, gain_.data());
  mean_ += (change.shift - change.precision * score.mean) / narrowing(score, change) *
           gain_.head(mean_.size());
}

double ScoreGaussian::head_mean_score(const Vector& features) const {
  return detail::dot(mean_.data(), features.data(), mean_.size());
}

Moments ScoreGaussian::head_score(const Vector& features) const {
  if (root_.size() == 0) {
    white_.setZero(padded()).head(mean_.size()) = model_.prior_std * features;
    return {head_mean_score(features), white_.squaredNorm()};
  }
  white_.resize(padded());
  return {head_mean_score(features),
          detail::triangle_transpose_times(root_.data(), padded(), pad(features.data()),
                                           white_.data())};
}

Moments ScoreGaussian::tail_score(std::span<const ScoreRow::Entry> entries) const {
  Moments sum;
  for (const auto [weight, value] : entries) {
    const Moments own = tail_[weight];
    sum.mean += value * own.mean;
    sum.variance += square(value) * own.variance;
  }
  return sum;
}

Moments ScoreGaussian::marginal(Index weight) const {
  if (weight >= mean_.size()) return tail_[weight - mean_.size()];
  return head_score(Vector::Unit(mean_.size(), weight));
}

void ScoreGaussian::displace(const Vector& z, Vector& x) const {
  if (root_.size() == 0) {
    x.head(mean_.size()) += model_.prior_std * z.head(mean_.size());
    return;
  }
  gain_.setZero(padded());
  detail::add_triangle_times(root_.data(), padded(), pad(z.data()), gain_.data());
  x.head(mean_.size()) += gain_.head(mean_.size());
}

void ScoreGaussian::mean(Vector& weights) const {
  weights.head(mean_.size()) = mean_;
  weights.segment(mean_.size(), tail_size_).setConstant(model_.prior_mean);
  tail_.for_each_moved([&](Index j, Moments own) { weights[mean_.size() + j] = own.mean; });
}

void ScoreGaussian::draw(double spread, Rng& rng, Vector& weights) const {
  white_.setZero(padded());
  rng.fill_normal(white_.data(), mean_.size());
  weights.head(mean_.size()) = mean_;
  displace(white_ *= spread, weights);
  for (Index j = 0; j < tail_size_; ++j) {
    const auto [mean, variance] = tail_[j];
    weights[mean_.size() + j] = mean + spread * std::sqrt(variance) * rng.normal();
  }
}

void ScoreGaussian::persist(Archive& archive) {
  if (archive.loading() ? !archive.has("starts") : starts_.empty()) return;
  const auto pairs = [&]<class List>(std::string_view name, List& list) {
    Matrix table(2, std::ssize(list));
    Index j = 0;
    for (const auto [first, second] : list) table.col(j++) << first, second;
    archive(name, table, 2);
    if (!archive.loading()) return;
    list.clear();
    for (const auto column : table.colwise()) list.push_back({column[0], column[1]});
  };
  archive("mean", mean_);
  archive("root", root_);
  archive.require(root_.size() == 0 || root_.size() == detail::triangle_column(padded()),
                  "the root does not fit the mean");
  archive("prior mean", model_.prior_mean);
  archive("prior deviation", model_.prior_std, positive);
  std::vector<Index> touched;
  std::vector<Moments> moved;
  tail_.for_each_moved([&](Index j, Moments own) {
    touched.push_back(j);
    moved.push_back(own);
  });
  archive("tail length", tail_size_, 0, longest_saved_tail);
  archive("touched", touched, 0, tail_size_ - 1);
  pairs("tail", moved);
  archive.require(touched.size() == moved.size(), "the tail's weights differ in number");
  archive.require(std::ranges::all_of(moved, [](Moments own) { return own.variance > 0; }),
                  "a weight has no variance");
  if (archive.loading()) {
    tail_.reset({model_.prior_mean, square(model_.prior_std)});
    for (std::size_t k = 0; k < touched.size(); ++k) tail_.set(touched[k], moved[k]);
  }
  pairs("sites", sites_);
  std::vector<Index> starts(starts_.begin(), starts_.end());
  archive("starts", starts);
  archive.require(!starts.empty() && std::ranges::is_sorted(starts) &&
                      starts.back() - starts.front() == std::ssize(sites_),
                  "the sites do not fit their observations");
  if (archive.loading()) starts_.assign(starts.begin(), starts.end());
  archive("first", first_);
  archive("cursor", cursor_);
}

}  // namespace lapsrl
