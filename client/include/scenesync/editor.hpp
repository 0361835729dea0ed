// Makes an engine's editor live, through the serializer that the engine already has. It needs C++17
// and libscenesync, and includes nothing of any engine. docs/sdk.md has all the lines for Hazel.
//
//     scenesync::Editor<uint64_t> live{{entity_to_yaml, entity_from_yaml, destroy_entity}};
//     live.open(path);                  // in place of loading the file
//     live.touch(id);                   // when the editor creates or destroys an entity
//     live.update({selected}, dragging); // every frame
//     live.undo();
//
// Each frame it has the engine write the entities that are selected or were touched, and sends what
// differs from the last time. Then it loads what colleagues have changed. Use it from one thread.
#ifndef SCENESYNC_EDITOR_HPP
#define SCENESYNC_EDITOR_HPP

#include <scenesync/scenesync.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace scenesync {

// `Id` is the engine's own id for an entity: an integer type, or std::string.
template <typename Id> struct Engine {
    // The entity's map as the scene's file would have it; "" when there is no such entity.
    std::function<std::string(Id)> to_yaml;
    // Creates the entity, which `destroy` has just been called for. The YAML is one map on one
    // line. It may throw.
    std::function<void(const std::string &yaml)> from_yaml;
    // Destroys that one entity, if it is there, and leaves its children alone.
    std::function<void(Id)> destroy;
};

// What an editor's panels show of the team. Entities are named by their ids as text.
struct Team {
    struct Person {
        std::string user;
        std::vector<std::string> selection;
    };
    struct Lock {
        std::string user;
        std::int64_t expires; // milliseconds since 1970
    };
    struct Conflict {
        std::string entity, path, user, reason;
        std::string current, incoming; // YAML
    };

    std::string user;                      // who this editor is signed in as
    std::map<std::int64_t, Person> people; // by connection, without this user's own
    std::map<std::string, Lock> locks;
    std::map<std::int64_t, Conflict> conflicts; // by the id that scn_level_resolve takes
    std::vector<std::string> notices; // the latest, oldest first; clear it once they are shown

    std::vector<std::string> selected_by(const std::string &entity) const {
        std::vector<std::string> users;
        for (const auto &entry : people) {
            const std::vector<std::string> &ids = entry.second.selection;
            if (std::find(ids.begin(), ids.end(), entity) != ids.end()) {
                users.push_back(entry.second.user);
            }
        }
        return users;
    }

    // The colleague whose lock would turn an edit of it into a conflict, or "".
    std::string locked_by(const std::string &entity) const {
        for (const char *key : {entity.c_str(), "*"}) { // "*" is a lock on the whole scene
            const auto lock = locks.find(key);
            if (lock != locks.end() && lock->second.user != user) {
                return lock->second.user;
            }
        }
        return "";
    }

    void notice(std::string text) {
        constexpr std::size_t most = 100;
        if (notices.empty() || notices.back() != text) {
            notices.erase(notices.begin(), notices.begin() + (notices.size() >= most));
            notices.push_back(std::move(text));
        }
    }

    void hear(const scn_event &event) {
        if (event.kind == SCN_EVENT_PRESENCE && user != event.user) {
            people[event.id] = {event.user,
                                {event.selection, event.selection + event.selection_count}};
        } else if (event.kind == SCN_EVENT_LEFT) {
            people.erase(event.id);
        } else if (event.kind == SCN_EVENT_LOCKED) {
            locks[event.entity] = {event.user, event.time};
        } else if (event.kind == SCN_EVENT_UNLOCKED) {
            locks.erase(event.entity);
        } else if (event.kind == SCN_EVENT_CONFLICT) {
            conflicts[event.id] = {event.entity, event.path,    event.user,
                                   event.text,   event.current, event.incoming};
        } else if (event.kind == SCN_EVENT_RESOLVED) {
            conflicts.erase(event.id);
        } else if (event.kind == SCN_EVENT_NOTICE ||
                   (event.kind == SCN_EVENT_REPLY && *event.code)) {
            notice(event.text);
        }
    }
};

