// A cycle of CMS, after Printezis and Detlefs (2000): it marks and sweeps old, mostly beside the
// program, and moves nothing. This is the work; cms.cpp decides when.
//
// 1. Initial mark, a pause: shades what the roots and all objects in young, dead or alive, refer
//    to. From now on the barrier logs each store of an old reference into old, and whatever enters
//    old is marked at once.
// 2. Mark: traces within old.
// 3. Preclean, any number of times: shades what the logged slots and the promoted objects hold now,
//    and traces from there.
// 4. Remark, a pause: does 1 and 3 once more, and clears weak references.
// 5. Sweep: frees what is unmarked. Whatever enters old is still marked.
// 6. Reset: clears the marks.
//
// The update is incremental: nothing notes a reference that is overwritten, only where one is put.
// A marked object can come to hold an unmarked one only by a store, which is logged, or by being
// promoted, which is noted. Roots and young have no barrier, and are read again at 4. So after 4 no
// root, young object or marked object refers to an unmarked one.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <gclab/collectors/generations.hpp>
#include <gclab/collectors/layout/free_lists.hpp>
#include <gclab/collectors/trace/marker.hpp>

#include "builtin/cms/mod_union.hpp"
#include "builtin/cms/young_chunks.hpp"

namespace gclab::cms {

class Cycle final : FreeLists::Watcher {
 public:
  enum class State : std::uint8_t {
    idle,
    mark,
    preclean,
    abortable_preclean,
    remark,
    sweep,
    reset,
  };

  Cycle(Generations& generations, const GenerationsOptions& layout, unsigned concurrent_workers);

  // Sequentially consistent, as CollectorThread::wake_if_due() needs.
  State state() const { return state_; }
  void enter(State state) { state_ = state; }
  // It changes only in a stop.
  bool is_marking() const { return state() >= State::mark && state() <= State::remark; }
  // Whether a full collection would throw work away.
  bool is_under_way() const { return is_marking() || state() == State::sweep; }

  ModUnion& mod_union() { return mod_union_; }
  YoungChunks& young() { return young_; }

  // With the world stopped. Each enters the next state.
  void initial_mark(Collection& collection);
  void remark(Collection& collection);
  void abort();                             // leaves no mark and no task
  void finish_now(Collection& collection);  // does all that is left, or else a whole cycle

  // These work until the step should yield, and return whether they have finished.
  bool mark(CycleStep& step) { return marker_.step(step, concurrent_workers_); }
  bool preclean(CycleStep& step);  // one round
  bool sweep(CycleStep& step);
  bool reset(CycleStep& step);
  void end_sweep();

  // Of the last round: how many stripes of old had been written.
  std::size_t precleaned_stripes() const { return round_stripes_; }

  void for_each_old_extent(const std::function<void(std::span<std::byte>)>& visit) const;
  std::size_t side_table_bytes() const;

 private:
  void on_allocation(std::span<std::byte> room) override { marks_.mark(room); }
  void on_promotion(std::span<std::byte> piece) override;
  void on_return(std::span<std::byte> unused) override;

  Shader shader() { return {marker_, marks_, generations_.remembered_set()->boundary()}; }
  void shade_from_outside_old(std::span<Narrow> roots);
  void rescan_mod_union();
  void forget_slots_of_dead_objects();
  bool reset_a_piece();

  Generations& generations_;
  FreeLists& lists_;
  MarkBitmap& marks_;  // shared with the compactor, and clear while there is no cycle
  Gang& gang_;         // shared with the young collection, which never runs during a step
  WorkPool pool_;      // its own, since tasks stay there across young collections
  Marker marker_;
  ModUnion mod_union_;
  YoungChunks young_;
  const unsigned concurrent_workers_;

  std::atomic<State> state_ = State::idle;
  bool is_in_round_ = false;
  std::size_t round_stripes_ = 0;
  std::size_t stripes_left_ = 0;  // in this round; those written meanwhile may wait for the next
  std::size_t reset_bytes_ = 0;
};

}  // namespace gclab::cms
