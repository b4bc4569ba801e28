// An old generation whose objects stay where they are, and whose holes are filled again.
//
// A bitmap has a bit set for each word in use, so a hole is a run of clear bits, of any length, and
// neighbouring holes are one without being coalesced. Each granule is classed by its longest hole.
// A worker takes a whole granule and bump-allocates into its holes in turn, so it locks once for
// many objects. A hole that it skips stays for a smaller object. An object that is longer than a
// granule takes a run of empty ones.
//
// Unlike FreeLists, it keeps nothing in the free memory and seeks no best fit. So a sweep touches
// only bitmaps, and survivors lie together in the order that they were copied.
//
// A cycle goes: start_blackening(), mark, sweep() until it is done, stop_blackening(). The marks
// are then exactly what the sweep kept, plus what has been allocated since the start.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/collectors/trace/plab.hpp>

namespace gclab {

class Holes {
 public:
  // `space` begins the heap. Its top is kept above every granule that is in use.
  Holes(const Reservation& heap, Space& space, MarkBitmap& marks, PageOptions pages,
        unsigned workers);
  ~Holes();

  // --- For any thread. Relaxed: policies read these, and nothing depends on their order ---

  std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  // What objects of the recent sizes could fill. Each hole counts for less than its length, and
  // the long objects among them need long holes.
  std::size_t room() const { return room_.load(std::memory_order_relaxed); }
  std::size_t table_bytes() const;

  std::byte* allocate(std::size_t bytes);  // or null

  // --- Beside the program ---

  // Frees what is unmarked in a few granules. Returns whether that was the last of them. Empty huge
  // pages go back to the system if asked.
  bool sweep(bool discards);
  void stop_blackening();

  // --- With the world stopped ---

  // For one evacuation, which ends with end_evacuation().
  Destination& destination();
  void end_evacuation();

  void start_blackening();  // new objects are marked from now on
  void follow_space();      // after its end has moved
  void follow_compaction();
  // Lowers the space's top to leave that much above it, if those granules are empty.
  bool vacate_end(std::size_t bytes);

  // Objects tile each run. `is_swept` is false while a sweep is under way.
  void for_each_run(bool is_swept, const std::function<void(std::span<std::byte>)>& visit) const;
  std::size_t bytes_in_bitmap() const { return in_use_.marked_bytes(range()); }

 private:
  class Cursor;

  // A granule of class k has a hole of 2^k bytes or more.
  static constexpr std::uint8_t empty_class = 16;
  static constexpr std::uint8_t no_class = 0;  // it is full, or a cursor has it
  static_assert(granule_bytes == std::size_t{1} << empty_class);

  struct Census {
    std::uint8_t size_class = no_class;
    std::uint32_t room = 0;
  };

  std::span<std::byte> range() const { return {space_.bottom(), classes_.size() * granule_bytes}; }
  std::span<std::byte> granule(std::size_t index) const;
  Census count(std::size_t index) const;
  void enter(std::size_t index, Census census);
  std::optional<std::size_t> choose(std::size_t bytes);
  std::size_t first_of(std::uint8_t size_class);
  void publish_room();
  void withdraw(std::size_t index);
  std::byte* allocate_run(std::size_t bytes);
  void fill(std::span<std::byte> piece);
  void sweep_granule(std::size_t index);

  Space& space_;
  MarkBitmap& marks_;
  MarkBitmap in_use_;
  std::vector<Cursor> cursors_;  // one for each worker, and the last for mutators
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> room_ = 0;

  // Guards what follows. A mutator or the sweep also holds it while it writes the bitmaps, which a
  // worker in a stop does without it, in its own granule.
  std::recursive_mutex mutex_;
  bool is_blackening_ = false;
  std::size_t swept_ = 0;                        // granules
  std::atomic<std::size_t> typical_bytes_ = 64;  // of an object that did not fit the rest of a hole
  // Sums that decay: the bytes allocated, and those of them in long objects.
  double recent_bytes_ = 0;
  double recent_long_bytes_ = 0;
  double longest_bytes_ = 0;  // of late, up to a granule
  std::size_t room_in_all_holes_ = 0;
  std::vector<std::uint8_t> classes_;  // by granule
  std::vector<std::uint32_t> rooms_;
  std::array<std::size_t, empty_class + 1> counts_ = {};  // by class, but for no_class
  std::array<std::size_t, empty_class + 1> floors_ = {};  // no lower granule is of the class
};

}  // namespace gclab
