#include <gclab/heap/heap_view.hpp>

#include <gclab/heap/mutator_thread.hpp>

namespace gclab {

void HeapView::for_each_root(
    const std::function<void(Object*&, const MutatorThread*)>& visit) const {
  heap_.safepoint_.for_each_mutator([&visit](const MutatorThread& mutator) {
    mutator.for_each_root([&](Object*& root) {
      if (root != nullptr) visit(root, &mutator);
    });
  });
  heap_.globals_.for_each_root([&visit](Object*& root) {
    if (root != nullptr) visit(root, nullptr);
  });
}

}  // namespace gclab
