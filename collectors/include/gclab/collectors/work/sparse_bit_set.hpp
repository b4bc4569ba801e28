// A set of numbers that a collection can fill without asking for memory: a bit for each, in address
// space reserved beforehand. It takes memory only where bits have been set.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// Any thread may use it. Its mutex orders an insertion before the take() that finds it.
class SparseBitSet {
 public:
  static constexpr std::size_t stripe_bits = 4096;

  // Holds the set's mutex.
  class Inserter {
   public:
    explicit Inserter(SparseBitSet& set) : lock_(set.mutex_), set_(set) {}
    void insert(std::size_t number) {
      set_.bits_[number / 64] |= std::uint64_t{1} << number % 64;
      if (!set_.is_listed_[number / stripe_bits]) set_.list(number / stripe_bits);
    }

   private:
    std::lock_guard<std::mutex> lock_;
    SparseBitSet& set_;
  };

  explicit SparseBitSet(std::size_t bound);

  // Relaxed: exact for the calling thread's own insertions, and after a stop or a trace.
  std::size_t stripes() const { return listed_count_.load(std::memory_order_relaxed); }
  bool empty() const { return stripes() == 0; }

  // Removes the numbers of the stripe that has waited longest, if there is any, and writes them in
  // falling order. Returns the end of what it wrote: at most stripe_bits. Taking the newest would
  // let a barrier's trickle keep a marker from its roots, which made marking `cache` 5 times
  // slower.
  std::uintptr_t* take(std::uintptr_t* out);
  void clear();

  // Returns its memory to the system, if it has stayed empty since the call before.
  void shrink_if_unused();
  std::size_t peak_bytes() const;

 private:
  static constexpr std::size_t stripe_words = stripe_bits / 64;

  void list(std::size_t stripe);

  mutable std::mutex mutex_;
  SideTable<std::uint64_t> bits_;
  SideTable<bool> is_listed_;        // by stripe: it has a bit set
  SideTable<std::uint32_t> listed_;  // a ring, with a place for every stripe
  const std::size_t ring_size_;
  std::size_t first_listed_ = 0;
  std::atomic<std::size_t> listed_count_ = 0;
  bool has_pages_ = false;
  bool was_used_ = false;
  std::size_t peak_bytes_ = 0;
};

}  // namespace gclab
