// Mutators allocate side by side, and take turns at the graph, which they share.
#include "interpreter.hpp"

#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <optional>

#include <fmt/format.h>

#include <gclab/heap/heap_view.hpp>

#include "mirrored_heap.hpp"
#include "pressure.hpp"

namespace gclab::conformance {
namespace {

using Operation = Step::Operation;
using Scope = Request::Scope;
using Strength = Shadow::Strength;

constexpr const char* own_cause = "Conformance";

// Mostly short, often next to a power of two, and now and then longer than a granule.
std::size_t length_for(const Step& step) {
  if (step.y % 8 < 4) return step.x % 12;
  if (step.y % 8 < 7) return (std::size_t{16} << step.x % 10) + step.x / 10 % 5 - 3;
  return step.x % 20000;
}

class Interpreter final : Listener {
 public:
  Interpreter(Heap& heap, std::size_t heap_bytes, Coverage& coverage)
      : heap_(heap), coverage_(coverage), pressure_(heap_bytes), graph_(heap, pressure_, coverage) {
    for (const auto& [slots, data_bytes] : std::array<std::array<std::size_t, 2>, 7>{
             {{2, 8}, {0, 0}, {1, 4}, {3, 0}, {5, 70}, {254, 8}, {2, 600}}}) {
      types_.push_back(heap.types().define({"Node", std::vector<std::string>(slots), data_bytes}));
    }
    heap.add_listener(*this);
  }
  ~Interpreter() override { heap_.remove_listener(*this); }

  void run(const Program& program) {
    heap_.hold_cycles(program.holds_cycles);
    std::vector<std::future<void>> others;
    for (unsigned index = 1; index < program.mutators; ++index) {
      others.push_back(std::async(std::launch::async, [&, index] { run_share(program, index); }));
    }
    is_alone_ = others.empty();
    run_share(program, 0);
    for (std::future<void>& other : others) other.get();

    is_alone_ = true;
    Thread thread(heap_);
    settle(thread);
    collect(thread, Scope::young);
    collect(thread, Scope::maximal);
  }

 private:
  void on_pause(const Pause& pause) override {
    ++*std::array{&coverage_.young_collections, &coverage_.full_collections,
                  &coverage_.mixed_collections,
                  &coverage_.cycle_pauses}[static_cast<std::size_t>(pause.kind)];
    ++coverage_.pauses_by_name[pause.name];
    coverage_.promotion_failures += pause.promotion_failed;
    coverage_.allocation_failures += pause.kind != PauseKind::cycle && pause.cause != own_cause &&
                                     pause.cause != "Collect Every";
  }
  void on_stall(const Stall& /*stall*/) override { ++coverage_.stalls; }

  void run_share(const Program& program, unsigned index) {
    Thread thread(heap_);
    for (std::size_t i = index; i < program.steps.size(); i += program.mutators) {
      const Step& step = program.steps[i];
      const std::uint64_t start = pressure_.now();
      try {
        execute(thread, step);
      } catch (const OutOfMemory& error) {
        const bool must_fit = graph_.has_seen_a_move() || step.operation == Operation::churn;
        if (heap_.stops() != 0 && must_fit && pressure_.was_roomy_since(start))
          throw_out_of_memory(pressure_.kept_bytes(), error.what());
      }
    }
  }

  [[noreturn]] static void throw_out_of_memory(std::size_t live_bytes, const char* how) {
    throw Mismatch(
        fmt::format("out of memory with at most {} alive: {}", format_size(live_bytes), how));
  }

  std::unique_lock<std::mutex> take_turn(Thread& thread) {
    std::unique_lock turn(turn_mutex_, std::defer_lock);
    {
      const Blocking blocking(thread);
      turn.lock();
    }
    thread.poll();  // throws if the verifier found damage meanwhile
    graph_.compare_if_collected(thread);
    return turn;
  }

  void execute(Thread& thread, const Step& step) {
    if (step.operation == Operation::litter) {
      for (unsigned i = 0; i < step.x % 1024; ++i) thread.make_bytes((step.y + i) % 600);
    } else if (step.operation == Operation::churn) {
      churn(thread, pressure_.heap_bytes() >> step.x % 4);
    } else if (const Ref<void> fresh = allocate(thread, step)) {
      const Birth birth = graph_.note_birth(fresh);
      const Root<void> root{thread, fresh};
      const auto turn = take_turn(thread);
      graph_.adopt(thread, graph_[step.a], root.get(), birth);
      if (step.operation == Operation::make_cluster) fill_cluster(thread, step);
    } else {
      const auto turn = take_turn(thread);
      work_on_graph(thread, step);
    }
  }

