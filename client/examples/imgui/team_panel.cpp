// What colleagues wrote goes through "%s", and never into a label, where ImGui gives ## a meaning.
#include "team_panel.hpp"

#include <imgui.h>

namespace {

using scenesync::Team;

const char *name_of(scn_level *level, const std::string &id) {
    const char *name = id == "*" ? "The whole scene" : scn_level_name(level, id.c_str());
    return name && *name ? name : id.c_str();
}

bool section(const char *title) {
    return ImGui::CollapsingHeader(title, ImGuiTreeNodeFlags_DefaultOpen);
}

void draw_connection(scn_level *level) {
    const scn_level_status *status = scn_level_get_status(level);
    if (status->problem) {
        ImGui::TextWrapped("%s", status->problem);
        ImGui::Text("Edits that wait: %d", static_cast<int>(status->unsent));
    } else if (status->online) {
        ImGui::Text("Live as %s", status->user);
    } else {
        ImGui::TextUnformatted("Connecting...");
    }
}

// One line for each, though a colleague may be connected by an editor, `watch` and the page.
void draw_people(scn_level *level, const Team &team) {
    std::map<std::string, std::vector<std::string>> selections;
    for (const auto &[connection, person] : team.people) {
        std::vector<std::string> &ids = selections[person.user];
        ids.insert(ids.end(), person.selection.begin(), person.selection.end());
    }
    for (const auto &[user, ids] : selections) {
        if (ids.empty()) {
            ImGui::BulletText("%s", user.c_str());
        } else {
            ImGui::BulletText("%s: %s%s", user.c_str(), name_of(level, ids[0]),
                              ids.size() > 1 ? " and more" : "");
        }
    }
}

void draw_locks(scn_level *level, const Team &team, const std::string &selected) {
    if (!selected.empty() && !team.locks.count(selected) && ImGui::Button("Lock the selection")) {
        scn_level_lock(level, selected.c_str(), 0);
    }
    for (const auto &[entity, lock] : team.locks) {
        ImGui::PushID(entity.c_str());
        ImGui::BulletText("%s, by %s", name_of(level, entity), lock.user.c_str());
        if (lock.user == team.user && entity != "*") {
            ImGui::SameLine();
            if (ImGui::SmallButton("Unlock")) {
                scn_level_unlock(level, entity.c_str());
            }
        }
        ImGui::PopID();
    }
}

void draw_conflicts(scn_level *level, const Team &team) {
    for (const auto &[id, conflict] : team.conflicts) {
        ImGui::PushID(static_cast<int>(id));
        ImGui::TextWrapped("%s %s: %s", name_of(level, conflict.entity), conflict.path.c_str(),
                           conflict.reason.c_str());
        ImGui::TextWrapped("It is %s, and %s wanted %s", conflict.current.c_str(),
                           conflict.user.c_str(), conflict.incoming.c_str());
        if (ImGui::Button("Take")) {
            scn_level_resolve(level, id, true);
        }
        ImGui::SameLine();
        if (ImGui::Button("Keep as it is")) {
            scn_level_resolve(level, id, false);
        }
        ImGui::PopID();
    }
}

void draw_notices(Team &team) {
    for (const std::string &notice : team.notices) {
        ImGui::TextWrapped("%s", notice.c_str());
    }
    if (ImGui::Button("Dismiss")) {
        team.notices.clear();
    }
}

} // namespace

void draw_team_panel(scn_level *level, Team &team, const std::string &selected) {
    if (level) {
        draw_connection(level);
    }
    if (level && section("People")) {
        draw_people(level, team);
    }
    if (level && section("Locks")) {
        draw_locks(level, team, selected);
    }
    if (!team.conflicts.empty() && section("Conflicts")) {
        draw_conflicts(level, team);
    }
    if (!team.notices.empty() && section("Notices")) {
        draw_notices(team);
    }
}
