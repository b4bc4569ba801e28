#include <gclab/bench/registry.hpp>

namespace gclab {

Registry built_ins() { return {builtin_collectors(), builtin_workloads()}; }

}  // namespace gclab
