// The workloads that a program offers, each compiled once for every write barrier.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/layout/card_table.hpp>
#include <gclab/collectors/layout/slot_set.hpp>
#include <gclab/workloads/model.hpp>
#include <gclab/workloads/workload.hpp>

namespace gclab {

class WorkloadRegistry {
 public:
  // Adds the workload that W's static describe() returns. Throws BadInput if its name is taken.
  template <template <class> class W>
  void add() {
    add(W<Managed<DefaultBarrier>>::describe());
    compile_for<W, DefaultBarrier>();
    compile_for<W, SlotLogBarrier>();
    compile_for<W, CardBarrier>();
  }

  // Gives a workload code for one more barrier. A run takes the last code that suits its
  // collector. Without any, it reaches the collector's barrier by virtual calls.
  template <template <class> class W, class Barrier>
  void compile_for() {
    programs_.push_back({W<Managed<Barrier>>::describe().name, &barrier_suits<Barrier>,
                         &run_program<W, Managed<Barrier>>});
  }

  // See compile_for_peers(). Throws BadInput if the workload has not been added.
  void set_peer_programs(std::string_view workload, PeerPrograms programs);

  const std::vector<Workload>& workloads() const { return workloads_; }
  const Workload& find(std::string_view name) const;  // throws BadInput

  // Throws what the workload throws, such as OutOfMemory.
  WorkloadResult run(const Workload& workload, const Arguments& arguments, Heap& heap,
                     Team::Epilogue epilogue = {}) const;

 private:
  struct Compiled {
    std::string workload;
    bool (*suits)(Collector&);
    Program program;
  };

  void add(Workload workload);

  std::vector<Workload> workloads_;
  std::vector<Compiled> programs_;
};

WorkloadRegistry builtin_workloads();

}  // namespace gclab
