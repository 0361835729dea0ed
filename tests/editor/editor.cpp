#include "tests/editor/editor.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <random>

namespace {

using Words = std::vector<std::string>;

// A field's type is "float", "vec3" and so on, or "map" for one that holds `fields`.
struct Field {
    std::string name;
    std::string type;
    std::string initial; // empty for a field that may be absent
    std::vector<Field> fields = {};
};

std::vector<Field> collider(const Field &shape) {
    return {{"Offset", "vec2", "[0, 0]"},  shape,
            {"Density", "float", "1"},     {"Friction", "float", "0.5"},
            {"Restitution", "float", "0"}, {"RestitutionThreshold", "float", "0.5"}};
}

const std::vector<Field> &components() {
    static const Field color = {"Color", "vec4", "[1, 1, 1, 1]"};
    static const std::vector<Field> lens = {
        {"ProjectionType", "Int", "1"},       {"PerspectiveFOV", "float", "0.785398185"},
        {"PerspectiveNear", "float", "0.01"}, {"PerspectiveFar", "float", "1000"},
        {"OrthographicSize", "float", "10"},  {"OrthographicNear", "float", "-1"},
        {"OrthographicFar", "float", "1"}};
    static const auto component = [](const char *name, const std::vector<Field> &fields) {
        return Field{name, "map", "", fields};
    };
    static const std::vector<Field> all = {
        component("TagComponent", {{"Tag", "string", "Entity"}}),
        component("TransformComponent", {{"Translation", "vec3", "[0, 0, 0]"},
                                         {"Rotation", "vec3", "[0, 0, 0]"},
                                         {"Scale", "vec3", "[1, 1, 1]"}}),
        component("CameraComponent", {{"Camera", "map", "{}", lens},
                                      {"Primary", "bool", "true"},
                                      {"FixedAspectRatio", "bool", "false"}}),
        component("ScriptComponent",
                  {{"ClassName", "string", "Script"}, {"ScriptFields", "script", ""}}),
        component("SpriteRendererComponent",
                  {color, {"TexturePath", "string", ""}, {"TilingFactor", "float", ""}}),
        component("CircleRendererComponent",
                  {color, {"Thickness", "float", "1"}, {"Fade", "float", "0.005"}}),
        component("Rigidbody2DComponent",
                  {{"BodyType", "body", "Static"}, {"FixedRotation", "bool", "false"}}),
        component("BoxCollider2DComponent", collider({"Size", "vec2", "[0.5, 0.5]"})),
        component("CircleCollider2DComponent", collider({"Radius", "float", "0.5"})),
        component("TextComponent", {{"TextString", "string", "Text"},
                                    color,
                                    {"Kerning", "float", "0"},
                                    {"LineSpacing", "float", "0"}})};
    return all;
}

const Field &field_named(const std::vector<Field> &fields, const std::string &name) {
    for (const Field &field : fields) {
        if (field.name == name) {
            return field;
        }
    }
    throw std::runtime_error("the editor does not know " + name);
}

YAML::Node initial(const Field &field) {
    if (field.type != "map") {
        return YAML::Load(field.initial);
    }
    YAML::Node map;
    for (const Field &part : field.fields) {
        if (!part.initial.empty()) {
            map[part.name] = initial(part);
        }
    }
    return map;
}

YAML::Node load_vector(const YAML::Node &node, size_t length) {
    if (!node.IsSequence() || node.size() != length) {
        throw std::runtime_error("bad conversion to a vector of " + std::to_string(length));
    }
    YAML::Node vector(node.as<std::vector<float>>());
    vector.SetStyle(YAML::EmitterStyle::Flow);
    return vector;
}

// The value as it comes out of the engine's memory again.
YAML::Node load_value(const std::string &type, const YAML::Node &node) {
    if (type == "float" || type == "Float") {
        return YAML::Node(node.as<float>());
    }
    if (type == "Double") {
        return YAML::Node(node.as<double>());
    }
    if (type == "bool" || type == "Bool") {
        return YAML::Node(node.as<bool>());
    }
    if (type == "Int" || type == "Short") {
        return YAML::Node(node.as<int>());
    }
    if (type == "Long") {
        return YAML::Node(node.as<int64_t>());
    }
    if (type == "Entity" || type == "ULong" || type == "UInt" || type == "UShort") {
        return YAML::Node(node.as<uint64_t>());
    }
    if (type.rfind("vec", 0) == 0 || type.rfind("Vector", 0) == 0) {
        return load_vector(node, static_cast<size_t>(type.back() - '0'));
    }
    const auto text = node.as<std::string>();
    if (type == "body" && text != "Static" && text != "Dynamic" && text != "Kinematic") {
        throw std::runtime_error("unknown body type " + text);
    }
    return YAML::Node(text);
}

YAML::Node load(const Field &field, const YAML::Node &node) {
    YAML::Node loaded;
    if (field.type == "map") {
        for (const Field &part : field.fields) {
            if (node[part.name]) {
                loaded[part.name] = load(part, node[part.name]);
            } else if (!part.initial.empty()) {
                throw std::runtime_error(field.name + " has no " + part.name);
            } else if (part.name == "TilingFactor") {
                loaded[part.name] = 1;
            }
        }
    } else if (field.type == "script") {
        loaded = YAML::Node(YAML::NodeType::Sequence);
        for (const YAML::Node &item : node) {
            YAML::Node entry;
            entry["Name"] = item["Name"].as<std::string>();
            entry["Type"] = item["Type"].as<std::string>();
            entry["Data"] = load_value(item["Type"].as<std::string>(), item["Data"]);
            loaded.push_back(entry);
        }
    } else {
        loaded = load_value(field.type, node);
    }
    return loaded;
}

YAML::Node load_entity(const YAML::Node &node) {
    YAML::Node entity;
    entity["Entity"] = node["Entity"].as<uint64_t>();
    for (const Field &component : components()) {
        if (node[component.name]) {
            entity[component.name] = load(component, node[component.name]);
        } else if (component.name == "TagComponent" || component.name == "TransformComponent") {
            entity[component.name] = load(component, initial(component));
        }
    }
    return entity;
}

// The node at a dotted path, where a script field is found by its name.
YAML::Node follow(const YAML::Node &entity, const std::string &path) {
    YAML::Node node = entity;
    std::istringstream keys(path);
    for (std::string key; std::getline(keys, key, '.');) {
        if (!node.IsSequence()) {
            node.reset(node[key]);
            continue;
        }
        const auto named = [&](const YAML::Node &item) { return item["Name"].Scalar() == key; };
        const auto found = std::find_if(node.begin(), node.end(), named);
        if (found == node.end()) {
            throw std::runtime_error("no script field is called " + key);
        }
        node.reset(*found);
    }
    return node;
}

} // namespace

