// Every setting of a heap and its collector. parse_flags() makes and checks them; docs/flags.md
// says which flag sets which. An empty optional means that the collector chooses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/options/collector_flag.hpp>
#include <gclab/collectors/options/log_dialect.hpp>
#include <gclab/collectors/options/logging.hpp>
#include <gclab/collectors/policy/tenuring.hpp>
#include <gclab/collectors/work/techniques.hpp>

namespace gclab {

class Launcher;

inline constexpr unsigned max_gc_threads = 256;

struct Options {
  // Parts, by name.
  std::string collector = "parallel";
  std::string barrier = "slot-log";  // or "card-table"
  std::string tenuring;              // empty for the collector's own rule
  unsigned gc_threads = 1;
  Techniques techniques;  // for Workers

  // Parts that no flag can spell.
  TenuringRule tenuring_rule;          // the registry sets it from `tenuring`
  std::shared_ptr<Launcher> launcher;  // of GC threads; oneTBB's if null

  // The heap. Its sizes are multiples of 2 MB and of the space alignment.
  std::size_t min_heap_bytes = 0;  // 0 without -Xms
  std::size_t initial_heap_bytes = 0;
  std::size_t max_heap_bytes = 0;
  std::optional<std::size_t> space_alignment;
  bool pre_touch = false;
  bool huge_pages = true;
  bool use_tlab = true;
  std::optional<std::size_t> thread_stack_bytes;  // of mutator threads

  // The generations.
  std::optional<std::size_t> new_size;
  std::optional<std::size_t> max_new_size;
  unsigned new_ratio = 2;
  unsigned survivor_ratio = 8;
  unsigned initial_survivor_ratio = 8;
  unsigned min_survivor_ratio = 3;

  // Tenuring and promotion.
  unsigned max_tenuring_threshold = 15;
  unsigned initial_tenuring_threshold = 7;
  unsigned target_survivor_ratio = 50;
  std::size_t pretenure_size_threshold = 0;
  bool handle_promotion_failure = true;
  unsigned average_weight = 10;
  unsigned promoted_padding = 3;
  unsigned survivor_padding = 3;

  // Growing and shrinking.
  std::optional<unsigned> min_heap_free_ratio;
  std::optional<unsigned> max_heap_free_ratio;
  std::optional<std::size_t> min_heap_delta_bytes;
  bool adaptive_size_policy = true;
  unsigned gc_time_ratio = 99;
  std::optional<unsigned> max_gc_pause_millis;
  bool gc_overhead_limit = true;
  unsigned gc_time_limit = 98;
  unsigned gc_heap_free_limit = 2;

  // Requested collections.
  bool scavenge_before_full_gc = true;
  bool disable_explicit_gc = false;
  std::size_t metaspace_size = 21807104;
  std::optional<std::size_t> max_metaspace_size;

  // Checking and stress.
  bool verify_before_gc = false;
  bool verify_after_gc = false;
  bool promotion_failure_a_lot = false;
  std::size_t promotion_failure_a_lot_count = 1000;  // of 32 bytes, promoted first
  unsigned promotion_failure_a_lot_interval = 5;     // every how many young collections
  std::size_t collect_every = 0;                     // allocations; 0 for never

  // For the program that runs the heap.
  LogDialect log_dialect;  // the entry's
  ClassicLog classic_log;
  std::vector<UnifiedLog> unified_logs;
  bool exit_on_out_of_memory = false;
  bool heap_dump_on_out_of_memory = false;
  std::string heap_dump_path;  // a file or a folder; empty for the working folder

  // The collector's own flags, by name. get() and set() are the typed way to them.
  std::map<std::string, double, std::less<>> collector_flags;
  std::set<std::string, std::less<>> given_flags;

  // If the flags named a collector that their parser did not know: the -XX flags, for the registry
  // that makes the heap to read.
  std::optional<std::vector<std::string>> deferred_flags;

  template <class Flag>
  typename Flag::Value get(const Flag& flag) const {
    const auto found = collector_flags.find(flag.name);
    const double value = found == collector_flags.end() ? flag.default_value : found->second;
    return static_cast<typename Flag::Value>(value);
  }

  template <class Flag>
  void set(const Flag& flag, typename Flag::Value value) {
    collector_flags[std::string(flag.name)] = static_cast<double>(value);
  }

  // Whether a flag stood among those read: given("NewRatio"), given("-Xmn"), given(line_size).
  bool given(std::string_view name) const { return given_flags.contains(name); }
  bool given(const CollectorFlag& flag) const { return given(flag.name); }
};

}  // namespace gclab
