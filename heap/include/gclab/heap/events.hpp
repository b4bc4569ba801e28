// What a heap tells its listeners. Every log, table and chart is made from these records.
// Sizes are bytes. Times are milliseconds, and instants count from the heap's creation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gclab {

class HeapView;

struct SpaceUsage {
  std::string name;
  std::size_t used = 0;  // by objects, dead or alive
  std::size_t capacity = 0;
  std::size_t wasted = 0;  // holds no object, yet cannot be allocated: fillers, and fragments
};

// The spaces that hold objects between collections, so not a copying collector's to-space.
using Occupancy = std::vector<SpaceUsage>;

std::size_t total_used(const Occupancy& spaces);
std::size_t total_capacity(const Occupancy& spaces);
const SpaceUsage* find_space(const Occupancy& spaces, std::string_view name);  // or null

struct Phase {
  std::string name;
  double start_ms = 0;
  double duration_ms = 0;
};

// A stretch of one worker's time. Outside its spans a worker is idle.
struct WorkerSpan {
  enum class State : std::uint8_t { busy, stealing };
  State state = State::busy;
  double start_ms = 0;
  double duration_ms = 0;
};

struct WorkerRecord {
  std::uint64_t objects = 0;  // copied or marked
  std::uint64_t steals = 0;
  double busy_ms = 0;
  double idle_ms = 0;  // the rest of the collection: stealing, asleep or never woken
  std::vector<WorkerSpan> spans;
};

// The state of the survivor space after a successful young collection.
struct Tenuring {
  std::vector<std::size_t> bytes_by_age;  // indexed by age, so [0] is 0
  std::size_t desired_survivor_bytes = 0;
  unsigned threshold = 0;  // for the next young collection
  unsigned max_threshold = 0;
};

enum class PauseKind : std::uint8_t {
  young,
  full,
  mixed,  // young, and a part of old
  cycle,  // a step of a concurrent cycle that moves nothing, such as a remark
};

std::string_view name_of(PauseKind kind);  // "young", "full", "mixed" or "cycle"
// "Pause Young", "Pause Full" and so on: the name of a pause that is given no other.
std::string default_pause_name(PauseKind kind);

// A figure that only some collectors have, such as "fragmentation" or "largest free block".
// Outputs show each gauge under its own name.
struct Gauge {
  enum class Unit : std::uint8_t { bytes, ms, share, count };  // a share runs from 0 to 1
  std::string name;
  double value = 0;
  Unit unit = Unit::count;
};

struct RegionCount {
  std::string role;  // such as "eden" or "humongous"
  std::size_t regions = 0;
};

// The regions of a heap in address order, with a character for each in both strings.
struct RegionMap {
  std::size_t region_bytes = 0;  // 0 if the heap has no regions
  // 'E'den, 'S'urvivor, 'O'ld, 'C'andidate for a mixed collection, 'H'umongous, '.' for free, and
  // '-' for not committed.
  std::string roles;
  // The share that is not known to be dead, from '0' for nothing to '9' for all, rounded up.
  std::string liveness;

  bool operator==(const RegionMap&) const = default;
};

// The young collection with which a pause began before it turned into a full one.
struct YoungAttempt {
  enum class Outcome : std::uint8_t { done, failed, skipped, not_tried };
  Outcome outcome = Outcome::done;
  double duration_ms = 0;
  Occupancy after;
};

// One collection, or one stopped step of a concurrent cycle. Those run back to back share a `stop`
// and divide its whole time.
struct Pause {
  PauseKind kind = PauseKind::young;
  bool promotion_failed = false;
  unsigned mutator = 0;  // the thread that asked for the stop; 0 if a collector's own did
  std::string name;      // as a JVM logs it, without the cause: "Pause Young", "Pause Remark"
  std::string cause;     // HotSpot's: "Allocation Failure", "Ergonomics", "System.gc()", ...
  std::string reason;    // a clause with the numbers that decided
  std::uint64_t stop = 0;
  double start_ms = 0;
  double duration_ms = 0;
  double safepoint_ms = 0;   // the part of it spent waiting for mutators to stop
  std::string last_to_stop;  // the mutator that was waited for longest, if any was
  double user_ms = 0;        // CPU time of all threads
  double system_ms = 0;
  std::size_t promoted_bytes = 0;
  Occupancy before;
  Occupancy after;  // before any resizing, and before the waiting request is served
  // A heap always tells these. Capacity is the mark at which metadata causes a collection.
  std::optional<SpaceUsage> metadata_before;
  std::optional<SpaceUsage> metadata_after;
  std::optional<YoungAttempt> young_attempt;
  std::optional<Tenuring> tenuring;
  std::vector<Phase> phases;
  std::vector<WorkerRecord> workers;
  std::vector<RegionCount> regions_before;  // of a heap that is made of regions
  std::vector<RegionCount> regions_after;
  RegionMap region_map;       // as the pause ends
  std::vector<Gauge> gauges;  // as the pause ends
};

// Work that a collector's thread did beside the program. Its duration includes any stops meanwhile.
struct ConcurrentPhase {
  std::string name;  // as a JVM logs it: "Concurrent Mark"
  double start_ms = 0;
  double duration_ms = 0;
  double cpu_ms = 0;
};

// A time when one mutator waited for memory outside a pause.
struct Stall {
  double start_ms = 0;
  double duration_ms = 0;
  bool for_relocation = false;  // it waited to move an object, as under ZGC, and not to make one
};

// A decision other than to collect.
struct Notice {
  enum class Kind : std::uint8_t {
    placement,
    threshold,
    resize,
    out_of_memory,
    slow_safepoint,
    policy,  // any other decision, such as to start a cycle or to defragment
  };
  Kind kind = Kind::placement;
  std::string text;  // a sentence with the numbers that decided
  double time_ms = 0;
  Occupancy spaces;  // once it has been carried out
};

// Called on mutators' and collectors' threads, one call at a time. Events come in the order in
// which they end, after the stop that caused them. A listener must not use the heap.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_pause(const Pause& /*pause*/) {}
  virtual void on_concurrent_phase_start(const ConcurrentPhase& /*phase*/) {}  // name and start
  virtual void on_concurrent_phase(const ConcurrentPhase& /*phase*/) {}
  virtual void on_stall(const Stall& /*stall*/) {}
  virtual void on_notice(const Notice& /*notice*/) {}
  // Just before OutOfMemory is thrown, with the world stopped and the program's roots intact.
  virtual void on_out_of_memory(const HeapView& /*heap*/) {}
};

}  // namespace gclab
