// Moving the bytes of a small object.
#pragma once

#include <cstddef>
#include <cstring>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/small_moves.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

inline constexpr std::size_t copy_step_bytes = 2 * sizeof(SimdVector);
static_assert(copy_step_bytes <= Reservation::readable_slack_bytes);

// A worker's next copies go to the lines after this one.
[[gnu::always_inline]] inline void prefetch_room_after(Object* copy) {
  __builtin_prefetch(copy->address() + 1 * KB, 1);
}

// Copies in whole vectors, and so up to a step too much, into room that the next copy overwrites.
// An exact copy costs a mispredicted branch wherever sizes vary. Among scattered objects, though,
// reading too far costs a cache miss.
template <bool streaming>
[[gnu::always_inline]] inline void copy_body(Object* to, Object* from, std::size_t bytes) {
  if constexpr (sanitized_build) {
    std::memcpy(to->body(), from->body(), bytes - sizeof(Object));
  } else if (bytes == sizeof(Object) + word_bytes) {
    std::memcpy(to->body(), from->body(), word_bytes);
  } else if (!streaming && bytes <= sizeof(Object) + sizeof(SimdVector)) {
    copy_vector(to->body(), from->body());
  } else {
    std::size_t done = sizeof(Object);
    do {
      copy_vector(to->address() + done, from->address() + done);
      copy_vector(to->address() + done + sizeof(SimdVector),
                  from->address() + done + sizeof(SimdVector));
      done += copy_step_bytes;
    } while (done < bytes);
  }
}

}  // namespace gclab
