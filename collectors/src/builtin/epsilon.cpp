// The collector that never collects: a baseline for the cost of allocation alone, and the smallest
// example of the Collector interface.
#include <gclab/heap/virtual_memory.hpp>

#include "builtin/builtin.hpp"

namespace gclab {
namespace {

class Epsilon final : public Collector {
 public:
  explicit Epsilon(const Options& options)
      : memory_(options.max_heap_bytes, {options.huge_pages, options.pre_touch}),
        space_({memory_.begin(), memory_.end()}) {
    memory_.commit(space_.range());
  }

  Codec codec() const override { return memory_.codec(); }
  std::vector<NamedSpace> spaces() const override { return {{"heap", &space_}}; }
  Space& nursery() override { return space_; }

  // Stopping has retired the TLABs, which may have freed the end of the space.
  std::byte* collect_and_allocate(Stop& /*stop*/, std::size_t bytes) override {
    return space_.allocate(bytes);
  }
  void collect(Stop& /*stop*/, const Request& /*request*/) override {}

 private:
  Reservation memory_;
  Space space_;
};

}  // namespace

CollectorEntry epsilon_entry() {
  return {.name = "epsilon",
          .description = "Never collects",
          .make = [](const Options& options) { return std::make_unique<Epsilon>(options); },
          .has_threads = false,
          .chosen_by = {"-XX:+UseEpsilonGC"},
          .heeds = FlagGroups{},
          .log = {.title = "Epsilon"}};
}

}  // namespace gclab