  void work_on_graph(Thread& thread, const Step& step) {
    Register& a = graph_[step.a];
    Register& b = graph_[step.b];
    const bool has_cycles = heap_.collector().is_concurrent();
    switch (step.operation) {
      case Operation::make_weak:
      case Operation::make_soft:
        return graph_.make_reference(thread, a, b, step.operation == Operation::make_weak);
      case Operation::link:
        return graph_.store(thread, a, step.x, b);
      case Operation::unlink:
        return graph_.store(thread, a, step.x, {});
      case Operation::load:
        return graph_.load(thread, a, b, step.x);
      case Operation::copy:
        return graph_.copy(thread, a, step.y, b, step.x);
      case Operation::rewrite:
        return graph_.rewrite(thread, a);
      case Operation::collect_young:
        return collect(thread, Scope::young);
      case Operation::collect_full:
        return collect(thread, Scope::full);
      case Operation::collect_maximal:
        return collect(thread, Scope::maximal);
      case Operation::fill:
        return step.y % 4 == 0 ? fill(thread, 400 + step.x % (step.x % 2 == 0 ? 600 : 20'000))
                               : void();
      case Operation::begin_cycle:
        return has_cycles ? collect(thread, Scope::cycle) : void();
      case Operation::advance_cycle:
        return advance_cycle(thread, /*to_next_phase=*/step.x % 2 == 0);
      case Operation::hide:
        return has_cycles ? hide(thread, step) : void();
      default:  // drop
        a = {};
    }
  }

  // The object that a step makes outside its turn, or null.
  Ref<void> allocate(Thread& thread, const Step& step) {
    switch (step.operation) {
      case Operation::make_node:
        return make_node(thread, step.x);
      case Operation::make_bytes:
        return make_array<std::uint8_t>(thread, length_for(step));
      case Operation::make_longs:
        return make_array<std::int64_t>(thread, length_for(step));
      case Operation::make_refs:
        return make_array<Field<void>>(thread, length_for(step));
      case Operation::make_cluster:
        return make_array<Field<void>>(thread, step.x % 2500);
      default:
        return nullptr;
    }
  }

  Ref<void> make_node(Thread& thread, std::size_t choice) {
    const Type<void> type = types_[choice % types_.size()];
    pressure_.keep(type.header());
    return thread.make(type);
  }

  template <class Element>
  Ref<void> make_array(Thread& thread, std::size_t length) {
    pressure_.keep(Array<Element>::header(length));
    std::optional<Pressure::Scope> may_find_no_hole;
    if (length > 1000 && !graph_.has_seen_a_move()) may_find_no_hole.emplace(pressure_);
    return thread.make_array<Element>(length);
  }

  // Registers that a step uses for a while, and leaves null.
  struct Scratch {
    explicit Scratch(MirroredHeap& heap) : graph(heap) {}
    ~Scratch() {
      for (unsigned index = 0; index < MirroredHeap::scratch_registers; ++index)
        (*this)[index] = {};
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    Register& operator[](unsigned index) const { return graph[register_count + index]; }

    MirroredHeap& graph;
  };

  void fill_cluster(Thread& thread, const Step& step) {
    const Scratch scratch(graph_);
    const Register& array = graph_[step.a];
    Register& node = scratch[0];
    Register& earlier = scratch[1];
    for (std::size_t i = 0; i < graph_.slot_count(array); ++i) {
      graph_.adopt(thread, node, make_node(thread, i % 61 == 60 ? 4 : 0));
      graph_.store(thread, array, i, node);
      graph_.load(thread, earlier, array, node.id * std::size_t{7919} % (i + 1));
      graph_.store(thread, node, 0, earlier);
      if (i % 16 == 0) graph_.store(thread, node, 1, graph_[step.b]);
    }
  }

  void fill(Thread& thread, std::size_t array_bytes) {
    const Pressure::Scope full(pressure_);
    const std::size_t live_bytes =
        fill_heap(thread, pressure_.heap_bytes(), array_bytes) + pressure_.kept_bytes();
    ++coverage_.heaps_filled;
    graph_.compare_if_collected(thread);
    // A collector may keep larger arrays to one small space.
    if (graph_.has_seen_a_move() && array_bytes < 1000 && live_bytes < pressure_.heap_bytes() / 4)
      throw_out_of_memory(live_bytes, "while the heap was being filled");
  }

  void advance_cycle(Thread& thread, bool to_next_phase) {
    const std::string_view phase = heap_.collector().cycle_phase().name;
    while (thread.step_cycle() && to_next_phase && heap_.collector().cycle_phase().name == phase) {
      graph_.compare_if_collected(thread);
    }
    graph_.compare_if_collected(thread);
  }

  void settle(Thread& thread) {
    thread.settle();
    graph_.compare_if_collected(thread);
  }

  // Moves the only reference to an object from where a cycle may not have looked yet to where it
  // may have looked already. The old place is overwritten by a store or a copy, or is a weak
  // reference.
  void hide(Thread& thread, const Step& step) {
    const Scratch scratch(graph_);
    Register& source = scratch[0];
    Register& hidden = scratch[1];
    Register& refuge = scratch[2];
    Register& blank = scratch[3];
    const unsigned way = step.y % 3;
    settle(thread);
    for (Register* each : {&source, &hidden, &refuge, &blank})
      graph_.adopt(thread, *each, make_node(thread, 0));
    graph_.store(thread, source, 0, hidden);
    if (step.y / 3 % 2 == 0) collect(thread, Scope::full);  // which makes them old
    if (way == 2) graph_.make_reference(thread, source, hidden, /*is_weak=*/true);
    hidden = {};

    collect(thread, Scope::cycle);
    for (unsigned phases = step.x % 2 == 0 ? 0 : step.x / 2 % hiding_phases; phases != 0;
         --phases) {
      mutate_in_every_way(thread, blank, scratch[4]);
      advance_cycle(thread, /*to_next_phase=*/true);
    }
    graph_.load(thread, hidden, source, 0);
    if (step.y / 6 % 2 == 0) graph_.adopt(thread, refuge, make_node(thread, 0));
    if (step.y / 12 % 2 == 0) {
      graph_.store(thread, refuge, 0, hidden);
    } else {
      graph_.store(thread, blank, 1, hidden);
      graph_.copy(thread, refuge, 0, blank, 1);
      graph_.store(thread, blank, 1, {});
    }
    way == 0 ? graph_.store(thread, source, 0, {}) : graph_.copy(thread, source, 0, blank, 0);
    hidden = {};
    if (step.y / hiding_ways % 4 != 0) settle(thread);
    std::swap(graph_[step.a], refuge);
  }

  // Leaves `blank` so.
  void mutate_in_every_way(Thread& thread, const Register& blank, Register& spare) {
    graph_.make_reference(thread, spare, blank, /*is_weak=*/true);
    graph_.load(thread, spare, spare, 0);
    graph_.store(thread, blank, 0, spare);
    graph_.adopt(thread, spare, make_node(thread, 0));
    graph_.copy(thread, blank, 0, spare, 0);
  }

  void collect(Thread& thread, Scope scope) {
    const std::uint64_t stops = heap_.stops();
    thread.collect({scope, own_cause, "the test program asked for it"});
    if (heap_.stops() == stops || scope == Scope::young || scope == Scope::cycle) {
      graph_.compare(thread);
    } else if (scope == Scope::full) {
      graph_.compare(thread, Strength::weak);
    } else {
      const std::size_t live_bytes = graph_.compare(thread, Strength::soft);
      if (is_alone_) require_only(thread, live_bytes);
    }
  }

  void require_only(Thread& thread, std::size_t live_bytes) {
    std::size_t found = 0;
    Occupancy spaces;
    thread.inspect([&](const HeapView& view) {
      view.for_each_object([&found](Object* object) { found += object->header().size_bytes(); });
      spaces = heap_.occupancy();
    });
    graph_.compare_if_collected(thread);
    if (found != live_bytes) {
      throw Mismatch(
          fmt::format("a maximal collection left {} bytes in use, and {} live", found, live_bytes));
    }
    for (const SpaceUsage& space : spaces) {
      if (space.used + space.wasted <= space.capacity) continue;
      throw Mismatch(fmt::format("{} counts {} bytes as used and {} as wasted, and has only {}",
                                 space.name, space.used, space.wasted, space.capacity));
    }
  }

  Heap& heap_;
  Coverage& coverage_;  // the listener counts events in it, and whoever has the turn the rest
  std::vector<Type<void>> types_;
  std::atomic<bool> is_alone_ = false;
  Pressure pressure_;
  std::mutex turn_mutex_;  // guards the graph
  MirroredHeap graph_;
};

}  // namespace

void interpret(const Program& program, Heap& heap, std::size_t heap_bytes, Coverage& coverage) {
  Interpreter(heap, heap_bytes, coverage).run(program);
}

}  // namespace gclab::conformance
