#include <gclab/collectors/layout/regions.hpp>

#include <algorithm>
#include <bit>

namespace gclab {

std::string_view name_of(RegionRole role) {
  constexpr std::array names{"eden", "survivor", "old", "humongous", "", ""};
  return names.at(static_cast<std::size_t>(role));
}

Regions::Regions(Reservation& memory, std::size_t region_bytes)
    : memory_(memory),
      region_bytes_(region_bytes),
      shift_(static_cast<unsigned>(std::countr_zero(region_bytes))),
      regions_(index_at(memory.end())),
      states_(static_cast<std::size_t>(memory.end() - memory.codec().base()) /
              RegionStates::entry_bytes) {
  for (Region& region : regions_) {
    region.space.place({memory.begin() + index_of(region) * region_bytes, region_bytes});
    set_state(region, RegionState::free);
  }
  counts_[static_cast<std::size_t>(uncommitted)] = regions_.size();
}

std::span<Region> Regions::run_from(Region& first) {
  const std::size_t bytes = first.starts_object ? first.first_object()->header().size_bytes() : 1;
  return {&first, divide_up(bytes, region_bytes_)};
}

void Regions::set_state(const Region& region, RegionState state) {
  const auto offset = static_cast<std::size_t>(region.space.bottom() - memory_.codec().base());
  for (RegionState& entry : std::span(&states_[offset / RegionStates::entry_bytes],
                                      region_bytes_ / RegionStates::entry_bytes))
    std::atomic_ref(entry).store(state, std::memory_order_relaxed);
}

void Regions::set_role(Region& region, RegionRole role) {
  constexpr std::array states{RegionState::eden, RegionState::survivor, RegionState::old,
                              RegionState::old,  RegionState::free,     RegionState::free};
  const auto recount = [this](RegionRole which, std::size_t regions) {
    counts_[static_cast<std::size_t>(which)].store(regions, std::memory_order_relaxed);
  };
  recount(region.role, count(region.role) - 1);
  recount(role, count(role) + 1);
  region.role = role;
  set_state(region, states[static_cast<std::size_t>(role)]);
  if (role != free) return;
  lowest_free_ = std::min(lowest_free_, index_of(region));
  free_end_ = std::max(free_end_, index_of(region) + 1);
}

void Regions::release(Region& region) {
  region.space.clear();
  region.starts_object = region.is_closed = false;
  region.dead_bytes = 0;
  set_role(region, free);
  if (retained_ == &region) retained_ = nullptr;
}

Region* Regions::take_free(RegionRole role) {
  if (count(free) == 0) return nullptr;
  while (regions_[lowest_free_].role != free) ++lowest_free_;
  while (regions_[free_end_ - 1].role != free) --free_end_;
  Region& region = regions_[role == old ? lowest_free_ : free_end_ - 1];
  set_role(region, role);
  return &region;
}

Region* Regions::take(RegionRole role) {
  const std::lock_guard lock(mutex_);
  if (count(free) == 0) commit_lowest();
  return take_free(role);
}

AllocationBuffer Regions::allocate_in_eden(std::size_t least, std::size_t most,
                                           std::size_t young_target) {
  const std::lock_guard lock(mutex_);
  auto& [leftover, current] = open_eden_;
  for (;;) {
    for (Region* region : open_eden_) {
      const std::span<std::byte> piece =
          region ? region->space.allocate(least, most) : std::span<std::byte>{};
      if (!piece.empty()) return {piece.data(), piece.data() + piece.size(), &region->space};
    }
    Region* fresh = count(eden) + count(survivor) < young_target ? take_free(eden) : nullptr;
    if (fresh == nullptr) return {};
    if (current && (!leftover || current->space.free() > leftover->space.free()))
      leftover = current;
    current = fresh;
  }
}

std::span<Region> Regions::find_run(std::size_t length, bool may_grow) {
  std::size_t found = 0;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    const RegionRole role = regions_[index].role;
    const bool is_usable = role == free || (role == uncommitted && may_grow);
    found = is_usable ? found + 1 : 0;
    if (found == length) return all().subspan(index + 1 - length, length);
  }
  return {};
}

std::byte* Regions::allocate_humongous(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const std::size_t length = divide_up(bytes, region_bytes_);
  std::span<Region> run = find_run(length, /*may_grow=*/false);
  if (run.empty()) run = find_run(length, /*may_grow=*/true);
  if (run.empty() || !std::ranges::all_of(run, [this](Region& each) { return try_commit(each); }))
    return nullptr;
  std::size_t left = bytes;
  for (Region& region : run) {
    set_role(region, humongous);
    left -= region.space.allocate(word_bytes, left).size();
  }
  run[0].starts_object = true;
  set_state(run[0], RegionState::watched);  // references lead only to its first region
  return Object::create(run[0].space.bottom(), Header::filler(bytes))->address();
}

bool Regions::try_commit(Region& region) {
  if (region.role != uncommitted) return true;
  if (!memory_.try_commit(region.space.range())) return false;
  set_role(region, free);
  return true;
}

