// The test editor, made live through <scenesync/editor.hpp>. It takes a command a line, its words
// parted by tabs, runs a frame after each, and answers with a line that begins "ok" or "error".
// Beside the editor's own commands (tests/editor/editor.h) there are:
//   live FILE | join SCENE     opens a project's file, or a scene of SCENESYNC_URL
//   pick [ID]   hold   release   undo   redo   frame   settle   close
//   begin-play   keep ID   end-play      for playing in the scene itself
//   team   lock ID   panel (the text of the Dear ImGui example)
// A command that ends with a word "now" is followed by no frame.
#include "tests/editor/editor.h"

#include <scenesync/editor.hpp>

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>

#ifdef WITH_PANEL
#include "team_panel.hpp"

#include <imgui.h>
#endif

namespace {

using Words = std::vector<std::string>;

class Host {
  public:
    std::string run(const Words &words) {
        const std::string &command = words.at(0);
        if (command == "live" || command == "join") {
            scn_level_desc desc{};
            desc.invite = std::getenv("SCENESYNC_URL");
            desc.name = words.at(1).c_str();
            require(command == "live" ? m_live.open(words[1], patience_ms)
                                      : m_live.open(desc, patience_ms));
        } else if (command == "pick") {
            m_selection.clear();
            if (words.size() > 1) {
                m_selection.push_back(std::stoull(words[1]));
            }
        } else if (command == "hold" || command == "release") {
            m_dragging = command == "hold";
        } else if (command == "undo" || command == "redo") {
            require(command == "undo" ? m_live.undo() : m_live.redo());
        } else if (command == "settle") {
            require(scn_level_wait(m_live.level(), patience_ms));
        } else if (command == "close") {
            return m_live.close() ? "kept" : "lost";
        } else if (command == "lock") {
            require(scn_level_lock(m_live.level(), words.at(1).c_str(), 0) != 0);
        } else if (command == "begin-play") {
            m_live.play();
        } else if (command == "keep") {
            require(m_live.keep(std::stoull(words.at(1))));
        } else if (command == "end-play") {
            m_live.stop();
        } else if (command != "frame") {
            return command == "team" ? team() : command == "panel" ? panel() : edit(words);
        }
        return "";
    }

    // As in Hazel, the inspector turns the angles of what is selected on every frame.
    void frame() {
        m_live.update(m_selection, m_dragging);
        for (const uint64_t id : m_selection) {
            call({"select", std::to_string(id)});
        }
    }

  private:
    static constexpr int patience_ms = 60000;

    static void require(bool succeeded) {
        if (!succeeded) {
            throw std::runtime_error(scn_last_error());
        }
    }

    bool call(const Words &words) {
        std::vector<const char *> pointers;
        for (const std::string &word : words) {
            pointers.push_back(word.c_str());
        }
        return test_editor_run(m_editor.get(), pointers.data(), pointers.size(), &m_answer);
    }

    std::string must(const Words &words) {
        if (!call(words)) {
            throw std::runtime_error(m_answer);
        }
        return m_answer;
    }

    std::string edit(const Words &words) {
        std::string answer = must(words);
        if (words[0] == "create" || words[0] == "delete") {
            m_live.touch(std::stoull(words[0] == "create" ? answer : words[1]));
        }
        return answer;
    }

    std::string team() {
        const scenesync::Team &team = m_live.team();
        std::ostringstream text;
        for (const uint64_t id : m_selection) {
            for (const std::string &user : team.selected_by(std::to_string(id))) {
                text << "selected by " << user << "; ";
            }
            text << "locked by '" << team.locked_by(std::to_string(id)) << "'; ";
        }
        for (const auto &[id, conflict] : team.conflicts) {
            text << conflict.user << " wanted " << conflict.incoming << "; ";
        }
        for (const std::string &notice : team.notices) {
            text << "notice: " << notice << "; ";
        }
        return text.str();
    }

    std::string panel() {
#ifdef WITH_PANEL
        std::string text;
        ImGui::CreateContext();
        ImGuiIO &io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.DisplaySize = ImVec2(800, 600);
        io.ClipboardUserData = &text;
        io.SetClipboardTextFn = [](void *to, const char *logged) {
            *static_cast<std::string *>(to) = logged;
        };
        io.Fonts->Build();
        ImGui::NewFrame();
        ImGui::SetNextWindowSize(io.DisplaySize);
        ImGui::Begin("Team");
        ImGui::LogToClipboard();
        draw_team_panel(m_live.level(), m_live.team(), "");
        ImGui::LogFinish();
        ImGui::End();
        ImGui::Render();
        ImGui::DestroyContext();
        return text;
#else
        return "no panel";
#endif
    }

    std::unique_ptr<test_editor, void (*)(test_editor *)> m_editor{test_editor_new(),
                                                                   test_editor_free};
    const char *m_answer = "";
    std::vector<uint64_t> m_selection;
    bool m_dragging = false;
    scenesync::Editor<uint64_t> m_live{{
        [this](uint64_t id) { return call({"dump", std::to_string(id)}) ? m_answer : ""; },
        [this](const std::string &yaml) { must({"load", yaml}); },
        [this](uint64_t id) { call({"delete", std::to_string(id)}); },
    }};
};

} // namespace

int main() {
    Host host;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream split(line);
        Words words;
        for (std::string word; std::getline(split, word, '\t');) {
            words.push_back(word);
        }
        const bool hurried = !words.empty() && words.back() == "now";
        words.resize(words.size() - hurried);
        std::string answer;
        try {
            answer = "ok " + host.run(words);
        } catch (const std::exception &error) {
            answer = std::string("error ") + error.what();
        }
        if (!hurried) {
            host.frame();
        }
        std::replace(answer.begin(), answer.end(), '\n', ' ');
        std::cout << answer << std::endl;
    }
}
