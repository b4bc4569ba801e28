// Everything that the command line can name.
#pragma once

namespace gclab {

struct Registry {};

// The collectors, policies and workloads that come with gclab.
Registry built_ins();

}  // namespace gclab
