#include "shadow.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

namespace gclab::conformance {
namespace {

std::span<std::byte> payload_of(Object* object) {
  const Header header = object->header();
  if (header.type() == builtin::bytes) return {object->body(), header.length()};
  if (header.type() == builtin::references || header.is_irregular()) return {};
  return {object->body() + object->slots().size_bytes(), object->end()};
}

std::byte payload_byte(std::uint64_t seed, std::size_t index) {
  return static_cast<std::byte>((seed * 4099 + index) * 0x9E3779B97F4A7C15 >> 56);
}

}  // namespace

void write_payload(Object* object, std::uint64_t seed) {
  std::size_t index = 0;
  for (std::byte& byte : payload_of(object)) byte = payload_byte(seed, index++);
}

Shadow::Id Shadow::add(Header header, std::uint64_t payload) {
  twins_.push_back({header, payload, std::vector<Id>(header.slot_count())});
  return static_cast<Id>(twins_.size() - 1);
}

std::size_t Shadow::compare(std::span<const Pair> roots, Codec codec, Duties duties,
                            Coverage& coverage) {
  const std::vector<Cleared> cleared = walk_in_step(roots, codec, coverage);
  const std::vector<Strength> strength = strengths(roots);
  for (const Cleared& each : cleared) {
    const Strength hold = hold_of(each.reference);
    if (strength[each.referent] > hold) {
      throw Mismatch(fmt::format("reference {} was cleared, but its referent {} is still reachable",
                                 each.reference, each.referent));
    }
    if (hold == Strength::soft && !duties.may_clear_soft) {
      throw Mismatch(fmt::format("soft reference {} was cleared in a roomy heap", each.reference));
    }
  }
  coverage.cleared_references += cleared.size();

  std::size_t live_bytes = 0;
  for (Id id = 1; id < twins_.size(); ++id) {
    if (strength[id] == Strength::strong) live_bytes += twins_[id].header.size_bytes();
    if (strength[id] != Strength::none && strength[id] <= duties.must_clear) {
      throw Mismatch(fmt::format("object {} is only {} reachable, but its reference is not cleared",
                                 id, strength[id] == Strength::weak ? "weakly" : "softly"));
    }
  }
  return live_bytes;
}

std::vector<Shadow::Cleared> Shadow::walk_in_step(std::span<const Pair> roots, Codec codec,
                                                  Coverage& coverage) {
  std::vector<Cleared> cleared;
  std::vector<Object*> place_of(twins_.size());
  std::unordered_set<Object*> taken;
  std::vector<Id> pending;
  const auto match = [&](Id id, Object* object) {
    if (place_of[id] == object) return;
    if (id == 0) throw Mismatch("a null reference is no longer null");
    if (object == nullptr) throw Mismatch(fmt::format("a reference to object {} is null", id));
    if (place_of[id] != nullptr) throw Mismatch(fmt::format("object {} is in two places", id));
    if (!taken.insert(object).second) {
      throw Mismatch(fmt::format("a reference to object {} leads to another object", id));
    }
    compare_contents(id, object);
    const Object* before = std::exchange(twins_[id].place, object);
    if (before != nullptr && before != object) has_seen_a_move_ = true;
    place_of[id] = object;
    pending.push_back(id);
  };

  for (const Pair& root : roots) match(root.first, root.second);
  while (!pending.empty()) {
    const Id holder = pending.back();
    pending.pop_back();
    const Narrow* slot = place_of[holder]->first_slot();
    for (Id& id : twins_[holder].slots) {
      if (*slot == 0 && id != 0 && hold_of(holder) != Strength::strong) {
        cleared.push_back({holder, std::exchange(id, 0)});
      }
      match(id, codec.decode_nullable(*slot++));
    }
  }
  coverage.objects_compared += taken.size();
  return cleared;
}

void Shadow::compare_contents(Id id, Object* object) const {
  const Twin& twin = twins_[id];
  const Header header = object->header();
  if (header.type() != twin.header.type() || header.length() != twin.header.length()) {
    throw Mismatch(fmt::format("object {} has the header {:#x}, and was made with {:#x}", id,
                               header.bits(), twin.header.bits()));
  }
  const std::span<const std::byte> payload = payload_of(object);
  for (std::size_t index = 0; index < payload.size(); ++index) {
    if (payload[index] != payload_byte(twin.payload, index)) {
      throw Mismatch(fmt::format("byte {} of object {}'s payload has changed", index, id));
    }
  }
}

// An object is as strongly reachable as the weakest link of its strongest path.
std::vector<Shadow::Strength> Shadow::strengths(std::span<const Pair> roots) const {
  std::vector<Strength> strength(twins_.size());
  std::vector<Id> pending;
  const auto reach = [&](Id id, Strength way) {
    if (id == 0 || way <= strength[id]) return;
    strength[id] = way;
    pending.push_back(id);
  };
  for (const Pair& root : roots) reach(root.first, Strength::strong);
  while (!pending.empty()) {
    const Id holder = pending.back();
    pending.pop_back();
    const Strength way = std::min(strength[holder], hold_of(holder));
    for (const Id id : twins_[holder].slots) reach(id, way);
  }
  return strength;
}

Shadow::Strength Shadow::hold_of(Id holder) const {
  const Header header = twins_[holder].header;
  if (header.is_weak()) return Strength::weak;
  return header.is_soft() ? Strength::soft : Strength::strong;
}

}  // namespace gclab::conformance
