// The conservative collector of Boehm, Demers and Weiser (libgc).
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gclab/heap/events.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/workloads/peers/plain_model.hpp>

namespace gclab {

// Why it cannot run in this build, or nothing.
std::string why_boehm_is_missing();

struct BoehmOptions {
  std::size_t heap_bytes = 0;  // fixed
  unsigned markers = 1;
  bool huge_pages = true;
  bool pre_touch = false;

  bool operator==(const BoehmOptions&) const = default;
};

// Records collections for as long as it lives. libgc has one heap for the process, so there is one
// of these at a time, on the main thread, and a later one must have the options of the first.
class BoehmHeap {
 public:
  explicit BoehmHeap(const BoehmOptions& options);
  ~BoehmHeap();
  BoehmHeap(const BoehmHeap&) = delete;
  BoehmHeap& operator=(const BoehmHeap&) = delete;

  // While no mutator runs:

  static unsigned markers();
  static Occupancy occupancy();  // in whole blocks
  std::size_t allocated_bytes() const;
  // Their instants count from the end of the constructor. Sweeping is lazy, so it is in none.
  static std::vector<Pause> take_pauses();

 private:
  std::size_t allocated_before_ = 0;
};

// Registers the thread that makes it. It must lie on that thread's stack, where the collector sees
// its free lists.
class BoehmAllocator {
 public:
  static constexpr bool frees = false;
  static constexpr bool zeroes = true;

  BoehmAllocator();
  ~BoehmAllocator();
  BoehmAllocator(const BoehmAllocator&) = delete;
  BoehmAllocator& operator=(const BoehmAllocator&) = delete;

  // Inline, from lists that libgc fills a block at a time. A listed object is zero but for its
  // link.
  [[gnu::always_inline]] void* allocate(std::size_t bytes) {
    const std::size_t granules = divide_up(bytes, granule_bytes);
    if (granules >= free_lists_.size()) return allocate_large(bytes);
    void*& list = free_lists_[granules];
    if (list == nullptr) [[unlikely]]
      refill(list, granules * granule_bytes);
    void* object = list;
    list = std::exchange(*static_cast<void**>(object), nullptr);
    __builtin_prefetch(list, 1);
    return object;
  }
  // From libgc's own thread-local lists: it would not follow the links of ours in such objects.
  static void* allocate_data(std::size_t bytes);

  static void release(void* /*object*/, std::size_t /*bytes*/ = 0) {}
  static void collect();
  static std::shared_ptr<void*> make_root_cell();

 private:
  static constexpr std::size_t granule_bytes = 16;

  static void refill(void*& list, std::size_t bytes);
  static void* allocate_large(std::size_t bytes);

  std::array<void*, 25> free_lists_{};
  bool registered_ = false;  // by this object; libgc knows the main thread already
};

using BoehmModel = Plain<BoehmAllocator>;

}  // namespace gclab
