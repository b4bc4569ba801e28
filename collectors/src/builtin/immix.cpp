// Immix, after Blackburn and McKinley (2008): a mark-region collector with opportunistic
// evacuation.
//
// Mutators bump-allocate into holes of free lines (layout/blocks.hpp), with no barrier. When none
// is left, one pause traces the whole heap:
//
// 1. Clear the marks.
// 2. Trace, in one of two ways:
//    - Mark in place. This is the usual way, and moves nothing.
//    - Evacuate, if the last collection left the heap fragmented. The sparsest blocks become
//      candidates. In one trace, their objects are copied to free blocks while those last, and all
//      others are marked in place. Mutators leave a few free blocks as headroom for this.
// 3. Count each block's live words and free lines. Allocators find the holes later.
// 4. If marking found more waste than the headroom could soon cure, or if the alternative is to run
//    out of memory, slide all objects together. The paper has no such step.
//
// Whichever way, the marked words are then exactly the live objects, so no hole holds one.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <gclab/collectors/layout/blocks.hpp>
#include <gclab/collectors/policy/defragmentation.hpp>
#include <gclab/collectors/trace/compactor.hpp>
#include <gclab/collectors/trace/evacuator.hpp>
#include <gclab/collectors/trace/marker.hpp>
#include <gclab/heap/errors.hpp>

#include "builtin/builtin.hpp"

namespace gclab {
namespace {

constexpr SizeFlag block_size{"ImmixBlockSize",
                              32 * KB,
                              {4 * KB, 1 * MB, power_of_two},
                              "The unit that a mutator takes, and that is evacuated. An object "
                              "over a quarter of it is large"};
constexpr SizeFlag line_size{"ImmixLineSize",
                             128,
                             {32, 4 * KB, power_of_two},
                             "The unit that is freed. At most a quarter of a block"};
constexpr NumberFlag defrag_percent{
    "ImmixDefragPercent",
    40,
    {0, 100},
    "Evacuate if more than this share of the unused room is wasted in partly used lines"};
constexpr NumberFlag compact_percent{
    "ImmixCompactPercent",
    67,
    {0, 100},
    "Compact if more than this share of it is. At 100, compact only before running out of memory"};
constexpr FractionFlag headroom_percent{"ImmixHeadroomPercent",
                                        2.5,
                                        {0, 25},
                                        "The share of the heap that is kept free to evacuate into"};
constexpr NumberFlag free_percent{
    "ImmixFreePercent", 65, {1, 95}, "The heap grows until this share is free after a collection"};

// All is traced, and only the candidates' objects move.
struct DefragLayout : EvacuationDefaults {
  static bool is_traced(Narrow reference) { return reference != 0; }
  bool is_collected(Narrow object) const { return candidates.contains(object); }
  bool reach(Narrow object) const { return marks->try_mark(codec.decode(object)); }
  bool was_reached(Narrow object) const { return marks->is_marked(object); }
  void keep(Object* object) const { marks->try_mark(object); }

  Blocks::Candidates candidates;
  MarkBitmap* marks;
  Codec codec;
};

class Immix final : public Collector {
 public:
  explicit Immix(const Options& options)
      : options_(options),
        pages_{options.huge_pages, options.pre_touch},
        memory_(options.max_heap_bytes, pages_),
        marks_(memory_, pages_),
        blocks_(memory_, marks_, options.get(block_size), options.get(line_size)),
        workers_(options.gc_threads, options.launcher, memory_, options.techniques),
        marker_(memory_, marks_, workers_.pool),
        evacuator_(memory_, {{}, blocks_.candidates(), &marks_, codec()}, workers_.pool),
        compactor_(memory_, marks_, workers_.gang, pages_) {
    memory_.commit({memory_.begin(), options.initial_heap_bytes});
    blocks_.grow_to(options.initial_heap_bytes);
    keep_headroom();
  }

  Codec codec() const override { return memory_.codec(); }
  void expect_stop() override { workers_.gang.wake_ahead(); }

