#include <gclab/heap/heap.hpp>

#include <utility>

namespace gclab {

Heap::Heap(std::unique_ptr<Collector> collector, HeapOptions options)
    : collector_(std::move(collector)), options_(options), metadata_(options.metadata) {}

void Heap::add_listener(Listener& listener) {
  const std::lock_guard lock(listeners_mutex_);
  listeners_.push_back(&listener);
}

void Heap::remove_listener(Listener& listener) {
  const std::lock_guard lock(listeners_mutex_);
  std::erase(listeners_, &listener);
}

Occupancy Heap::occupancy() const {
  Occupancy spaces;
  for (const NamedSpace& named : collector_->spaces()) {
    if (named.is_to_space) continue;
    spaces.push_back({std::string{named.name}, named.space->used(), named.space->capacity()});
  }
  return spaces;
}

void Heap::notice(Notice::Kind kind, std::string text) {
  const Notice notice{kind, std::move(text), clock_.now_ms(), occupancy()};
  tell_listeners([&notice](Listener& listener) { listener.on_notice(notice); });
}

}  // namespace gclab
