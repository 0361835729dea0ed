// An editor with no window. Each line of standard input is a command, and takes one frame.
//     SCENESYNC_URL=INVITE example-entt SCENE
//     move ENTITY X Y Z | play | keep ENTITY | stop | undo | sync | list | schema FILE
#include "adapter.hpp"
#include "components.hpp"

#include <cstdlib>
#include <iostream>
#include <set>
#include <sstream>

using scenesync::World;

namespace {

constexpr int patience_ms = 30000;

std::ostream &operator<<(std::ostream &out, const Vec3 &vector) {
    return out << vector.x << ' ' << vector.y << ' ' << vector.z;
}

// Prints the engine's own structs, not the level.
void list(const World &world) {
    std::set<std::string> lines;
    for (const entt::entity entity :
         world.registry.view<const TagComponent, const TransformComponent>()) {
        const auto &tag = world.registry.get<TagComponent>(entity);
        const auto &transform = world.registry.get<TransformComponent>(entity);
        std::ostringstream line;
        line << world.id_of(entity) << ' ' << tag.Tag << " at " << transform.Translation;
        if (const auto *player = world.registry.try_get<PlayerScript>(entity)) {
            line << " speed " << player->Speed;
        }
        lines.insert(line.str());
    }
    for (const std::string &line : lines) {
        std::cout << line << '\n';
    }
}

class Editor {
  public:
    explicit Editor(scn_level *level) : m_authored(level) {
    }

    void frame() {
        for (const scn_event *event = m_authored.update(); event; event = event->next) {
            if (event->kind == SCN_EVENT_CONFLICT || event->kind == SCN_EVENT_NOTICE) {
                std::cerr << event->path << (*event->path ? ": " : "") << event->text << '\n';
            }
        }
    }

    bool run(const std::string &verb, std::istream &words) {
        if (verb == "move" || verb == "keep") {
            entt::entity entity = pick(words);
            return entity != entt::null && (verb == "move" ? move(entity, words) : keep(entity));
        }
        if (verb == "undo") {
            return scn_level_undo(m_authored.level());
        }
        if (verb == "sync") {
            return scn_level_wait(m_authored.level(), patience_ms);
        }
        if (verb == "schema") {
            std::string file;
            words >> file;
            return scn_save_schema(file.c_str(), "hazel");
        }
        if (verb == "play" || verb == "stop") {
            m_game = verb == "play" ? m_authored.play() : nullptr;
        } else if (verb == "list") {
            list(shown());
        } else {
            std::cerr << "there is no command \"" << verb << "\"\n";
        }
        return true;
    }

  private:
    World &shown() {
        return m_game ? *m_game : m_authored;
    }

    entt::entity pick(std::istream &words) {
        std::string name;
        words >> name;
        const char *id = scn_level_find(shown().level(), name.c_str());
        return shown().find(id ? id : "");
    }

    // A game just changes its structs; an editor then stores them.
    bool move(entt::entity entity, std::istream &words) {
        Vec3 &to = shown().registry.get_or_emplace<TransformComponent>(entity).Translation;
        words >> to.x >> to.y >> to.z;
        return m_game || m_authored.store(entity);
    }

    bool keep(entt::entity entity) {
        return !m_game || m_authored.keep(*m_game, entity);
    }

    World m_authored;
    std::unique_ptr<World> m_game;
};

} // namespace

int main(int argc, char **argv) {
    if (argc != 2) {
        std::cerr << "usage: SCENESYNC_URL=INVITE " << argv[0] << " SCENE\n";
        return 2;
    }
    scn_level_desc desc{};
    desc.invite = std::getenv("SCENESYNC_URL");
    desc.name = argv[1];
    scn_level *level = scn_level_open(&desc);
    if (!level) {
        std::cerr << scn_last_error() << '\n';
        return 1;
    }
    Editor editor(level);
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string verb;
        words >> verb;
        editor.frame();
        std::cout << (editor.run(verb, words) ? "ok" : scn_last_error()) << std::endl;
    }
}
