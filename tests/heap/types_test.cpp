// Every struct is traced rightly or refused.
#include <array>
#include <optional>
#include <variant>

#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace gclab {
namespace {

struct Pair {
  Field<void> first;
  Field<void> second;
};
struct Keyed {
  Field<void> key;
  long hash;
};

struct Nested {
  Pair pair;
  Field<void> more[2];
  const long id;
  union {
    long whole;
    double real;
  };
  std::array<int, 3> sizes = {};
};
struct Derived : Pair {
  Keyed keyed;
};
struct Unassignable {
  Field<void> next;
  Unassignable& operator=(Unassignable&&) = delete;
};
struct Text {
  Field<void> next;
  char text[512];
};

struct FieldAfterData {
  char text[600];
  Field<void> late;
};
struct FieldInLaterStruct {
  Keyed first;
  Keyed second;
};
struct FieldOrNumber {
  union {
    Field<void> field{};
    long number;
  };
};
struct NumberOrField {
  Field<void> next;
  union {
    long number;
    Field<void> field;
  };
};
struct OptionalField {
  Field<void> next;
  std::optional<Field<void>> maybe;
};
struct VariantField {
  std::variant<long, Field<void>> either;
};

using reflection::Shape;
static_assert(reflection::shape_of<Unassignable>() == Shape::traceable);
static_assert(reflection::shape_of<Nested>() == Shape::traceable);
static_assert(reflection::shape_of<FieldAfterData>() == Shape::stray_member);
static_assert(reflection::shape_of<FieldInLaterStruct>() == Shape::stray_member);
static_assert(reflection::shape_of<FieldOrNumber>() == Shape::stray_member);
static_assert(reflection::shape_of<NumberOrField>() == Shape::stray_member);
static_assert(reflection::shape_of<OptionalField>() != Shape::traceable);
static_assert(reflection::shape_of<VariantField>() != Shape::traceable);

TEST(Structs, HaveAllTheirFieldsTraced) {
  Rig rig("-Xmx4m");
  TypeTable& types = rig.heap.types();
  EXPECT_EQ(types.define<Nested>("Nested").header().slot_count(), 4);
  EXPECT_EQ(types.define<Derived>("Derived").header().slot_count(), 3);

  Mutator mutator(rig.heap);
  const Type<Text> type = types.define<Text>("Text");
  const Root<Text> text{mutator, mutator.make(type, rig.make_list(mutator, 3))};
  text->text[511] = 'z';
  mutator.collect();
  EXPECT_EQ(text->text[511], 'z');
  EXPECT_TRUE(is_list_of(mutator, mutator.load(text->next).as<TestNode>(), 3));
}

TEST(Structs, WithPaddingAmongTheirFieldsAreRefused) {
  struct Bucket {
    Field<void> next;
    Keyed entry;
  };
  struct Aligned {
    Field<void> first;
    alignas(8) Field<void> second;
  };
  TypeTable types;
  const auto refusal = testing::ThrowsMessage<BadInput>(
      testing::HasSubstr("padding before its Field number 2, which lies at byte 8 and not 4"));
  EXPECT_THAT([&] { types.define<Bucket>("Bucket"); }, refusal);
  EXPECT_THAT([&] { types.define<Aligned>("Aligned"); }, refusal);
}

}  // namespace
}  // namespace gclab
