// Bump allocation: from a shared space, and from the private buffers that threads cut from it.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include <gclab/heap/events.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

// A committed range [bottom, end). Whenever all buffers are retired, objects and fillers tile
// [bottom, top). Any thread may allocate and give back; the rest needs the space to itself.
class alignas(cache_line_bytes) Space {
 public:
  // Hears of each allocation, on the thread that made it and before the memory is written.
  class Watcher {
   public:
    virtual void on_allocation(const Space& space, std::span<std::byte> piece) = 0;

   protected:
    ~Watcher() = default;
  };

  Space() = default;
  explicit Space(std::span<std::byte> range) { place(range); }

  std::byte* bottom() const { return bottom_; }
  std::byte* top() const { return top_.load(std::memory_order_relaxed); }
  // Acquire pairs with set_end(): whoever sees the new end sees the memory committed.
  std::byte* end() const { return end_.load(std::memory_order_acquire); }
  std::span<std::byte> range() const { return {bottom(), end()}; }

  std::span<std::byte> extent() const { return {bottom(), top()}; }

  std::size_t capacity() const { return static_cast<std::size_t>(end() - bottom()); }
  std::size_t free() const;
  std::size_t used() const;  // without fillers
  SpaceUsage usage(std::string_view name) const;
  bool is_empty() const { return top() == bottom(); }
  bool contains(const void* address) const { return address >= bottom() && address < top(); }

  // As much as is free up to `most` bytes, or nothing if that is under `least`.
  std::span<std::byte> allocate(std::size_t least, std::size_t most);
  std::byte* allocate(std::size_t bytes) { return allocate(bytes, bytes).data(); }  // or null

  // Undoes the end of an allocation, if nothing has been allocated since.
  bool try_give_back(std::span<std::byte> unused);
  // Likewise, but otherwise covers it with a filler.
  void give_back(std::span<std::byte> unused);
  // Counts fillers that lie in what it has allocated, and that give_back() did not make.
  void count_fillers(std::size_t bytes);

  void place(std::span<std::byte> range);  // the space must be empty
  void set_end(std::byte* end);            // may race with allocation if it grows the space
  void set_top(std::byte* top);            // objects alone now tile [bottom, top)
  void clear() { set_top(bottom_); }
  void set_watcher(Watcher* watcher) { watcher_ = watcher; }

  // Visits every object, dead or alive, in address order.
  template <class Visit>
  void for_each_object(Visit visit) const {
    for_each_object_in(extent(), visit);
  }

 private:
  std::byte* bottom_ = nullptr;
  std::atomic<std::byte*> top_ = nullptr;
  std::atomic<std::byte*> end_ = nullptr;
  std::atomic<std::size_t> filler_bytes_ = 0;
  Watcher* watcher_ = nullptr;
};

// One thread's piece of a space: a mutator's TLAB or a worker's PLAB. A thread that is alone in a
// space always gets its unused tail back, so it fills the space exactly, object by object.
struct AllocationBuffer {
  std::byte* top = nullptr;
  std::byte* end = nullptr;
  Space* space = nullptr;  // if it was cut from one, which the methods from adopt() on need

  std::size_t free() const { return static_cast<std::size_t>(end - top); }
  std::byte* take(std::size_t bytes) {  // free() is at least `bytes`
    std::byte* start = top;
    top += bytes;
    return start;
  }

  void adopt(Space& source, std::span<std::byte> piece) {  // once retired
    *this = {piece.data(), piece.data() + piece.size(), &source};
  }
  // Retires the buffer and cuts a new one of `least` to `most` bytes.
  bool refill(Space& source, std::size_t least, std::size_t most);
  // Empties the buffer if that wastes nothing.
  void retire_if_last();
  void retire();
};

}  // namespace gclab