  std::unique_ptr<Allocator> make_allocator(MutatorThread& /*mutator*/) override {
    return std::make_unique<HoleAllocator>(blocks_, marks_);
  }

  Occupancy occupancy() const override {
    const BlockUsage usage = blocks_.usage();
    return {{"blocks", usage.used - usage.large, usage.capacity - usage.large, usage.wasted()},
            {"large", usage.large, usage.large}};
  }
  std::string_view space_of(Object* object) const override {
    return blocks_.is_large_object(object) ? "large" : "blocks";
  }
  void for_each_extent(const VisitExtent& visit) override {
    marks_.for_each_run(blocks_.range(), [&](std::span<std::byte> run) { visit("blocks", run); });
  }
  void verify(Heap& /*heap*/, std::vector<std::string>& faults) override {
    const std::size_t marked = marks_.marked_bytes(blocks_.range());
    if (marked == blocks_.usage().used) return;
    faults.push_back(fmt::format("{} bytes are marked, and the blocks count {} as used", marked,
                                 blocks_.usage().used));
  }
  std::size_t side_table_bytes() const override {
    return marks_.resident_bytes() + blocks_.table_bytes() + workers_.pool.peak_bytes() +
           evacuator_.resident_bytes() + compactor_.resident_bytes();
  }

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    const std::string cause = "Allocation Failure";
    const std::string no_room =
        fmt::format("no {} had room for {}",
                    blocks_.is_large(bytes) ? "run of free blocks" : "hole", format_size(bytes));
    collect_as_due(stop, {Request::Scope::full, cause, no_room}, bytes);
    if (std::byte* room = allocate_even_in_headroom(stop, bytes)) return room;
    for (const Request::Scope scope : {Request::Scope::full, Request::Scope::maximal}) {
      run(stop, Way::compact, {scope, cause, "even after a collection " + no_room}, bytes);
      if (std::byte* room = allocate_even_in_headroom(stop, bytes)) return room;
    }
    return nullptr;
  }

  // With one generation, even a request for a young collection gets a full one.
  void collect(Stop& stop, const Request& request) override { collect_as_due(stop, request, 0); }

 private:
  enum class Way : std::uint8_t { mark, evacuate, compact };

  Decision<bool> needs_compacting(const Fragments& heap) const {
    return is_fragmented(heap, options_.get(compact_percent));
  }

  void collect_as_due(Stop& stop, const Request& request, std::size_t wanted_bytes) {
    const Decision<bool> fragmented = is_fragmented(fragments_, options_.get(defrag_percent));
    const bool evacuates = fragmented.value && !needs_compacting(fragments_).value;
    const std::size_t candidates = evacuates ? blocks_.choose_candidates() : 0;
    if (candidates != 0) {
      stop.notice(
          Notice::Kind::policy,
          fmt::format("The {} sparsest blocks will be evacuated: as of the last collection, {}.",
                      candidates, fragmented.reason));
    }
    run(stop, candidates != 0 ? Way::evacuate : Way::mark, request, wanted_bytes);
  }

  void run(Stop& stop, Way way, const Request& request, std::size_t wanted_bytes) {
    const auto soft =
        request.scope == Request::Scope::maximal ? SoftReferences::clear : SoftReferences::keep;
    stop.collect(PauseKind::full, request.cause, request.reason, [&](Collection& collection) {
      workers_.gang.begin_collection(collection.clock);
      trace_and_count(collection, way, soft);
      workers_.gang.end_collection(collection.pause);
      collection.pause.gauges = {
          {"fragmentation", blocks_.usage().fragmentation(), Gauge::Unit::share}};
    });
    grow(stop, wanted_bytes);
    keep_headroom();
  }

