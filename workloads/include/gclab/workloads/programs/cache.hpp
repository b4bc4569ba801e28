// A big table whose entries are replaced at random.
#pragma once

#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Cache {
 public:
  static Workload describe() {
    return {"cache",
            "a table with random replacement: old-to-young slots, promotion, full collections",
            {{"entries", 500'000, 1, max_array_length, "in the table"},
             {"ops", 12'000'000, 0, max_operations, "new entries, a quarter of them kept"}},
            [](const Arguments& given) {
              return 176 * (static_cast<double>(given.at("entries")) + recent_count);
            }};
  }

  Cache(M& model, const Member& member)
      : m_(model),
        entries_(member.count("entries")),
        ops_(member.count("ops")),
        random_(member.random()) {}

  std::uint64_t run() {
    table_ = m_.template make_array<FieldIn<M, Entry>>(entries_);
    recent_ = m_.template make_array<FieldIn<M, Entry>>(recent_count);
    for (std::size_t i = 0; i < entries_; ++i) {
      const EntryRef fresh = make_entry();
      m_.store(table_->at(i), fresh);
    }
    for (std::size_t op = 0; op < ops_; ++op) {
      const EntryRef fresh = make_entry();
      if (random_.below(4) == 0) {
        replace(table_->at(random_.below(entries_)), fresh);
      } else {
        replace(recent_->at(op % recent_count), fresh);
      }
    }
    return checksum();
  }

 private:
  static constexpr std::size_t recent_count = 256;

  struct Entry {
    FieldIn<M, BytesIn<M>> value;
    std::uint64_t key;
  };
  using EntryRef = RefIn<M, Entry>;

  [[gnu::always_inline]] EntryRef make_entry() {
    const std::uint64_t key = random_.next();
    const auto value = m_.template make_array<std::uint8_t>(16 + random_.below(240));
    value->at(0) = key & 127;
    return m_.make(entry_, value, key);
  }

  void replace(FieldIn<M, Entry>& slot, EntryRef fresh) {
    if (const EntryRef evicted = M::frees ? m_.load(slot) : nullptr) {
      m_.release(m_.load(evicted->value));
      m_.release(evicted);
    }
    m_.store(slot, fresh);
  }

  std::uint64_t checksum() {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < entries_; ++i) {
      m_.poll();
      const EntryRef entry = m_.load(table_->at(i));
      const auto value = m_.load(entry->value);
      sum = mix(sum, entry->key + value->size() + value->at(0));
    }
    for (const auto& slot : *recent_.get()) {
      if (const EntryRef entry = m_.load(slot)) sum = mix(sum, entry->key);
    }
    return sum;
  }

  M& m_;
  const std::size_t entries_;
  const std::size_t ops_;
  Random random_;
  const TypeIn<M, Entry> entry_ = m_.template define<Entry>("Entry", {"value"});
  RootIn<M, RefsIn<M, Entry>> table_{m_};
  RootIn<M, RefsIn<M, Entry>> recent_{m_};
};

}  // namespace gclab::programs
