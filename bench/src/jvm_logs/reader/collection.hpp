// One collection as a log tells it, piece by piece, and how the pieces make a Pause.
#pragma once

#include <optional>
#include <string_view>

#include <gclab/heap/events.hpp>

#include "jvm_logs/reader/cursor.hpp"

namespace gclab::gc_log {

struct Collection {
  Pause pause;  // all but its occupancy; the phases have durations only
  std::optional<Change> heap;
  std::optional<Change> young;
  std::optional<Change> eden;
  std::optional<Change> survivor;
  std::optional<Change> old;
  std::optional<Change> metadata;

  // A phase that is told twice is summed.
  void add_phase(std::string_view name, double duration_ms);

  // Reads a line of the tenuring distribution. False if it is none.
  bool read_tenuring(std::string_view line);

  // Gives `pause` the finest spaces that can be worked out from the changes.
  void settle_occupancy();
};

}  // namespace gclab::gc_log
