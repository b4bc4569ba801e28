#include <gclab/heap/checks.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#ifdef GCLAB_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

namespace gclab {

void poison(std::byte* begin, std::byte* end) {
  unpoison(begin, end);
  if constexpr (checked_build) std::fill(begin, end, poison_byte);
#ifdef GCLAB_SANITIZED
  ASAN_POISON_MEMORY_REGION(begin, static_cast<std::size_t>(end - begin));
#endif
}

void unpoison([[maybe_unused]] std::byte* begin, [[maybe_unused]] std::byte* end) {
#ifdef GCLAB_SANITIZED
  ASAN_UNPOISON_MEMORY_REGION(begin, static_cast<std::size_t>(end - begin));
#endif
}

void fail_check(const char* message) {
  std::fprintf(stderr, "gclab: %s\n", message);
  std::abort();
}

}  // namespace gclab
