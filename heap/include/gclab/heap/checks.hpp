// What checked and sanitized builds add. None of it costs anything in a release build.
#pragma once

#include <cstddef>

namespace gclab {

#ifdef GCLAB_CHECKED
inline constexpr bool checked_build = true;
#else
inline constexpr bool checked_build = false;
#endif

// Sanitizers rightly object to copies that run past an object's end, harmless as they are.
#ifdef GCLAB_SANITIZED
inline constexpr bool sanitized_build = true;
#else
inline constexpr bool sanitized_build = false;
#endif

// A checked build fills freed space with this. As a reference it points outside all but the
// largest heaps, and as a header it is impossible: both forwarded and kept.
inline constexpr std::byte poison_byte{0xDB};

// Marks a range as free or in use, for checked builds and AddressSanitizer.
void poison(std::byte* begin, std::byte* end);
void unpoison(std::byte* begin, std::byte* end);

// Ends the process over a misuse of the API that would otherwise corrupt the heap.
[[noreturn]] void fail_check(const char* message);

inline void check(bool condition, const char* message) {
  if (checked_build && !condition) fail_check(message);
}

}  // namespace gclab
