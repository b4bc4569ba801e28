#include <gclab/heap/metadata.hpp>

#include <algorithm>

namespace gclab {

MetadataArea::MetadataArea(MetadataOptions options)
    : options_{std::min(options.initial_mark, options.max_bytes),
               std::min(options.max_bytes, MetadataOptions{}.max_bytes)},
      mark_(std::min(options_.initial_mark, options_.max_bytes)) {}

SpaceUsage MetadataArea::usage() const {
  const std::lock_guard lock(mutex_);
  return {"metadata", used_, mark_};
}

bool MetadataArea::try_load(std::size_t bytes, Global<Weak<void>>& owner, Limit limit) {
  const std::lock_guard lock(mutex_);
  if (bytes > (limit == Limit::mark ? mark_ : options_.max_bytes) - used_) return false;
  loaded_.push_back({std::move(owner), bytes});
  used_ += bytes;
  mark_ = std::max(mark_, used_);
  return true;
}

void MetadataArea::unload_dead() {
  const std::lock_guard lock(mutex_);
  std::erase_if(loaded_, [&](const Loaded& entry) {
    const bool is_dead = *entry.owner.get(RootStack{}).object()->first_slot() == 0;
    if (is_dead) used_ -= entry.bytes;
    return is_dead;
  });
  const auto leaving_free = [this](std::size_t tenths) {
    return std::max(used_ / (10 - tenths) * 10, std::max(used_, options_.initial_mark));
  };
  mark_ = std::min(std::clamp(mark_, leaving_free(4), leaving_free(7)), options_.max_bytes);
}

}  // namespace gclab
