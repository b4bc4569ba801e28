#include <gclab/workloads/peers/boehm.hpp>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include <fmt/format.h>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

// libgc's callback takes no argument of ours. Its allocation lock guards this.
struct BoehmLog {
  Clock clock;
  CpuTime cpu_at_start;
  double stopping_ms = 0;
  std::vector<Pause> pauses;
} boehm_log;

thread_local bool boehm_was_asked = false;

void begin_boehm_pause(double now_ms) {
  Pause& pause = boehm_log.pauses.emplace_back();
  pause.kind = PauseKind::full;
  pause.cause = boehm_was_asked ? "System.gc()" : "Allocation Failure";
  pause.stop = boehm_log.pauses.size() - 1;
  pause.start_ms = now_ms;
  pause.before = BoehmHeap::occupancy();
  pause.phases = {{"mark"}, {"reclaim"}};
  boehm_log.cpu_at_start = CpuTime::now();
}

void end_boehm_pause(Pause& pause, double now_ms) {
  const CpuTime cpu = CpuTime::now();
  pause.duration_ms = now_ms - pause.start_ms;
  pause.user_ms = cpu.user_ms - boehm_log.cpu_at_start.user_ms;
  pause.system_ms = cpu.system_ms - boehm_log.cpu_at_start.system_ms;
  pause.after = BoehmHeap::occupancy();
}

// Between the first event and the last it must not call malloc, whose lock a stopped thread may
// hold.
void note_boehm_event(GC_EventType event) {
  const double now_ms = boehm_log.clock.now_ms();
  if (event == GC_EVENT_START) return begin_boehm_pause(now_ms);
  Pause& pause = boehm_log.pauses.back();
  Phase& phase = pause.phases[event == GC_EVENT_RECLAIM_START || event == GC_EVENT_RECLAIM_END];
  switch (event) {
    case GC_EVENT_PRE_STOP_WORLD:
      boehm_log.stopping_ms = now_ms;
      break;
    case GC_EVENT_POST_STOP_WORLD:
      pause.safepoint_ms = now_ms - boehm_log.stopping_ms;
      break;
    case GC_EVENT_MARK_START:
    case GC_EVENT_RECLAIM_START:
      phase.start_ms = now_ms;
      break;
    case GC_EVENT_MARK_END:
    case GC_EVENT_RECLAIM_END:
      phase.duration_ms = now_ms - phase.start_ms;
      break;
    case GC_EVENT_END:
      end_boehm_pause(pause, now_ms);
      break;
    default:
      break;
  }
}

// libgc maps its block headers beside the heap, and fails alike whichever of the two is short.
void require_room_beside_boehm_heap() {
  void* probe = mmap(nullptr, MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED) {
    throw SystemRefusal(
        "the system refused Boehm's collector memory for its tables; raise the process's limits");
  }
  munmap(probe, MB);
}

void* boehm_room_or_throw(void* room, std::size_t bytes) {
  if (room != nullptr) return room;
  require_room_beside_boehm_heap();
  throw OutOfMemory(
      fmt::format("Boehm's collector found no room for {} in its heap of {}; raise -Xmx",
                  format_size(bytes), format_size(GC_get_heap_size())));
}

// libgc does not tell where its heap lies, so this borrows nearly all of it as one object.
void prepare_boehm_pages(const BoehmOptions& options, std::size_t added_bytes) {
  const std::size_t bytes = round_down(added_bytes - added_bytes / 256, 4 * KB);
  void* whole = GC_malloc_atomic_ignore_off_page(bytes);
  if (whole == nullptr) return;
  if (options.huge_pages) {  // libgc aligns to 4 KB, and the system's pages may be larger
    const std::size_t before =
        reinterpret_cast<std::uintptr_t>(whole) % static_cast<std::size_t>(getpagesize());
    madvise(static_cast<std::byte*>(whole) - before, before + bytes, MADV_HUGEPAGE);
  }
  if (options.pre_touch) std::memset(whole, 0, bytes);
  GC_free(whole);
}

