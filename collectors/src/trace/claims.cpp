#include <gclab/collectors/trace/claims.hpp>

#include <algorithm>

#include <gclab/collectors/work/backoff.hpp>

namespace gclab {

Granules::State Granules::enter(Narrow reference, State wanted) {
  if (!grants_leases_) wanted = State::contested;
  const std::atomic_ref<State> state = state_of(reference);
  State seen{};
  // Release as well: whoever finds the granule contested must see the claims of earlier lessees.
  wait_until([&] {
    seen = state.load(std::memory_order_acquire);
    return seen == State::contested ||
           (seen == State::vacant &&
            state.compare_exchange_strong(seen, wanted, std::memory_order_acq_rel));
  });
  if (seen == State::contested) return seen;
  if (wanted == State::contested && !any_contested_.load(std::memory_order_relaxed)) {
    any_contested_.store(true, std::memory_order_relaxed);
  }
  return wanted;
}

void Granules::reset() {
  if (any_contested_.exchange(false, std::memory_order_relaxed))
    std::ranges::fill(states_, State::vacant);
}

}  // namespace gclab