struct test_editor {
    std::vector<YAML::Node> entities;
    std::string answer;

    void open(const std::string &file) {
        const YAML::Node data = YAML::LoadFile(file);
        if (!data["Scene"]) {
            throw std::runtime_error("the file has no Scene key");
        }
        std::vector<YAML::Node> loaded;
        if (data["Entities"]) {
            for (const YAML::Node &entity : data["Entities"]) {
                loaded.push_back(load_entity(entity));
            }
        }
        entities.swap(loaded);
    }

    void save(const std::string &file) const {
        YAML::Emitter out;
        out << YAML::BeginMap << YAML::Key << "Scene" << YAML::Value << "Untitled";
        out << YAML::Key << "Entities" << YAML::Value << YAML::BeginSeq;
        for (auto entity = entities.rbegin(); entity != entities.rend(); ++entity) {
            out << *entity;
        }
        out << YAML::EndSeq << YAML::EndMap;
        std::ofstream stream(file, std::ios::trunc);
        if (!(stream << out.c_str()).flush()) {
            throw std::runtime_error("cannot write " + file);
        }
    }

    size_t index_of(const std::string &wanted) const {
        for (size_t i = 0; i < entities.size(); i++) {
            const YAML::Node &entity = entities[i];
            if (entity["Entity"].Scalar() == wanted ||
                entity["TagComponent"]["Tag"].Scalar() == wanted) {
                return i;
            }
        }
        throw std::runtime_error("no entity is called " + wanted);
    }

    // Assigning to a node would change the node that it refers to, so the list is built afresh.
    void erase(size_t index) {
        std::vector<YAML::Node> rest;
        for (size_t i = 0; i < entities.size(); i++) {
            if (i != index) {
                rest.push_back(entities[i]);
            }
        }
        entities.swap(rest);
    }

    std::string create(const Words &words) {
        std::random_device random;
        YAML::Node entity;
        entity["Entity"] = words.size() > 2 ? std::stoull(words[2])
                                            : std::uniform_int_distribution<uint64_t>(1)(random);
        entity["TagComponent"]["Tag"] = words.at(1);
        entities.push_back(load_entity(entity));
        return entity["Entity"].Scalar();
    }

    std::string edit(const Words &words) {
        YAML::Node &held = entities[index_of(words.at(1))];
        YAML::Node entity = YAML::Clone(held);
        if (words[0] == "get") {
            const YAML::Node value = follow(entity, words.at(2));
            return value ? YAML::Dump(value) : "";
        }
        if (words[0] == "set") {
            follow(entity, words.at(2)) = YAML::Load(words.at(3));
        } else if (words[0] == "add") {
            entity[words.at(2)] = initial(field_named(components(), words.at(2)));
        } else if (words[0] == "remove") {
            entity.remove(words.at(2));
        } else {
            throw std::runtime_error("unknown command " + words[0]);
        }
        held.reset(load_entity(entity));
        return "";
    }

    std::string run(const Words &words) {
        const std::string &command = words.at(0);
        std::string result;
        if (command == "open") {
            open(words.at(1));
        } else if (command == "save") {
            save(words.at(1));
        } else if (command == "parse") {
            YAML::LoadFile(words.at(1));
        } else if (command == "list") {
            for (const YAML::Node &entity : entities) {
                result += (result.empty() ? "" : " ") + entity["Entity"].Scalar();
            }
        } else if (command == "create") {
            result = create(words);
        } else if (command == "delete") {
            erase(index_of(words.at(1)));
        } else {
            result = edit(words);
        }
        return result;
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
