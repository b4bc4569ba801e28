// Allocation with the statistics that its dials ask for.
//
// Objects that will die together form a cohort: a list through their first references. No reference
// leaves a cohort, so references and mutations change no object's lifetime. Time is counted in
// bytes allocated, in which the mean lifetime equals the live size (Little's law). Without
// references an object is a cohort by itself, and dies when another takes its place.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Synthetic {
 public:
  static Workload describe() {
    constexpr std::int64_t most_kb = 32 * MB;
    return {"synthetic",
            "objects whose sizes, lifetimes, references and mutations follow dials",
            {{"live_kb", 32'768, 1, most_kb, "kept alive, which is also the mean lifetime"},
             {"bytes", 64, 16, 65'536, "in an object on average, with its header"},
             {"spread", 50, 0, 100, "percent by which sizes vary, evenly either way"},
             choice("lifetimes", {"fixed", "exponential", "bimodal"}, "bimodal"),
             {"short_percent", 90, 0, 100, "of objects that die young, if lifetimes=bimodal"},
             {"short_kb", 64, 1, most_kb, "of those that are alive, beside live_kb"},
             {"references", 2, 0, 64, "in an object"},
             {"mutations", 5, 0, 100'000, "of long-lived objects, per 100 allocations"},
             {"large_percent", 0, 0, 100, "of all bytes that go to large arrays"},
             {"large_kb", 256, 1, MB, "in a large array"},
             {"ops", 12'000'000, 0, max_operations, "allocations"}},
            live_bytes};
  }

  Synthetic(M& model, const Member& member)
      : m_(model),
        ops_(member.count("ops")),
        references_(member.count("references")),
        lifetimes_(static_cast<Lifetimes>(member.argument("lifetimes"))),
        short_percent_(lifetimes_ == Lifetimes::bimodal ? member.count("short_percent") : 0),
        mutations_(member.count("mutations")),
        large_percent_(static_cast<std::int64_t>(member.count("large_percent"))),
        large_bytes_(member.count("large_kb") * KB),
        random_(member.random()),
        sizes_(define_sizes(member.count("bytes"), member.count("spread"))),
        holder_(define("Holder", references_ + 1, 0)),
        long_lived_(model, member.count("live_kb") * KB,
                    cohort_count(member.count("live_kb") * KB)),
        short_lived_(model, member.count("short_kb") * KB,
                     cohort_count(member.count("short_kb") * KB)) {}

  std::uint64_t run() {
    std::size_t mutations_due = 0;  // in hundredths
    for (std::size_t op = 0; op < ops_; ++op) {
      allocate(random_.below(100) < short_percent_ ? short_lived_ : long_lived_, op);
      for (mutations_due += mutations_; mutations_due >= 100; mutations_due -= 100) mutate();
    }
    return mix(mix(sum_, checksum(long_lived_)), checksum(short_lived_));
  }

 private:
  enum class Lifetimes : std::uint8_t { fixed, exponential, bimodal };
  using ObjectRef = RefIn<M, void>;
  using Stamp = std::uint32_t;  // each object's first data

  static constexpr std::size_t size_count = 17;

  struct Size {
    TypeIn<M, void> type;
    std::size_t bytes;  // in gclab's heap, so that the clock runs alike under every model
  };

  // One cohort dies at each tick of a pool's clock.
  struct Pool {
    Pool(M& model, std::size_t live_bytes, std::size_t cohort_count)
        : count(cohort_count),
          tick_bytes(live_bytes / count),
          cohorts(model, model.template make_array<FieldIn<M, void>>(count)) {}

    const std::size_t count;
    const std::size_t tick_bytes;
    const RootIn<M, RefsIn<M, void>> cohorts;
    std::size_t bytes_since_tick = 0;
    std::size_t newest = 0;  // the cohort that died last
  };

  static double live_bytes(const Arguments& given) {
    // A pool holds an object however small the pool is, and by chance several.
    constexpr std::int64_t spare_objects = 8;
    const std::int64_t large_kb = given.at("large_percent") ? given.at("large_kb") : 0;
    const std::int64_t kb = given.at("live_kb") + given.at("short_kb") + spare_objects * large_kb;
    return 1.25 *
           (static_cast<double>(kb) * KB + static_cast<double>(spare_objects * given.at("bytes")));
  }

  std::size_t cohort_count(std::size_t live_bytes) const {
    constexpr std::size_t objects_per_cohort = 16;
    constexpr std::size_t min_cohorts = 256;
    const std::size_t object_bytes = sizes_[size_count / 2].bytes;
    if (references_ != 0) {
      return std::max(live_bytes / (objects_per_cohort * object_bytes), min_cohorts);
    }
    const std::size_t large = live_bytes * static_cast<std::size_t>(large_percent_) / 100;
    return std::max<std::size_t>((live_bytes - large) / object_bytes + large / large_bytes_, 1);
  }

  // No smaller than its references and its stamp need.
  Size define(const std::string& name, std::size_t references, std::size_t bytes) {
    const std::size_t before_data = sizeof(Object) + references * sizeof(Narrow);
    bytes = round_up(std::max(bytes, before_data + sizeof(Stamp)), word_bytes);
    return {m_.define(TypeDescription{name + std::to_string(bytes),
                                      std::vector<std::string>(references), bytes - before_data}),
            bytes};
  }

  std::vector<Size> define_sizes(std::size_t mean, std::size_t spread_percent) {
    const std::size_t spread = mean * spread_percent / 100;
    std::vector<Size> sizes;
    for (std::size_t i = 0; i < size_count; ++i) {
      const std::size_t bytes = mean - spread + 2 * spread * i / (size_count - 1);
      sizes.push_back(
          define("Object", references_, round_down(bytes + word_bytes / 2, word_bytes)));
    }
    return sizes;
  }

  void allocate(Pool& pool, std::size_t op) {
    const bool is_large = large_bytes_due_ > 0 || large_percent_ == 100;
    const Size& size = is_large ? holder_ : sizes_[random_.below(size_count)];
    const std::size_t bytes = size.bytes + (is_large ? large_bytes_ : 0);
    large_bytes_due_ += static_cast<std::int64_t>(bytes) * (large_percent_ - (is_large ? 100 : 0));
    references_ == 0 ? tick(pool) : advance(pool, bytes);
    const ObjectRef fresh = is_large ? make_large() : m_.make(size.type);
    const auto stamp = static_cast<Stamp>(op);
    std::memcpy(m_.data(fresh), &stamp, sizeof stamp);
    const bool joins_newest = lifetimes_ == Lifetimes::fixed || references_ == 0;
    join(pool.cohorts->at(joins_newest ? pool.newest : random_.below(pool.count)), fresh);
  }

  // A large array hangs from one more reference of a small object.
  ObjectRef make_large() {
    const RootIn<M, void> array{m_, m_.template make_array<std::uint8_t>(large_bytes_)};
    const ObjectRef holder = m_.make(holder_.type);
    m_.store(m_.fields(holder)[references_], array.get());
    return holder;
  }

  void advance(Pool& pool, std::size_t bytes) {
    const std::size_t leaves_none_alive = 16 * pool.count * pool.tick_bytes;
    pool.bytes_since_tick += std::min(bytes, leaves_none_alive);
    for (; pool.bytes_since_tick >= pool.tick_bytes; pool.bytes_since_tick -= pool.tick_bytes) {
      tick(pool);
    }
  }

  // Cohorts that die in turn give fixed lifetimes, and those that die at random exponential ones.
  void tick(Pool& pool) {
    pool.newest =
        lifetimes_ == Lifetimes::fixed ? (pool.newest + 1) % pool.count : random_.below(pool.count);
    kill(pool.cohorts->at(pool.newest));
  }

  void kill(FieldIn<M, void>& cohort) {
    ObjectRef object = m_.load(cohort);
    sum_ = mix(sum_, stamp_of(object));
    m_.store(cohort, nullptr);
    while (M::frees && object) {
      const auto fields = m_.fields(object);
      const ObjectRef next = next_of(object);
      if (fields.size() > references_) m_.release(m_.load(fields.back()));
      m_.release(object);
      object = next;
    }
  }

  // Its references go to the members that joined last before it, as far as there are any.
  void join(FieldIn<M, void>& cohort, ObjectRef fresh) {
    if (const ObjectRef head = m_.load(cohort)) {
      const auto fields = m_.fields(fresh);
      const auto heads_fields = m_.fields(head);
      m_.store(fields[0], head);
      for (std::size_t i = 1; i < references_; ++i) {
        const ObjectRef earlier = m_.load(heads_fields[i - 1]);
        m_.store(fields[i], earlier ? earlier : head);
      }
    }
    m_.store(cohort, fresh);
  }

  // Swaps the first two members of a cohort, so that the older often comes to refer to the younger.
  void mutate() {
    m_.poll();
    auto& cohort = long_lived_.cohorts->at(random_.below(long_lived_.count));
    const ObjectRef first = m_.load(cohort);
    const ObjectRef second = first ? next_of(first) : nullptr;
    if (!second) return;
    m_.store(m_.fields(first)[0], next_of(second));
    m_.store(m_.fields(second)[0], first);
    m_.store(cohort, second);
  }

  ObjectRef next_of(ObjectRef object) {
    return references_ == 0 ? nullptr : m_.load(m_.fields(object)[0]);
  }

  Stamp stamp_of(ObjectRef object) {
    Stamp stamp = 0;
    if (object) std::memcpy(&stamp, m_.data(object), sizeof stamp);
    return stamp;
  }

  std::uint64_t checksum(const Pool& pool) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < pool.count; ++i) {
      m_.poll();
      for (ObjectRef object = m_.load(pool.cohorts->at(i)); object; object = next_of(object)) {
        sum = mix(sum, stamp_of(object));
        for (const auto& field : m_.fields(object).first(references_)) {
          sum = mix(sum, stamp_of(m_.load(field)));
        }
      }
    }
    return sum;
  }

  M& m_;
  const std::size_t ops_;
  const std::size_t references_;
  const Lifetimes lifetimes_;
  const std::size_t short_percent_;
  const std::size_t mutations_;
  const std::int64_t large_percent_;
  const std::size_t large_bytes_;
  Random random_;
  const std::vector<Size> sizes_;
  const Size holder_;
  Pool long_lived_;
  Pool short_lived_;
  std::int64_t large_bytes_due_ = 0;  // in hundredths
  std::uint64_t sum_ = 0;
};

}  // namespace gclab::programs
