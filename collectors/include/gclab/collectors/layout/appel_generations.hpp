// Appel's two generations in one range: old grows up from the bottom, the nursery lies at the top,
// and the boundary between them may move whenever the nursery is empty.
//
//   | old's objects | room to promote into | nursery |    not committed    |
//   begin                                  boundary  capacity              -Xmx
//
// There are no survivor spaces: a scavenge promotes all that lives. It decides nothing.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include <gclab/collectors/layout/slot_set.hpp>
#include <gclab/collectors/trace/marker.hpp>
#include <gclab/collectors/trace/plab.hpp>
#include <gclab/heap/stop.hpp>

namespace gclab {

struct AppelOptions {
  std::size_t capacity = 0;  // at the start. Both are multiples of 2 MB
  std::size_t max_capacity = 0;
  unsigned young_workers = 1;
  unsigned full_workers = 1;
  PageOptions pages = {};
  std::shared_ptr<Launcher> launcher = {};
  Techniques techniques = {};
};

class AppelGenerations {
 public:
  explicit AppelGenerations(const AppelOptions& options);  // with no nursery yet
  ~AppelGenerations();

  const Reservation& memory() const { return memory_; }
  std::size_t capacity() const { return capacity_; }
  Space& old() { return old_; }
  const Space& old() const { return old_; }
  Space& nursery() { return *nursery_; }
  const Space& nursery() const { return *nursery_; }
  RememberedSet& remembered_set() { return remembered_; }
  // It has a pool of its own, so a cycle may last over scavenges.
  Marker& marker();
  MarkBitmap& marks();
  Gang& marker_gang();
  std::size_t side_table_bytes() const;
  void expect_stop();

  // The rest needs the world stopped.

  // While the nursery is empty. The capacity is a multiple of 2 MB. It is raised to what old holds,
  // and stays as it was if the system refuses. The nursery is cut to whole granules of what is
  // left.
  void arrange(std::size_t capacity, std::size_t nursery_bytes);
  // Likewise, but the nursery comes right after old's objects, and the room lies above it.
  void arrange_beside_old(std::size_t nursery_bytes);

  // After arrange_beside_old(): the nursery's objects, dead or alive, become old where they lie.
  // That leaves no nursery.
  void promote_in_place();

  // Empties the nursery, unless the pause's promotion failed. Then compact() must come next.
  void scavenge(Collection& collection, Destination& destination);

  // Marks, and slides all that lives into old. That leaves no nursery. The marks must be clear.
  // Returns what lived in the nursery, judged by its newer half if that has less: a program that
  // has just built its data will not build it again.
  std::size_t compact(Collection& collection, SoftReferences soft);

 private:
  struct Parts;

  void set_capacity(std::size_t capacity);
  void set_boundary(std::byte* boundary);
  void place_nursery(std::span<std::byte> range);
  std::size_t marked_in_nursery() const;

  Reservation memory_;
  std::size_t capacity_;
  Space old_;
  std::optional<Space> nursery_;  // made anew where it moves
  SlotSet remembered_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gclab
