// Mutators allocate side by side, and take turns at the graph, which they share.
//
// Invariant: no step follows a reference that a collection has handled before the heap has been
// compared with the shadow. A wrong reference is then a report, and not a stray load or store.
#include "interpreter.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <optional>

#include <fmt/format.h>

#include <gclab/heap/mutator.hpp>

#include "shadow.hpp"

namespace gclab::conformance {
namespace {

using Thread = Mutator<>;
using Operation = Step::Operation;
using Strength = Shadow::Strength;

// Mostly short, often next to a power of two, and now and then longer than a region.
std::size_t length_for(const Step& step) {
  if (step.y % 8 < 4) return step.x % 12;
  if (step.y % 8 < 7) return (std::size_t{16} << step.x % 10) + step.x / 10 % 5 - 3;
  return step.x % 20000;
}

class Interpreter final : Listener {
 public:
  Interpreter(Heap& heap, std::size_t heap_bytes, Coverage& coverage)
      : heap_(heap), heap_bytes_(heap_bytes), coverage_(coverage) {
    for (const auto& [slots, data_bytes] : std::array<std::array<std::size_t, 2>, 7>{
             {{2, 8}, {0, 0}, {1, 4}, {3, 0}, {5, 70}, {254, 8}, {2, 600}}}) {
      types_.push_back(heap.types().define({"Node", std::vector<std::string>(slots), data_bytes}));
    }
    heap.add_listener(*this);
  }
  ~Interpreter() override { heap_.remove_listener(*this); }

  void run(const Program& program) {
    std::vector<std::future<void>> others;
    for (unsigned index = 1; index < program.mutators; ++index) {
      others.push_back(std::async(std::launch::async, [&, index] { run_share(program, index); }));
    }
    is_alone_ = others.empty();
    run_share(program, 0);
    for (std::future<void>& other : others) other.get();

    is_alone_ = true;
    Thread thread(heap_);
    collect(thread, Request::Scope::young);
    collect(thread, Request::Scope::maximal);
  }

 private:
  struct Register {
    Global<void> object;
    Shadow::Id id = 0;
  };

  // What an object was made as, noted before a collection can reach it.
  struct Birth {
    Header header;
    std::uint64_t payload;
  };

  void on_pause(const Pause& pause) override {
    ++(pause.kind == PauseKind::full ? coverage_.full_collections : coverage_.young_collections);
    coverage_.promotion_failures += pause.promotion_failed;
  }

  void run_share(const Program& program, unsigned index) {
    Thread thread(heap_);
    for (std::size_t i = index; i < program.steps.size(); i += program.mutators) {
      try {
        execute(thread, program.steps[i]);
      } catch (const OutOfMemory& error) {
        if (heap_.stops() != 0 && is_roomy()) {
          throw Mismatch(fmt::format("out of memory with at most {} alive: {}",
                                     format_size(kept_bytes_), error.what()));
        }
      }
    }
  }

  std::unique_lock<std::mutex> take_turn(Thread& thread) {
    std::unique_lock turn(turn_mutex_, std::defer_lock);
    {
      const Blocking blocking(thread);
      turn.lock();
    }
    thread.poll();  // throws if the verifier found damage meanwhile
    compare_if_collected(thread);
    return turn;
  }

  bool is_roomy() const { return kept_bytes_ < heap_bytes_ / 4; }

  void execute(Thread& thread, const Step& step) {
    if (step.operation == Operation::litter) {
      for (unsigned i = 0; i < step.x % 1024; ++i) thread.make_bytes((step.y + i) % 600);
    } else if (const Ref<void> fresh = allocate(thread, step)) {
      publish(thread, step, fresh);
    } else {
      const auto turn = take_turn(thread);
      work_on_graph(thread, step);
    }
  }

  void publish(Thread& thread, const Step& step, Ref<void> fresh) {
    const Birth birth = note_birth(fresh);
    const std::uint64_t stops_at_birth = heap_.stops();
    const Root<void> root{thread, fresh};
    const auto turn = take_turn(thread);
    Register& a = registers_[step.a];
    assign(thread, a, root.get(), adopt(birth));
    stops_compared_ = stops_at_birth;  // no comparison has included `root`
    compare_if_collected(thread);
    if (step.operation == Operation::make_cluster) fill_cluster(thread, a, registers_[step.b]);
  }

