#pragma once

// Draws one series. Lengths are in pixels, from the panel's top left corner.

#include <string>

#include <lapsrl/experiment/plot/scale.hpp>

namespace lapsrl::detail {

/// The rectangle that holds a panel's data.
struct Frame {
  Scale x;
  Scale y;
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;

  double x_at(double value) const { return left + x.place(value) * (right - left); }
  double y_at(double value) const { return bottom - y.place(value) * (bottom - top); }
};

/// `series` without the points that the panel's axes cannot show. Throws InputError if its
/// lengths differ.
Series showable(const Series& series, const Panel& panel);

// Below, `style` counts the figure's names, and the series are from showable().

/// The shaded interval of a line, or nothing. All of them go under all of the lines.
std::string draw_band(const Series& series, const Frame& frame, Index style);
std::string draw_marks(const Series& series, const Frame& frame, Index style, bool with_values);

inline constexpr double sample_width = 28;
/// A legend's sample of `mark`, to the right of (x, y).
std::string draw_sample(Mark mark, Index style, double x, double y);

}  // namespace lapsrl::detail
