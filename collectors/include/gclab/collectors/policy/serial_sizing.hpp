// Serial keeps a share of old free, and young in proportion to old.
#pragma once

#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>
#include <gclab/collectors/policy/geometry.hpp>

namespace gclab {

// The capacity at which `used` bytes leave `free_percent` free, or far more than any heap's.
std::size_t capacity_with_free(std::size_t used, unsigned free_percent);

class SerialSizing {
 public:
  SerialSizing(Geometry geometry, FreeRatios free, unsigned new_ratio);

  // Old's capacity after a full collection, in whose pause it grew by `grown` for promotion.
  Decision<std::size_t> old_capacity(std::size_t used, std::size_t capacity, std::size_t grown);

  // The size of young, both survivor spaces included, after a pause that left those empty.
  Decision<std::size_t> young_size(std::size_t size, std::size_t old_capacity,
                                   bool eden_empty) const;

 private:
  Geometry geometry_;
  FreeRatios free_;
  unsigned new_ratio_;
  unsigned shrink_percent_ = 0;  // rises with each full collection in a row that finds old too big
};

}  // namespace gclab
