// The scenario language. Lua collects before each stop, so the handles that remain are exactly the
// live ones.
//
// Inside a metamethod Lua's stale registers keep handles alive, so no metamethod allocates in the
// heap.
#include <gclab/workloads/scenario.hpp>

#include <deque>
#include <optional>
#include <utility>

#include <gclab/heap/mutator.hpp>
#include <gclab/support/text_file.hpp>

#include "scenario/handles.hpp"
#include "scenario/sandbox.hpp"

namespace gclab {
namespace {

int next_element(lua_State* lua) {
  const lua_Integer index = luaL_intop(+, luaL_checkinteger(lua, 2), 1);
  if (Handles::is_handle(lua, 1) && index > luaL_len(lua, 1)) return 0;
  lua_pushinteger(lua, index);
  return lua_geti(lua, 1, index) == LUA_TNIL ? 0 : 2;
}

// Lua's own would read past the end of a full refs array, which is an error.
int ipairs_within_bounds(lua_State* lua) {
  luaL_checkany(lua, 1);
  lua_pushcfunction(lua, next_element);
  lua_pushvalue(lua, 1);
  lua_pushinteger(lua, 0);
  return 3;
}

class Scenario {
 public:
  explicit Scenario(const ScenarioHost& host) : host_(host), sandbox_(host) {
    define_globals();
    define_handle_type();
  }

  void run(const std::string& text, const std::string& name) {
    sandbox_.run(text, name);
    MutatorThread& thread = mutator();
    if (host_.at_end) host_.at_end(thread);
  }

 private:
  using Method = int (Scenario::*)(lua_State*);

  void define_globals() {
    lua_State* lua = sandbox_.state();
    lua_pushglobaltable(lua);
    for (const auto& [name, size] : {std::pair{"KB", KB}, {"MB", MB}, {"GB", GB}}) {
      lua_pushinteger(lua, static_cast<lua_Integer>(size));
      lua_setfield(lua, -2, name);
    }
    define("flags", &Scenario::flags);
    define("bytes", &Scenario::bytes);
    define("refs", &Scenario::refs);
    define("metadata", &Scenario::metadata);
    define("gc", &Scenario::gc);
    define("settle", &Scenario::settle);
    define("where", &Scenario::where);
    define("age", &Scenario::age);
    lua_register(lua, "release", Handles::release);
    lua_register(lua, "ipairs", ipairs_within_bounds);
    lua_pop(lua, 1);
  }

  void define_handle_type() {
    lua_State* lua = sandbox_.state();
    Handles::push_metatable(lua);
    define("__index", &Scenario::get_element);
    define("__newindex", &Scenario::set_element);
    define("__len", &Scenario::length);
    define("__tostring", &Scenario::describe);
    lua_pop(lua, 1);
  }

  // In the table on top of the stack.
  void define(const char* name, Method method) {
    sandbox_.push(
        functions_.emplace_back([this, method](lua_State* lua) { return (this->*method)(lua); }));
    lua_setfield(sandbox_.state(), -2, name);
  }

  Heap& open_heap() {
    try {
      return host_.open_heap(flags_);
    } catch (const BadInput& error) {
      if (flags_.empty()) throw;
      throw BadInput(error.what() + ("\n" + flags_position_) +
                     "note: the scenario adds flags here");
    }
  }

  Mutator<>& mutator() {
    if (!mutator_) {
      mutator_.emplace(open_heap(), "scenario");
      mutator_->before_each_stop([this] {
        sandbox_.collect_garbage();
        handles_.note_that_objects_move();
      });
    }
    return *mutator_;
  }

  template <class Make>
  int push_new(lua_State* lua, Make make) {
    Global<void>& handle = Handles::push_empty(lua);
    const Ref<void> object = make();
    handle.set(mutator(), object);
    return 1;
  }

  Ref<void> object_at(lua_State* lua, int argument) {
    return Handles::object_at(lua, argument, mutator());
  }

  static bool is_refs(Ref<void> object) {
    return object.object()->header().type() == builtin::references;
  }

  Field<void>& element_at(lua_State* lua) {
    const Ref<void> array = object_at(lua, 1);
    if (!is_refs(array)) luaL_error(lua, "only a refs() array can be indexed");
    Refs<>& elements = *array.as<Refs<>>();
    const auto count = static_cast<lua_Integer>(elements.size());
    const lua_Integer index = lua_type(lua, 2) == LUA_TNUMBER ? lua_tointeger(lua, 2) : 0;
    if (index < 1 || index > count) {
      luaL_error(lua, "index %s is outside 1 to %I", luaL_tolstring(lua, 2, nullptr), count);
    }
    return elements.at(static_cast<std::size_t>(index - 1));
  }

