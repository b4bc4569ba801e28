#include <gclab/collectors/registry.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/near_miss.hpp>

#include "builtin/builtin.hpp"
#include "options/parse.hpp"

namespace gclab {
namespace {

void require_registered(const char* kind, const std::string& name,
                        const std::vector<std::string>& names) {
  if (std::ranges::find(names, name) != names.end()) return;
  std::string message = fmt::format("there is no {} '{}'", kind, name);
  if (const auto meant = near_miss(name, names))
    message += fmt::format(" (did you mean {}?)", *meant);
  throw BadInput(fmt::format("{}; use {}", message, fmt::join(names, ", ")));
}

HeapOptions heap_options(const Options& options) {
  return {.use_tlab = options.use_tlab,
          .disable_explicit_gc = options.disable_explicit_gc,
          .verify_before = options.verify_before_gc,
          .verify_after = options.verify_after_gc,
          .collect_every = options.collect_every,
          .metadata = {options.metaspace_size,
                       options.max_metaspace_size.value_or(MetadataOptions{}.max_bytes)}};
}

}  // namespace

void CollectorRegistry::add(CollectorEntry collector) {
  if (contains(collector.name)) {
    throw BadInput(fmt::format("there is a collector '{}' already", collector.name));
  }
  flags::check_entry(collectors_, collector);
  collectors_.push_back(std::move(collector));
}

void CollectorRegistry::add_tenuring(const std::string& name, TenuringRule rule) {
  if (!tenuring_rules_.emplace(name, std::move(rule)).second) {
    throw BadInput(fmt::format("there is a tenuring rule '{}' already", name));
  }
}

bool CollectorRegistry::contains(std::string_view collector) const {
  return std::ranges::find(collectors_, collector, &CollectorEntry::name) != collectors_.end();
}

const CollectorEntry& CollectorRegistry::find(const std::string& collector) const {
  std::vector<std::string> names(collectors_.size());
  std::ranges::transform(collectors_, names.begin(), &CollectorEntry::name);
  require_registered("collector", collector, names);
  return *std::ranges::find(collectors_, collector, &CollectorEntry::name);
}

ParsedFlags CollectorRegistry::parse_flags(const std::vector<std::string>& arguments,
                                           const FlagDefaults& defaults) const {
  return flags::parse(collectors_, arguments, defaults);
}

void CollectorRegistry::check(const Options& options) const {
  find(options.collector);
  if (options.tenuring.empty()) return;
  std::vector<std::string> names;
  names.reserve(tenuring_rules_.size());
  for (const auto& rule : tenuring_rules_) names.push_back(rule.first);
  require_registered("tenuring rule", options.tenuring, names);
}

std::unique_ptr<Heap> CollectorRegistry::make_heap(Options options) const {
  check(options);
  flags::read_deferred_flags(collectors_, options);
  if (!options.tenuring.empty()) options.tenuring_rule = tenuring_rules_.at(options.tenuring);
  return std::make_unique<Heap>(find(options.collector).make(options), heap_options(options));
}

std::unique_ptr<Heap> CollectorRegistry::make_heap(std::string_view flags) const {
  return make_heap(parse_flags({std::string(flags)}).options);
}

CollectorRegistry builtin_collectors() {
  CollectorRegistry registry;
  for (const auto entry : {serial_entry, parallel_entry, parallel_serial_old_entry, cms_entry,
                           g1_entry, immix_entry, tempo_entry, epsilon_entry}) {
    registry.add(entry());
  }
  registry.add_tenuring("age-table", tenure_by_age_table);
  registry.add_tenuring("fixed", tenure_at_maximum);
  return registry;
}

std::unique_ptr<Heap> make_heap(std::string_view flags) {
  return builtin_collectors().make_heap(flags);
}

ParsedFlags parse_flags(const std::vector<std::string>& arguments, const FlagDefaults& defaults) {
  return builtin_collectors().parse_flags(arguments, defaults);
}

Options parse_options(std::string_view flags) {
  return flags::parse_deferring(builtin_collectors().collectors(), flags);
}

std::string flag_listing() { return flag_listing(builtin_collectors().collectors()); }

}  // namespace gclab
