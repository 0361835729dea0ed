#include "tests/editor/registry.hpp"

#include <algorithm>

namespace hazel_like {

void Registry::add(const YAML::Node &entity) {
    if (freed_.empty()) {
        freed_.push_back(slots_.size());
        slots_.emplace_back();
    }
    slots_[freed_.back()].emplace(entity);
    packed_.push_back(freed_.back());
    freed_.pop_back();
}

size_t Registry::slot_of(const std::string &id_or_name) const {
    for (size_t i = 0; i < slots_.size(); i++) {
        const std::optional<YAML::Node> &entity = slots_[i];
        if (entity && ((*entity)["Entity"].Scalar() == id_or_name ||
                       (*entity)["TagComponent"]["Tag"].Scalar() == id_or_name)) {
            return i;
        }
    }
    throw std::runtime_error("no entity is called " + id_or_name);
}

void Registry::erase(const std::string &id_or_name) {
    const size_t slot = slot_of(id_or_name);
    slots_[slot].reset();
    freed_.push_back(slot);
    *std::find(packed_.begin(), packed_.end(), slot) = packed_.back();
    packed_.pop_back();
}

YAML::Node &Registry::find(const std::string &id_or_name) {
    return *slots_[slot_of(id_or_name)];
}

std::vector<YAML::Node> Registry::all() const {
    std::vector<YAML::Node> entities;
    for (const auto &entity : slots_) {
        if (entity) {
            entities.push_back(*entity);
        }
    }
    return entities;
}

Registry Registry::running_copy() const {
    Registry copy;
    for (auto slot = packed_.rbegin(); slot != packed_.rend(); ++slot) {
        copy.add(YAML::Clone(*slots_[*slot]));
    }
    return copy;
}

} // namespace hazel_like
