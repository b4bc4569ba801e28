#include <gclab/collectors/work/task.hpp>

#include <algorithm>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

void TaskStack::set_top(Task* top) {
  check(top >= bottom_ && top <= limit() + headroom, "a task stack has left its storage");
  high_water_ = std::max(high_water_, static_cast<std::size_t>(top - storage_.data()));
  may_be_touched_ = std::max(may_be_touched_, high_water_);
  top_ = top;
  if (empty()) top_ = bottom_ = storage_.data();
}

void TaskStack::slide_down() {
  if (bottom_ == storage_.data()) return;
  top_ = std::copy(bottom_, top_, storage_.data());
  bottom_ = storage_.data();
}

void TaskStack::shrink() {
  const std::size_t kept = std::min(high_water_ + headroom, storage_.size());
  if (kept < may_be_touched_) discard(std::as_writable_bytes(storage_.subspan(kept)));
  may_be_touched_ = kept;
  high_water_ = static_cast<std::size_t>(top_ - storage_.data());
}

}  // namespace gclab
