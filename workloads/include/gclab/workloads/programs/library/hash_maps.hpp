// Chained hash tables keyed by strings, with the objects and the growth of Java's HashMap.
#pragma once

#include <algorithm>
#include <cstdint>

#include <gclab/workloads/programs/library/strings.hpp>

namespace gclab::programs {

// A map owns neither its keys nor its values.
template <class M, class Value>
class HashMaps {
 public:
  struct Entry {
    FieldIn<M, StringIn<M>> key;
    FieldIn<M, Value> value;
    FieldIn<M, Entry> next;
    std::uint32_t hash;
  };
  struct Map {
    FieldIn<M, RefsIn<M, Entry>> buckets;  // null until the first insertion; a power of two
    std::uint32_t size;
  };
  using MapRef = RefIn<M, Map>;
  using KeyRef = RefIn<M, StringIn<M>>;
  using ValueRef = RefIn<M, Value>;

  HashMaps(M& model, Strings<M>& strings) : m_(model), strings_(strings) {}

  MapRef make() { return m_.make(map_); }

  ValueRef find(MapRef map, KeyRef key) {
    const EntryRef entry = map->size == 0 ? nullptr : m_.load(link_to(map, key));
    return entry ? m_.load(entry->value) : nullptr;
  }

  // `key` is not in the map.
  void insert(MapRef into, KeyRef key, ValueRef value) {
    const RootIn<M, Map> map{m_, into};
    const RootIn<M, Entry> entry{m_, m_.make(entry_, key, value, nullptr, hash_of(key))};
    if (++map->size > bucket_count(map.get()) / 4 * 3) grow(map);
    push(m_.load(map->buckets), entry.get());
  }

  // `key` is in the map.
  void erase(MapRef map, KeyRef key) {
    auto& link = link_to(map, key);
    const EntryRef entry = m_.load(link);
    m_.store(link, m_.load(entry->next));
    m_.release(entry);
    --map->size;
  }

  // `visit` must not allocate.
  template <class Visit>
  void for_each_value(const RootIn<M, Map>& map, Visit visit) {
    for (std::size_t i = 0; i < bucket_count(map.get()); ++i) {
      m_.poll();
      for (EntryRef at = m_.load(m_.load(map->buckets)->at(i)); at; at = m_.load(at->next)) {
        visit(m_.load(at->value));
      }
    }
  }

  void release_with_values(MapRef map) {
    for (std::size_t i = 0; i < bucket_count(map); ++i) {
      while (const EntryRef entry = pop(m_.load(map->buckets)->at(i))) {
        m_.release(m_.load(entry->value));
        m_.release(entry);
      }
    }
    m_.release(m_.load(map->buckets));
    m_.release(map);
  }

 private:
  using EntryRef = RefIn<M, Entry>;
  using BucketsRef = RefIn<M, RefsIn<M, Entry>>;

  std::uint32_t hash_of(KeyRef key) {
    const std::uint32_t hash = strings_.hash(key);
    return hash ^ hash >> 16;
  }

  std::size_t bucket_count(MapRef map) {
    const BucketsRef buckets = m_.load(map->buckets);
    return buckets ? buckets->size() : 0;
  }

  static FieldIn<M, Entry>& bucket(BucketsRef buckets, std::uint32_t hash) {
    return buckets->at(hash & (buckets->size() - 1));
  }

  // The field that refers to the key's entry, or else the null one that ends its chain.
  FieldIn<M, Entry>& link_to(MapRef map, KeyRef key) {
    const std::uint32_t hash = hash_of(key);
    auto* link = &bucket(m_.load(map->buckets), hash);
    while (const EntryRef at = m_.load(*link)) {
      if (at->hash == hash && strings_.view(m_.load(at->key)) == strings_.view(key)) break;
      link = &at->next;
    }
    return *link;
  }

  void push(BucketsRef buckets, EntryRef entry) {
    auto& chain = bucket(buckets, entry->hash);
    m_.store(entry->next, m_.load(chain));
    m_.store(chain, entry);
  }

  EntryRef pop(FieldIn<M, Entry>& chain) {
    const EntryRef first = m_.load(chain);
    if (first) m_.store(chain, m_.load(first->next));
    return first;
  }

  void grow(const RootIn<M, Map>& map) {
    const std::size_t count = bucket_count(map.get());
    const RootIn<M, RefsIn<M, Entry>> larger{
        m_, m_.template make_array<FieldIn<M, Entry>>(std::max<std::size_t>(2 * count, 16))};
    for (std::size_t i = 0; i < count; ++i) {
      m_.poll();
      while (const EntryRef entry = pop(m_.load(map->buckets)->at(i))) push(larger.get(), entry);
    }
    m_.release(m_.load(map->buckets));
    m_.store(map->buckets, larger.get());
  }

  M& m_;
  Strings<M>& strings_;
  const TypeIn<M, Map> map_ = m_.template define<Map>("HashMap", {"buckets"});
  const TypeIn<M, Entry> entry_ =
      m_.template define<Entry>("HashMap.Entry", {"key", "value", "next"});
};

}  // namespace gclab::programs
