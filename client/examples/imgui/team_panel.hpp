// A Dear ImGui panel for a live editor: the connection, who has selected what, locks, conflicts and
// notices. Copy both files, and between ImGui::Begin and ImGui::End call
//
//     draw_team_panel(live.level(), live.team(), selected_id);
#pragma once

#include <scenesync/editor.hpp>

// `level` may be NULL, and `selected` empty.
void draw_team_panel(scn_level *level, scenesync::Team &team, const std::string &selected);
