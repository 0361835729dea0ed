#include "tests/editor/scripts.hpp"

#include <cstdint>
#include <cstring>
#include <sstream>

namespace hazel_like {
namespace {

struct Type {
    void (*read)(const YAML::Node &node, unsigned char *bytes);
    YAML::Node (*write)(const unsigned char *bytes);
};

template <typename Held, typename Written = Held> Type type() {
    return {[](const YAML::Node &node, unsigned char *bytes) {
                const auto value = node.as<Held>();
                std::memcpy(bytes, &value, sizeof value);
            },
            [](const unsigned char *bytes) {
                Held value;
                std::memcpy(&value, bytes, sizeof value);
                YAML::Node node(static_cast<Written>(value));
                node.SetStyle(YAML::EmitterStyle::Flow);
                return node;
            }};
}

Type type_named(const std::string &name) {
    static const std::map<std::string, Type> types = {
        {"Float", type<float>()},
        {"Double", type<double>()},
        {"Bool", type<bool>()},
        {"Char", type<char>()},
        {"Byte", type<int8_t, int>()},
        {"UByte", type<uint8_t, char>()}, // which it cannot read back
        {"Short", type<int16_t>()},
        {"UShort", type<uint16_t>()},
        {"Int", type<int32_t>()},
        {"UInt", type<uint32_t>()},
        {"Long", type<int64_t>()},
        {"ULong", type<uint64_t>()},
        {"Entity", type<uint64_t>()},
        {"Vector2", type<std::array<float, 2>>()},
        {"Vector3", type<std::array<float, 3>>()},
        {"Vector4", type<std::array<float, 4>>()}};
    const auto found = types.find(name);
    if (found == types.end()) {
        throw std::runtime_error("unknown script field type " + name);
    }
    return found->second;
}

bool has_script(const YAML::Node &entity) {
    return entity["ScriptComponent"].IsDefined();
}

} // namespace

void Scripts::build(const std::string &classes) {
    classes_.emplace();
    std::istringstream lines(classes);
    for (std::string line; std::getline(lines, line, ';');) {
        std::istringstream words(line);
        std::string word;
        words >> word;
        Fields &fields = (*classes_)[word];
        while (words >> word) {
            fields[word.substr(0, word.find(':'))] = word.substr(word.find(':') + 1);
        }
    }
}

const Scripts::Fields *Scripts::fields_of(const YAML::Node &entity) const {
    const auto found = classes_->find(entity["ScriptComponent"]["ClassName"].Scalar());
    return found == classes_->end() ? nullptr : &found->second;
}

void Scripts::load(YAML::Node entity) {
    if (!has_script(entity) || (classes_ && !fields_of(entity))) {
        return;
    }
    const YAML::Node script = entity["ScriptComponent"];
    for (YAML::Node field : script["ScriptFields"] ? script["ScriptFields"] : YAML::Node()) {
        const std::string name = field["Name"].Scalar();
        const Type type = type_named(field["Type"].Scalar());
        if (!classes_) {
            Bytes bytes{};
            type.read(field["Data"], bytes.data());
            field["Data"] = type.write(bytes.data());
            continue;
        }
        // A field that the class lacks is left as zero, which is saved once a build has it.
        Bytes &bytes = values_[entity["Entity"].Scalar()][name];
        if (fields_of(entity)->count(name)) {
            type.read(field["Data"], bytes.data());
        }
    }
}

bool Scripts::fill(YAML::Node entity) const {
    if (!classes_ || !has_script(entity)) {
        return true;
    }
    const Fields *fields = fields_of(entity);
    entity["ScriptComponent"].remove("ScriptFields");
    if (!fields || fields->empty()) {
        return fields != nullptr;
    }
    YAML::Node list(YAML::NodeType::Sequence);
    const auto values = values_.find(entity["Entity"].Scalar());
    for (const auto &[name, type] : *fields) {
        if (values != values_.end() && values->second.count(name)) {
            YAML::Node field;
            field["Name"] = name;
            field["Type"] = type;
            field["Data"] = type_named(type).write(values->second.at(name).data());
            list.push_back(field);
        }
    }
    entity["ScriptComponent"]["ScriptFields"] = list;
    return true;
}

void Scripts::set(const YAML::Node &entity, const std::string &name, const YAML::Node &value) {
    const Fields *fields = classes_ && has_script(entity) ? fields_of(entity) : nullptr;
    if (!fields || !fields->count(name)) {
        throw std::runtime_error("the entity's class has no field " + name);
    }
    type_named(fields->at(name)).read(value, values_[entity["Entity"].Scalar()][name].data());
}

} // namespace hazel_like
