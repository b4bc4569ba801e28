// The collector behind G1's entry. collector.cpp opens with how it works.
#pragma once

#include <memory>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/collector.hpp>

namespace gclab::g1 {

std::unique_ptr<Collector> make_collector(const Options& options);

}  // namespace gclab::g1
