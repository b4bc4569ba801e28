// Copying and zeroing the few dozen bytes of an object, which cost less than a call would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gclab/heap/object.hpp>

namespace gclab {

// Bytes go through a SimdVector, because GCC would split a plain memcpy of its size into halves.
using SimdVector [[gnu::vector_size(32)]] = std::uint64_t;

[[gnu::always_inline]] inline void copy_vector(std::byte* to, const std::byte* from) {
  SimdVector vector;
  std::memcpy(&vector, from, sizeof vector);
  std::memcpy(to, &vector, sizeof vector);
}

// As memmove. Compilers inline a constant size up to one vector by themselves.
[[gnu::always_inline]] inline void move_bytes(std::byte* to, const std::byte* from,
                                              std::size_t bytes) {
  if (!__builtin_constant_p(bytes) || bytes <= sizeof(SimdVector) || bytes > 2 * sizeof(SimdVector))
    return static_cast<void>(std::memmove(to, from, bytes));
  const std::size_t tail = bytes - sizeof(SimdVector);
  SimdVector last;
  std::memcpy(&last, from + tail, sizeof last);
  copy_vector(to, from);
  std::memcpy(to + tail, &last, sizeof last);
}

[[gnu::always_inline]] inline void move_slots(Narrow* to, const Narrow* from, std::size_t count) {
  move_bytes(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from),
             count * sizeof(Narrow));
}

[[gnu::always_inline]] inline void zero_vector(std::byte* to) {
  const SimdVector zero = {};
  std::memcpy(to, &zero, sizeof zero);
}

// It may zero up to `spare_bytes` more. Where sizes vary, a fixed number of stores takes less time
// than memset's mispredicted branches: a third of the program's time in `cache` and `queue`.
[[gnu::always_inline]] inline void zero_bytes(std::byte* to, std::size_t bytes,
                                              std::size_t spare_bytes) {
  constexpr std::size_t fixed_bytes = 8 * sizeof(SimdVector);
  const auto zero_vectors = [to](std::size_t end) __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (std::size_t done = 0; done < end; done += sizeof(SimdVector)) zero_vector(to + done);
  };
  if (__builtin_constant_p(bytes) && bytes <= sizeof(SimdVector)) {
    std::memset(to, 0, bytes);
  } else if (__builtin_constant_p(bytes) && bytes <= fixed_bytes) {
    zero_vectors(bytes - sizeof(SimdVector));
    zero_vector(to + bytes - sizeof(SimdVector));
  } else if (bytes <= fixed_bytes && fixed_bytes <= bytes + spare_bytes) {
    zero_vectors(fixed_bytes);
  } else {
    asm("" : "+r"(bytes));  // or GCC, knowing a bound, would use the slower `rep stos`
    std::memset(to, 0, bytes);
  }
}

}  // namespace gclab
