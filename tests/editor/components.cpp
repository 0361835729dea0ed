#include "tests/editor/components.hpp"

#include <algorithm>
#include <cstdint>
#include <sstream>

namespace hazel_like {
namespace {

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
        {"ProjectionType", "int", "1"},       {"PerspectiveFOV", "float", "0.785398185"},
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
    if (type == "float") {
        return YAML::Node(node.as<float>());
    }
    if (type == "bool") {
        return YAML::Node(node.as<bool>());
    }
    if (type == "int") {
        return YAML::Node(node.as<int>());
    }
    if (type.rfind("vec", 0) == 0) {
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
            entry["Data"] = item["Data"];
            loaded.push_back(entry);
        }
    } else {
        loaded = load_value(field.type, node);
    }
    return loaded;
}

} // namespace

YAML::Node load_components(const YAML::Node &node) {
    YAML::Node entity;
    entity["Entity"] = node["Entity"].as<uint64_t>();
    for (const Field &component : components()) {
        if (node[component.name]) {
            entity[component.name] = load(component, node[component.name]);
        } else if (component.name == "TagComponent" || component.name == "TransformComponent") {
            entity[component.name] = load(component, initial(component));
        }
    }
    if (entity["TagComponent"]["Tag"].Scalar().empty()) {
        entity["TagComponent"]["Tag"] = "Entity";
    }
    return entity;
}

YAML::Node new_component(const std::string &name) {
    return initial(field_named(components(), name));
}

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

} // namespace hazel_like
