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
  std::size_t in_free_blocks = 0;
};

// Whether the next collection should evacuate: if more than that share of the room outside live
// objects lay in partly used blocks.
Decision<bool> should_evacuate(const Fragments& heap, int threshold_percent);

// Whether so little is free, and so much wasted, that only sliding all objects together will help.
Decision<bool> should_compact(const Fragments& heap);

// The capacity that leaves that share free, once `wanted_bytes` more are in use.
Decision<std::size_t> capacity_leaving_free(const Fragments& heap, std::size_t wanted_bytes,
                                            int free_percent);

}  // namespace gclab
