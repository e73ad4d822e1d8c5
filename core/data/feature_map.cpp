#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/data/feature_map.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

std::vector<Index> match_codes(const FeatureEncoding::Source& from,
                               const FeatureEncoding::Source& to) {
  if (from.categories == to.categories) return {};
  std::map<std::string_view, Index> own;
  for (Index k = 0; k < std::ssize(to.categories); ++k) own.emplace(to.categories[k], k + 1);
  std::vector<Index> codes(from.categories.size() + 1);
  for (std::size_t k = 0; k < from.categories.size(); ++k) codes[k + 1] = own[from.categories[k]];
  return codes;
}

}  // namespace

FeatureMap::FeatureMap(FeatureEncoding from, FeatureEncoding to)
    : from_(std::move(from)), to_(std::move(to)), is_identity_(from_.sources() == to_.sources()) {
  if (is_identity_) return;
  std::map<std::string_view, Origin> by_name;
  for (Index start = 0; const Source& source : from_.sources()) {
    by_name[source.name] = {&source, start};
    start += source.width();
  }
  for (const Source& own : to_.sources()) {
    Origin& origin = origins_.emplace_back(by_name[own.name]);
    if (origin.source == nullptr) {
      if (own.optional) continue;
      throw InputError(fmt::format("it has no feature {}, which is not optional", quote(own.name)));
    }
    if (own.is_text() != origin.source->is_text() || own.buckets != origin.source->buckets)
      throw InputError(
          fmt::format("its feature {} is of another kind, or has other buckets", quote(own.name)));
    origin.codes = match_codes(*origin.source, own);
  }
}

Index FeatureMap::code_of(const Source& own, const Origin& origin,
                          const Eigen::Ref<const Vector>& features) const {
  const Source& source = *origin.source;
  const auto part = features.segment(origin.start, source.width());
  Index code = 0;
  if (source.codes() > 0) {
    if (!(part[0] >= 0 && part[0] <= static_cast<double>(source.codes()) &&
          part[0] == std::floor(part[0])))
      throw InputError(
          fmt::format("the feature {} is {}, which is no code of it", quote(own.name), part[0]));
    code = static_cast<Index>(part[0]);
  } else {
    code = (std::ranges::find(part, 1.0) - part.begin() + 1) % (part.size() + 1);
    if ((part.array() != 0).count() != std::min<Index>(code, 1))
      throw InputError(
          fmt::format("the features of {} must be zeros, with at most one 1", quote(own.name)));
  }
  if (origin.codes.empty()) return code;
  if (code > 0 && origin.codes[code] == 0 && to_.unknown_category() == UnknownCategory::error) {
    throw InputError(fmt::format("{} is not a known category of {}",
                                 quote(source.categories[code - 1]), quote(own.name)));
  }
  return origin.codes[code];
}

Vector FeatureMap::operator()(const Eigen::Ref<const Vector>& features) const {
  if (is_identity_) return features;
  const Index rest = features.size() - from_.size();
  Vector mapped = Vector::Zero(to_.size() + rest);
  mapped.tail(rest) = features.tail(rest);
  double* next = mapped.data();
  for (auto origin = origins_.begin(); const Source& own : to_.sources()) {
    const Source* source = origin->source;
    if (own.is_text()) {
      const Index code = source != nullptr ? code_of(own, *origin, features) : 0;
      if (own.codes() > 0) next[0] = static_cast<double>(code);
      if (own.codes() == 0 && code > 0) next[code - 1] = 1;
    } else if (source == nullptr || (source->optional && features[origin->start + 1] != 0)) {
      if (!own.optional)
        throw InputError(fmt::format("the feature {} is missing", quote(own.name)));
      next[1] = 1;
    } else {
      next[0] = features[origin->start] * (source->scale / own.scale) +
                (source->center - own.center) / own.scale;
    }
    next += own.width();
    ++origin;
  }
  return mapped;
}

}  // namespace lapsrl::detail
