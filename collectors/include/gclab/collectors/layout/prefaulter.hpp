// Takes the page faults of a fresh heap on a worker that would otherwise idle.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gclab/collectors/work/gang.hpp>
#include <gclab/heap/space.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// It keeps ahead of each space's top by as much as the space holds, up to a limit, so a small
// program stays small.
//
// Threads that fault on one huge page each clear a page of their own, and all but one are thrown
// away. So a page is claimed first, and whoever finds it taken touches one other meanwhile.
//
// All of it is advice: a page that it misses faults in the usual way. So every access is relaxed.
class Prefaulter final : public Space::Watcher {
 public:
  static constexpr std::size_t max_lead_bytes = 16 * MB;

  Prefaulter(const Reservation& memory, Gang& gang);
  ~Prefaulter();

  void on_allocation(const Space& space, std::span<std::byte> piece) override;
  void forget(const std::byte* released_page);

 private:
  enum class State : std::uint8_t { fresh, wanted, claimed, touched };

  std::size_t page_of(const std::byte* address) const;
  bool is(std::size_t page, State state) const;
  bool advance(std::size_t page, State from, State to);
  void want(std::size_t first_page, std::size_t last_page);
  bool touch_one(std::size_t first_page, std::size_t last_page);

  std::byte* const begin_;
  Gang& gang_;
  std::vector<std::atomic<State>> pages_;
  std::atomic<bool> any_wanted_ = false;
};

}  // namespace gclab
