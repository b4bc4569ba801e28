// A heap for a test, with a record of its pauses, and ways to build graphs and to compare them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <gtest/gtest.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/mutator.hpp>

namespace gclab {

struct TestNode {
  Field<void> left;
  Field<void> right;
  std::int64_t value;
};
inline constexpr std::size_t test_node_bytes = 24;

// Verifies around every collection, unless the flags turn that off again.
class Rig final : public Listener {
 public:
  explicit Rig(const std::string& flags, std::shared_ptr<Launcher> launcher = nullptr)
      : owned_(make(flags, std::move(launcher))) {
    heap.add_listener(*this);
  }

 private:
  static std::unique_ptr<Heap> make(const std::string& flags, std::shared_ptr<Launcher> launcher) {
    Options options = parse_options("--verify --space-alignment=64k " + flags);
    options.launcher = std::move(launcher);
    return builtin_collectors().make_heap(options);
  }
  void on_pause(const Pause& pause) override { pauses.push_back(pause); }

  std::unique_ptr<Heap> owned_;

 public:
  const Space& space(std::string_view name) const {
    const std::vector<NamedSpace> spaces = heap.collector().spaces();
    return *std::ranges::find(spaces, name, &NamedSpace::name)->space;
  }
  std::string where(Ref<void> object) const {
    for (const NamedSpace& named : heap.collector().spaces()) {
      if (named.space->contains(object.object())) return std::string(named.name);
    }
    return "nowhere";
  }
  std::size_t used() const { return total_used(heap.occupancy()); }

  std::size_t promotion_failures() const {
    return static_cast<std::size_t>(std::ranges::count(pauses, true, &Pause::promotion_failed));
  }
  // Whether several workers copied or marked in one pause of that kind.
  bool has_shared(PauseKind kind) const {
    return std::ranges::any_of(pauses, [kind](const Pause& pause) {
      const auto worked = [](const WorkerRecord& worker) { return worker.objects != 0; };
      return pause.kind == kind && std::ranges::count_if(pause.workers, worked) > 1;
    });
  }

  // A hash of the shape and the contents of all that `root` reaches, wherever it lies.
  std::uint64_t digest(Ref<void> root) const {
    const Codec codec = heap.collector().codec();
    std::vector<Narrow> found{codec.encode(root.object())};
    std::unordered_map<Narrow, std::size_t> numbers{{0, 0}, {found[0], 1}};
    std::uint64_t hash = 0;
    const auto add = [&hash](std::uint64_t value) { hash = (hash + value) * 0x9E3779B97F4A7C15; };
    for (std::size_t next = 0; next < found.size(); ++next) {
      Object* object = codec.decode(found[next]);
      const Header header = object->header();
      add(header.length() << 16 | header.type());
      for (const Narrow target : object->slots()) {
        const auto [entry, is_new] = numbers.try_emplace(target, numbers.size());
        if (is_new) found.push_back(target);
        add(entry->second);
      }
      if (header.is_irregular()) continue;
      const std::span<std::byte> bytes = data(Ref<void>{object, {}});
      add(std::hash<std::string_view>{}({reinterpret_cast<char*>(bytes.data()), bytes.size()}));
    }
    return hash;
  }

  // An array of numbered nodes. Each refers to the one before it, and to one far away.
  template <class M>
  Ref<Refs<>> make_mesh(M& mutator, std::size_t count) const {
    const Root<Refs<>> mesh{mutator, mutator.make_refs(count)};
    const auto at = [&](std::size_t index) { return mutator.load(mesh->at(index)); };
    for (std::size_t i = 0; i < count; ++i) {
      const Ref<TestNode> made = mutator.make(node, at(i - (i != 0)), at(2654435761 % (i + 1)),
                                              static_cast<std::int64_t>(i));
      mutator.store(mesh->at(i), made);
    }
    return mesh.get();
  }

  // Linked by `left`, with the values count - 1 down to 0.
  template <class M>
  Ref<TestNode> make_list(M& mutator, std::int64_t count) const {
    Ref<TestNode> head;
    for (std::int64_t i = 0; i < count; ++i) head = mutator.make(node, head, nullptr, i);
    return head;
  }

  Heap& heap = *owned_;
  const Type<TestNode> node = heap.types().define<TestNode>("Node", {"left", "right"});
  std::vector<Pause> pauses;  // read it only while one mutator runs
};

template <class M>
bool is_list_of(const M& mutator, Ref<TestNode> head, std::int64_t count) {
  for (; head; head = mutator.load(head->left).template as<TestNode>()) {
    if (head->value != --count) return false;
  }
  return count == 0;
}

// For a heap's first mutator. Once that has attached, the collector's thread may begin a step.
inline Heap& with_cycles_held(Heap& heap) {
  heap.hold_cycles();
  return heap;
}

inline void collect_young(MutatorThread& mutator) { mutator.collect({Request::Scope::young}); }
inline void collect_maximal(MutatorThread& mutator) { mutator.collect({Request::Scope::maximal}); }

inline void expect_list_survives(Rig& rig, std::int64_t nodes) {
  Mutator mutator(rig.heap);
  const Root<TestNode> list{mutator, rig.make_list(mutator, nodes)};
  collect_young(mutator);
  mutator.collect();
  EXPECT_TRUE(is_list_of(mutator, list.get(), nodes));
  EXPECT_EQ(rig.used(), nodes * test_node_bytes);
}

// For a path that the scheduler has a say in: repeats `attempt` until it reports having got there.
template <class Attempt>
bool eventually(Attempt attempt) {
  for (int round = 0; round < 5000; ++round) {
    if (attempt()) return true;
  }
  return false;
}

}  // namespace gclab
