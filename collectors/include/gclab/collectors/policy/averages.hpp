// How policies predict the next measurement from earlier ones.
#pragma once

#include <cstddef>

namespace gclab {

// An exponential average, and that average plus a multiple of the mean deviation. Early samples
// weigh more than `weight_percent`, so that the zero it starts from does not count.
class PaddedAverage {
 public:
  PaddedAverage(unsigned weight_percent, unsigned padding)
      : weight_percent_(weight_percent), padding_(padding) {}

  void sample(double value);
  void sample_bytes(std::size_t bytes) { sample(static_cast<double>(bytes)); }

  std::size_t samples() const { return samples_; }
  double average() const { return average_; }
  double padded() const { return average_ + padding_ * deviation_; }
  std::size_t padded_bytes() const;

 private:
  std::size_t weight_percent_;
  double padding_;
  std::size_t samples_ = 0;
  double average_ = 0;
  double deviation_ = 0;
};

// The least-squares line through all points so far.
class LinearFit {
 public:
  void sample(double x, double y);
  double slope() const;  // 0 until x has varied

 private:
  double count_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double spread_xx_ = 0;
  double spread_xy_ = 0;
};

}  // namespace gclab
