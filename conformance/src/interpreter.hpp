// Runs a program on a heap and on its shadow at once.
#pragma once

#include <cstddef>

#include <gclab/conformance/conformance.hpp>
#include <gclab/heap/heap.hpp>

#include "program.hpp"

namespace gclab::conformance {

// Throws Mismatch, or whatever the heap throws.
void interpret(const Program& program, Heap& heap, std::size_t heap_bytes, Coverage& coverage);

}  // namespace gclab::conformance
