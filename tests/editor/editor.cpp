#include "tests/editor/editor.h"

#include "tests/editor/components.hpp"
#include "tests/editor/motion.hpp"
#include "tests/editor/registry.hpp"
#include "tests/editor/scripts.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>

using namespace hazel_like;
using Words = std::vector<std::string>;

struct test_editor {
    Registry edited;
    std::optional<Registry> running;
    Scripts scripts;
    std::filesystem::path asset_folder; // as the project was opened; empty with no project
    std::string order = "reversed";
    std::string answer;

    Registry &active() {
        return running ? *running : edited;
    }

    void open_project(const std::filesystem::path &file) {
        const YAML::Node data = YAML::LoadFile(file.string());
        asset_folder = file.parent_path() / data["Project"]["AssetDirectory"].as<std::string>();
    }

    YAML::Node load_entity(const YAML::Node &node) {
        YAML::Node entity = load_components(node);
        scripts.load(entity);
        const YAML::Node sprite = node["SpriteRendererComponent"];
        if (sprite && sprite["TexturePath"]) {
            set_texture(entity, sprite["TexturePath"].as<std::string>());
        }
        return entity;
    }

    void set_texture(YAML::Node entity, const std::string &path) const {
        entity["SpriteRendererComponent"]["TexturePath"] = (asset_folder / path).string();
    }

    void open(const YAML::Node &data) {
        if (!data["Scene"]) {
            throw std::runtime_error("the file has no Scene key");
        }
        Registry loaded;
        if (data["Entities"]) {
            for (const YAML::Node &entity : data["Entities"]) {
                loaded.add(load_entity(entity));
            }
        }
        edited = std::move(loaded);
        running.reset();
    }

    std::vector<size_t> saving_order(const std::vector<YAML::Node> &entities) const {
        std::vector<size_t> places(entities.size());
        std::iota(places.begin(), places.end(), 0);
        if (order == "reversed") {
            std::reverse(places.begin(), places.end());
        } else if (order == "sorted") {
            std::sort(places.begin(), places.end(), [&](size_t a, size_t b) {
                return entities[a]["Entity"].as<uint64_t>() < entities[b]["Entity"].as<uint64_t>();
            });
        }
        return places;
    }

    std::string text() {
        YAML::Emitter out;
        out << YAML::BeginMap << YAML::Key << "Scene" << YAML::Value << "Untitled";
        out << YAML::Key << "Entities" << YAML::Value << YAML::BeginSeq;
        const std::vector<YAML::Node> entities = active().all();
        for (const size_t place : saving_order(entities)) {
            if (!scripts.fill(entities[place])) {
                running.reset();
                edited = Registry();
                throw std::runtime_error("crashed on a script class that is not in the build");
            }
            out << entities[place];
        }
        out << YAML::EndSeq << YAML::EndMap;
        return out.c_str();
    }

    std::string save(const std::string &file) {
        const std::string saved = text();
        std::ofstream stream(file, std::ios::trunc);
        return (stream << saved).flush() ? "" : "unwritten";
    }

    std::string create(const Words &words) {
        std::random_device random;
        YAML::Node entity;
        entity["Entity"] = words.size() > 2 ? std::stoull(words[2])
                                            : std::uniform_int_distribution<uint64_t>(1)(random);
        entity["TagComponent"]["Tag"] = words.at(1);
        active().add(load_components(entity));
        return entity["Entity"].Scalar();
    }

    void play(int frames) {
        running.emplace(edited.running_copy());
        for (const YAML::Node &entity : running->all()) {
            simulate(entity, frames);
        }
    }

    std::string edit(const Words &words) {
        const std::string &command = words[0];
        YAML::Node &held = active().find(words.at(1));
        YAML::Node entity = YAML::Clone(held);
        if (command == "field") {
            scripts.set(entity, words.at(2), YAML::Load(words.at(3)));
        }
        scripts.fill(entity);
        if (command == "dump") {
            return YAML::Dump(entity);
        }
        if (command == "get") {
            const YAML::Node value = follow(entity, words.at(2));
            return value ? YAML::Dump(value) : "";
        }
        if (command == "set") {
            follow(entity, words.at(2)) = YAML::Load(words.at(3));
        } else if (command == "add") {
            entity[words.at(2)] = new_component(words.at(2));
        } else if (command == "remove") {
            entity.remove(words.at(2));
        } else if (command == "select") {
            inspect(entity);
        } else if (command == "drag") {
            drag(entity, std::stof(words.at(2)), std::stoi(words.at(3)));
        } else if (command == "texture") {
            set_texture(entity, words.at(2));
        } else if (command != "field") {
            throw std::runtime_error("unknown command " + command);
        }
        held.reset(load_components(entity));
        scripts.load(held);
        return "";
    }

    std::string list() {
        std::string ids;
        for (const YAML::Node &entity : active().all()) {
            ids += (ids.empty() ? "" : " ") + entity["Entity"].Scalar();
        }
        return ids;
    }

    std::string browse() const {
        std::string paths;
        for (const auto &entry : std::filesystem::recursive_directory_iterator(asset_folder)) {
            paths += entry.path().lexically_relative(asset_folder).generic_string() + " ";
        }
        return paths;
    }

    std::string run(const Words &words) {
        const std::string &command = words.at(0);
        if (command == "project") {
            open_project(words.at(1));
        } else if (command == "assets") {
            asset_folder = words.at(1);
        } else if (command == "build") {
            scripts.build(words.size() > 1 ? words[1] : "");
        } else if (command == "order") {
            order = words.at(1);
        } else if (command == "open") {
            open(YAML::LoadFile(words.at(1)));
        } else if (command == "read") {
            open(YAML::Load(words.at(1)));
        } else if (command == "load") {
            edited.add(load_entity(YAML::Load(words.at(1))));
        } else if (command == "parse") {
            YAML::LoadFile(words.at(1));
        } else if (command == "delete") {
            active().erase(words.at(1));
        } else if (command == "play") {
            play(std::stoi(words.at(1)));
        } else if (command == "stop") {
            running.reset();
        } else {
            return command == "save"     ? save(words.at(1))
                   : command == "text"   ? text()
                   : command == "list"   ? list()
                   : command == "browse" ? browse()
                   : command == "create" ? create(words)
                                         : edit(words);
        }
        return "";
    }
};

test_editor *test_editor_new(void) {
    return new test_editor;
}

void test_editor_free(test_editor *editor) {
    delete editor;
}

bool test_editor_run(test_editor *editor, const char *const *words, size_t count,
                     const char **answer) {
    bool ok = true;
    try {
        editor->answer = editor->run(Words(words, words + count));
    } catch (const std::exception &error) {
        editor->answer = error.what();
        ok = false;
    }
    *answer = editor->answer.c_str();
    return ok;
}
