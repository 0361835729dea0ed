// The entities of a scene, in the two orders that Hazel's copy of EnTT keeps.
#pragma once

#include <yaml-cpp/yaml.h>

#include <optional>
#include <vector>

namespace hazel_like {

class Registry {
  public:
    // A new entity takes the slot that was freed last.
    void add(const YAML::Node &entity);
    void erase(const std::string &id_or_name);
    // Use `reset` to replace it: assigning to a node changes the node that it refers to.
    YAML::Node &find(const std::string &id_or_name);
    // By slot, which is the order of loading. A save has the reverse.
    std::vector<YAML::Node> all() const;
    // The copy that Play runs. It is filled from the packed list, backwards, and a removal has
    // moved that list's last entity into the gap.
    Registry running_copy() const;

  private:
    size_t slot_of(const std::string &id_or_name) const;

    std::vector<std::optional<YAML::Node>> slots_;
    std::vector<size_t> freed_;
    std::vector<size_t> packed_;
};

} // namespace hazel_like
