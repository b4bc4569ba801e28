#include <gclab/heap/roots.hpp>

namespace gclab {

Object** GlobalTable::acquire(Object* value) {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) return &cells_.emplace_back(value);
  Object** cell = free_.back();
  free_.pop_back();
  *cell = value;
  return cell;
}

void GlobalTable::release(Object** cell) {
  const std::lock_guard lock(mutex_);
  *cell = nullptr;
  free_.push_back(cell);
}

}  // namespace gclab
