#include "builtin/cms/cycle.hpp"

#include <algorithm>
#include <array>

namespace gclab::cms {

Cycle::Cycle(Generations& generations, const GenerationsOptions& layout,
             unsigned concurrent_workers)
    : generations_(generations),
      lists_(*generations.free_lists()),
      marks_(generations.marks()),
      gang_(generations.young_gang()),
      pool_(gang_, generations.memory(), layout.techniques),
      marker_(generations.memory(), marks_, pool_),
      mod_union_(generations.memory(), generations.old(), marks_, layout.pages),
      young_(generations, layout.young_max_bytes),
      concurrent_workers_(concurrent_workers) {
  marker_.set_scope({generations.old().bottom(), layout.old_max_bytes});
}

void Cycle::on_promotion(std::span<std::byte> piece) {
  marks_.mark(piece);
  if (is_marking()) mod_union_.add_promoted(piece);
}

void Cycle::on_return(std::span<std::byte> unused) {
  marks_.unmark(unused);
  if (is_marking()) mod_union_.remove_promoted(unused);
}

// --- The pauses ---

void Cycle::initial_mark(Collection& collection) {
  gang_.begin_collection(collection.clock);
  marker_.begin_cycle(SoftReferences::keep);
  collection.phase("scan", [&] { shade_from_outside_old(collection.roots); });
  gang_.end_collection(collection.pause);
  lists_.set_watcher(this);
  enter(State::mark);
}

void Cycle::remark(Collection& collection) {
  gang_.begin_collection(collection.clock);
  collection.phase("rescan", [&] {
    shade_from_outside_old(collection.roots);
    rescan_mod_union();
    marker_.mark_until([] { return false; });
  });
  collection.phase("references", [&] { marker_.finish_cycle(); });
  collection.phase("remembered set", [&] { forget_slots_of_dead_objects(); });
  gang_.end_collection(collection.pause);
  is_in_round_ = false;
  lists_.begin_sweep();
  enter(State::sweep);
}

// A weak reference in young counts as strong, as in HotSpot.
void Cycle::shade_from_outside_old(std::span<Narrow> roots) {
  const std::span<const std::span<std::byte>> chunks = young_.cut();
  gang_.for_each(chunks.size() + 1, [&](unsigned /*worker*/, std::size_t index) {
    Shader into_old = shader();
    if (index == chunks.size()) return into_old.shade(roots);
    for_each_object_in(chunks[index], [&](Object* object) {
      __builtin_prefetch(object->address() + 2 * KB);
      into_old.shade(object->slots());
    });
  });
}

void Cycle::rescan_mod_union() {
  gang_.for_each(1 + mod_union_.written_stripes(), [this](unsigned /*worker*/, std::size_t index) {
    Shader into_old = shader();
    if (index != 0) {
      mod_union_.rescan_written(into_old);
    } else {
      while (mod_union_.scan_promoted(into_old)) {
      }
    }
  });
}

// The sweep will reuse their memory, and a young collection would take what is there for a slot.
// Only live objects are written from now on, so no such slot comes back.
void Cycle::forget_slots_of_dead_objects() {
  RememberedSet& remembered = *generations_.remembered_set();
  const Codec codec = generations_.codec();
  const std::size_t stripes = remembered.begin_scan(generations_.old().top());
  gang_.for_each(stripes, [&](unsigned /*worker*/, std::size_t stripe) {
    std::array<std::uintptr_t, RememberedSet::stripe_slots> found;
    SlotBuffer kept(&remembered);
    for (const std::uintptr_t each :
         std::span(found.data(), remembered.scan(stripe, found.data()))) {
      auto* const slot = reinterpret_cast<Narrow*>(each);
      if (marks_.is_marked(codec.encode(slot))) kept.push(slot);
    }
    kept.flush();
  });
}

void Cycle::abort() {
  if (state() == State::idle) return;
  if (is_marking()) marker_.abort_cycle();
  mod_union_.clear();
  is_in_round_ = false;
  if (state() != State::reset) end_sweep();
  while (!reset_a_piece()) {
  }
  enter(State::idle);
}

void Cycle::finish_now(Collection& collection) {
  if (state() == State::reset) abort();
  if (state() == State::idle) initial_mark(collection);
  if (is_marking()) remark(collection);
  collection.phase("sweep", [this] {
    while (!lists_.sweep_stripe(marks_)) {
    }
    abort();
  });
}

// --- Beside the program ---

bool Cycle::preclean(CycleStep& step) {
  if (!std::exchange(is_in_round_, true))
    stripes_left_ = round_stripes_ = mod_union_.written_stripes();
  {
    Shader into_old = shader();
    while (mod_union_.scan_promoted(into_old)) {
      if (step.should_yield()) return false;
    }
    while (stripes_left_ != 0) {
      stripes_left_ -= std::min(stripes_left_, mod_union_.rescan_written(into_old));
      if (step.should_yield()) return false;
    }
  }
  is_in_round_ = !mark(step);
  return !is_in_round_;
}

bool Cycle::sweep(CycleStep& step) {
  while (!lists_.sweep_stripe(marks_)) {
    if (step.should_yield()) return false;
  }
  return true;
}

// The marks are cleared only once nothing sets them, or one would be left for the next cycle.
void Cycle::end_sweep() {
  lists_.set_watcher(nullptr);
  reset_bytes_ = 0;
  enter(State::reset);
}

bool Cycle::reset_a_piece() {
  const std::span<std::byte> left = generations_.old().range().subspan(reset_bytes_);
  const std::span<std::byte> piece = left.first(std::min(left.size(), 4 * MB));
  marks_.clear(piece);
  reset_bytes_ += piece.size();
  return piece.size() == left.size();
}

bool Cycle::reset(CycleStep& step) {
  while (!reset_a_piece()) {
    if (step.should_yield()) return false;
  }
  return true;
}

// During the sweep, dead objects may be half freed, and refer to freed ones.
void Cycle::for_each_old_extent(const std::function<void(std::span<std::byte>)>& visit) const {
  if (state() == State::sweep) return marks_.for_each_run(generations_.old().extent(), visit);
  lists_.for_each_extent(visit);
}

std::size_t Cycle::side_table_bytes() const {
  return pool_.peak_bytes() + marker_.resident_bytes() + mod_union_.resident_bytes();
}

}  // namespace gclab::cms
