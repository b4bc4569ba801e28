// The tags of HPROF, the format of a JVM's heap dumps.
//
// A dump is a header and then records, each with a tag and a length. Numbers are big-endian. The
// heap itself is one record or a series of segments, which hold entries: classes, roots and
// objects.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gclab/heap/units.hpp>

namespace gclab::hprof {

using U1 = std::uint8_t;
using U2 = std::uint16_t;
using U4 = std::uint32_t;
using Id = std::uint64_t;  // an object's is its address, and 0 is null

enum class Record : U1 {
  name = 0x01,
  load_class = 0x02,
  stack_trace = 0x05,
  last_of_profiler = 0x0E,  // the tags up to this one are all defined
  whole_heap = 0x0C,
  segment = 0x1C,
  end = 0x2C,
};

enum class Entry : U1 {
  global_root = 0x01,
  local_root = 0x02,
  frame_root = 0x03,
  native_root = 0x04,
  class_root = 0x05,
  block_root = 0x06,
  monitor_root = 0x07,
  thread_root = 0x08,
  class_layout = 0x20,
  instance = 0x21,
  object_array = 0x22,
  primitive_array = 0x23,
  other_root = 0xFF,
};

enum class Basic : U1 {
  object = 2,
  boolean = 4,
  char16,
  float32,
  float64,
  int8,
  int16,
  int32,
  int64
};

// A class has at most 65,535 fields, so gclab's dumps leave out an instance's data past this.
inline constexpr std::size_t max_data_bytes = 64 * KB;

}  // namespace gclab::hprof
