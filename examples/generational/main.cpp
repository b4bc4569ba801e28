// The gclab program with one more collector, composed of the built-in ones' parts:
//
//   gclab-generational compare cache --collectors parallel,eager --threads 1,2
#include <memory>

#include <gclab/bench/program.hpp>
#include <gclab/collectors/generational_collector.hpp>

using namespace gclab;

// Promotes whatever survives one young collection, and compacts only once a promotion has failed.
class Eager final : public GenerationalCollector {
 public:
  explicit Eager(const Options& options)
      : GenerationalCollector(options, Family::serial, layout(options), /*threshold=*/0) {}

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    for (const Scope scope : {Scope::young, Scope::full, Scope::maximal}) {
      collect(stop, {scope, "Allocation Failure", why_eden_refused(bytes)});
      if (std::byte* room = nursery().allocate(bytes)) return room;
      if (std::byte* room = generations_.allocate_in_old(bytes, Expansion::allowed)) return room;
    }
    return nullptr;
  }

  void collect(Stop& stop, const Request& request) override {
    // A full collection that overflowed may have left objects in to-space.
    if (request.scope != Scope::young || !generations_.to().is_empty()) {
      collect_full(stop, request);
    } else if (const ScavengeResult result = collect_young(stop, request);
               result.promotion_failed) {
      collect_full(stop, {Scope::full, request.cause, why_promotion_failed(result)});
    }
  }

 private:
  using Scope = Request::Scope;

  // Serial's sizes, with Parallel's workers.
  static GenerationsOptions layout(const Options& options) {
    GenerationsOptions layout = generations_options(options, Family::serial);
    layout.young_workers = layout.full_workers = options.gc_threads;
    return layout;
  }

  ScavengeResult collect_young(Stop& stop, const Request& request) {
    ScavengeResult result;
    run_collection(stop, PauseKind::young, request.cause, request.reason,
                   [&](Collection& collection) { result = scavenge(collection); });
    return result;
  }

  void collect_full(Stop& stop, const Request& request) {
    const auto soft =
        request.scope == Scope::maximal ? SoftReferences::clear : SoftReferences::keep;
    run_collection(stop, PauseKind::full, request.cause, request.reason,
                   [&](Collection& collection) { generations_.compact(collection, soft); });
  }
};

int main(int argc, char** argv) {
  Registry registry = built_ins();
  registry.collectors.add({"eager", "Promotes at the first collection", [](const Options& options) {
                             return std::make_unique<Eager>(options);
                           }});
  return run_program(registry, argc, argv);
}
