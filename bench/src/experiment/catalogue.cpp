#include "experiment/catalogue.hpp"

#include "run/peers/peers.hpp"
#include "run/perform.hpp"

namespace gclab {

TargetFacts look_up_target(const Registry& registry, const Target& target) {
  TargetFacts facts{arguments_of(registry, target), std::nullopt};
  if (!target.is_scenario()) {
    facts.default_heap_bytes =
        registry.workloads.find(target.name).default_heap_bytes(facts.parameters);
  }
  return facts;
}

ContenderFacts look_up_contender(const Registry& registry, const std::string& name,
                                 const Target& target) {
  if (const Peer* peer = find_peer(name)) {
    return {peer->has_threads, peer->has_heap_size,
            target.is_scenario() ? "a peer runs only workloads, not scenarios"
                                 : peer->why_cannot_run(registry.workloads.find(target.name))};
  }
  require_contender(registry, name);
  return {registry.collectors.find(name).has_threads, true, ""};
}

bool heeds(const std::string& contender, const Variation& variation) {
  const Peer* peer = find_peer(collector_of(contender));
  return peer == nullptr || variation.is_parameter() ||
         peer->heeds(variation.as_flag(variation.values.front()));
}

}  // namespace gclab
