#include "mirrored_heap.hpp"

#include <algorithm>

namespace gclab::conformance {

Birth MirroredHeap::note_birth(Ref<void> fresh) {
  const Birth birth{fresh.object()->header(), ++payloads_, heap_.stops()};
  write_payload(fresh.object(), birth.payload);
  return birth;
}

void MirroredHeap::adopt(Thread& thread, Register& to, Ref<void> object, const Birth& birth) {
  to.object.set(thread, object);
  to.id = shadow_.add(birth.header, birth.payload);
  count(&Coverage::Mutations::allocations);
  stops_compared_ = std::min(stops_compared_, birth.stops);  // no comparison has included it
  compare_if_collected(thread);
}

void MirroredHeap::make_reference(Thread& thread, Register& to, const Register& referent,
                                  bool is_weak) {
  const Ref<void> target = referent.object.get(thread);
  const Ref<void> reference =
      is_weak ? Ref<void>{thread.make_weak(target)} : Ref<void>{thread.make_soft(target)};
  const Birth birth = note_birth(reference);
  compare_if_collected(thread);  // while `referent` still holds it
  const Shadow::Id id = shadow_.add(birth.header, birth.payload);
  shadow_[id].slots[0] = referent.id;
  to.object.set(thread, reference);
  to.id = id;
}

bool MirroredHeap::is_reference(const Register& holder) {
  return shadow_[holder.id].header.is_weak() || shadow_[holder.id].header.is_soft();
}

void MirroredHeap::store(Thread& thread, const Register& holder, std::size_t index,
                         const Register& value) {
  std::vector<Shadow::Id>& slots = shadow_[holder.id].slots;
  if (slots.empty() || is_reference(holder)) return;
  thread.store(field(holder.object.get(thread), index % slots.size()), value.object.get(thread));
  slots[index % slots.size()] = value.id;
  count(&Coverage::Mutations::stores);
}

void MirroredHeap::load(Thread& thread, Register& to, const Register& holder, std::size_t index) {
  const std::vector<Shadow::Id>& slots = shadow_[holder.id].slots;
  if (slots.empty()) return;
  index %= slots.size();
  const Ref<void> object = holder.object.get(thread);
  if (is_reference(holder)) {
    to.object.set(thread, thread.load(object.as<Weak<void>>()->referent));
    count(&Coverage::Mutations::weak_loads);
  } else {
    to.object.set(thread, thread.load(field(object, index)));
  }
  to.id = slots[index];
}

void MirroredHeap::copy(Thread& thread, const Register& to, std::size_t at, const Register& from,
                        std::size_t first) {
  std::vector<Shadow::Id>& target = shadow_[to.id].slots;
  const std::vector<Shadow::Id> source = shadow_[from.id].slots;  // the two may be one
  if (target.empty() || source.empty() || is_reference(to) || is_reference(from)) return;
  first %= source.size();
  at %= target.size();
  const std::size_t length = std::min(source.size() - first, target.size() - at);
  thread.copy(&field(to.object.get(thread), at), &field(from.object.get(thread), first), length);
  std::copy_n(&source[first], length, &target[at]);
  count(&Coverage::Mutations::copies);
}

void MirroredHeap::rewrite(Thread& thread, const Register& holder) {
  if (holder.id != 0)
    write_payload(holder.object.get(thread).object(), ++shadow_[holder.id].payload);
}

void MirroredHeap::count(std::size_t Coverage::Mutations::*what) {
  const std::string_view phase = heap_.collector().cycle_phase().name;
  if (phase.empty()) return;
  auto entry = coverage_.by_phase.find(phase);
  if (entry == coverage_.by_phase.end())
    entry = coverage_.by_phase.try_emplace(std::string{phase}).first;
  ++(entry->second.*what);
}

void MirroredHeap::compare_if_collected(Thread& thread) {
  if (heap_.stops() != stops_compared_) compare(thread);
}

std::size_t MirroredHeap::compare(Thread& thread, Shadow::Strength must_clear) {
  std::vector<Shadow::Pair> roots;
  roots.reserve(registers_.size());
  for (const Register& each : registers_)
    roots.emplace_back(each.id, each.object.get(thread).object());
  const std::uint64_t now = pressure_.now();
  const bool may_clear_soft =
      must_clear == Shadow::Strength::soft || !pressure_.was_roomy_since(pressure_compared_);
  const std::size_t live_bytes =
      shadow_.compare(roots, heap_.collector().codec(), {may_clear_soft, must_clear}, coverage_);
  stops_compared_ = heap_.stops();  // only on a match, so that a mismatch stops every mutator
  pressure_compared_ = now;
  return live_bytes;
}

}  // namespace gclab::conformance