bool Regions::commit_lowest() {
  if (count(uncommitted) == 0) return false;
  while (regions_[lowest_uncommitted_].role != uncommitted) ++lowest_uncommitted_;
  return try_commit(regions_[lowest_uncommitted_]);
}

void Regions::resize(std::size_t committed_regions) {
  while (committed() < committed_regions && commit_lowest()) {
  }
  if (committed() <= committed_regions) return;
  std::vector<std::span<std::byte>> kept;
  for (auto region = regions_.rbegin(); region != regions_.rend(); ++region) {
    if (region->role == free && committed() > committed_regions) set_role(*region, uncommitted);
    if (region->role != uncommitted) kept.push_back(region->space.range());
  }
  lowest_uncommitted_ = 0;
  memory_.release_all_but(kept);
}

bool Regions::is_open(const Region& region) const {
  return &region == retained_ || &region == open_eden_[0] || &region == open_eden_[1];
}

Occupancy Regions::occupancy(std::size_t young_target, std::size_t survivor_limit) const {
  Occupancy spaces;
  for (const RegionRole role : {eden, survivor, old, humongous})
    spaces.push_back({std::string(name_of(role))});
  const std::lock_guard lock(mutex_);
  for (const Region& region : regions_) {
    if (region.role > humongous) continue;
    SpaceUsage& space = spaces[static_cast<std::size_t>(region.role)];
    const std::size_t room = is_open(region) ? region.space.free() : 0;
    const std::size_t used = region.role == humongous ? region_bytes_ : region.space.used();
    space.capacity += region_bytes_;
    space.used += used;
    space.wasted += region_bytes_ - std::min(region_bytes_, used + room);
  }
  std::size_t spare = count(free);
  const auto lend = [&](RegionRole role, std::size_t wanted, std::size_t held) {
    const std::size_t more = std::min(spare, wanted - std::min(wanted, held));
    spaces[static_cast<std::size_t>(role)].capacity += more * region_bytes_;
    spare -= more;
  };
  lend(eden, young_target, count(eden) + count(survivor));
  lend(survivor, survivor_limit, count(survivor));
  lend(old, spare, 0);
  return spaces;
}

std::vector<RegionCount> Regions::counts() const {
  std::vector<RegionCount> all;
  for (const RegionRole role : {eden, survivor, old, humongous})
    all.push_back({std::string(name_of(role)), count(role)});
  return all;
}

RegionMap Regions::map() const {
  RegionMap map{region_bytes_, std::string(regions_.size(), ' '),
                std::string(regions_.size(), ' ')};
  for (const Region& region : regions_) {
    const bool is_candidate = state_of(region) == RegionState::candidate;
    map.roles[index_of(region)] = is_candidate ? 'C' : "ESOH.-"[static_cast<int>(region.role)];
    map.liveness[index_of(region)] =
        static_cast<char>('0' + ((9 * region.live_bytes() + region_bytes_ - 1) >> shift_));
  }
  return map;
}

RegionDestination::RegionDestination(Regions& regions, RegionRole role, std::size_t limit,
                                     Region* first)
    : regions_(regions), role_(role), current_(first), regions_left_(limit) {}

// Acquire pairs with the release in move_on_from(): the region is committed, and has its state.
std::span<std::byte> RegionDestination::allocate(std::size_t least, std::size_t most) {
  for (;;) {
    Region* const region = current_.load(std::memory_order_acquire);
    if (region != nullptr) {
      const std::span<std::byte> piece = region->space.allocate(least, most);
      copied_bytes_.fetch_add(piece.size(), std::memory_order_relaxed);
      if (!piece.empty()) return piece;
    }
    if (!move_on_from(region)) return {};
  }
}

// Returns whether it is worth trying again.
bool RegionDestination::move_on_from(Region* full) {
  const std::lock_guard lock(mutex_);
  if (current_ != full) return true;
  if (full != nullptr) full->is_closed = true;
  Region* const next = regions_left_ != 0 ? regions_.take(role_) : nullptr;
  regions_left_ = next != nullptr ? regions_left_ - 1 : 0;
  current_.store(next, std::memory_order_release);
  return next != nullptr;
}

Space& RegionDestination::space_of(std::span<std::byte> piece) const {
  return regions_.all()[regions_.index_at(piece.data())].space;
}

bool RegionDestination::try_give_back(std::span<std::byte> unused) {
  if (!space_of(unused).try_give_back(unused)) return false;
  copied_bytes_.fetch_sub(unused.size(), std::memory_order_relaxed);
  return true;
}

void RegionDestination::give_back(std::span<std::byte> unused) {
  space_of(unused).give_back(unused);
  copied_bytes_.fetch_sub(unused.size(), std::memory_order_relaxed);
}

std::size_t RegionDestination::free_bytes() const {
  const Region* region = current_.load(std::memory_order_acquire);
  return std::min(regions_left_.load(), regions_.available()) * regions_.region_bytes() +
         (region != nullptr ? region->space.free() : 0);
}

}  // namespace gclab
