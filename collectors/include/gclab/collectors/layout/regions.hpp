// A heap of equal regions. Each is free, or has a role and is filled by bumping a pointer. Young
// regions are taken from the top of the heap and the others from its bottom. Only a humongous
// object, which is one over half a region, crosses from one into the next.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include <gclab/collectors/layout/region_barrier.hpp>
#include <gclab/collectors/trace/plab.hpp>
#include <gclab/heap/space.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

enum class RegionRole : std::uint8_t { eden, survivor, old, humongous, free, uncommitted };

std::string_view name_of(RegionRole role);

struct Region {
  std::size_t live_bytes() const { return space.used() - dead_bytes; }  // at most
  Object* first_object() const { return Object::at(space.bottom()); }

  Space space;
  RegionRole role = RegionRole::uncommitted;
  bool starts_object = false;  // it is the first of a humongous object's
  bool is_closed = false;      // an evacuation has given up on the room above its top
  std::size_t dead_bytes = 0;  // that a trace has found, and that still count as used
};

// Mutators may allocate at once, and so may the workers of an evacuation. All else needs a stop.
class Regions {
 public:
  Regions(Reservation& memory, std::size_t region_bytes);

  std::size_t region_bytes() const { return region_bytes_; }
  bool is_humongous(std::size_t bytes) const { return bytes > region_bytes_ / 2; }
  std::span<Region> all() { return regions_; }
  std::size_t index_of(const Region& region) const {
    return static_cast<std::size_t>(&region - regions_.data());
  }
  std::size_t index_at(const void* address) const {
    return static_cast<std::size_t>(static_cast<const std::byte*>(address) - memory_.begin()) >>
           shift_;
  }
  const Region& at(const void* address) const { return regions_[index_at(address)]; }
  // All regions of the humongous object that starts in this one, or else just this one.
  std::span<Region> run_from(Region& first);

  // Relaxed: only an estimate while others allocate.
  std::size_t count(RegionRole role) const {
    return counts_[static_cast<std::size_t>(role)].load(std::memory_order_relaxed);
  }
  std::size_t committed() const { return regions_.size() - count(RegionRole::uncommitted); }
  std::size_t available() const { return count(RegionRole::free) + count(RegionRole::uncommitted); }

  RegionStates states() const { return {memory_.codec(), states_.data()}; }
  RegionState state_of(const Region& region) const { return states().at(region.space.bottom()); }
  void set_state(const Region& region, RegionState state);
  void set_role(Region& region, RegionRole role);  // and the state that goes with it
  void release(Region& region);                    // which frees it

  // From `least` to `most` bytes of eden, and their space, or nothing. Eden takes another region
  // while young has fewer than `young_target`.
  AllocationBuffer allocate_in_eden(std::size_t least, std::size_t most, std::size_t young_target);
  void close_eden() { open_eden_ = {}; }
  // The lowest run of free regions that is long enough, or null. Its object begins as a filler.
  std::byte* allocate_humongous(std::size_t bytes);
  Region* take(RegionRole role);  // for copies, so the heap grows if none is free; or null

  // The old region that evacuations go on filling, or null.
  Region* retained() const { return retained_; }
  void retain(Region* region) { retained_ = region; }

  // Commits the lowest regions or releases the highest free ones, as far as it can.
  void resize(std::size_t committed_regions);

  // From any running thread. Eden and the survivors get the given room, as far as it is free.
  Occupancy occupancy(std::size_t young_target, std::size_t survivor_limit) const;
  std::vector<RegionCount> counts() const;
  RegionMap map() const;
  std::size_t table_bytes() const { return regions_.size() * sizeof(Region) + states_.size(); }

 private:
  using enum RegionRole;

  Region* take_free(RegionRole role);
  bool try_commit(Region& region);
  bool commit_lowest();
  std::span<Region> find_run(std::size_t length, bool may_grow);
  bool is_open(const Region& region) const;

  Reservation& memory_;
  const std::size_t region_bytes_;
  const unsigned shift_;
  std::vector<Region> regions_;
  std::vector<RegionState> states_;
  std::array<std::atomic<std::size_t>, 6> counts_ = {};  // by role
  Region* retained_ = nullptr;

  mutable std::mutex mutex_;  // guards roles while threads allocate, and what follows
  // No region outside these is free.
  std::size_t lowest_free_ = 0;
  std::size_t free_end_ = 0;
  std::size_t lowest_uncommitted_ = 0;  // or lower
  // The roomiest of the regions that eden has moved on from, and then its current one.
  std::array<Region*, 2> open_eden_ = {};
};

// Up to `limit` new regions of one role, for an evacuation to copy into. A copy that does not fit
// closes the region, and once none follows, the destination is full for good.
class RegionDestination final : public Destination {
 public:
  RegionDestination(Regions& regions, RegionRole role, std::size_t limit, Region* first = nullptr);

  std::span<std::byte> allocate(std::size_t least, std::size_t most) override;
  bool try_give_back(std::span<std::byte> unused) override;
  void give_back(std::span<std::byte> unused) override;
  std::size_t free_bytes() const override;

  Region* current() const { return current_; }  // or null
  std::size_t copied_bytes() const { return copied_bytes_; }

 private:
  Space& space_of(std::span<std::byte> piece) const;
  bool move_on_from(Region* full);

  Regions& regions_;
  const RegionRole role_;
  std::mutex mutex_;  // for moving on
  std::atomic<Region*> current_;
  std::atomic<std::size_t> regions_left_;
  std::atomic<std::size_t> copied_bytes_ = 0;
};

}  // namespace gclab
