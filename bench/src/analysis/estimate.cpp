#include <gclab/bench/estimate.hpp>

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
    if (variance_ == 0) return with_interval(value_, 0, 1);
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
    if (degrees_of_freedom > 0) {
      uncertainty_ += variance * variance / degrees_of_freedom;
    } else {
      spread_known_ = false;
    }
  }

  double value_ = 0;
  double variance_ = 0;
  double uncertainty_ = 0;  // of the variance: the denominator of the degrees of freedom
  bool spread_known_ = true;
};

}  // namespace

Estimate mean_of(std::span<const double> samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() == 1) return with_interval(mean, 0, 0);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return with_interval(mean, std::sqrt(squares / (count - 1) / count), count - 1);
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
