#include <gclab/workloads/peers/jemalloc.hpp>

#include <sys/mman.h>

#include <cstdint>
#include <system_error>

#include <fmt/format.h>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

void control_jemalloc(const std::string& name, void* read, std::size_t read_bytes, void* written,
                      std::size_t written_bytes) {
  const int error = mallctl(name.c_str(), read, &read_bytes, written, written_bytes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "jemalloc's " + name);
}

template <class T>
T read_jemalloc(const std::string& name) {
  T value{};
  control_jemalloc(name, &value, sizeof(T), nullptr, 0);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class T>
void set_jemalloc(const std::string& name, T value) {
  control_jemalloc(name, nullptr, 0, &value, sizeof(T));
}

extent_hooks_t* usual_extent_hooks() {
  static auto* const hooks = read_jemalloc<extent_hooks_t*>("arena.0.extent_hooks");
  return hooks;
}

// The option thp:always would do the same, but to every run of this program.
extent_hooks_t* huge_page_extent_hooks() {
  static extent_hooks_t hooks = [] {
    extent_hooks_t advised = *usual_extent_hooks();
    advised.alloc = [](extent_hooks_t* /*self*/, void* address, std::size_t bytes,
                       std::size_t alignment, bool* zero, bool* commit, unsigned arena) {
      extent_hooks_t* usual = usual_extent_hooks();
      void* extent = usual->alloc(usual, address, bytes, alignment, zero, commit, arena);
      if (extent != nullptr) madvise(extent, bytes, MADV_HUGEPAGE);
      return extent;
    };
    return advised;
  }();
  return &hooks;
}

}  // namespace

std::string why_jemalloc_is_missing() {
  if (sanitized_build) return "a sanitizer brings its own malloc; use the release preset";
  if (&mallctl == nullptr) {
    return "this program is not linked to it; install libjemalloc-dev, and add jemalloc to the "
           "executable's target_link_libraries";
  }
  // That mallctl answers proves nothing: jemalloc may be loaded behind another malloc.
  constexpr std::size_t probe_bytes = 4096;
  const std::size_t before = jemalloc_allocated_bytes();
  void* volatile probe = JemallocAllocator::allocate(probe_bytes);
  const bool was_counted = jemalloc_allocated_bytes() - before >= probe_bytes;
  JemallocAllocator::release(probe);
  return was_counted ? ""
                     : "it is loaded, but malloc is another library's; unset LD_PRELOAD, and link "
                       "jemalloc to the executable itself";
}

void use_own_jemalloc_arena(bool huge_pages) {
  const auto arena = read_jemalloc<unsigned>("arenas.create");
  if (huge_pages) {
    extent_hooks_t* hooks = huge_page_extent_hooks();
    control_jemalloc(fmt::format("arena.{}.extent_hooks", arena), nullptr, 0, &hooks,
                     sizeof(void*));
  }
  set_jemalloc(fmt::format("arena.{}.dirty_decay_ms", arena), ssize_t{-1});
  set_jemalloc("thread.arena", arena);
}

std::size_t jemalloc_allocated_bytes() { return read_jemalloc<std::uint64_t>("thread.allocated"); }

void JemallocAllocator::refuse(std::size_t bytes) {
  throw SystemRefusal(
      fmt::format("the system refused malloc {}; raise the process's limits", format_size(bytes)));
}

}  // namespace gclab
