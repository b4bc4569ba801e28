// The description of the heap with which a detailed log ends.
#pragma once

#include <string>
#include <vector>

#include <gclab/heap/heap.hpp>

#include "jvm_logs/writer/dialect.hpp"

namespace gclab {

// Its lines. No mutator may be running.
std::vector<std::string> heap_summary(const Heap& heap, const LogDialect& dialect);

}  // namespace gclab
