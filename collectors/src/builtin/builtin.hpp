// The collectors that come with gclab.
#pragma once

#include <memory>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/collector.hpp>

namespace gclab {

std::unique_ptr<Collector> make_serial(const Options& options);
std::unique_ptr<Collector> make_parallel(const Options& options);
std::unique_ptr<Collector> make_parallel_serial_old(const Options& options);
std::unique_ptr<Collector> make_epsilon(const Options& options);

}  // namespace gclab
