// Serial's rules for allocating and collecting, which CMS shares. A failed allocation leads to:
//
// 1. A scavenge, if the promotion guarantee says that old can probably take the survivors.
// 2. In the same pause, a full collection, if the scavenge was skipped, failed, made old grow, or
//    left no room. Old and young are then resized.
// 3. If there is still no room, even in a larger old, a full collection that clears soft
//    references.
//
// A scavenge is skipped unless to-space is empty, and a failed one is always followed by step 2,
// which are the two rules of Generations.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <gclab/collectors/generational_collector.hpp>
#include <gclab/collectors/policy/placement.hpp>
#include <gclab/collectors/policy/serial_sizing.hpp>

namespace gclab {

class SerialCollector : public GenerationalCollector {
 public:
  SerialCollector(const Options& options, const GenerationsOptions& layout);

  std::byte* allocate(std::size_t bytes, Notices& notices) override;
  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override;
  void collect(Stop& stop, const Request& request) override;

 protected:
  // After a scavenge that began with `old_capacity`: why a full collection must follow, if it must.
  virtual std::optional<std::string> why_young_was_not_enough(std::size_t bytes,
                                                              std::size_t old_capacity) const;
  // The work of a full collection.
  virtual void collect_old(Collection& collection, SoftReferences soft);
  virtual Decision<std::size_t> old_capacity_after_full(std::size_t grown_for_promotion);

  std::optional<std::string> why_eden_still_refuses(std::size_t bytes) const;
  // For collect_old(), in a pause that began as a full one.
  void attempt_young_first(Collection& collection);
  // Whether the last collect_and_allocate() made old grow to hold its object.
  bool has_expanded_for_request() const { return has_expanded_for_request_; }

 private:
  using Outcome = YoungAttempt::Outcome;
  struct Attempt {
    Outcome outcome;
    std::optional<std::string> why_full;  // if the pause has to go on
  };

  std::byte* try_young(std::size_t bytes, Notices& notices);
  std::byte* try_anywhere(std::size_t bytes, Expansion expansion, Stop& stop);
  std::string why_no_room(std::size_t bytes) const;
  void collect_for(Stop& stop, std::size_t bytes, const std::string& cause,
                   const std::string& reason);
  void ordinary_pause(Stop& stop, std::size_t bytes, const std::string& cause,
                      const std::string& reason);
  Attempt attempt_young(Collection& collection, std::size_t bytes, std::size_t old_capacity);
  void full_pause(Stop& stop, const std::string& cause, const std::string& reason,
                  SoftReferences soft);
  void after_full(Stop& stop, std::size_t grown_for_promotion);
  void fit_young_to_old(Stop& stop);

  TenuringRule tenuring_;
  SerialPlacement placement_;  // changes only with the world stopped
  SerialSizing sizing_;
  bool has_expanded_for_request_ = false;
};

}  // namespace gclab
