// The collectors that come with gclab.
#pragma once

#include <gclab/collectors/options/collector_entry.hpp>

namespace gclab {

CollectorEntry serial_entry();
CollectorEntry parallel_entry();
CollectorEntry parallel_serial_old_entry();
CollectorEntry cms_entry();
CollectorEntry g1_entry();
CollectorEntry immix_entry();
CollectorEntry tempo_entry();
CollectorEntry epsilon_entry();

}  // namespace gclab
