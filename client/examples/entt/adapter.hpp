// Keeps an EnTT registry in step with a scenesync level. It names no component: each one's
// description carries, in `user`, the functions that find, add, remove and copy it.
#pragma once

// Hazel has EnTT as one header.
#if __has_include(<entt/entity/registry.hpp>)
#include <entt/entity/registry.hpp>
#else
#include <entt.hpp>
#endif

#include <scenesync/scenesync.h>

#include <memory>
#include <string>
#include <unordered_map>

namespace scenesync {

struct Hooks {
    void *(*find)(entt::registry &, entt::entity);
    void *(*add)(entt::registry &, entt::entity);
    void (*remove)(entt::registry &, entt::entity);
    void (*copy)(const entt::registry &from, entt::registry &to, entt::entity);
};

template <typename T>
scn_component component(const char *name, const scn_member *members) noexcept {
    static const T defaults{};
    static Hooks hooks{
        [](entt::registry &all, entt::entity one) -> void * { return all.try_get<T>(one); },
        [](entt::registry &all, entt::entity one) -> void * { return &all.get_or_emplace<T>(one); },
        [](entt::registry &all, entt::entity one) {
            if (all.try_get<T>(one)) { // older versions of EnTT, Hazel's among them, require it
                all.remove<T>(one);
            }
        },
        [](const entt::registry &from, entt::registry &to, entt::entity one) {
            if (const T *value = from.try_get<T>(one)) {
                to.emplace<T>(one, *value);
            }
        },
    };
    scn_component described{};
    described.name = name;
    described.members = members;
    described.defaults = &defaults;
    described.user = &hooks;
    return described;
}

template <typename T>
scn_component component(const char *name, void (*serialise)(const void *, scn_record *),
                        void (*deserialise)(void *, scn_record *)) noexcept {
    scn_component described = component<T>(name, nullptr);
    described.serialise = serialise;
    described.deserialise = deserialise;
    return described;
}

template <typename T> scn_component script(const char *name, const scn_member *members) noexcept {
    scn_component described = component<T>(name, members);
    described.script = true;
    return described;
}

struct Id {
    std::string text;
};

// A level and the registry that mirrors it: the editor's scene, or the game's during play.
class World {
  public:
    explicit World(scn_level *opened);

    // Once a frame. Brings the registry up to date, and returns the events for the editor's panels.
    const scn_event *update();
    // After changing or adding an entity's components. To remove one, use scn_level_remove.
    bool store(entt::entity entity);
    // A copy for the game. To stop, destroy it.
    std::unique_ptr<World> play();
    // Makes what the game did to one of its entities an edit of this world.
    bool keep(World &game, entt::entity entity);

    entt::entity find(const std::string &id) const; // or entt::null
    const char *id_of(entt::entity entity) const;
    scn_level *level() const;

    entt::registry registry;

  private:
    void load(const char *id);

    std::unique_ptr<scn_level, bool (*)(scn_level *)> m_level;
    std::unordered_map<std::string, entt::entity> m_entities;
};

} // namespace scenesync