template <typename Id = std::uint64_t> class Editor {
  public:
    explicit Editor(Engine<Id> engine) : m_engine(std::move(engine)) {
    }
    Editor(const Editor &) = delete;
    Editor &operator=(const Editor &) = delete;
    // It calls the engine no more, which may be half destroyed: close() first to send the last
    // frame.
    ~Editor() {
        release();
    }

    // Opens a project's scene by its file's path. The engine's scene must be empty by the next
    // update, from which on the entities arrive. Waits at most `patience_ms` for a scene that was
    // never opened here. After a failure, which scn_last_error explains, load the file as usual.
    bool open(const std::string &path, int patience_ms = 5000) {
        scn_level_desc desc{};
        desc.project_file = path.c_str();
        return open(desc, patience_ms);
    }

    bool open(const scn_level_desc &desc, int patience_ms = 5000) {
        close();
        Level opened(scn_level_open(&desc), scn_level_close);
        for (int waited = 0; opened && !scn_level_get_status(opened.get())->ready;
             waited += pace_ms) {
            if (!scn_level_wait(opened.get(), pace_ms) &&
                !scn_level_get_status(opened.get())->ready &&
                (waited >= patience_ms || std::string(scn_last_code()) != "unreachable")) {
                return false;
            }
        }
        m_level = std::move(opened);
        return is_open();
    }

    // Leaves the engine's scene as it is. Call it, or `open`, before that scene is emptied or
    // replaced, which would otherwise be an edit. What cannot be sent in a moment goes at the next
    // opening. False, with a notice, when some work could not be kept for then.
    bool close() {
        store_edits();
        const bool all_taken = m_refused.empty();
        for (const auto &[id, yaml] : m_refused) {
            m_team.notice("entity " + id + " was refused, and is not in the level. It was:\n" +
                          yaml);
        }
        return release() && all_taken;
    }

    bool is_open() const {
        return m_level != nullptr;
    }

    // For the rest of the C interface, such as scn_level_lock. NULL when it is not open.
    scn_level *level() const {
        return m_level.get();
    }

    Team &team() {
        return m_team;
    }

    // Has the next update look at an entity that is not selected. Call it for each that the editor
    // creates, destroys or changes by other means.
    void touch(Id id) {
        if (is_open() && !m_loading) {
            m_touched.push_back(text_of(id));
        }
    }

    // The same for every entity, at the cost of a save: for after a tool that may have changed any.
    void touch_all() {
        for (const auto &entry : m_known) {
            m_touched.push_back(entry.first);
        }
    }

    // Once a frame. The edits made while `dragging` are one step to undo, and colleagues see them
    // as they happen. It replaces entities, so look up any handle again afterwards. Returns the
    // level's events, which last until the next update.
    const scn_event *update(const std::vector<Id> &selection, bool dragging) {
        if (!is_open()) {
            return nullptr;
        }
        if (dragging && !m_dragging) {
            scn_level_begin_drag(level());
        }
        select(selection);
        store_edits();
        if (!dragging && m_dragging) {
            scn_level_end_drag(level());
        }
        m_dragging = dragging;
        return load_changes();
    }

    // The engine's scene follows at the next update.
    bool undo() {
        return step(scn_level_undo);
    }

    bool redo() {
        return step(scn_level_redo);
    }

    // For an engine that plays in the scene that it edits. One that plays a copy needs none of
    // these. From `play` on nothing is sent or loaded, and `stop` loads every entity as the team
    // has it.
    void play() {
        if (is_open() && !m_played) {
            touch_all(); // since `stop` would replace an edit that nobody had looked at
            store_edits();
            m_played.reset(scn_level_play(level()));
        }
    }

    // Makes what the game has done to one entity an edit. It fails if a colleague has changed one
    // of the same fields meanwhile.
    bool keep(Id id) {
        const std::string text = text_of(id);
        const auto known = m_known.find(text);
        std::string now = m_engine.to_yaml(id);
        if (!m_played || known == m_known.end() ||
            !succeeds(scn_level_store_yaml(m_played.get(), text.c_str(), known->second.yaml.c_str(),
                                           now.c_str()))) {
            return false;
        }
        known->second.yaml = std::move(now);
        return succeeds(scn_level_keep(level(), m_played.get(), text.c_str()));
    }

    void stop() {
        if (!m_played) {
            return;
        }
        m_played.reset();
        // What the game made, changed or destroyed is no edit.
        touch_all();
        m_touched.insert(m_touched.end(), m_selection.begin(), m_selection.end());
        for (std::string &id : std::exchange(m_touched, {})) {
            if (!m_refused.count(id)) {
                m_stale.push_back(std::move(id));
            }
        }
        load_stale();
    }

    static std::string text_of(const Id &id) {
        if constexpr (std::is_integral_v<Id>) {
            return std::to_string(id);
        } else {
            return id;
        }
    }

  private:
    using Level = std::unique_ptr<scn_level, bool (*)(scn_level *)>;
    static constexpr int pace_ms = 20;
    static constexpr int farewell_ms = 1000;

    // False for "scene", which stands for the keys outside the entity list, and for an id that the
    // engine cannot hold.
    static bool parse(const std::string &text, Id &id) {
        if constexpr (std::is_integral_v<Id>) {
            return std::from_chars(text.data(), text.data() + text.size(), id).ec == std::errc() &&
                   text_of(id) == text;
        } else {
            id = text;
            return text != "scene";
        }
    }

    bool succeeds(bool result) {
        if (!result) {
            m_team.notice(scn_last_error());
        }
        return result;
    }

    bool release() {
        if (is_open() && scn_level_get_status(level())->online) {
            scn_level_wait(level(), farewell_ms);
        }
        m_played.reset();
        const bool stored = succeeds(scn_level_close(m_level.release()));
        m_known.clear();
        m_refused.clear();
        m_stored.clear();
        m_stale.clear();
        m_touched.clear();
        m_selection.clear();
        m_team.notices = std::exchange(m_team, {}).notices;
        m_dragging = false;
        return stored;
    }

    void select(const std::vector<Id> &selection) {
        std::vector<std::string> texts;
        std::vector<const char *> pointers;
        texts.reserve(selection.size());
        for (const Id &id : selection) {
            pointers.push_back(texts.emplace_back(text_of(id)).c_str());
        }
        if (texts != m_selection) {
            scn_level_select(level(), pointers.data(), pointers.size());
            // They may have been edited in the very frame in which they were deselected.
            m_touched.insert(m_touched.end(), m_selection.begin(), m_selection.end());
            m_selection = std::move(texts);
        }
    }

    bool step(bool (*take)(scn_level *)) {
        store_edits();
        scn_level_end_drag(level());
        m_dragging = false;
        return is_open() && !m_played && take(level());
    }

    struct Edit {
        std::string id;
        std::string yaml; // "" for an entity that is gone
    };

    // An entity as it was when it was last loaded or stored.
    struct Known {
        std::string yaml;    // what the engine wrote
        std::size_t version; // of the level's entity that this stands for
    };

    static std::size_t version_of_yaml(const char *yaml) {
        return yaml ? std::hash<std::string_view>()(yaml) : 0;
    }

    std::size_t version_of(const std::string &id) const {
        return version_of_yaml(scn_level_get_yaml(level(), id.c_str(), ""));
    }

    // Whether the level's entity has changed other than by the engine's own edits, as by undo.
    bool is_behind(const std::string &id) const {
        const auto known = m_known.find(id);
        return version_of(id) != (known == m_known.end() ? 0 : known->second.version);
    }

    void remember(const Edit &edit) {
        if (edit.yaml.empty()) {
            m_known.erase(edit.id);
        } else {
            m_known[edit.id] = {edit.yaml, version_of(edit.id)};
        }
        m_stored.push_back(edit.id);
    }

    static std::string list_of(const std::vector<Edit> &edits) {
        std::string list;
        for (const Edit &edit : edits) {
            list += "\n- ";
            for (const char letter : edit.yaml) {
                list += letter;
                list += letter == '\n' ? "  " : "";
            }
        }
        return list;
    }

    // New entities are created together, since they may refer to each other, or failing that one by
    // one. Those that are refused stay in the engine, and are tried again when any new one changes.
    void create(const std::vector<Edit> &created) {
        const auto before = std::exchange(m_refused, {});
        const auto was_refused = [&](const Edit &edit) {
            const auto refused = before.find(edit.id);
            return refused != before.end() && refused->second == edit.yaml;
        };
        const bool worth_trying = !std::all_of(created.begin(), created.end(), was_refused);
        const bool together =
            worth_trying && scn_level_create_from_yaml(level(), list_of(created).c_str());
        for (const Edit &edit : created) {
            if (together ||
                (worth_trying && scn_level_create_from_yaml(level(), edit.yaml.c_str()))) {
                remember(edit);
                continue;
            }
            if (!was_refused(edit)) {
                m_team.notice("the new entity " + edit.id + " is not sent: " + scn_last_error());
            }
            m_refused[edit.id] = edit.yaml;
        }
    }

    // What the level refuses, the engine gives up too.
    void change(const Edit &edit) {
        const char *id = edit.id.c_str();
        const bool behind = is_behind(edit.id);
        const bool done = edit.yaml.empty()
                              ? !scn_level_has(level(), id, "") || scn_level_delete(level(), id)
                              : scn_level_store_yaml(level(), id, m_known[edit.id].yaml.c_str(),
                                                     edit.yaml.c_str());
        if (!succeeds(done) || behind) {
            m_stale.push_back(edit.id);
        }
        remember(edit);
    }

    void store_edits() {
        if (!is_open() || m_played) {
            return;
        }
        std::vector<std::string> ids = m_touched;
        ids.insert(ids.end(), m_selection.begin(), m_selection.end());
        for (const auto &refused : m_refused) {
            ids.push_back(refused.first);
        }
        std::unordered_set<std::string> seen;
        std::vector<Edit> created;
        std::vector<Edit> changed;
        for (const std::string &text : ids) {
            Id id{};
            if (!seen.insert(text).second || !parse(text, id)) {
                continue;
            }
            const auto known = m_known.find(text);
            std::string yaml = m_engine.to_yaml(id);
            if (known == m_known.end() ? !yaml.empty() : yaml != known->second.yaml) {
                (known == m_known.end() ? created : changed).push_back({text, std::move(yaml)});
            }
        }
        m_touched.clear(); // only now, since the engine may have thrown
        // Deletions come last, since they take along whatever is still below them.
        std::stable_partition(changed.begin(), changed.end(),
                              [](const Edit &edit) { return !edit.yaml.empty(); });
        scn_level_begin(level(), nullptr);
        create(created);
        for (const Edit &edit : changed) {
            change(edit);
        }
        scn_level_commit(level());
    }

    // Makes the engine's entity what the level has, or destroys it if the level has none.
    void load(const std::string &text) {
        Id id{};
        if (!parse(text, id)) {
            return;
        }
        m_loading = true;
        const std::unique_ptr<bool, void (*)(bool *)> reset(&m_loading,
                                                            [](bool *on) { *on = false; });
        m_engine.destroy(id);
        m_known.erase(text);
        if (const char *yaml = scn_level_get_yaml(level(), text.c_str(), "")) {
            try {
                m_engine.from_yaml(yaml);
            } catch (const std::exception &error) {
                m_team.notice("entity " + text + " cannot be loaded: " + error.what());
            } catch (...) {
                m_team.notice("entity " + text + " cannot be loaded");
            }
            m_known[text] = {m_engine.to_yaml(id), version_of_yaml(yaml)};
        }
    }

    // The editor has changed an entity without touching it. It is too late to merge that.
    void report_unseen_edit(const std::string &text) {
        const auto known = m_known.find(text);
        Id id{};
        if (m_played || known == m_known.end() || !parse(text, id)) {
            return;
        }
        const std::string yaml = m_engine.to_yaml(id);
        if (yaml != known->second.yaml) {
            m_team.notice("entity " + text +
                          " was changed here without touch(), and a colleague's change has "
                          "replaced it. It was:\n" +
                          yaml);
        }
    }

    void load_stale() {
        std::unordered_set<std::string> loaded;
        for (const std::string &id : std::exchange(m_stale, {})) {
            if (loaded.insert(id).second) {
                load(id);
            }
        }
    }

    const scn_event *load_changes() {
        const scn_event *events = scn_level_update(level());
        m_team.user = scn_level_get_status(level())->user;
        for (const scn_event *event = events; event; event = event->next) {
            const bool of_entity = event->kind == SCN_EVENT_CREATED ||
                                   event->kind == SCN_EVENT_CHANGED ||
                                   event->kind == SCN_EVENT_DELETED;
            if (!of_entity) {
                m_team.hear(*event);
            } else if (is_behind(event->entity)) {
                report_unseen_edit(event->entity);
                m_stale.emplace_back(event->entity);
            }
        }
        // An edit that was taken back in its own frame has no event.
        for (std::string &id : std::exchange(m_stored, {})) {
            if (is_behind(id)) {
                m_stale.push_back(std::move(id));
            }
        }
        if (!m_played) {
            load_stale();
        }
        return events;
    }

    Engine<Id> m_engine;
    Level m_level{nullptr, scn_level_close};
    Level m_played{nullptr, scn_level_close}; // as it was when play began
    Team m_team;
    std::unordered_map<std::string, Known> m_known;
    std::map<std::string, std::string> m_refused; // new entities that only the engine has
    std::vector<std::string> m_stored;            // since the last update
    std::vector<std::string> m_stale;             // to be loaded again
    std::vector<std::string> m_touched;
    std::vector<std::string> m_selection;
    bool m_dragging = false;
    bool m_loading = false;
};

} // namespace scenesync

#endif
