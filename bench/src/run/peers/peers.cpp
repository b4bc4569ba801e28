#include "run/peers/peers.hpp"

#include <algorithm>

#include "run/peers/in_process.hpp"
#include "run/peers/java.hpp"
#include "system/interruption.hpp"

namespace gclab {
namespace {

Run run_java_peer(const RunRequest& request, const Workload& workload, const Arguments& arguments) {
  const Interruption interruption;
  return Jvm(request.java.empty() ? "java" : request.java)
      .run({request.target.collector(), workload.name, arguments, request.target.flags,
            workload.default_heap_bytes(arguments), std::nullopt});
}

std::vector<Peer> make_peers() {
  std::vector<Peer> peers{jemalloc_peer(), boehm_peer()};
  for (const JavaPeer& java : java_peers) {
    peers.push_back({std::string(java.name), std::string(java.description), run_java_peer,
                     [](const Workload& workload) { return why_java_cannot_run(workload.name); },
                     is_for_jvm, java.has_threads});
  }
  return peers;
}

}  // namespace

const std::vector<Peer>& all_peers() {
  static const std::vector<Peer> peers = make_peers();
  return peers;
}

const Peer* find_peer(std::string_view name) {
  const auto found = std::ranges::find(all_peers(), name, &Peer::name);
  return found == all_peers().end() ? nullptr : &*found;
}

}  // namespace gclab
