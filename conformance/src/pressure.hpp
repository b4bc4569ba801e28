// Steps that make a collector collect by itself, and run out of memory. Their objects have no
// shadow.
#pragma once

#include <cstddef>

#include <gclab/heap/mutator.hpp>

namespace gclab::conformance {

// Keeps arrays of that length alive until memory runs out, checks them, and drops them. Returns the
// bytes that it held. Throws Mismatch.
std::size_t fill_heap(Mutator<>& mutator, std::size_t heap_bytes, std::size_t array_bytes);

// Allocates that much small garbage.
void churn(Mutator<>& mutator, std::size_t bytes);

}  // namespace gclab::conformance
