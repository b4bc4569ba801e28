// Heap dumps in the JVM's binary format, HPROF 1.0.2, for VisualVM, MAT and jhat.
#pragma once

#include <iosfwd>

#include <gclab/heap/heap_view.hpp>

namespace gclab {

// Every object, dead or alive, and every root. An instance's plain data appears as `int` fields.
void write_hprof(std::ostream& out, const HeapView& heap);

}  // namespace gclab
