// Means and ratios of repeated measurements, with their confidence intervals.
#pragma once

#include <optional>
#include <span>

namespace gclab {

inline constexpr double default_confidence = 0.95;

struct Interval {
  double low = 0;
  double high = 0;

  bool contains(double value) const { return low <= value && value <= high; }
};

struct Estimate {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;     // 0 if nothing is known of the spread, as after one run
  std::optional<Interval> interval;  // at default_confidence, if the spread is known
};

// With Student's interval. `samples` is not empty. Samples read from a clock that moves by a `tick`
// may hide a spread of half a tick, so they are given no less.
Estimate mean_of(std::span<const double> samples, double tick = 0);

// A mean whose samples were taken until its interval was narrow. That favours samples that vary
// little by chance, and an error as of two samples fewer makes up for it.
Estimate after_sequential_stopping(const Estimate& mean);

// The longer side of the interval, over the value. Empty if the spread is unknown or the value 0.
std::optional<double> relative_margin(const Estimate& estimate);

// With its interval cut to the values that the figure can take.
Estimate bounded(Estimate estimate, Interval range);

// The estimate times a positive constant.
Estimate scaled(const Estimate& estimate, double factor);

// With Welch's interval.
Estimate difference_of(const Estimate& minuend, const Estimate& subtrahend);

// With Welch's interval on the logarithm. Empty unless both are positive.
std::optional<Estimate> ratio_of(const Estimate& numerator, const Estimate& denominator);

// Of independent estimates, of which there are some. With Welch's interval.
Estimate arithmetic_mean_of(std::span<const Estimate> terms);

// Of independent estimates, with Welch's interval on the logarithm. Empty unless there are some and
// all are positive.
std::optional<Estimate> geometric_mean_of(std::span<const Estimate> factors);

// The chance of a difference this large or larger if the true one were 0; 1 if its spread is
// unknown.
double one_sided_p_value(const Estimate& difference);

}  // namespace gclab
