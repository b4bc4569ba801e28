// Tempo: given a heap size, and perhaps a pause goal, it works out the rest from what it measures.
//
// It has two modes on one layout, layout/appel_generations.hpp. throughput.cpp makes the whole run
// short, and paced.cpp keeps each stop short. This is what they share.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <gclab/collectors/layout/appel_generations.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/nursery_planning.hpp>
#include <gclab/collectors/policy/tempo_sizing.hpp>

namespace gclab {

class Tempo : public Collector {
 public:
  Codec codec() const override { return heap_.memory().codec(); }
  Space& nursery() override { return heap_.nursery(); }
  RememberedSet* remembered_set() override { return &heap_.remembered_set(); }
  std::size_t side_table_bytes() const override { return heap_.side_table_bytes(); }
  void expect_stop() override { heap_.expect_stop(); }
  std::vector<NamedSpace> spaces() const override {
    return {{"eden", &heap_.nursery()}, {"old", &heap_.old()}};
  }

 protected:
  Tempo(const Options& options, unsigned young_workers);

  // A full collection, after which the heap is sized with room for `wanted_bytes`.
  virtual void compact(Stop& stop, const Request& request, std::size_t wanted_bytes) = 0;
  // In a stop, while the nursery is empty.
  virtual std::byte* allocate_after_collection(std::size_t bytes) = 0;

  static Request allocation_failure(std::string_view space, std::size_t bytes);
  // When the collection for `failure` has left no room: a full one, unless it `was_full`, and then
  // one that clears soft references. Returns null if there is still none.
  std::byte* compact_and_allocate(Stop& stop, const Request& failure, std::size_t bytes,
                                  bool was_full);

  // Scavenges alone would never find that the program has dropped its old data. So old is collected
  // whenever that costs next to nothing, and the heap could shrink.
  bool is_time_to_give_back(double cost_ms, double since_last_ms) const;
  static std::string why_give_back(std::string_view collection);

  static SoftReferences soft_references_for(const Request& request) {
    return request.scope == Request::Scope::maximal ? SoftReferences::clear : SoftReferences::keep;
  }
  // As AppelGenerations::arrange(), and tells of a new capacity.
  void arrange(Stop& stop, const Decision<std::size_t>& capacity, std::size_t nursery_bytes);

  const CapacityLimits limits_;
  AppelGenerations heap_;
};

std::unique_ptr<Collector> make_throughput_tempo(const Options& options);
std::unique_ptr<Collector> make_paced_tempo(const Options& options, double goal_ms);

}  // namespace gclab
