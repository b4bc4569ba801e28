// What Serial and Parallel have in common: Generations, a tenuring threshold and a prediction of
// promotion, and the steps that carry out a policy's decision and tell of it.
#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>
#include <vector>

#include <gclab/collectors/generations.hpp>
#include <gclab/collectors/options/geometry.hpp>
#include <gclab/collectors/policy/averages.hpp>
#include <gclab/collectors/policy/guarantee.hpp>
#include <gclab/collectors/policy/tenuring.hpp>
#include <gclab/heap/collector.hpp>

namespace gclab {

// Generations as the options ask for them, with one worker for each kind of collection.
GenerationsOptions generations_options(const Options& options, Family family);

class GenerationalCollector : public Collector {
 public:
  Codec codec() const override { return generations_.codec(); }
  std::vector<NamedSpace> spaces() const override { return generations_.spaces(); }
  Occupancy occupancy() const override;
  Space& nursery() override { return generations_.eden(); }
  RememberedSet* remembered_set() override { return generations_.remembered_set(); }
  BarrierChoice barrier() const override { return generations_.barrier(); }
  void expect_stop() override { generations_.expect_stop(); }
  std::size_t side_table_bytes() const override { return generations_.side_table_bytes(); }

 protected:
  using Expansion = Generations::Expansion;
  using SoftReferences = Generations::SoftReferences;

  GenerationalCollector(const Options& options, Family family, const GenerationsOptions& layout,
                        unsigned threshold);

  PromotionOutlook outlook() const;
  std::string why_eden_refused(std::size_t bytes) const;
  std::string why_last_ditch(std::size_t bytes) const;
  std::string why_promotion_failed(const ScavengeResult& result) const;

  // Room outside eden, or null.
  std::byte* place_in_old(std::size_t bytes, Expansion expansion, std::string_view reason,
                          Notices& notices);
  std::byte* place_in_survivor(std::size_t bytes, std::string_view reason, Notices& notices);

  // Like Stop::collect(), and afterwards tells of what `work` did to the threshold, and of old's
  // growth for promotion.
  void run_collection(Stop& stop, PauseKind kind, std::string_view cause, std::string reason,
                      const std::function<void(Collection&)>& work);
  // Within each of those pauses, once `work` is done.
  virtual void after_collection(Collection& /*collection*/) {}

  ScavengeResult scavenge(Collection& collection);
  Survivors survivors_of(const ScavengeResult& result) const;
  void set_threshold(Pause& pause, const Survivors& survivors, Decision<unsigned> threshold);

  void resize_old(Stop& stop, const Decision<std::size_t>& capacity);
  void resize_young(Stop& stop, const Decision<YoungSplit>& split);

  const Options options_;
  const Geometry geometry_;
  Generations generations_;
  PaddedAverage promoted_;

 private:
  void tell_placement(std::span<std::byte> room, std::string_view space, std::string_view reason,
                      Notices& notices);

  Decision<unsigned> threshold_;
  std::atomic<std::size_t> placements_ = 0;  // since the last collection
};

}  // namespace gclab
