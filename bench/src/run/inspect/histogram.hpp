// What fills a heap, by type, as `jmap -histo` counts it: every object, dead or alive.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include <gclab/heap/heap_view.hpp>

namespace gclab {

struct TypeCount {
  std::string type;
  std::size_t objects = 0;
  std::size_t bytes = 0;
};

using Histogram = std::vector<TypeCount>;  // most bytes first

Histogram histogram_of(const HeapView& heap);

// The total covers the rows that are left out too.
std::string histogram_text(const Histogram& histogram,
                           std::size_t max_rows = std::numeric_limits<std::size_t>::max());

}  // namespace gclab
