// A space whose objects never move: best-fit free lists, and the sweep that refills them.
//
// The free blocks of a Space are of three kinds:
//
// - The tail, from its top to its end. It is the only one after a compaction.
// - Large blocks, which are in one tree.
// - Small blocks. Each stripe of 256 KB has its own lists of them, and none crosses a stripe's end.
//
// A request takes the low end of the block that fits it best, and the rest is split off. Dead
// objects are joined with their free neighbours only by the sweep, so a request can fail however
// much is free.
//
// Stripes make both hot paths cheap. A promoting worker holds one at a time, and takes its blocks
// with no lock and close together. The sweep drops a stripe's lists and makes them anew from the
// mark bitmap, so it reads no dead object and unlinks nothing.
//
// Best fit is what makes it fragment as HotSpot's CMS does. Holes does the same job without lists,
// by bump allocation into the gaps of a bitmap.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <gclab/collectors/layout/large_blocks.hpp>
#include <gclab/collectors/layout/small_blocks.hpp>
#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/collectors/trace/plab.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

// Any running thread may use it, unless a method says otherwise.
class FreeLists {
 public:
  static constexpr std::size_t stripe_bytes = 256 * KB;

  class Promotion;

  // Hears of memory before it is written, and before a sweep can come to it.
  class Watcher {
   public:
    virtual void on_allocation(std::span<std::byte> room) = 0;
    // From all workers at once. What is promoted and not returned will be tiled with objects.
    virtual void on_promotion(std::span<std::byte> piece) = 0;
    virtual void on_return(std::span<std::byte> unused) = 0;

   protected:
    ~Watcher() = default;
  };

  // `space` may grow to `max_bytes`.
  FreeLists(Codec codec, Space& space, std::size_t max_bytes);

  std::byte* allocate(std::size_t bytes);  // or null
  void set_watcher(Watcher* watcher);      // or null

  std::size_t free_bytes() const;  // takes no lock, so it may be a step behind
  std::size_t largest_block_bytes() const;
  SpaceUsage usage(std::string_view name) const;
  std::size_t resident_bytes() const;

  // Every object that is to stay must be marked, and until the sweep is over so must each new one.
  void begin_sweep();
  // Frees what is unmarked in the next stripe. Returns whether the sweep is over.
  bool sweep_stripe(const MarkBitmap& marks);
  std::size_t swept_bytes() const { return swept_bytes_; }  // for the sweeping thread

  // With the world stopped:
  void clear();  // before a compaction
  // Visits stretches that objects and small blocks tile. Not during a sweep.
  void for_each_extent(const std::function<void(std::span<std::byte>)>& visit) const;

 private:
  struct alignas(cache_line_bytes) Stripe {
    SmallBlocks blocks;       // its holder's, if it has one
    std::size_t stray_bytes;  // single words that were returned while it was held
    // What the totals count for it.
    std::size_t counted_free_bytes;
    std::size_t counted_wasted_bytes;
    bool is_held;
  };

  // All of these need the mutex.
  std::size_t stripe_of(const std::byte* address) const;
  std::span<std::byte> range_of(std::size_t stripe) const;
  std::size_t used_bytes() const;
  std::optional<std::size_t> find_stripe(std::size_t bytes);
  std::span<std::byte> take_large(std::size_t least, std::size_t most);
  void add(std::span<std::byte> block);
  void add_small(std::span<std::byte> block);
  void recount(std::size_t stripe);
  void publish_free_bytes();
  void sweep_edge(std::span<std::byte> run, const std::byte* end);

  const Codec codec_;
  Space& space_;
  Watcher* watcher_ = nullptr;  // workers read it without the mutex, since they run in a stop

  mutable std::mutex mutex_;
  LargeBlocks large_;
  SideTable<Stripe> stripes_;
  std::vector<std::uint8_t> largest_words_;  // by stripe; 0 while it is held
  std::size_t small_bound_words_ = 0;        // none of those is larger
  std::size_t next_fit_ = 0;                 // the stripe where the last search ended
  SmallBlocks deferred_{};                   // returned to stripes that were held
  std::size_t small_bytes_ = 0;
  std::size_t wasted_bytes_ = 0;
  std::atomic<std::size_t> listed_bytes_ = 0;  // small and large

  std::size_t next_to_sweep_ = 0;  // a stripe
  std::byte* finger_ = nullptr;    // all below is swept
  bool is_swept_ = true;           // which stays so, though the top may rise past the finger
  std::size_t swept_bytes_ = 0;
};

// The destination of one evacuation. After the first object that finds no block, it refuses all.
class FreeLists::Promotion final : public Destination {
 public:
  // `expand(bytes)` grows the space, and returns whether it is worth trying again.
  Promotion(FreeLists& lists, unsigned workers, std::function<bool(std::size_t)> expand);

  // Each remembers the stripe that it holds.
  Destination& for_worker(unsigned worker) override { return locals_[worker]; }
  std::span<std::byte> allocate(std::size_t least, std::size_t most) override {
    return locals_[0].allocate(least, most);
  }
  void give_back(std::span<std::byte> unused) override { locals_[0].give_back(unused); }
  std::size_t free_bytes() const override { return lists_.free_bytes(); }

  // Once the PLABs are retired. Returns the size that found no block, or 0.
  std::size_t finish();

 private:
  class alignas(cache_line_bytes) Local final : public Destination {
   public:
    explicit Local(Promotion& shared) : shared_(shared), lists_(shared.lists_) {}

    std::span<std::byte> allocate(std::size_t least, std::size_t most) override;
    void give_back(std::span<std::byte> unused) override;
    std::size_t free_bytes() const override { return seen_free_bytes_; }
    void let_go();  // needs the mutex

   private:
    std::span<std::byte> refill(std::size_t least, std::size_t most);
    void hold(std::size_t stripe);

    Promotion& shared_;
    FreeLists& lists_;
    SmallBlocks* held_ = nullptr;
    std::span<std::byte> held_range_;
    std::size_t seen_free_bytes_ = lists_.free_bytes();
  };

  FreeLists& lists_;
  std::function<bool(std::size_t)> expand_;
  std::vector<Local> locals_;
  std::size_t refused_bytes_ = 0;  // under the mutex
};

}  // namespace gclab
