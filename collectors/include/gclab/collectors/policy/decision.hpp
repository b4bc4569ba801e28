// A policy takes numbers and returns a Decision, so it is tested and replaced without a heap.
#pragma once

#include <string>

namespace gclab {

template <class T>
struct Decision {
  T value;
  std::string reason;  // a clause with the numbers that decided: "old has 2.0 MB free"
};

}  // namespace gclab