  void trace_and_count(Collection& collection, Way way, SoftReferences soft) {
    collection.phase("clear", [&] { blocks_.clear_marks(workers_.gang); });
    if (way == Way::evacuate) {
      evacuate(collection, soft);
    } else {
      collection.phase("mark", [&] { marker_.mark(collection.roots, soft); });
    }
    const std::span<Narrow> large_objects = blocks_.sweep_large_objects();
    if (way != Way::compact) collection.phase("census", [&] { blocks_.census(workers_.gang); });
    if (way == Way::mark) {
      const Decision<bool> needed = needs_compacting(fragments());
      if (needed.value) collection.pause.reason += "; " + needed.reason;
      if (needed.value) way = Way::compact;
    }
    if (way == Way::compact) compact(collection, large_objects);
  }

  void evacuate(Collection& collection, SoftReferences soft) {
    blocks_.set_headroom(0);
    FreeBlockDestination free_blocks(blocks_, marks_);
    collection.pause.name = "Pause Full (Evacuating)";
    evacuator_.run(collection, {.old = &free_blocks, .soft = soft});
  }

  void compact(Collection& collection, std::span<Narrow> large_objects) {
    Space all{blocks_.range()};
    all.set_top(all.end());
    compactor_.run(collection, std::array{&all}, OverflowRule::next_space, large_objects);
    marks_.mark(all.extent());
    collection.phase("recount", [&] { blocks_.census(workers_.gang); });
    collection.pause.name = "Pause Full (Compacting)";
  }

  Fragments fragments() const {
    const BlockUsage usage = blocks_.usage();
    return {usage.used, usage.wasted(), usage.free};
  }

  void grow(Stop& stop, std::size_t wanted_bytes) {
    const std::size_t before = blocks_.range().size();
    // An object may need whole blocks beyond the last one in use.
    if (wanted_bytes != 0) wanted_bytes += 2 * blocks_.block_bytes();
    const Decision<std::size_t> wanted =
        capacity_leaving_free(fragments(), wanted_bytes, options_.get(free_percent));
    blocks_.grow_to(std::min(round_up(wanted.value, huge_page_bytes), options_.max_heap_bytes));
    fragments_ = fragments();
    if (blocks_.range().size() == before) return;
    stop.notice(Notice::Kind::resize,
                fmt::format("The heap grows from {} to {}: {}.", format_size(before),
                            format_size(blocks_.range().size()), wanted.reason));
  }

  // Never so much that the program would be starved.
  void keep_headroom() {
    const BlockUsage usage = blocks_.usage();
    const double wanted =
        static_cast<double>(usage.capacity) * options_.get(headroom_percent) / 100;
    blocks_.set_headroom(std::min(static_cast<std::size_t>(wanted), usage.free / 4));
  }

  std::byte* allocate_even_in_headroom(Stop& stop, std::size_t bytes) {
    blocks_.set_headroom(0);
    std::byte* room = stop.allocate(bytes);
    keep_headroom();
    return room;
  }

  const Options options_;
  const PageOptions pages_;
  Reservation memory_;
  MarkBitmap marks_;
  Blocks blocks_;
  Workers workers_;
  Marker marker_;
  Evacuator<DefragLayout> evacuator_;
  Compactor compactor_;
  Fragments fragments_;  // after the last collection
};

void check_sizes(Options& options, std::vector<std::string>& /*warnings*/) {
  if (options.get(line_size) <= options.get(block_size) / 4) return;
  throw BadInput(fmt::format("ImmixLineSize is {}, which is over a quarter of ImmixBlockSize, {}",
                             format_size(options.get(line_size)),
                             format_size(options.get(block_size))));
}

}  // namespace

CollectorEntry immix_entry() {
  return {.name = "immix",
          .description = "Mark-region: bump allocation into holes, and opportunistic evacuation",
          .make = [](const Options& options) { return std::make_unique<Immix>(options); },
          .flags = {block_size, line_size, defrag_percent, compact_percent, headroom_percent,
                    free_percent},
          .heeds = FlagGroups{FlagGroup::collections},
          .complete = check_sizes,
          .log = {.title = "Immix"}};
}

}  // namespace gclab
