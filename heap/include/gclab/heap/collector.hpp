// The seam between a heap and its collector. Everything here is a slow path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/heap/events.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/remembered_set.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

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
  };
  Scope scope = Scope::full;
  std::string cause = "System.gc()";
  std::string reason = "the program asked for it";
};

// A collector owns the heap's memory and its layout. The heap owns threads, roots and events.
class Collector {
 public:
  virtual ~Collector() = default;

  virtual Codec codec() const = 0;
  virtual std::vector<NamedSpace> spaces() const = 0;

  // The space from which mutators now cut their TLABs.
  virtual Space& nursery() = 0;

  // Room for an object that got none in a TLAB, or null if that takes a collection. Called by
  // several mutators at once.
  virtual std::byte* allocate(std::size_t bytes, Notices& /*notices*/) {
    return nursery().allocate(bytes);
  }

  // Collects as it sees fit, and returns room for the object, or null if memory has run out. To
  // give up for another reason it throws OutOfMemory, whose text is the error's name.
  virtual std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) = 0;

  virtual void collect(Stop& stop, const Request& request) = 0;

  // A mutator is about to stop the world, on the stop's time. Several may call it at once.
  virtual void expect_stop() {}

  // What write barriers feed. Null if the collector needs no barrier.
  virtual RememberedSet* remembered_set() { return nullptr; }

  // The memory that its tables and work stacks have taken so far.
  virtual std::size_t side_table_bytes() const { return 0; }
};

}  // namespace gclab
