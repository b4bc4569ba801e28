// A policy takes numbers and returns a Decision, so it is tested and replaced without a heap.
#pragma once

#include <cstddef>
#include <string>

namespace gclab {

template <class T>
struct Decision {
  T value;
  std::string reason;  // a clause with the numbers that decided: "old has 2.0 MB free"
};

// Like format_size(), but exact where rounding would hide how `bytes` differs from `other`.
std::string format_compared(std::size_t bytes, std::size_t other);

}  // namespace gclab
