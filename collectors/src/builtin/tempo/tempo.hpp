// Tempo: given a heap size, and perhaps a pause goal, it works out the rest from what it measures.
//
// It has two modes on one layout, layout/appel_generations.hpp. throughput.cpp makes the whole run
// short, and paced.cpp keeps each stop short. This is what they share.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <gclab/collectors/layout/appel_generations.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/nursery_planning.hpp>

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

  static SoftReferences soft_references_for(const Request& request) {
    return request.scope == Request::Scope::maximal ? SoftReferences::clear : SoftReferences::keep;
  }
  // The nearest capacity that the flags allow.
  std::size_t allowed_capacity(std::size_t bytes) const;
  bool is_above_least_capacity() const { return heap_.capacity() > least_capacity_; }
  // As AppelGenerations::arrange(), and tells of a new capacity.
  void arrange(Stop& stop, const Decision<std::size_t>& capacity, std::size_t nursery_bytes);

  const std::size_t least_capacity_;
  const std::size_t max_capacity_;
  AppelGenerations heap_;
};

std::unique_ptr<Collector> make_throughput_tempo(const Options& options);
std::unique_ptr<Collector> make_paced_tempo(const Options& options, double goal_ms);

}  // namespace gclab
