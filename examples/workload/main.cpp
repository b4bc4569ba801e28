// The gclab program with one more workload:
//
//   gclab-workload compare ring slots=100000
#include <gclab/bench/program.hpp>
#include <gclab/workloads/peers/peers.hpp>

using namespace gclab;

// M is the memory model: one thread's allocator, with its write barrier compiled in.
template <class M>
class Ring {
 public:
  static Workload describe() {
    return {"ring",
            "a ring buffer: every object dies at the same age",
            {{"slots", 200'000, 1, max_array_length, "in the ring"},
             {"ops", 20'000'000, 0, max_operations, "entries written"}},
            [](const Arguments& given) { return 20 * static_cast<double>(given.at("slots")); }};
  }

  Ring(M& model, const Member& member) : m_(model), member_(member) {}

  // Returns a checksum, which must be the same under every collector.
  std::uint64_t run() {
    const std::size_t slots = member_.count("slots");
    ring_ = m_.template make_array<FieldIn<M, Entry>>(slots);
    Random random = member_.random();
    std::uint64_t sum = 0;
    for (std::size_t op = 0, ops = member_.count("ops"); op < ops; ++op) {
      const RefIn<M, Entry> fresh = m_.make(entry_, random.next());  // which may move the ring
      FieldIn<M, Entry>& slot = ring_->at(op % slots);
      if (const RefIn<M, Entry> oldest = m_.load(slot)) {
        sum = mix(sum, oldest->value);
        m_.release(oldest);
      }
      m_.store(slot, fresh);
    }
    return sum;
  }

 private:
  struct Entry {
    std::uint64_t value;
  };

  M& m_;
  const Member& member_;
  const TypeIn<M, Entry> entry_ = m_.template define<Entry>("Entry");
  RootIn<M, RefsIn<M, Entry>> ring_{m_};
};

int main(int argc, char** argv) {
  Registry registry = built_ins();
  registry.workloads.add<Ring>();
  compile_for_peers<Ring>(registry.workloads);  // jemalloc and boehm
  return run_program(registry, argc, argv);
}
