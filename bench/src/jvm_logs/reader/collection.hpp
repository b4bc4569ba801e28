// One collection as a log tells it, piece by piece, and how the pieces make a Pause.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gclab/heap/events.hpp>

#include "jvm_logs/reader/collectors.hpp"
#include "jvm_logs/reader/cursor.hpp"

namespace gclab::gc_log {

struct Changes {
  std::optional<Change> heap;
  std::optional<Change> young;
  std::optional<Change> eden;
  std::optional<Change> survivor;
  std::optional<Change> old;
  std::optional<Change> metadata;
  std::vector<std::pair<std::string, Change>> others;  // of a collector that HotSpot lacks

  std::optional<Change>& of(SpaceWord::Space space);
  // Reads "blocks: 9K->1K(20K)", with a name in lower case as HotSpot has none.
  bool read_other_space(Cursor& in);

  // A pause of a cycle tells only of the whole heap. Since `earlier`, eden is what has grown.
  void divide_heap_like(const Occupancy& earlier);

  // Gives `pause` the finest spaces that can be worked out.
  void apply_to(Pause& pause) const;
};

struct Collection {
  Pause pause;  // all but its occupancy; the phases have durations only
  Changes changes;
  bool upgraded_to_full = false;

  void apply(const PauseWord& word);
  void apply(const MarkWord& word);

  // Reads a line of the tenuring distribution. False if it is none.
  bool read_tenuring(std::string_view line);
  // Reads G1's "Eden regions: 6->0(3)". False if it is no such line.
  bool read_regions(Cursor in);
  // Once the heap's change is known, turns regions into spaces. A size of 0 is worked out.
  void size_regions(std::size_t region_bytes);

 private:
  std::size_t eden_target_regions_ = 0;
  std::size_t survivor_target_regions_ = 0;
};

// Whether a line that no reader knew seems to have ended a collection before it was spoilt.
bool looks_like_collection(std::string_view line);

// A phase that is told twice is summed.
void add_phase(Pause& pause, std::string_view name, double duration_ms);

}  // namespace gclab::gc_log
