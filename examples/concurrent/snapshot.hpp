// A snapshot-at-the-beginning mark-sweep collector, after Yuasa. It never moves an object.
//
// 1. Initial mark, a pause: shades the roots, and turns the barrier on.
// 2. Mark, beside the program. The barrier shades each reference that is overwritten, and each that
//    is read from a weak reference. New objects are black.
// 3. Remark, a pause: finishes the trace, clears weak references, and turns the barrier off.
// 4. Sweep, beside the program: frees what is unmarked. New objects are still black.
// 5. Reset, beside the program: clears the marks.
//
// All that was reachable at 1 is marked by 3, since no path to it can be cut unseen, and so is all
// that is newer. A mutator that finds no room stalls for the cycle, and then stops the world.
#pragma once

#include <atomic>
#include <mutex>

#include <gclab/collectors/registry.hpp>
#include <gclab/collectors/trace/marker.hpp>
#include <gclab/heap/barrier.hpp>
#include <gclab/heap/stop.hpp>

class Snapshot : public gclab::Collector {
 public:
  class Barrier;

  static gclab::CollectorEntry entry();
  explicit Snapshot(const gclab::Options& options);

  gclab::Codec codec() const override { return memory_.codec(); }
  gclab::BarrierChoice barrier() const override;
  std::unique_ptr<gclab::Allocator> make_allocator(gclab::MutatorThread& mutator) override;
  gclab::Occupancy occupancy() const override { return {{"heap", used_, all().size()}}; }
  std::string_view space_of(gclab::Object* /*object*/) const override { return "heap"; }
  void for_each_extent(const VisitExtent& visit) override;
  std::size_t side_table_bytes() const override;

  std::byte* collect_and_allocate(gclab::Stop& stop, std::size_t bytes) override;
  void collect(gclab::Stop& stop, const gclab::Request& request) override;

  bool is_concurrent() const override { return true; }
  gclab::CyclePhase cycle_phase() const override;
  void step(gclab::CycleStep& step) override;

  virtual void blacken(std::span<std::byte> fresh);

 private:
  class Allocator;
  enum class State { idle, initial_mark, mark, remark, sweep, reset };

  std::span<std::byte> all() const { return {memory_.begin(), memory_.end()}; }
  bool is_marking() const { return state_ == State::mark || state_ == State::remark; }
  bool refill(gclab::AllocationBuffer& tlab, std::size_t bytes);
  void give_back(gclab::AllocationBuffer& tlab);
  void pause(gclab::Stop& stop, const char* name, const gclab::Request& request,
             const std::function<void(gclab::Collection&)>& work);
  void initial_mark(gclab::Stop& stop, const gclab::Request& request);
  void remark(gclab::Stop& stop);
  void sweep_or_reset_a_piece();

  gclab::Reservation memory_;
  gclab::MarkBitmap in_use_;  // a bit for each word that is allocated
  gclab::MarkBitmap marks_;
  gclab::Workers workers_;
  gclab::Marker marker_;
  const std::size_t start_bytes_;

  // Mutators and the sweep take the mutex to change these, and `in_use_`.
  std::mutex mutex_;
  std::atomic<State> state_ = State::idle;
  std::atomic<std::size_t> used_ = 0;
  std::size_t next_fit_ = 0;
  std::size_t swept_ = 0;
};

class Snapshot::Barrier {
 public:
  explicit Barrier(gclab::Collector& collector)
      : collector_(static_cast<Snapshot&>(collector)), overwritten_(collector_.marker_) {}

  void write(gclab::Narrow* slot, gclab::Narrow value) {
    if (is_on_) overwritten_.push(*slot);
    gclab::store_beside_marker(slot, value);
  }
  void copy(gclab::Narrow* to, const gclab::Narrow* from, std::size_t count) {
    for (std::size_t index = 0; is_on_ && index < count; ++index) overwritten_.push(to[index]);
    gclab::copy_beside_marker(to, from, count);
  }
  void weak_loaded(gclab::Narrow referent) {
    if (is_on_) overwritten_.push(referent);
  }
  void written(std::span<gclab::Narrow> /*slots*/) {}
  void flush() { overwritten_.flush(); }
  void resume() { is_on_ = collector_.is_marking(); }
  gclab::StoreFilter filter() const {
    return is_on_ ? gclab::StoreFilter{} : gclab::StoreFilter::none();
  }

 private:
  Snapshot& collector_;
  gclab::ShadeBuffer overwritten_;
  bool is_on_ = collector_.is_marking();  // it changes only in a stop
};