BoehmOptions start_boehm(const BoehmOptions& options) {
  setenv("GC_UNMAP_THRESHOLD", "0", 1);  // a fixed heap keeps its pages
  GC_set_all_interior_pointers(0);       // or each object would grow by a byte, and so by a granule
  GC_set_no_dls(1);                      // no root lies in static data
  GC_set_markers_count(options.markers);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_INIT();
  GC_allow_register_threads();          // and starts the markers
  constexpr unsigned max_markers = 16;  // libgc's own limit
  if (BoehmHeap::markers() < std::min(options.markers, max_markers)) {
    throw SystemRefusal(
        "the system refused Boehm's collector a thread; lower -XX:ParallelGCThreads, or raise the "
        "process's limits");
  }
  GC_set_max_retries(1);  // a full heap is collected, however lately it last was
  GC_set_max_heap_size(options.heap_bytes);
  const std::size_t added_bytes = options.heap_bytes - GC_get_heap_size();
  if (GC_expand_hp(added_bytes) == 0) {
    throw SystemRefusal(
        fmt::format("the system refused Boehm's collector a heap of {}; lower -Xmx, or raise the "
                    "process's limits",
                    format_size(options.heap_bytes)));
  }
  prepare_boehm_pages(options, added_bytes);
  return options;
}

}  // namespace

std::string why_boehm_is_missing() {
  return sanitized_build ? "sanitizers hide roots from it and hold back its signals; use the "
                           "release preset"
                         : "";
}

BoehmHeap::BoehmHeap(const BoehmOptions& options) {
  static const BoehmOptions first = start_boehm(options);
  if (options != first) throw std::logic_error("libgc is set up only once in a process");
  allocated_before_ = GC_get_total_bytes();
  boehm_log = {};
  GC_set_on_collection_event(note_boehm_event);
}

BoehmHeap::~BoehmHeap() { GC_set_on_collection_event(nullptr); }

unsigned BoehmHeap::markers() { return static_cast<unsigned>(GC_get_parallel()) + 1; }

Occupancy BoehmHeap::occupancy() {
  return {{"heap", GC_get_heap_size() - GC_get_free_bytes(), GC_get_heap_size()}};
}

std::size_t BoehmHeap::allocated_bytes() const { return GC_get_total_bytes() - allocated_before_; }

std::vector<Pause> BoehmHeap::take_pauses() { return std::exchange(boehm_log.pauses, {}); }

BoehmAllocator::BoehmAllocator() {
  static_assert(granule_bytes == GC_GRANULE_BYTES);
  if (GC_thread_is_registered() != 0) return;
  GC_stack_base stack{};
  GC_get_stack_base(&stack);
  registered_ = GC_register_my_thread(&stack) == GC_SUCCESS;
}

BoehmAllocator::~BoehmAllocator() {
  if (registered_) GC_unregister_my_thread();
}

void* BoehmAllocator::allocate_data(std::size_t bytes) {
  return boehm_room_or_throw(GC_malloc_kind(bytes, GC_I_PTRFREE), bytes);
}

void* BoehmAllocator::allocate_large(std::size_t bytes) {
  return boehm_room_or_throw(GC_malloc_kind(bytes, GC_I_NORMAL), bytes);
}

void BoehmAllocator::refill(void*& list, std::size_t bytes) {
  GC_generic_malloc_many(bytes, GC_I_NORMAL, &list);
  boehm_room_or_throw(list, bytes);
}

void BoehmAllocator::collect() {
  boehm_was_asked = true;
  GC_gcollect();
  boehm_was_asked = false;
}

std::shared_ptr<void*> BoehmAllocator::make_root_cell() {
  void* cell = boehm_room_or_throw(GC_malloc_uncollectable(sizeof(void*)), sizeof(void*));
  return {static_cast<void**>(cell), GC_free};
}

}  // namespace gclab
