// What the flags have said so far, before combinations are checked and defaults filled in.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <gclab/collectors/options/flags.hpp>

namespace gclab::flags {

struct HeapRequest {
  std::optional<std::size_t> min_heap;
  std::optional<std::size_t> initial_heap;
  std::optional<std::size_t> max_heap;
};

// A flag that needs no other to make sense of it writes straight into the Options.
struct Settings : Options, HeapRequest {
  const CollectorEntry* entry = nullptr;  // null if the collector is not known
  std::optional<std::size_t> max_ram;
  std::optional<double> max_ram_percentage;
  std::optional<double> min_ram_percentage;
  std::optional<double> initial_ram_percentage;
  std::optional<unsigned> given_gc_threads;
  std::optional<unsigned> given_survivor_ratio;
  std::optional<unsigned> given_initial_survivor_ratio;
  std::optional<unsigned> given_min_survivor_ratio;
  std::optional<unsigned> given_initial_threshold;
  bool print_gc = false;
  bool print_details = false;
  bool print_time_stamps = false;
  bool print_date_stamps = false;
  bool print_tenuring = false;
  std::string log_file;
  bool ignore_unrecognized = false;

  std::vector<IneffectiveFlag> ineffective;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
};

// Lets the heap sizes of `earlier` stand where `settings` has none of its own.
void fall_back_on(const HeapRequest& earlier, HeapRequest& settings);

bool sizes_heap(const Settings& settings);

// Both are false if the collector does not say which flags it heeds.
bool heeds(const Settings& settings, FlagGroup group);
bool ignores(const Settings& settings, FlagGroup group);

// Lets the collector's entry complete the options.
void complete(Settings& settings);

// Completes the Options, and adds errors and warnings about combinations of flags.
void resolve(Settings& settings, const FlagDefaults& defaults);

}  // namespace gclab::flags
