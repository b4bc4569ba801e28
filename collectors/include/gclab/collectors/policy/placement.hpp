// Whether a request that eden cannot serve tries old before it causes a collection. These run for
// every such request, so they format a reason only when they say yes.
#pragma once

#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

class SerialPlacement {
 public:
  explicit SerialPlacement(std::size_t pretenure_threshold) : threshold_(pretenure_threshold) {}

  // A pretenured object never starts in young.
  bool pretenures(std::size_t bytes) const { return threshold_ > 0 && bytes >= threshold_; }

  Decision<bool> tries_old(std::size_t bytes, std::size_t eden_capacity) const;

  // The last full collection left objects in eden, and a young collection would not be safe. Any
  // free space is then used before the next collection, which is a full one.
  static constexpr const char* why_tight =
      "eden has no room, and the last full collection could not empty it";
  bool tight() const { return tight_; }
  void set_tight(bool tight) { tight_ = tight; }

 private:
  std::size_t threshold_;
  bool tight_ = false;
};

// The half-of-eden rule, and the "death march": once a full collection has failed to make room in
// eden, the next small requests go to old instead of each causing another.
class ParallelPlacement {
 public:
  Decision<bool> tries_old(std::size_t bytes, std::size_t eden_capacity);

  // Tells whether the request fitted in eden after the collections that it caused.
  void collected_for(std::size_t bytes, std::size_t eden_capacity, bool fitted);

 private:
  static constexpr unsigned march_length = 64;
  unsigned march_ = 0;
};

}  // namespace gclab
