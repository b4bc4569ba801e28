// A random graph that is rewired as it is replaced.
#pragma once

#include <algorithm>
#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Graph {
 public:
  static Workload describe() {
    return {"graph",
            "a random graph, rewired as it is replaced: shared objects, a cache miss per edge",
            {{"vertices", 1'000'000, 1, max_array_length, "in the table"},
             {"ops", 8'000'000, 0, max_operations, "replacements"}},
            [](const Arguments& given) { return 72 * static_cast<double>(given.at("vertices")); },
            "a vertex has no single owner to free it"};
  }

  Graph(M& model, const Member& member)
      : m_(model),
        vertices_(member.count("vertices")),
        ops_(member.count("ops")),
        random_(member.random()) {}

  std::uint64_t run() {
    table_ = m_.template make_array<FieldIn<M, Vertex>>(vertices_);
    scratch_ = m_.template make_array<FieldIn<M, BytesIn<M>>>(scratch_count);
    for (std::size_t op = 0; op < vertices_ + ops_; ++op) {
      const VertexRef fresh = m_.make(vertex_, nullptr, nullptr, nullptr, nullptr, op);
      if (op > 0) link(fresh, std::min(op, vertices_));
      auto& slot = table_->at(op < vertices_ ? op : random_.below(vertices_));
      if (const VertexRef retired = m_.load(slot)) unlink(retired);
      m_.store(slot, fresh);
      const auto bytes = m_.template make_array<std::uint8_t>(96);
      m_.store(scratch_->at(op % scratch_count), bytes);
    }
    return checksum();
  }

 private:
  static constexpr std::size_t scratch_count = 16;

  struct Vertex {
    FieldIn<M, Vertex> a, b, c, d;
    std::uint64_t id;
  };
  using VertexRef = RefIn<M, Vertex>;

  void link(VertexRef fresh, std::size_t known) {
    const auto any_known = [&] { return m_.load(table_->at(random_.below(known))); };
    m_.store(fresh->a, any_known());
    m_.store(fresh->b, any_known());
    m_.store(fresh->c, any_known());
    m_.store(any_known()->d, fresh);
  }

  void unlink(VertexRef vertex) {
    m_.store(vertex->a, nullptr);
    m_.store(vertex->b, nullptr);
    m_.store(vertex->c, nullptr);
    m_.store(vertex->d, nullptr);
  }

  std::uint64_t id_in(const FieldIn<M, Vertex>& edge) {
    const VertexRef vertex = m_.load(edge);
    return vertex ? vertex->id : ~std::uint64_t{0};
  }

  std::uint64_t checksum() {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < vertices_; ++i) {
      m_.poll();
      const VertexRef v = m_.load(table_->at(i));
      sum = mix(sum, v->id + id_in(v->a) + id_in(v->b) + id_in(v->c) + id_in(v->d));
    }
    for (const auto& slot : *scratch_.get()) {
      if (const auto bytes = m_.load(slot)) sum = mix(sum, bytes->size());
    }
    return sum;
  }

  M& m_;
  const std::size_t vertices_;
  const std::size_t ops_;
  Random random_;
  const TypeIn<M, Vertex> vertex_ = m_.template define<Vertex>("Vertex", {"a", "b", "c", "d"});
  RootIn<M, RefsIn<M, Vertex>> table_{m_};
  RootIn<M, RefsIn<M, BytesIn<M>>> scratch_{m_};
};

}  // namespace gclab::programs
