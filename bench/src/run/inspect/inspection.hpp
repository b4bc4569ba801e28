// What the user wants to see of the heap's contents.
#pragma once

#include <string>

namespace gclab {

struct Inspection {
  bool histogram = false;
  bool predict_speed_up = false;
  std::string heap_dump;  // a file, or none

  bool is_wanted() const { return histogram || predict_speed_up || !heap_dump.empty(); }
};

}  // namespace gclab
