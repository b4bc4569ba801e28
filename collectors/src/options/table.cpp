#include "options/table.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab::flags {
namespace {

// Scopes.

std::string_view one_thread(const Settings& s) {
  return s.entry != nullptr && !s.entry->has_threads ? "the collector has no threads" : "";
}

std::string_view policy_off(const Settings& s) {
  const bool off = heeds(s, FlagGroup::parallel_rules) && !s.adaptive_size_policy;
  return off ? "the adaptive size policy is off" : "";
}

std::string_view young_given(const Settings& s) {
  const bool given = s.new_size && s.max_new_size && *s.new_size >= *s.max_new_size;
  return given ? "the size of young is given" : "";
}

std::string_view maximum_given(const Settings& s) {
  return s.max_heap ? "the maximum heap is given" : "";
}

std::string_view initial_given(const Settings& s) {
  return s.initial_heap ? "the initial heap is given" : "";
}

std::string_view both_given(const Settings& s) { return s.initial_heap ? maximum_given(s) : ""; }

constexpr Scope always;
constexpr Scope threaded{{}, one_thread};
constexpr Scope default_maximum{{}, maximum_given};
constexpr Scope default_initial{{}, initial_given};
constexpr Scope default_heap{{}, both_given};
constexpr Scope collecting{FlagGroup::collections};
constexpr Scope young_size{FlagGroup::young_size};
constexpr Scope young_share{FlagGroup::young_size, young_given};
constexpr Scope tenuring{FlagGroup::tenuring};
constexpr Scope generations{FlagGroup::generations};
constexpr Scope resizing{FlagGroup::resizing, policy_off};
constexpr Scope goals{FlagGroup::goals, policy_off};
constexpr Scope failing{FlagGroup::promotion_failure};
constexpr Scope serial_only{FlagGroup::serial_rules};
constexpr Scope parallel_only{FlagGroup::parallel_rules};
constexpr Scope adaptive{FlagGroup::parallel_rules, policy_off};

// Actions.

void read_earlier(Settings&, const Value&) {}  // by Choice or single_flags()
void set_xms(Settings& s, const Value& v) { s.min_heap = s.initial_heap = v.number; }
void set_xmn(Settings& s, const Value& v) { s.new_size = s.max_new_size = v.number; }
void set_verify(Settings& s, const Value&) { s.verify_before_gc = s.verify_after_gc = true; }
void set_print_gc(Settings& s, const Value&) { s.print_gc = true; }

void set_log_file(Settings& s, const Value& v) {
  s.log_file = v.text;
  s.print_gc = s.print_time_stamps = true;
}

void set_barrier(Settings& s, const Value& v) {
  if (v.text != "slot-log" && v.text != "card-table") {
    throw BadInput("the barrier must be slot-log or card-table");
  }
  s.barrier = v.text;
}

void set_alignment(Settings& s, const Value& v) {
  if (!std::has_single_bit(v.number)) throw BadInput("the value must be a power of two");
  s.space_alignment = v.number;
}

// `names` are in the order of the enumeration.
template <class Enum>
void choose(Enum& field, const Value& v, std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find(names, v.text);
  if (found == names.end())
    throw BadInput(fmt::format("the value must be one of {}", fmt::join(std::span(names), ", ")));
  field = static_cast<Enum>(found - names.begin());
}

void set_traversal_order(Settings& s, const Value& v) {
  choose(s.techniques.traversal_order, v, {"adaptive", "streaming", "prefetching"});
}

void set_steal_amount(Settings& s, const Value& v) {
  choose(s.techniques.steal_amount, v, {"adaptive", "one", "half"});
}

void set_steal_victim(Settings& s, const Value& v) {
  choose(s.techniques.steal_victim, v, {"next", "random", "best-of-two"});
}

template <auto field>
void set_technique(Settings& s, const Value& v) {
  s.techniques.*field = v.number;
}

constexpr Range any;
constexpr Range percent{0, 100};
constexpr Range positive{1};
constexpr Range age{0, 15};
constexpr Range count{0, std::numeric_limits<int>::max()};
constexpr Range ratio{1, count.max};
constexpr Range heap{MB};

using enum Form;
using S = Settings;
using T = Techniques;

// clang-format off
std::vector<Section> make_table() {
  return {
    {"Collector", {
      {"--collector", name, read_earlier, any, always, "parallel",
       "The collector, by name. Beats the `-XX:+Use...GC` flags"},
      {"ParallelGCThreads", number, &S::given_gc_threads, {0, max_gc_threads}, threaded,
       "the CPUs up to 8, then 5 of every 8", "Workers of a parallel collection"},
      {"--barrier", name, set_barrier, any, {FlagGroup::barrier}, "slot-log",
       "The write barrier: `slot-log` or `card-table`"},
    }},
    {"Heap size", {
      {"-Xmx", size, &S::max_heap, heap, always, "RAM / 4", "Maximum heap"},
      {"-Xms", size, set_xms, heap, always, "RAM / 64", "Initial and minimum heap"},
      {"MaxHeapSize", size, &S::max_heap, heap, always, "RAM / 4", "The same as `-Xmx`"},
      {"InitialHeapSize", size, &S::initial_heap, heap, always, "RAM / 64", "Initial heap"},
      {"MinHeapSize", size, &S::min_heap, heap, always, "none", "Minimum heap"},
      {"MaxRAM", size, &S::max_ram, heap, default_heap, "the machine's or the cgroup's",
       "The RAM from which default sizes follow"},
      {"MaxRAMPercentage", percentage, &S::max_ram_percentage, percent, default_maximum, "25",
       "Default maximum heap, as a share of RAM"},
      {"MinRAMPercentage", percentage, &S::min_ram_percentage, percent, default_maximum, "50",
       "The same for a small machine, up to 126 MB"},
      {"InitialRAMPercentage", percentage, &S::initial_ram_percentage, percent, default_initial,
       "1.5625", "Default initial heap, as a share of RAM"},
      {"MinHeapFreeRatio", number, &S::min_heap_free_ratio, percent, resizing, "40; Parallel 0",
       "Old grows after a full collection that leaves a smaller percentage free"},
      {"MaxHeapFreeRatio", number, &S::max_heap_free_ratio, percent, resizing, "70; Parallel 100",
       "Old shrinks after a full collection that leaves a larger percentage free"},
      {"MinHeapDeltaBytes", size, &S::min_heap_delta_bytes, {0, 32 * GB}, {FlagGroup::resizing},
       "192k; Parallel 512k", "The smallest change in old's size"},
      {"MetaspaceSize", size, &S::metaspace_size, any, collecting, "",
       "The metadata that first causes a full collection"},
      {"MaxMetaspaceSize", size, &S::max_metaspace_size, any, always, "no limit",
       "The limit of the metadata area"},
      {"PermSize", size, &S::metaspace_size, any, collecting, "", "The same as `MetaspaceSize`"},
      {"MaxPermSize", size, &S::max_metaspace_size, any, always, "no limit",
       "The same as `MaxMetaspaceSize`"},
    }},
    {"Generations", {
      {"-Xmn", size, set_xmn, positive, young_size, "by `NewRatio`",
       "Initial and maximum size of young"},
      {"NewSize", size, &S::new_size, any, young_size, "by `NewRatio`", "Initial size of young"},
      {"MaxNewSize", size, &S::max_new_size, any, young_size, "by `NewRatio`",
       "Maximum size of young"},
      {"NewRatio", number, &S::new_ratio, ratio, young_share, "", "Old / young"},
      {"SurvivorRatio", number, &S::given_survivor_ratio, ratio, tenuring, "8; Parallel 6",
       "Eden / one survivor space"},
      {"InitialSurvivorRatio", number, &S::given_initial_survivor_ratio, count, parallel_only,
       "8, or `SurvivorRatio` + 2", "Parallel: young / one survivor space at the start"},
      {"MinSurvivorRatio", number, &S::given_min_survivor_ratio, count, adaptive,
       "3, or `SurvivorRatio` + 2", "Adaptive Parallel: maximum young / largest survivor space"},
      {"--space-alignment", size, set_alignment, {64 * KB, GB}, generations, "64k; Parallel 512k",
       "The grain of the spaces, a power of two. `64k` gives JDK 6's Parallel"},
    }},
    {"Tenuring and promotion", {
      {"MaxTenuringThreshold", number, &S::max_tenuring_threshold, age, tenuring, "",
       "The most young collections that an object survives in young"},
      {"InitialTenuringThreshold", number, &S::given_initial_threshold, age, adaptive, "7",
       "Adaptive Parallel: the threshold at the start"},
      {"TargetSurvivorRatio", number, &S::target_survivor_ratio, percent, {FlagGroup::age_table},
       "", "Serial: the percentage of a survivor space that should be in use"},
      {"--tenuring", name, &S::tenuring, any, tenuring, "the collector's own",
       "The rule for the threshold: `age-table`, `fixed` or a registered one"},
      {"PretenureSizeThreshold", size, &S::pretenure_size_threshold, any, serial_only, "",
       "Serial: objects of this size or more start in old; 0 for none"},
      {"HandlePromotionFailure", toggle, &S::handle_promotion_failure, any, serial_only, "",
       "Serial: turned off, a young collection needs room in old for all of young"},
      {"AdaptiveSizePolicyWeight", number, &S::average_weight, percent, generations, "",
       "The newest sample's weight in the averages of sizes, in percent"},
      {"PromotedPadding", number, &S::promoted_padding, count, generations, "",
       "Deviations added to the average promotion"},
      {"SurvivorPadding", number, &S::survivor_padding, count, parallel_only, "",
       "Parallel: deviations added to the averages of survivors and of allocation in old"},
    }},
    {"Goals and requested collections", {
      {"UseAdaptiveSizePolicy", toggle, &S::adaptive_size_policy, any, parallel_only, "",
       "Parallel: resize the spaces to meet the goals"},
      {"MaxGCPauseMillis", number, &S::max_gc_pause_millis, ratio, goals, "no limit",
       "The pause goal"},
      {"GCTimeRatio", number, &S::gc_time_ratio, count, goals, "",
       "The throughput goal: the program's time / the collector's"},
      {"UseGCOverheadLimit", toggle, &S::gc_overhead_limit, any, adaptive, "",
       "Run out of memory when collecting takes nearly all the time and frees little"},
      {"GCTimeLimit", number, &S::gc_time_limit, percent, adaptive, "",
       "That limit's percentage of time"},
      {"GCHeapFreeLimit", number, &S::gc_heap_free_limit, percent, adaptive, "",
       "That limit's percentage of free space"},
      {"ScavengeBeforeFullGC", toggle, &S::scavenge_before_full_gc, any, parallel_only, "",
       "Parallel: a requested full collection starts with a young one"},
      {"DisableExplicitGC", toggle, &S::disable_explicit_gc, any, collecting, "",
       "`System.gc()` does nothing"},
    }},
    {"Memory and threads", {
      {"AlwaysPreTouch", toggle, &S::pre_touch, any, always, "",
       "Touch every page when it is committed"},
      {"UseTransparentHugePages", toggle, &S::huge_pages, any, always, "",
       "Ask for huge pages"},
      {"UseTLAB", toggle, &S::use_tlab, any, always, "",
       "Allocate through thread-local buffers"},
      {"-Xss", size, &S::thread_stack_bytes, {128 * KB, GB}, always, "the system's",
       "Stack size of a mutator thread"},
    }},
    {"Techniques", {
      {"TraversalOrder", name, set_traversal_order, any, collecting, "adaptive",
       "The order of a trace: `streaming`, `prefetching`, or `adaptive` to choose for each batch"},
      {"PrefetchQueueSize", number, set_technique<&T::prefetch_queue_tasks>,
       {1, T::max_prefetch_queue_tasks}, collecting, "32",
       "The objects that load at once in the prefetching order"},
      {"UseSoloBatches", toggle, set_technique<&T::uses_solo_batches>, any, collecting, "on",
       "A worker that has all the work uses no atomic operation"},
      {"UseLeases", toggle, set_technique<&T::uses_leases>, any, collecting, "on",
       "A streaming worker leases 64 KB, in place of a compare-and-swap for each object"},
      {"UseNodeRuns", toggle, set_technique<&T::uses_node_runs>, any, collecting, "on",
       "Copy lists and binary trees in a short loop of their own"},
      {"MaxPLABSize", size, set_technique<&T::max_plab_bytes>, {T::min_plab_bytes, 16 * MB},
       collecting, "256k", "The largest buffer that a worker copies into"},
      {"StealAmount", name, set_steal_amount, any, threaded, "adaptive",
       "What a thief takes from a deque: `one` task, `half` of them, or `adaptive` to go by their "
       "number and size"},
      {"StealVictim", name, set_steal_victim, any, threaded, "next",
       "Where a thief looks first: the `next` worker, a `random` one, or the `best-of-two` random ones"},
    }},
    {"Logs", {
      {"-verbose:gc", bare, set_print_gc, any, always, "off", "The same as `-XX:+PrintGC`"},
      {"-verbosegc", bare, set_print_gc, any, always, "off", "Likewise"},
      {"PrintGC", toggle, &S::print_gc, any, always, "", "A line per pause, as in JDK 8"},
      {"PrintGCDetails", toggle, &S::print_details, any, always, "",
       "Likewise with each generation, and the heap at exit"},
      {"PrintGCTimeStamps", toggle, &S::print_time_stamps, any, always, "",
       "Seconds since the start on each line"},
      {"PrintGCDateStamps", toggle, &S::print_date_stamps, any, always, "",
       "Date and time on each line"},
      {"PrintTenuringDistribution", toggle, &S::print_tenuring, any, {FlagGroup::tenuring, policy_off},
       "", "The threshold and, under Serial, the bytes of each age"},
      {"-Xloggc:", path, set_log_file, any, always, "standard output",
       "Where that log goes. Turns on `PrintGC` and `PrintGCTimeStamps`"},
      {"-Xlog", text, apply_xlog, any, always, "none",
       "Unified logging, as in JDK 17: `-Xlog:gc*,safepoint:file=gc.log:time`, `-Xlog:disable`"},
    }},
    {"Out of memory", {
      {"ExitOnOutOfMemoryError", toggle, &S::exit_on_out_of_memory, any, always, "",
       "End the run at the first failed allocation, even if it would be caught"},
      {"HeapDumpOnOutOfMemoryError", toggle, &S::heap_dump_on_out_of_memory, any, always, "",
       "Write an HPROF dump at the first failed allocation"},
      {"HeapDumpPath", path, &S::heap_dump_path, any, always, "the working folder",
       "The dump's file or folder"},
    }},
    {"Files of flags", {
      {"VMOptionsFile", path, read_earlier, any, always, "none",
       "More flags, which stand in this one's place"},
      {"Flags", path, read_earlier, any, always, "none",
       "`-XX` flags without that prefix, as in `.hotspotrc`. They come before all others"},
    }},
    {"Checking", {
      {"--verify", bare, set_verify, any, always, "off", "Both of the next two"},
      {"VerifyBeforeGC", toggle, &S::verify_before_gc, any, always, "",
       "Verify the heap before each collection"},
      {"VerifyAfterGC", toggle, &S::verify_after_gc, any, always, "",
       "Verify the heap after each collection"},
      {"--collect-every", number, &S::collect_every, positive, collecting, "never",
       "Collect after this many allocations"},
      {"PromotionFailureALot", toggle, &S::promotion_failure_a_lot, any, failing, "",
       "Make promotions fail on purpose"},
      {"PromotionFailureALotCount", number, &S::promotion_failure_a_lot_count, count, failing, "",
       "The promotions that succeed first, counted as 32 bytes each"},
      {"PromotionFailureALotInterval", number, &S::promotion_failure_a_lot_interval, ratio,
       failing, "", "Do so in one young collection out of this many"},
      {"IgnoreUnrecognizedVMOptions", toggle, &S::ignore_unrecognized, any, always, "",
       "Accept unknown `-X` and `-XX` flags"},
    }},
  };
}
// clang-format on

// Only a -X flag has its value directly behind its name.
bool is_spelling_of(const Flag& flag, std::string_view word) {
  if (!flag.name.starts_with("-X")) return word == flag.name;
  if (flag.name == "-Xlog") return word == flag.name || word.starts_with("-Xlog:");
  return word.starts_with(flag.name);
}

}  // namespace

std::span<const Section> table() {
  static const std::vector<Section> sections = make_table();
  return sections;
}

const Flag* find_flag(std::string_view name) {
  for (const Section& section : table()) {
    for (const Flag& flag : section.flags) {
      if (is_spelling_of(flag, name)) return &flag;
    }
  }
  return nullptr;
}

}  // namespace gclab::flags
