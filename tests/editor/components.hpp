// Hazel's components, as its loader reads them. An entity is held as the YAML that it is saved as.
#pragma once

#include <yaml-cpp/yaml.h>

namespace hazel_like {

// The entity as it comes out of the engine's memory again: floats have 32 bits, what is unknown is
// gone and what is assumed is there. Throws where Hazel would. Script fields' data is left alone.
YAML::Node load_components(const YAML::Node &node);
YAML::Node new_component(const std::string &name);
// The node at a dotted path, where a script field is found by its name.
YAML::Node follow(const YAML::Node &entity, const std::string &path);

} // namespace hazel_like
