// The gclab program with one more tenuring rule:
//
//   gclab-policy compare cache --collectors serial --vary tenuring=age-table,mortality
#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gclab/bench/program.hpp>

// Copying pays only while objects keep dying. So promote from the first age at which more than
// nine in ten bytes survived the last collection.
class TenureByMortality {
 public:
  gclab::Decision<unsigned> operator()(const gclab::Survivors& survivors) {
    const std::vector<std::size_t> before = std::exchange(
        bytes_by_age_, {survivors.bytes_by_age.begin(), survivors.bytes_by_age.end()});
    for (unsigned age = 1; age < survivors.threshold && age + 1 < before.size(); ++age) {
      const std::size_t survived = bytes_by_age_[age + 1];
      if (survived * 10 > before[age] * 9) {
        return {age,
                fmt::format("{} of the {} of age {} survived once more",
                            gclab::format_size(survived), gclab::format_size(before[age]), age)};
      }
    }
    // Those at the threshold were promoted unseen, so try one age more.
    return {std::min(survivors.threshold + 1, survivors.max_threshold),
            "no age was seen to keep nine tenths of its bytes"};
  }

 private:
  std::vector<std::size_t> bytes_by_age_;  // after the last collection
};

int main(int argc, char** argv) {
  gclab::Registry registry = gclab::built_ins();
  registry.collectors.add_tenuring("mortality", TenureByMortality{});
  return gclab::run_program(registry, argc, argv);
}