  void work_on_graph(Thread& thread, const Step& step) {
    Register& a = registers_[step.a];
    Register& b = registers_[step.b];
    switch (step.operation) {
      case Operation::make_weak:
      case Operation::make_soft:
        return make_reference(thread, a, b, step.operation == Operation::make_weak);
      case Operation::link:
        return store(thread, a, step.x, b.object.get(thread), b.id);
      case Operation::unlink:
        return store(thread, a, step.x, nullptr, 0);
      case Operation::load:
        return load(thread, a, b, step.x);
      case Operation::copy:
        return copy(thread, a, b, step);
      case Operation::rewrite:
        if (a.id != 0) write_payload(a.object.get(thread).object(), ++shadow_[a.id].payload);
        return;
      case Operation::collect_young:
        return collect(thread, Request::Scope::young);
      case Operation::collect_full:
        return collect(thread, Request::Scope::full);
      case Operation::collect_maximal:
        return collect(thread, Request::Scope::maximal);
      default:  // drop
        return assign(thread, a, nullptr, 0);
    }
  }

  // The object that a step makes outside its turn, or null.
  Ref<void> allocate(Thread& thread, const Step& step) {
    const std::size_t length = length_for(step);
    const auto keep = [this](Header header) { kept_bytes_ += header.size_bytes(); };
    switch (step.operation) {
      case Operation::make_node:
        return make_node(thread, step.x);
      case Operation::make_bytes:
        keep(Bytes::header(length));
        return thread.make_bytes(length);
      case Operation::make_longs:
        keep(Longs::header(length));
        return thread.make_array<std::int64_t>(length);
      case Operation::make_refs:
        keep(Refs<>::header(length));
        return thread.make_refs(length);
      case Operation::make_cluster:
        keep(Refs<>::header(step.x % 2500));
        return thread.make_refs(step.x % 2500);
      default:
        return nullptr;
    }
  }

  Ref<void> make_node(Thread& thread, std::size_t choice) {
    const Type<void> type = types_[choice % types_.size()];
    kept_bytes_ += type.header().size_bytes();
    return thread.make(type);
  }

  Birth note_birth(Ref<void> fresh) {
    const Birth birth{fresh.object()->header(), ++payloads_};
    write_payload(fresh.object(), birth.payload);
    return birth;
  }

  Shadow::Id adopt(const Birth& birth) { return shadow_.add(birth.header, birth.payload); }

  static void assign(Thread& thread, Register& to, Ref<void> object, Shadow::Id id) {
    to.object.set(thread, object);
    to.id = id;
  }

  void make_reference(Thread& thread, Register& to, const Register& referent, bool is_weak) {
    const Ref<void> target = referent.object.get(thread);
    const Ref<void> reference =
        is_weak ? Ref<void>{thread.make_weak(target)} : Ref<void>{thread.make_soft(target)};
    const Shadow::Id id = adopt(note_birth(reference));
    shadow_[id].slots[0] = referent.id;
    assign(thread, to, reference, id);
  }

  void fill_cluster(Thread& thread, const Register& array, const Register& other) {
    for (std::size_t i = 0; i < shadow_[array.id].slots.size(); ++i) {
      const Ref<void> node = make_node(thread, i % 61 == 60 ? 4 : 0);
      compare_if_collected(thread);
      const Shadow::Id id = adopt(note_birth(node));
      store(thread, array, i, node, id);
      const std::size_t earlier = id * std::size_t{7919} % (i + 1);
      thread.store(field(node, 0), thread.load(field(array.object.get(thread), earlier)));
      shadow_[id].slots[0] = shadow_[array.id].slots[earlier];
      if (i % 16 != 0) continue;
      thread.store(field(node, 1), other.object.get(thread));
      shadow_[id].slots[1] = other.id;
    }
  }

