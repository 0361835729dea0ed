#include "adapter.hpp"

#include <cstring>

namespace scenesync {

static const Hooks &hooks_of(const scn_component *component) {
    return *static_cast<const Hooks *>(component->user);
}

World::World(scn_level *opened) : m_level(opened, scn_level_close) {
}

scn_level *World::level() const {
    return m_level.get();
}

entt::entity World::find(const std::string &id) const {
    auto found = m_entities.find(id);
    return found == m_entities.end() ? entt::entity{entt::null} : found->second;
}

const char *World::id_of(entt::entity entity) const {
    return registry.get<Id>(entity).text.c_str();
}

void World::load(const char *id) {
    entt::entity entity = find(id);
    if (entity == entt::null) {
        entity = m_entities[id] = registry.create();
        registry.emplace<Id>(entity, id);
    }
    for (const scn_component *each = scn_registered(nullptr); each; each = scn_registered(each)) {
        // One that cannot be read stays out of the registry, and so is never written over.
        if (!scn_level_has(level(), id, each->name) ||
            !scn_level_read(level(), id, each->name, hooks_of(each).add(registry, entity))) {
            hooks_of(each).remove(registry, entity);
        }
    }
}

const scn_event *World::update() {
    const scn_event *events = scn_level_update(level());
    for (const scn_event *event = events; event; event = event->next) {
        if (event->kind == SCN_EVENT_DELETED && find(event->entity) != entt::null) {
            registry.destroy(find(event->entity));
            m_entities.erase(event->entity);
        } else if ((event->kind == SCN_EVENT_CREATED || event->kind == SCN_EVENT_CHANGED) &&
                   std::strcmp(event->entity, "scene") != 0) {
            load(event->entity);
        }
    }
    return events;
}

bool World::store(entt::entity entity) {
    scn_level_begin(level(), nullptr);
    for (const scn_component *each = scn_registered(nullptr); each; each = scn_registered(each)) {
        const void *object = hooks_of(each).find(registry, entity);
        if (object && !scn_level_write(level(), id_of(entity), each->name, object)) {
            scn_level_cancel(level());
            load(id_of(entity));
            return false;
        }
    }
    return scn_level_commit(level());
}

std::unique_ptr<World> World::play() {
    auto game = std::make_unique<World>(scn_level_play(level()));
    game->m_entities.reserve(m_entities.size());
    for (const auto &[id, entity] : m_entities) {
        game->m_entities[id] = game->registry.create(entity); // the same handle, as it is free
        game->registry.emplace<Id>(entity, id);
        for (const scn_component *each = scn_registered(nullptr); each;
             each = scn_registered(each)) {
            hooks_of(each).copy(registry, game->registry, entity);
        }
    }
    return game;
}

bool World::keep(World &game, entt::entity entity) {
    return game.store(entity) && scn_level_keep(level(), game.level(), game.id_of(entity));
}

} // namespace scenesync
