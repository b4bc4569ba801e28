// Picks slots by their values, eight at a time. Where objects of mixed shapes follow each other, a
// loop over each one's slots would mispredict its end. Without AVX2 it is such a loop.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gclab/heap/object.hpp>

// Sanitizers rightly object to reading past an object's slots, harmless as it is.
#if defined(__AVX2__) && !defined(GCLAB_SANITIZED)
#include <immintrin.h>
#define GCLAB_FILTERS_IN_VECTORS
#endif

namespace gclab {

inline constexpr std::size_t filter_slots_at_once = 8;
using SlotMask = unsigned;  // a bit for each of those

// pick_slots() tells which of the first `count` slots, or the first eight, hold `least` or more.
// append_values() copies those, and returns the new end. Both may read eight slots, and the second
// may write eight, however few are wanted.

#ifdef GCLAB_FILTERS_IN_VECTORS

// For each mask, the positions of its set bits.
inline constexpr auto positions_in_mask = [] {
  std::array<std::array<std::uint8_t, filter_slots_at_once>, 1 << filter_slots_at_once> table = {};
  for (SlotMask mask = 0; mask < table.size(); ++mask) {
    std::size_t count = 0;
    for (SlotMask bits = mask; bits != 0; bits &= bits - 1)
      table[mask][count++] = static_cast<std::uint8_t>(std::countr_zero(bits));
  }
  return table;
}();

// NOLINTBEGIN(portability-simd-intrinsics): the portable code follows
[[gnu::always_inline]] inline SlotMask pick_slots(const Narrow* slots, std::size_t count,
                                                  Narrow least) {
  using Slots [[gnu::vector_size(32)]] = Narrow;
  Slots values;
  std::memcpy(&values, slots, sizeof values);
  const int all = _mm256_movemask_ps(reinterpret_cast<__m256>(values >= least));
  return static_cast<SlotMask>(all) & ~(~SlotMask{0} << std::min(count, filter_slots_at_once));
}

[[gnu::always_inline]] inline Narrow* append_values(const Narrow* slots, SlotMask picked,
                                                    Narrow* to) {
  const __m256i positions = _mm256_cvtepu8_epi32(
      _mm_loadl_epi64(reinterpret_cast<const __m128i*>(positions_in_mask[picked].data())));
  const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(slots));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                      _mm256_permutevar8x32_epi32(values, positions));
  return to + std::popcount(picked);
}

// NOLINTEND(portability-simd-intrinsics)

#else

inline SlotMask pick_slots(const Narrow* slots, std::size_t count, Narrow least) {
  SlotMask picked = 0;
  for (std::size_t index = 0; index < std::min(count, filter_slots_at_once); ++index)
    picked |= SlotMask{slots[index] >= least} << index;
  return picked;
}

inline Narrow* append_values(const Narrow* slots, SlotMask picked, Narrow* to) {
  for (; picked != 0; picked &= picked - 1) *to++ = slots[std::countr_zero(picked)];
  return to;
}

#endif

// Calls `visit(first, picked)` for each eight of the slots, and at least once.
template <class Visit>
[[gnu::always_inline]] inline void filter_slots(Narrow* slots, std::size_t count, Narrow least,
                                                Visit visit) {
  for (;; slots += filter_slots_at_once, count -= filter_slots_at_once) {
    visit(slots, pick_slots(slots, count, least));
    if (count <= filter_slots_at_once) [[likely]]
      return;
  }
}

}  // namespace gclab
