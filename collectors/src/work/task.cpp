#include <gclab/collectors/work/task.hpp>

#include <algorithm>

namespace gclab {

void TaskStack::set_top(Task* top) {
  high_water_ = std::max(high_water_, static_cast<std::size_t>(top - storage_.get()));
  top_ = top;
  if (empty()) top_ = bottom_ = storage_.get();
}

void TaskStack::grow(std::size_t more) {
  const std::size_t capacity = 2 * (size() + more);
  auto larger = std::make_unique_for_overwrite<Task[]>(capacity);  // left untouched
  top_ = std::copy(bottom_, top_, larger.get());
  storage_ = std::move(larger);
  bottom_ = storage_.get();
  end_ = bottom_ + capacity;
}

}  // namespace gclab