  bool is_reference(const Register& holder) {
    return shadow_[holder.id].header.is_weak() || shadow_[holder.id].header.is_soft();
  }

  void store(Thread& thread, const Register& holder, std::size_t index, Ref<void> value,
             Shadow::Id id) {
    std::vector<Shadow::Id>& slots = shadow_[holder.id].slots;
    if (slots.empty() || is_reference(holder)) return;
    thread.store(field(holder.object.get(thread), index % slots.size()), value);
    slots[index % slots.size()] = id;
  }

  void load(Thread& thread, Register& to, const Register& holder, std::size_t index) {
    const std::vector<Shadow::Id>& slots = shadow_[holder.id].slots;
    if (slots.empty()) return;
    index %= slots.size();
    const Ref<void> object = holder.object.get(thread);
    assign(thread, to,
           is_reference(holder) ? thread.load(object.as<Weak<void>>()->referent)
                                : thread.load(field(object, index)),
           slots[index]);
  }

  void copy(Thread& thread, const Register& to, const Register& from, const Step& step) {
    std::vector<Shadow::Id>& target = shadow_[to.id].slots;
    const std::vector<Shadow::Id> source = shadow_[from.id].slots;  // the two may be one
    if (target.empty() || source.empty() || is_reference(to) || is_reference(from)) return;
    const std::size_t first = step.x % source.size();
    const std::size_t destination = step.y % target.size();
    const std::size_t count = std::min(source.size() - first, target.size() - destination);
    thread.copy(&field(to.object.get(thread), destination), &field(from.object.get(thread), first),
                count);
    std::copy_n(&source[first], count, &target[destination]);
  }

  void collect(Thread& thread, Request::Scope scope) {
    const std::uint64_t stops = heap_.stops();
    thread.collect({scope, "Conformance", "the test program asked for it"});
    if (heap_.stops() == stops || scope == Request::Scope::young) {
      compare(thread);
    } else if (scope == Request::Scope::full) {
      compare(thread, Strength::weak);
    } else {
      const std::size_t live_bytes = compare(thread, Strength::soft);
      if (is_alone_) require_only(live_bytes);
    }
  }

  void require_only(std::size_t live_bytes) const {
    std::size_t used = 0;
    for (const NamedSpace& named : heap_.collector().spaces()) used += named.space->used();
    if (used == live_bytes) return;
    throw Mismatch(
        fmt::format("a maximal collection left {} bytes in use, and {} live", used, live_bytes));
  }

  void compare_if_collected(Thread& thread) {
    if (heap_.stops() != stops_compared_) compare(thread);
  }

  std::size_t compare(Thread& thread, Strength must_clear = Strength::none) {
    std::vector<Shadow::Pair> roots;
    roots.reserve(register_count);
    for (const Register& each : registers_) {
      roots.emplace_back(each.id, each.object.get(thread).object());
    }
    const bool may_clear_soft = must_clear == Strength::soft || !is_roomy();
    const std::size_t live_bytes =
        shadow_.compare(roots, heap_.collector().codec(), {may_clear_soft, must_clear}, coverage_);
    stops_compared_ = heap_.stops();  // only on a match, so that a mismatch stops every mutator
    return live_bytes;
  }

  Heap& heap_;
  const std::size_t heap_bytes_;
  Coverage& coverage_;  // the listener counts pauses in it, and whoever has the turn the rest
  std::vector<Type<void>> types_;
  std::atomic<bool> is_alone_ = false;
  std::atomic<std::uint64_t> payloads_ = 0;
  std::atomic<std::size_t> kept_bytes_ = 0;  // all but litter, so never less than what lives

  std::mutex turn_mutex_;  // guards the rest
  Shadow shadow_;
  std::array<Register, register_count> registers_;
  std::uint64_t stops_compared_ = 0;
};

}  // namespace

void interpret(const Program& program, Heap& heap, std::size_t heap_bytes, Coverage& coverage) {
  Interpreter(heap, heap_bytes, coverage).run(program);
}

}  // namespace gclab::conformance
