// The collectors and tenuring rules that flags can name. A program's main() adds its own.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/options/collector_entry.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/tenuring.hpp>
#include <gclab/heap/heap.hpp>

namespace gclab {

class CollectorRegistry {
 public:
  // Both throw BadInput if the name is taken, and add() also for a flag that could not be used.
  void add(CollectorEntry collector);
  void add_tenuring(const std::string& name, TenuringRule rule);

  const std::vector<CollectorEntry>& collectors() const { return collectors_; }
  bool contains(std::string_view collector) const;
  const CollectorEntry& find(const std::string& collector) const;  // throws BadInput

  // parse_flags() with these collectors' flags.
  ParsedFlags parse_flags(const std::vector<std::string>& arguments,
                          const FlagDefaults& defaults = {}) const;

  // Throws BadInput if the options name a collector or a tenuring rule that is not here.
  void check(const Options& options) const;
  std::unique_ptr<Heap> make_heap(Options options) const;
  std::unique_ptr<Heap> make_heap(std::string_view flags) const;

 private:
  std::vector<CollectorEntry> collectors_;
  std::map<std::string, TenuringRule> tenuring_rules_;
};

// The collectors that come with gclab, and the rules age-table and fixed.
CollectorRegistry builtin_collectors();

// A heap with a built-in collector: make_heap("-Xmx64m -XX:+UseSerialGC"). Throws BadInput.
std::unique_ptr<Heap> make_heap(std::string_view flags);

}  // namespace gclab
