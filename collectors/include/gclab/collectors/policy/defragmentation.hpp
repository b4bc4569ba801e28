// When a mark-region heap moves its objects, and how large it grows.
#pragma once

#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

// A heap just after a collection. The three parts add up to its capacity.
struct Fragments {
  std::size_t live = 0;
  std::size_t wasted = 0;  // in lines that hold some live object
  std::size_t free = 0;    // in whole lines
};

// Whether more than that share of the room outside live objects is wasted.
Decision<bool> is_fragmented(const Fragments& heap, int threshold_percent);

// The capacity that leaves that share free, once `wanted_bytes` more are in use.
Decision<std::size_t> capacity_leaving_free(const Fragments& heap, std::size_t wanted_bytes,
                                            int free_percent);

}  // namespace gclab
