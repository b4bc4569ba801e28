#include "jvm_logs/reader/pause_room.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include <gclab/heap/units.hpp>

namespace gclab::gc_log {
namespace {

constexpr std::size_t stretch_pauses = 32 * KB;

// Neither kind of advice changes the contents, and a refusal only costs time.
void advise_on_pauses(Pause* first, std::size_t count, int advice) {
  constexpr std::size_t page = 4 * KB;
  void* start = first;
  std::size_t bytes = count * sizeof(Pause);
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes / page * page, advice);
}

}  // namespace

void PauseRoom::make_for_one_more(std::vector<Pause>& pauses) {
  if (pauses.size() == pauses.capacity()) {
    touching_ = {};  // waits for it
    grow(pauses);
  }
  const std::size_t next = pauses.size() + stretch_pauses;
  if (pauses.size() % stretch_pauses != 0 || next >= pauses.capacity()) return;
  touching_ = std::async(std::launch::async, advise_on_pauses, pauses.data() + next,
                         std::min(stretch_pauses, pauses.capacity() - next), MADV_POPULATE_WRITE);
}

// Untouched capacity is free, so the guess is generous. A short start is too little to guess from.
void PauseRoom::grow(std::vector<Pause>& pauses) const {
  if (pauses.size() < stretch_pauses) return pauses.reserve(4 * pauses.size());
  const double factor = std::clamp(1 + 1.25 / progress_, 4.0, 256.0);
  std::vector<Pause> larger;
  larger.reserve(static_cast<std::size_t>(factor) * pauses.size());
  advise_on_pauses(larger.data(), larger.capacity(), MADV_HUGEPAGE);
  std::ranges::move(pauses, std::back_inserter(larger));
  pauses = std::move(larger);
}

}  // namespace gclab::gc_log
