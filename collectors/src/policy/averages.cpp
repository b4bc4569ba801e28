#include <gclab/collectors/policy/averages.hpp>

#include <algorithm>
#include <cmath>

namespace gclab {

void PaddedAverage::sample(double value) {
  const std::size_t percent = std::max(weight_percent_, 100 / ++samples_);
  const double weight = static_cast<double>(percent) / 100;
  average_ = std::lerp(average_, value, weight);
  // A zero says that nothing happened, not that the measurement is erratic.
  if (value != 0) deviation_ = std::lerp(deviation_, std::abs(value - average_), weight);
}

std::size_t PaddedAverage::padded_bytes() const {
  return static_cast<std::size_t>(std::min(padded(), 0x1p60));  // sums of these cannot overflow
}

// Welford's update, which stays exact while x does not change.
void LinearFit::sample(double x, double y) {
  ++count_;
  const double step_x = x - mean_x_;
  mean_x_ += step_x / count_;
  mean_y_ += (y - mean_y_) / count_;
  spread_xx_ += step_x * (x - mean_x_);
  spread_xy_ += step_x * (y - mean_y_);
}

double LinearFit::slope() const { return spread_xx_ > 0 ? spread_xy_ / spread_xx_ : 0; }

}  // namespace gclab
