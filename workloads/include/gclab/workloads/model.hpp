// The memory-model seam: a workload is written once, as a class template over its model.
//
// A model M is one thread's allocator. It is made from a Member, and supplies
//   the types   Ref<T>, Field<T>, Root<T>, Global<T>, Array<E>, Type<T> and Blocking,
//   and         define, make, make_array, load, store, copy, poll, collect and cast, as a Mutator
//               does, with fields and data for an instance of a type described at run time,
//   and         release(ref), which frees under malloc and is nothing under a collector, where
//               `frees` is false.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gclab/heap/mutator.hpp>
#include <gclab/workloads/team.hpp>

namespace gclab {

template <class M, class T>
using RefIn = typename M::template Ref<T>;
template <class M, class T>
using FieldIn = typename M::template Field<T>;
template <class M, class T>
using RootIn = typename M::template Root<T>;
template <class M, class T>
using GlobalIn = typename M::template Global<T>;
template <class M, class T>
using TypeIn = typename M::template Type<T>;
template <class M>
using BytesIn = typename M::template Array<std::uint8_t>;
template <class M>
using LongsIn = typename M::template Array<std::int64_t>;
template <class M, class T>
using RefsIn = typename M::template Array<FieldIn<M, T>>;

// The model of gclab's own heap.
template <class Barrier>
class Managed final : public Mutator<Barrier> {
 public:
  template <class T>
  using Ref = gclab::Ref<T>;
  template <class T>
  using Field = gclab::Field<T>;
  template <class T>
  using Root = gclab::Root<T>;
  template <class T>
  using Global = gclab::Global<T>;
  template <class Element>
  using Array = gclab::Array<Element>;
  template <class T>
  using Type = gclab::Type<T>;
  using Blocking = gclab::Blocking;
  static constexpr bool frees = false;

  explicit Managed(const Member& member) : Mutator<Barrier>(member.team.heap()) {}

  template <class T>
  Type<T> define(std::string name, std::vector<std::string> references = {}) {
    return this->heap().types().template define<T>(std::move(name), std::move(references));
  }
  Type<void> define(const TypeDescription& type) { return this->heap().types().define(type); }

  [[gnu::always_inline]] static std::span<Field<void>> fields(Ref<void> instance) {
    Object* object = instance.object();
    return {reinterpret_cast<Field<void>*>(object->first_slot()), object->header().regular_slots()};
  }
  [[gnu::always_inline]] static std::byte* data(Ref<void> instance) {
    return reinterpret_cast<std::byte*>(std::to_address(fields(instance).end()));
  }

  template <class T>
  static Ref<T> cast(Ref<void> object) {
    return object.as<T>();
  }
  static void release(Ref<void> /*object*/) {}
};

// Runs W<M> on one mutator. W<M> is made from the model and the Member, holds its long-lived data
// in Roots, and returns its checksum from run().
template <template <class> class W, class M>
void run_program(const Member& member) {
  M model{member};
  member.team.meet(model);  // Boehm's collector aborts if a thread attaches to a full heap
  W<M> program{model, member};
  member.team.finish(member, model, program.run());
}

}  // namespace gclab