  static std::size_t size_argument(lua_State* lua, std::size_t limit) {
    luaL_checknumber(lua, 1);
    int is_whole = 0;
    const lua_Integer size = lua_tointegerx(lua, 1, &is_whole);
    luaL_argcheck(lua, is_whole, 1, "a size is a whole number; use // or math.floor");
    if (size < 0 || static_cast<std::size_t>(size) > limit) {
      luaL_argerror(lua, 1,
                    lua_pushfstring(lua, "%I is outside the limits of 0 to %I", size,
                                    static_cast<lua_Integer>(limit)));
    }
    return static_cast<std::size_t>(size);
  }

  int flags(lua_State* lua) {
    std::size_t length = 0;
    const char* text = luaL_checklstring(lua, 1, &length);
    if (mutator_) return luaL_error(lua, "flags() must come before the first allocation");
    if ((flag_bytes_ += length + 1) > max_flag_bytes) {
      return luaL_error(lua, "the flags are over the limit of 1 MB");
    }
    flags_.emplace_back(text, length);
    luaL_where(lua, 1);
    flags_position_ = lua_tostring(lua, -1);
    return 0;
  }

  int bytes(lua_State* lua) {
    const std::size_t length = size_argument(lua, max_array_length);
    return push_new(lua, [&] { return mutator().make_bytes(length); });
  }

  int refs(lua_State* lua) {
    const std::size_t length = size_argument(lua, max_array_length);
    return push_new(lua, [&] { return mutator().make_refs(length); });
  }

  int metadata(lua_State* lua) {
    const std::size_t size = size_argument(lua, max_metadata_bytes);
    return push_new(lua, [&] { return mutator().make_metadata(size); });
  }

  int gc(lua_State* /*lua*/) {
    mutator().collect();
    return 0;
  }

  int settle(lua_State* /*lua*/) {
    mutator().settle();
    return 0;
  }

  int where(lua_State* lua) {
    Object* object = object_at(lua, 1).object();
    std::string_view name = mutator().heap().collector().space_of(object);
    if (name.empty()) {
      throw HeapDamaged("a scenario's object lies outside the used part of every space");
    }
    if (name == "to") name = "survivor";
    lua_pushlstring(lua, name.data(), name.size());
    return 1;
  }

  int age(lua_State* lua) {
    lua_pushinteger(lua, object_at(lua, 1).object()->header().age());
    return 1;
  }

  int get_element(lua_State* lua) {
    const Ref<void> element = mutator().load(element_at(lua));
    element ? handles_.push(lua, element, mutator()) : lua_pushnil(lua);
    return 1;
  }

  int set_element(lua_State* lua) {
    Field<void>& field = element_at(lua);
    if (!lua_isnil(lua, 3) && !Handles::is_handle(lua, 3)) {
      return luaL_error(lua, "a refs() array holds objects and nil, not a %s",
                        luaL_typename(lua, 3));
    }
    const Ref<void> element = lua_isnil(lua, 3) ? nullptr : object_at(lua, 3);
    if (element) handles_.remember(lua, 3, element, mutator());
    mutator().store(field, element);
    return 0;
  }

  int length(lua_State* lua) {
    lua_pushinteger(lua, static_cast<lua_Integer>(object_at(lua, 1).object()->header().length()));
    return 1;
  }

  int describe(lua_State* lua) {
    const Ref<void> object = object_at(lua, 1);
    lua_pushfstring(lua, "%s(%I)", is_refs(object) ? "refs" : "bytes",
                    static_cast<lua_Integer>(object.object()->header().length()));
    return 1;
  }

  static constexpr std::size_t max_flag_bytes = 1 * MB;
  static constexpr std::size_t max_metadata_bytes = 1024 * GB;

  const ScenarioHost& host_;
  std::vector<std::string> flags_;
  std::string flags_position_;  // "file:line: "
  std::size_t flag_bytes_ = 0;
  std::optional<Mutator<>> mutator_;
  Handles handles_;
  std::deque<Sandbox::Function> functions_;
  Sandbox sandbox_;
};

}  // namespace

void run_scenario(const std::string& path, const ScenarioHost& host) {
  run_scenario_text(read_text_file(path, "scenario", max_scenario_bytes), path, host);
}

void run_scenario_text(const std::string& text, const std::string& name, const ScenarioHost& host) {
  Scenario(host).run(text.starts_with('#') ? "--" + text : text, name);  // as `lua` skips a #! line
}

}  // namespace gclab
