// Cheney's copying collector. The heap is two halves, of which the program uses one. A collection
// copies what lives to the other, and the two change places.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/collector.hpp>
#include <gclab/heap/virtual_memory.hpp>

class Semispace final : public gclab::Collector {
 public:
  static gclab::CollectorEntry entry();

  explicit Semispace(const gclab::Options& options);

  gclab::Codec codec() const override { return memory_.codec(); }
  std::vector<gclab::NamedSpace> spaces() const override;
  gclab::Space& nursery() override { return halves_[current_]; }

  std::byte* collect_and_allocate(gclab::Stop& stop, std::size_t bytes) override;
  void collect(gclab::Stop& stop, const gclab::Request& request) override;

 private:
  gclab::Reservation memory_;
  std::array<gclab::Space, 2> halves_;
  unsigned current_ = 0;  // the other half is empty between collections
};
