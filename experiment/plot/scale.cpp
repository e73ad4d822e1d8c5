#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/experiment/plot/scale.hpp>

namespace lapsrl::detail {
namespace {

/// Ranges are kept within this and its inverse, so that their widths are finite and not zero.
constexpr double largest_drawn = 1e307;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-12)); }

/// `mantissa` times a power of ten, as print has it.
std::string with_power(std::string_view mantissa, int exponent) {
  constexpr std::array superscripts = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = mantissa == "1" ? "10" : fmt::format("{}×10", mantissa);
  for (const char c : std::to_string(exponent)) text += c == '-' ? "⁻" : superscripts[c - '0'];
  return text;
}

/// `value` down to the digit worth 10^`last_digit`, among labels that reach 10^`first_digit`.
std::string label(double value, int first_digit, int last_digit) {
  if (value == 0) return "0";
  const char* sign = value < 0 ? "−" : "";
  const double size = std::abs(value);
  if (first_digit >= -3 && first_digit <= 5) {
    return fmt::format("{}{:.{}f}", sign, size, std::max(0, -last_digit));
  }
  const int exponent = exponent_of(size);
  const int digits = std::max(1, exponent - last_digit + 1);
  return sign +
         with_power(fmt::format("{:.{}g}", size / std::pow(10.0, exponent), digits), exponent);
}

}  // namespace

void Extent::add(double value) {
  if (!can_show(value)) return;
  value = std::clamp(value, logarithmic ? 1 / largest_drawn : -largest_drawn, largest_drawn);
  low = std::min(low, value);
  high = std::max(high, value);
  whole = whole && value == std::floor(value);
}

Scale::Scale(const Axis& axis, Extent extent, double padding, int wanted_ticks)
    : logarithmic_(extent.logarithmic), low_(-0.5), high_(std::ssize(axis.categories) - 0.5) {
  for (const std::string& name : axis.categories) {
    ticks_.push_back({static_cast<double>(ticks_.size()), name});
  }
  if (!ticks_.empty()) return;

  if (extent.empty()) extent.add(1);
  low_ = logarithmic_ ? std::log10(extent.low) : extent.low;
  high_ = logarithmic_ ? std::log10(extent.high) : extent.high;
  const double size = std::max({std::abs(low_), std::abs(high_), logarithmic_ ? 1.0 : 0.0});
  double margin = padding * (high_ - low_);
  if (high_ - low_ <= std::max(1e-10 * size, 100 / largest_drawn)) {  // Constant, but for rounding.
    margin = logarithmic_ ? 0.5 : size < 1e3 / largest_drawn ? 1 : size / 2;
  } else if (!logarithmic_ && low_ > 0 && low_ < 0.15 * high_) {
    low_ = 0;
  }
  low_ -= margin;
  high_ += margin;

  if (!logarithmic_) {
    add_linear_ticks(low_, high_, extent.whole, wanted_ticks);
  } else if (high_ - low_ < 0.9) {
    add_linear_ticks(std::pow(10.0, low_), std::pow(10.0, high_), extent.whole, wanted_ticks);
  } else {
    add_logarithmic_ticks(wanted_ticks);
  }
}

double Scale::place(double value) const {
  if (logarithmic_) value = value > 0 ? std::log10(value) : low_;
  return (std::clamp(value, low_, high_) - low_) / (high_ - low_);
}

void Scale::add_linear_ticks(double low, double high, bool whole, int wanted) {
  const double rough = std::max((high - low) / wanted, whole ? 1.0 : 0.0);
  const double unit = std::pow(10.0, exponent_of(rough));
  const double ratio = rough / unit;
  const double step = unit * (ratio < 1.3 ? 1 : ratio < 2.8 ? 2 : ratio < 6.5 ? 5 : 10);
  const int first_digit = exponent_of(std::max(std::abs(low), std::abs(high)));
  const auto last = std::llround(std::floor(high / step + 1e-9));
  for (auto i = std::llround(std::ceil(low / step - 1e-9)); i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks_.push_back({value, label(value, first_digit, exponent_of(step))});
  }
}

void Scale::add_logarithmic_ticks(int wanted) {
  const double decades = high_ - low_;
  const int stride = static_cast<int>(std::ceil(decades / (wanted + 2)));
  const bool plain = low_ > -4 && high_ < 5;
  const int last = std::min(static_cast<int>(std::floor(high_ + 1e-9)), exponent_of(largest_drawn));
  for (int power = std::max(static_cast<int>(std::floor(low_)), -exponent_of(largest_drawn));
       power <= last; ++power) {
    for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
      const double at = power + std::log10(digit);
      if (at < low_ - 1e-9 || at > high_ + 1e-9 || power % stride != 0) continue;
      const double value = digit * std::pow(10.0, power);
      const bool named = digit == 1 || (decades < 2 && (digit == 2 || digit == 5));
      const std::string text =
          plain ? label(value, 0, power) : with_power(std::to_string(digit), power);
      ticks_.push_back({value, named ? text : ""});
    }
  }
}

}  // namespace lapsrl::detail
