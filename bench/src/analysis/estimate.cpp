#include <gclab/bench/estimate.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace gclab {
namespace {

// Working in long double would only be slower.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

Estimate with_interval(double value, double standard_error, double degrees_of_freedom) {
  Estimate estimate{value, standard_error, degrees_of_freedom, std::nullopt};
  if (degrees_of_freedom > 0) {
    const double t = quantile(StudentsT(degrees_of_freedom), (1 + default_confidence) / 2);
    estimate.interval = {value - t * standard_error, value + t * standard_error};
  }
  return estimate;
}

// A weighted sum of independent estimates, with Welch and Satterthwaite's degrees of freedom.
class WeightedSum {
 public:
  void add(double weight, const Estimate& term) {
    add(weight * term.value, weight * term.standard_error, term.degrees_of_freedom);
  }

  // To first order, the standard error of a logarithm is the relative standard error.
  void add_logarithm(double weight, const Estimate& term) {
    add(weight * std::log(term.value), weight * term.standard_error / term.value,
        term.degrees_of_freedom);
  }

  Estimate estimate() const {
    if (!spread_known_) return with_interval(value_, 0, 0);
    // A figure with few possible values may not vary by chance. Two samples of one such figure are
    // each constant and yet differ in 12% of tries with 4 runs in all, 7% with 5, under 5% with 6.
    constexpr double degrees_of_six_runs = 4;
    if (variance_ == 0)
      return with_interval(value_, 0, degrees_ < degrees_of_six_runs ? 0 : degrees_);
    return with_interval(value_, std::sqrt(variance_), variance_ * variance_ / uncertainty_);
  }

  Estimate exponential() const {
    Estimate power = estimate();
    power.value = std::exp(power.value);
    power.standard_error *= power.value;
    if (auto& ends = power.interval) ends = {std::exp(ends->low), std::exp(ends->high)};
    return power;
  }

 private:
  void add(double value, double standard_error, double degrees_of_freedom) {
    const double variance = standard_error * standard_error;
    value_ += value;
    variance_ += variance;
    degrees_ += degrees_of_freedom;
    if (degrees_of_freedom > 0) {
      uncertainty_ += variance * variance / degrees_of_freedom;
    } else {
      spread_known_ = false;
    }
  }

  double value_ = 0;
  double variance_ = 0;
  double degrees_ = 0;      // of freedom, of all terms together
  double uncertainty_ = 0;  // of the variance: the denominator of the degrees of freedom
  bool spread_known_ = true;
};

}  // namespace

Estimate mean_of(std::span<const double> samples, double tick) {
  const auto count = static_cast<double>(samples.size());
  // Rounding in the sum must not give a spread to samples that have none.
  const bool is_constant = std::ranges::min(samples) == std::ranges::max(samples);
  const double mean =
      is_constant ? samples[0] : std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() == 1) return with_interval(mean, 0, 0);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  const double variance = std::max(squares / (count - 1), tick * tick / 4);
  return with_interval(mean, std::sqrt(variance / count), count - 1);
}

Estimate after_sequential_stopping(const Estimate& mean) {
  const double count = mean.degrees_of_freedom + 1;
  if (count <= 2) return with_interval(mean.value, 0, 0);
  return with_interval(mean.value, mean.standard_error * std::sqrt(count / (count - 2)),
                       mean.degrees_of_freedom);
}

std::optional<double> relative_margin(const Estimate& estimate) {
  const auto& [value, error, degrees, ends] = estimate;
  if (!ends || value <= 0) return std::nullopt;
  return std::max(ends->high - value, value - ends->low) / value;
}

Estimate bounded(Estimate estimate, Interval range) {
  if (auto& ends = estimate.interval) {
    ends->low = std::max(ends->low, std::min(range.low, estimate.value));
    ends->high = std::min(ends->high, std::max(range.high, estimate.value));
  }
  return estimate;
}

Estimate scaled(const Estimate& estimate, double factor) {
  return with_interval(estimate.value * factor, estimate.standard_error * factor,
                       estimate.degrees_of_freedom);
}

Estimate difference_of(const Estimate& minuend, const Estimate& subtrahend) {
  WeightedSum sum;
  sum.add(1, minuend);
  sum.add(-1, subtrahend);
  return sum.estimate();
}

std::optional<Estimate> ratio_of(const Estimate& numerator, const Estimate& denominator) {
  if (numerator.value <= 0 || denominator.value <= 0) return std::nullopt;
  WeightedSum logarithm;
  logarithm.add_logarithm(1, numerator);
  logarithm.add_logarithm(-1, denominator);
  return logarithm.exponential();
}

Estimate arithmetic_mean_of(std::span<const Estimate> terms) {
  WeightedSum sum;
  for (const Estimate& term : terms) sum.add(1 / static_cast<double>(terms.size()), term);
  return sum.estimate();
}

std::optional<Estimate> geometric_mean_of(std::span<const Estimate> factors) {
  if (factors.empty()) return std::nullopt;
  WeightedSum logarithm;
  for (const Estimate& factor : factors) {
    if (factor.value <= 0) return std::nullopt;
    logarithm.add_logarithm(1 / static_cast<double>(factors.size()), factor);
  }
  return logarithm.exponential();
}

double one_sided_p_value(const Estimate& difference) {
  if (difference.degrees_of_freedom == 0) return 1;
  if (difference.standard_error == 0) return difference.value > 0 ? 0 : 1;
  return cdf(complement(StudentsT(difference.degrees_of_freedom),
                        difference.value / difference.standard_error));
}

}  // namespace gclab
