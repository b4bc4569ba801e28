// malloc and free, as jemalloc implements them. It replaces malloc for a whole process, so no
// library of gclab's links it: the executable does, or else this peer refuses to run.
#pragma once

#include <jemalloc/jemalloc.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>

#include <gclab/workloads/peers/plain_model.hpp>

// Null without jemalloc.
#pragma weak mallctl
#pragma weak sdallocx

namespace gclab {

// Why this process's malloc is not jemalloc's, or nothing if jemalloc is seen to count a block.
std::string why_jemalloc_is_missing();

// Gives the calling thread an arena of its own that keeps its pages, as a fixed heap does.
void use_own_jemalloc_arena(bool huge_pages);

// By the calling thread so far, rounded up to size classes.
std::size_t jemalloc_allocated_bytes();

class JemallocAllocator {
 public:
  static constexpr bool frees = true;
  static constexpr bool zeroes = false;

  static void* allocate(std::size_t bytes) {
    void* block = std::malloc(bytes);
    if (block == nullptr) [[unlikely]]
      refuse(bytes);
    return block;
  }
  static void* allocate_data(std::size_t bytes) { return allocate(bytes); }
  static void release(void* block) { std::free(block); }
  // Told the size, jemalloc need not look it up.
  static void release(void* block, std::size_t bytes) { sdallocx(block, bytes, 0); }
  static void collect() {}
  static std::shared_ptr<void*> make_root_cell() { return std::make_shared<void*>(); }

 private:
  [[noreturn]] static void refuse(std::size_t bytes);
};

using JemallocModel = Plain<JemallocAllocator>;

}  // namespace gclab
