// All that flags, lists and logs know of a collector.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gclab/collectors/options/collector_flag.hpp>
#include <gclab/collectors/options/log_dialect.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/collector.hpp>

namespace gclab {

// The common flags that only some collectors heed. docs/flags.md gives the group of each flag.
enum class FlagGroup : std::uint8_t {
  collections,        // DisableExplicitGC, MetaspaceSize, --collect-every
  barrier,            // --barrier
  young_size,         // -Xmn, NewSize, MaxNewSize, NewRatio
  tenuring,           // SurvivorRatio, MaxTenuringThreshold, --tenuring
  age_table,          // TargetSurvivorRatio
  generations,        // of two contiguous generations: --space-alignment, PromotedPadding
  resizing,           // MinHeapFreeRatio, MaxHeapFreeRatio, MinHeapDeltaBytes
  goals,              // MaxGCPauseMillis, GCTimeRatio
  promotion_failure,  // PromotionFailureALot
  serial_rules,       // PretenureSizeThreshold, HandlePromotionFailure
  parallel_rules,     // UseAdaptiveSizePolicy, UseGCOverheadLimit, ScavengeBeforeFullGC
};

using FlagGroups = std::set<FlagGroup>;

struct CollectorEntry {
  std::string name;
  std::string description;
  std::function<std::unique_ptr<Collector>(const Options&)> make;
  bool has_threads = true;  // that -XX:ParallelGCThreads sets

  // Each element chooses this collector: "-XX:+UseG1GC". One may hold several flags, which must
  // all be given, and then beats an element that holds only some of them.
  std::vector<std::string> chosen_by = {};

  // Its own flags. Other entries may list them too. One that has a common flag's name takes that
  // flag's place under this collector.
  std::vector<CollectorFlag> flags = {};

  // The flags of all other groups are named as without effect. If there is no set, none are.
  std::optional<FlagGroups> heeds = {};

  // Runs once, after the flags are read and the heap is sized. It may fill in the collector's own
  // defaults, add warnings, or throw BadInput.
  std::function<void(Options&, std::vector<std::string>& warnings)> complete = {};

  LogDialect log = {};
};

}  // namespace gclab
