// The script classes that an editor's local build has, and the values of their fields. As in Hazel,
// those lie apart from the scene, under the entity's id, as plain bytes, and are never forgotten.
#pragma once

#include <yaml-cpp/yaml.h>

#include <array>
#include <map>
#include <optional>

namespace hazel_like {

class Scripts {
  public:
    // "Game.Door Speed:Float Range:Int; Game.Lamp". Until this is called the build has whatever
    // classes and fields each entity names, and nothing is remembered.
    void build(const std::string &classes);
    // Takes in the fields of an entity from load_components.
    void load(YAML::Node entity);
    // Gives it the fields that it is saved with. False when its class is unknown.
    bool fill(YAML::Node entity) const;
    void set(const YAML::Node &entity, const std::string &name, const YAML::Node &value);

  private:
    using Bytes = std::array<unsigned char, 16>;
    using Fields = std::map<std::string, std::string>; // types by name

    const Fields *fields_of(const YAML::Node &entity) const;

    std::optional<std::map<std::string, Fields>> classes_;
    std::map<std::string, std::map<std::string, Bytes>> values_;
};

} // namespace hazel_like
