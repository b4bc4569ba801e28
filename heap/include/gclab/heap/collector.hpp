// The seam between a heap and its collector. Everything here is a slow path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <gclab/heap/events.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/remembered_set.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

class AnyBarrier;
class Collector;
class CycleStep;
class Heap;
class MutatorThread;
class Stop;

// Where a collector tells of its decisions.
class Notices {
 public:
  virtual void notice(Notice::Kind kind, std::string text) = 0;

 protected:
  ~Notices() = default;
};

struct NamedSpace {
  std::string_view name;
  const Space* space = nullptr;
  bool is_to_space = false;            // empty between collections, so left out of Occupancy
  std::span<std::byte> reserved = {};  // the range within which its generation may grow, if any
};

// A collection that no failed allocation asked for.
struct Request {
  enum class Scope : std::uint8_t {
    young,  // the cheapest collection that is safe
    full,
    maximal,  // full, and it clears soft references
    cycle,    // begins a concurrent cycle unless one is running; without any, it is full
  };
  Scope scope = Scope::full;
  std::string cause = "System.gc()";
  std::string reason = "the program asked for it";
};

// The slow half of one mutator's allocation. The fast half bumps a pointer in the TLAB, and runs no
// barrier for the first references of an object there.
class Allocator {
 public:
  virtual ~Allocator() = default;

  // Room for an object that `tlab` cannot take, or null if that takes a collection. It may refill
  // `tlab`. It may also stall, and the world may then stop and retire `tlab` meanwhile.
  virtual std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) = 0;
  // Takes back what is unused, as the world stops or the mutator leaves. `tlab` is then empty.
  virtual void retire(AllocationBuffer& tlab) = 0;
};

// The write barrier that a collector names. See barrier_of().
struct BarrierChoice {
  const std::type_info* type = nullptr;  // null if slots logged into remembered_set() will do
  std::unique_ptr<AnyBarrier> (*make)(Collector&) = nullptr;
  bool hears_of_new_objects = false;
  bool is_required = false;  // if not, any barrier whose suits() says so may stand in
};

// The part of a concurrent cycle that is under way or due.
struct CyclePhase {
  std::string_view name = {};  // empty if there is none
  bool is_pause = false;       // its step only stops the world, so it is recorded only as a pause
};

// A collector owns the heap's memory and its layout. The heap owns threads, roots and events.
//
// One whose memory is a few bump-pointer Spaces gives spaces() and nursery(), and the methods under
// each follow from them. Any other overrides those methods instead.
class Collector {
 public:
  virtual ~Collector() = default;

  virtual Codec codec() const = 0;

  // --- Collecting, with the world stopped ---

  // Collects as it sees fit, and returns room for the object, or null if memory has run out. To
  // give up for another reason it throws OutOfMemory, whose text is the error's name.
  virtual std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) = 0;

  virtual void collect(Stop& stop, const Request& request) = 0;

  // --- Allocating ---

  // The space from which mutators now cut their TLABs.
  virtual Space& nursery();

  // Room for an object that got none in a TLAB from the nursery, or null if that takes a
  // collection. Called by several mutators at once.
  virtual std::byte* allocate(std::size_t bytes, Notices& /*notices*/) {
    return nursery().allocate(bytes);
  }

  virtual std::unique_ptr<Allocator> make_allocator(MutatorThread& mutator);

  // --- Its spaces ---

  virtual std::vector<NamedSpace> spaces() const { return {}; }

  // Any running mutator may ask.
  virtual Occupancy occupancy() const;
  virtual std::string_view space_of(Object* object) const;

  // Visits stretches of memory that objects and fillers tile, and that hold every live object.
  // Only the verifier and inspections ask, with the world stopped, so any preparation belongs here.
  using VisitExtent = std::function<void(std::string_view space, std::span<std::byte> extent)>;
  virtual void for_each_extent(const VisitExtent& visit);

  // The memory that its tables and work stacks have taken at the most.
  virtual std::size_t side_table_bytes() const { return 0; }

  // --- Barriers ---

  virtual BarrierChoice barrier() const { return {}; }

  // What the default barrier feeds. Null if the collector needs none.
  virtual RememberedSet* remembered_set() { return nullptr; }

  // --- Checking, with the world stopped ---

  // Whether an object in an extent has been found dead. Walks skip it, and its slots may dangle.
  virtual bool is_known_dead(Object* /*object*/) const { return false; }

  // Adds a line for each of its own invariants that is broken.
  virtual void verify(Heap& /*heap*/, std::vector<std::string>& /*faults*/) {}
  // What is wrong with a live object's slot that refers to an object, as a clause, or null.
  virtual const char* objection_to(const Narrow& slot);

  // --- Concurrent cycles. See CollectorThread ---

  // If so, the heap starts a thread for its steps.
  virtual bool is_concurrent() const { return false; }

  // Asked after each stop, step and slow allocation, by any running thread, and also every
  // idle_check_ms() if that is given.
  virtual CyclePhase cycle_phase() const { return {}; }
  virtual std::optional<double> idle_check_ms() const { return std::nullopt; }

  // Does some of that phase, beside the mutators. No stop begins meanwhile but its own.
  virtual void step(CycleStep& /*step*/) {}

  // --- The heap's life ---

  virtual void start(Heap& /*heap*/) {}  // before any mutator or step
  // A thread is about to stop the world, on the stop's time. Several may call it at once.
  virtual void expect_stop() {}
  virtual void shut_down() {}  // after the last mutator and step, while the heap is still whole
};

}  // namespace gclab
