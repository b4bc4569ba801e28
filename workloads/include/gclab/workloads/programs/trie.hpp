// A persistent 16-way trie, updated by copying a path.
#pragma once

#include <cmath>
#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Trie {
 public:
  static Workload describe() {
    return {"trie",
            "a persistent trie updated by path copying: wide objects, survivors of every age",
            {{"levels", 5, 0, 7, "of 16-way nodes above the leaves"},
             {"ops", 6'000'000, 0, max_operations, "updates"}},
            [](const Arguments& given) { return 24 * std::exp2(4 * given.at("levels")); }};
  }

  Trie(M& model, const Member& member)
      : m_(model),
        levels_(static_cast<int>(member.argument("levels"))),
        ops_(member.count("ops")),
        random_(member.random()) {}

  std::uint64_t run() {
    root_ = build(levels_);
    for (std::size_t op = 0; op < ops_; ++op) root_ = with(root_.get(), levels_, random_.next());
    return total(root_.get(), levels_);
  }

 private:
  static constexpr std::size_t width = 16;

  struct Leaf {
    std::uint64_t value;
  };
  using Branch = RefsIn<M, void>;
  using NodeRef = RefIn<M, void>;  // a Leaf at level 0, and a Branch above

  template <class... Held>
  [[gnu::always_inline]] RefIn<M, Branch> make_branch(Held&... held) {
    return m_.template make_array<FieldIn<M, void>>(width, held...);
  }

  NodeRef build(int level) {
    if (level == 0) return m_.make(leaf_, random_.next());
    const RootIn<M, Branch> branch{m_, make_branch()};
    for (std::size_t i = 0; i < width; ++i) {
      const NodeRef child = build(level - 1);
      m_.store(branch->at(i), child);
    }
    return branch.get();
  }

  NodeRef with(NodeRef node, int level, std::uint64_t path) {
    if (level == 0) {
      const std::uint64_t value = M::template cast<Leaf>(node)->value;
      m_.release(node);
      return m_.make(leaf_, value + path);
    }
    const RootIn<M, Branch> old{m_, M::template cast<Branch>(node)};
    const std::size_t index = path % width;
    NodeRef child = with(m_.load(old->at(index)), level - 1, path / width);
    const RefIn<M, Branch> copy = make_branch(child);
    m_.copy(copy->begin(), old->begin(), width);
    m_.store(copy->at(index), child);
    m_.release(old.get());
    return copy;
  }

  std::uint64_t total(NodeRef node, int level) {
    if (level == 0) return M::template cast<Leaf>(node)->value;
    const RootIn<M, Branch> branch{m_, M::template cast<Branch>(node)};
    m_.poll();
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < width; ++i)
      sum = mix(sum, total(m_.load(branch->at(i)), level - 1));
    return sum;
  }

  M& m_;
  const int levels_;
  const std::size_t ops_;
  Random random_;
  const TypeIn<M, Leaf> leaf_ = m_.template define<Leaf>("Leaf");
  RootIn<M, void> root_{m_};
};

}  // namespace gclab::programs
