// Class metadata: memory outside the heap that only a full collection gives back.
#pragma once

#include <cstddef>
#include <limits>
#include <mutex>
#include <vector>

#include <gclab/heap/events.hpp>
#include <gclab/heap/roots.hpp>

namespace gclab {

struct MetadataOptions {
  std::size_t initial_mark = 21807104;                                  // MetaspaceSize
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max() / 8;  // MaxMetaspaceSize
};

// The accounts alone: no memory stands behind them. Growing past the mark takes a full collection.
class MetadataArea {
 public:
  explicit MetadataArea(MetadataOptions options = {});

  SpaceUsage usage() const;  // its capacity is the mark
  std::size_t max_bytes() const { return options_.max_bytes; }

  enum class Limit { mark, maximum };
  // Charges `bytes` for as long as `owner`'s referent lives, and takes `owner`, if they fit.
  bool try_load(std::size_t bytes, Global<Weak<void>>& owner, Limit limit);

  // After a trace of the whole heap: unloads what died, and moves the mark to leave 40% to 70%
  // free.
  void unload_dead();

 private:
  struct Loaded {
    Global<Weak<void>> owner;
    std::size_t bytes;
  };

  MetadataOptions options_;
  mutable std::mutex mutex_;
  std::vector<Loaded> loaded_;
  std::size_t used_ = 0;
  std::size_t mark_;
};

}  // namespace gclab
