// The built-in workloads, for whoever compiles them for another barrier or memory model.
#pragma once

#include <gclab/workloads/programs/cache.hpp>
#include <gclab/workloads/programs/compiler.hpp>
#include <gclab/workloads/programs/dictionary.hpp>
#include <gclab/workloads/programs/gcbench.hpp>
#include <gclab/workloads/programs/graph.hpp>
#include <gclab/workloads/programs/index.hpp>
#include <gclab/workloads/programs/queue.hpp>
#include <gclab/workloads/programs/server.hpp>
#include <gclab/workloads/programs/shapes.hpp>
#include <gclab/workloads/programs/synthetic.hpp>
#include <gclab/workloads/programs/trees.hpp>
#include <gclab/workloads/programs/trie.hpp>

namespace gclab::programs {

template <template <class> class W>
struct Tag {};

// Calls `visit(Tag<W>{})` for each workload W.
template <class Visit>
void for_each(Visit visit) {
  visit(Tag<Trees>{});
  visit(Tag<GcBench>{});
  visit(Tag<Cache>{});
  visit(Tag<Trie>{});
  visit(Tag<Graph>{});
  visit(Tag<Queue>{});
  visit(Tag<Dictionary>{});
  visit(Tag<Compiler>{});
  visit(Tag<Index>{});
  visit(Tag<Synthetic>{});
  visit(Tag<Server>{});
  visit(Tag<Shapes>{});
}

}  // namespace gclab::programs
