// libscenesync: edit one level together, from inside an engine's editor. The manual is docs/sdk.md.
// An editor in C++ whose engine can write one entity as YAML needs only <scenesync/editor.hpp>.
//
//     scn_level *level = scn_level_open(&(scn_level_desc){
//         .invite = getenv("SCENESYNC_URL"), .name = "harbour"});
//     // every frame:
//     for (const scn_event *event = scn_level_update(level); event; event = event->next)
//         ... // reload event->entity
//     // when the user moves something:
//     scn_level_set_floats(level, id, "TransformComponent.Translation", position, 3);
//
// Errors.    A call that fails returns false, 0 or NULL, and changes nothing; see scn_last_error.
// Lifetimes. Arguments are copied unless said otherwise. Every pointer that a level gives out, in
//            events too, lasts until that level's next scn_level_update or scn_level_close.
// Threads.   Use a level from one thread at a time. Separate levels are independent.
// Structs.   Zero is the default for every field. Those that the library fills in may grow.
// Memory.    When it runs out, the library calls abort(): no call fails for want of it. The store
//            survives that as it does a crash, with every edit that is not counted in `unstored`.
// The library never prints, exits or changes signal handling, and ignores the locale.
#ifndef SCENESYNC_SCENESYNC_H
#define SCENESYNC_SCENESYNC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(SCN_BUILDING_LIBRARY) && defined(_WIN32)
#define SCN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SCN_API __attribute__((visibility("default")))
#else
#define SCN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The library's version, such as "0.1.0".
SCN_API const char *scn_version(void);
// Why this thread's latest failed call failed: the cause and the remedy, for a person; and a word
// for a program, such as "not_found", "schema" or "denied". Both last until its next failure.
SCN_API const char *scn_last_error(void);
SCN_API const char *scn_last_code(void);

// Opening and closing

// A scene that is open for editing, with a server or without.
typedef struct scn_level scn_level;

typedef struct scn_level_desc {
    const char *file;   // the scene to start from; NULL is an empty one
    const char *schema; // "hazel", "generic" or a schema's file; NULL picks one for `file`
    // With an invite the scene is the server's, and the two above only say what `publish` sends.
    const char *invite;
    const char *name;  // of the scene on the server
    const char *store; // the file that keeps it and unsent edits; NULL is in the user's settings
    bool publish;      // make the scene if the server has none of that name
    // In place of `invite` and `name`: the path of a scene's file in a project, whose
    // scenesync.yaml names the server. The login is the one that `scenesync join` saved, or
    // SCENESYNC_URL. The file itself is neither read nor written, and `scenesync watch` may keep it
    // up to date meanwhile.
    // The level is on the branch that the folder follows when it is opened, and stays there. With
    // `name`, "game:night/Main.hazel" is a scene on the branch night.
    const char *project_file;
    void *reserved[7];
} scn_level_desc;

// Reads `file`, but does not wait for a server: see SCN_EVENT_READY and scn_level_wait.
SCN_API scn_level *scn_level_open(const scn_level_desc *desc);
// Waits until every edit is in the store, from which the next open sends what is still unsent. The
// level is gone either way; false means that some could not be stored. An open transaction is
// cancelled. It never waits for the network, or for a name lookup. NULL is allowed.
SCN_API bool scn_level_close(scn_level *level);
// Writes the scene as it is shown, by temporary file and rename. Untouched text keeps its bytes.
SCN_API bool scn_level_save(scn_level *level, const char *file);
// For tools: blocks until the level is up to date and the server has answered every edit and
// request. Events wait for the next update.
SCN_API bool scn_level_wait(scn_level *level, int milliseconds);

typedef struct scn_level_status {
    bool ready;          // there is a scene to read and edit
    bool online;         // connected, and caught up
    const char *problem; // why edits are not getting through, or NULL
    const char *user;    // who the invite signs in; "" until the first connection
    int64_t revision;
    size_t entities;
    size_t unstored; // edits that are still on their way to the local disk
    size_t unsent;   // edits on the disk that the server has not confirmed
    bool can_undo;
    bool can_redo;
} scn_level_status;

SCN_API const scn_level_status *scn_level_get_status(scn_level *level);

// The frame

// Ignore kinds that you do not know. Each comment names the fields that are set.
typedef enum scn_event_kind {
    SCN_EVENT_READY = 1,  // every entity that was there at the start has had its CREATED
    SCN_EVENT_CREATED,    // entity
    SCN_EVENT_CHANGED,    // entity ("scene" is the keys outside the entity list), components
    SCN_EVENT_DELETED,    // entity
    SCN_EVENT_CONFLICT,   // id, entity, path, user, text (why), base, current, incoming, time
    SCN_EVENT_RESOLVED,   // id
    SCN_EVENT_PRESENCE,   // id (of the connection), user, selection
    SCN_EVENT_LEFT,       // id, user
    SCN_EVENT_LOCKED,     // entity, user, time (when it expires)
    SCN_EVENT_UNLOCKED,   // entity
    SCN_EVENT_CONNECTION, // the status's `online` or `problem` changed; code and text if a problem
    SCN_EVENT_HISTORY,    // id (of the request), revision, user, time, text
    SCN_EVENT_REPLY,      // id, text (JSON), body; or id, code and text (why it failed)
    SCN_EVENT_NOTICE,     // text to show the user, and code if something was not done
} scn_event_kind;

// Strings that are not set are "", never NULL.
typedef struct scn_event {
    const struct scn_event *next;
    scn_event_kind kind;
    int64_t id;
    const char *entity;
    const char *user;
    const char *text;
    const char *code; // as scn_last_code spells it
    const char *path;
    const char *base; // these three are YAML
    const char *current;
    const char *incoming;
    const char *body;
    const char *const *selection;
    size_t selection_count;
    int64_t revision;
    int64_t time; // milliseconds since 1970
    bool own; // an entity's event that comes only of calls on this level, undo and redo included
    // The components that were added, changed or removed, and likewise the entity's other keys.
    const char *const *components;
    size_t component_count;
} scn_event;

// Call it once a frame. It takes in what colleagues did, and returns the first of a list of events,
// or NULL. It never waits for the network or the disk, and spreads large arrivals over frames. Each
// entity that differs from the last frame has one event, whoever changed it.
SCN_API const scn_event *scn_level_update(scn_level *level);

// Entities. An id is text, and "scene" stands for the keys outside the entity list.

// Walks the ids: start with *cursor 0, and stop at NULL. Do not create or delete meanwhile.
SCN_API const char *scn_level_next(scn_level *level, size_t *cursor);
// The id of the entity with this id, or of the only one with this name.
SCN_API const char *scn_level_find(scn_level *level, const char *id_or_name);
SCN_API const char *scn_level_name(scn_level *level, const char *id);
SCN_API const char *scn_level_parent(scn_level *level, const char *id); // "" for a root

typedef struct scn_entity_desc {
    const char *id; // NULL is a fresh one
    const char *name;
    const char *parent;
    const char *copy; // an entity to duplicate, with its descendants
    void *reserved[4];
} scn_entity_desc;

// Returns the id. `desc` may be NULL.
SCN_API const char *scn_level_create(scn_level *level, const scn_entity_desc *desc);
// Also deletes its descendants, and clears references to them.
SCN_API bool scn_level_delete(scn_level *level, const char *id);
// NULL or "" makes it a root. Lists of children follow by themselves.
SCN_API bool scn_level_set_parent(scn_level *level, const char *id, const char *parent);

// Entities as YAML, from the engine's own serializer: a map, as in the scene's list of entities.
// The editor's habits are taken out of it, as they are out of a saved file: rounding, assumed
// defaults, script fields that its code lacks, and the folder before an asset's path. To load an
// entity, give the engine scn_level_get_yaml(level, id, "").

// Returns the id, which is the one in the YAML. A list of entities that refer to each other is
// created together, and gives the first one's id.
SCN_API const char *scn_level_create_from_yaml(scn_level *level, const char *yaml);
// Changes the fields in which `after` differs from `before`, and no others. `before` is what the
// serializer gave when the entity was last loaded or stored, so load each update's events first.
SCN_API bool scn_level_store_yaml(scn_level *level, const char *id, const char *before,
                                  const char *after);

// Fields. A path is dotted, as "TransformComponent.Scale". For these two it may also be the name of
// a registered component or script class.

SCN_API bool scn_level_has(scn_level *level, const char *id, const char *path);
SCN_API bool scn_level_remove(scn_level *level, const char *id, const char *path);
// The keys below `path`, for an inspector; NULL after the last. The path "" is the entity.
SCN_API const char *scn_level_key(scn_level *level, const char *id, const char *path, size_t index);

// A value of another type, or out of range, is a failure. A `count` of 1 is a plain float.
SCN_API bool scn_level_get_bool(scn_level *level, const char *id, const char *path, bool *value);
SCN_API bool scn_level_get_int(scn_level *level, const char *id, const char *path, int64_t *value);
SCN_API bool scn_level_get_uint(scn_level *level, const char *id, const char *path,
                                uint64_t *value);
SCN_API bool scn_level_get_double(scn_level *level, const char *id, const char *path,
                                  double *value);
SCN_API bool scn_level_get_floats(scn_level *level, const char *id, const char *path, float *values,
                                  size_t count);
SCN_API const char *scn_level_get_text(scn_level *level, const char *id, const char *path);
SCN_API const char *scn_level_get_yaml(scn_level *level, const char *id, const char *path);

// An edit shows at once. A missing component is added with the schema's defaults, and an edit that
// would break the schema is refused.
SCN_API bool scn_level_set_bool(scn_level *level, const char *id, const char *path, bool value);
SCN_API bool scn_level_set_int(scn_level *level, const char *id, const char *path, int64_t value);
SCN_API bool scn_level_set_uint(scn_level *level, const char *id, const char *path, uint64_t value);
SCN_API bool scn_level_set_double(scn_level *level, const char *id, const char *path, double value);
SCN_API bool scn_level_set_floats(scn_level *level, const char *id, const char *path,
                                  const float *values, size_t count);
SCN_API bool scn_level_set_text(scn_level *level, const char *id, const char *path,
                                const char *text);
SCN_API bool scn_level_set_yaml(scn_level *level, const char *id, const char *path,
                                const char *yaml);

// Transactions, drags and undo

// The edits up to the commit are one revision and one undo step. `message` is for the history, and
// may be NULL. Transactions nest. Colleagues' edits wait while one is open, so keep it short.
SCN_API void scn_level_begin(scn_level *level, const char *message);
SCN_API bool scn_level_commit(scn_level *level);
// Ends the innermost transaction, and takes its edits back.
SCN_API bool scn_level_cancel(scn_level *level);

// Colleagues see the edits between these as they happen, and they are one undo step. Those that set
// fields travel as previews, and are stored about every second and at the end.
SCN_API void scn_level_begin_drag(scn_level *level);
SCN_API void scn_level_end_drag(scn_level *level);

// These take back your own step and leave what a colleague has changed since, which a NOTICE tells
// of. When that leaves nothing to do, they fail with "conflict" and the step is dropped.
SCN_API bool scn_level_undo(scn_level *level);
SCN_API bool scn_level_redo(scn_level *level);

// Play mode

// A cheap copy with the same ids and no server, for the game to change at will. `level` goes on
// following colleagues. To stop, close the copy.
SCN_API scn_level *scn_level_play(scn_level *level);
// Makes what the game did to one entity an edit of `level`.
SCN_API bool scn_level_keep(scn_level *level, scn_level *played, const char *id);

// Colleagues

// Shows them what you have selected, until you say otherwise.
SCN_API void scn_level_select(scn_level *level, const char *const *ids, size_t count);

// Each of these asks the server, after the edits made so far, and returns the id of the one
// SCN_EVENT_REPLY that will answer it. While there is no connection the answer is "unreachable".
SCN_API int64_t scn_level_lock(scn_level *level, const char *id, int seconds); // 0 is an hour
SCN_API int64_t scn_level_unlock(scn_level *level, const char *id);
// `take` applies the waiting change; otherwise the scene stays as it is.
SCN_API int64_t scn_level_resolve(scn_level *level, int64_t conflict, bool take);
// Brings HISTORY events, newest first: of one entity unless `id` is NULL, and of revisions below
// `before` unless that is 0. A `limit` of 0 is 50.
SCN_API int64_t scn_level_history(scn_level *level, const char *id, int64_t before, int limit);
// Any other request of docs/protocol.md about this scene, such as "blame", "checkpoint" or
// "restore". `fields` is a JSON object, or NULL.
SCN_API int64_t scn_level_ask(scn_level *level, const char *type, const char *fields);

// Components and scripts: the engine's own structs, described once and then read and written whole.

// How a C value is held. Its size tells the rest.
typedef enum scn_as {
    SCN_AS_BOOL = 1,
    SCN_AS_INT,    // signed, of 1, 2, 4 or 8 bytes
    SCN_AS_UINT,   // unsigned
    SCN_AS_FLOAT,  // a float or a double
    SCN_AS_VECTOR, // several floats
    SCN_AS_COLOR,  // 3 or 4 floats
    SCN_AS_TEXT,   // an array of char
    SCN_AS_ENUM,   // an integer from 0, written as its name
    SCN_AS_ENTITY, // a reference: a uint64_t, or an array of char of any other size
    SCN_AS_YAML,   // an array of char that holds any value
} scn_as;

typedef struct scn_member {
    const char *name; // its key, or a dotted path within the component
    scn_as as;
    size_t offset;
    size_t size;
    const char *const *names; // of an enum's values, ending with NULL
    bool optional;            // a scene may lack it, and does until it leaves its default
    void *reserved[2];
} scn_member;

// Rows for a table of members, which ends with SCN_MEMBERS_END.
// clang-format off
#define SCN_MEMBER_ROW(type, member, name, as, names, optional) \
    {name, as, offsetof(type, member), sizeof(((type *)0)->member), names, optional, {0, 0}}
#define SCN_MEMBER(type, member, name, as) SCN_MEMBER_ROW(type, member, name, as, 0, false)
#define SCN_OPTIONAL(type, member, name, as) SCN_MEMBER_ROW(type, member, name, as, 0, true)
#define SCN_ENUM(type, member, name, names) \
    SCN_MEMBER_ROW(type, member, name, SCN_AS_ENUM, names, false)
#define SCN_MEMBERS_END {0, SCN_AS_BOOL, 0, 0, 0, false, {0, 0}}
// clang-format on

// One component's fields, lent to a callback for the length of its call.
typedef struct scn_record scn_record;

// False, with `value` as it was, when the field is absent. One that does not fit `as` also fails
// the whole read. SCN_AS_ENUM needs a table; use text here.
SCN_API bool scn_record_get(scn_record *record, const char *name, scn_as as, void *value,
                            size_t size);
// A field of any length, as SCN_AS_TEXT or SCN_AS_YAML; NULL when it is absent.
SCN_API const char *scn_record_get_text(scn_record *record, const char *name, scn_as as);
// Text ends at its terminator or after `size` bytes.
SCN_API void scn_record_put(scn_record *record, const char *name, scn_as as, const void *value,
                            size_t size);
// Takes a field out of the scene. One that is merely not put stays as it is.
SCN_API void scn_record_remove(scn_record *record, const char *name);
// The id of the entity that is being read or written; "" for the component's `defaults`.
SCN_API const char *scn_record_entity(const scn_record *record);

// Give it `members`, the callbacks, or both. It is borrowed for as long as it is registered.
typedef struct scn_component {
    const char *name; // its key in an entity, or a script's class name
    bool script;
    const scn_member *members;
    void (*serialise)(const void *object, scn_record *to);
    void (*deserialise)(void *object, scn_record *from);
    const void *defaults; // an object whose values are the defaults, or NULL
    void *user;           // yours, such as what adds one to an entity in your engine
    void *reserved[6];
} scn_component;

// The registry belongs to the process. A mistake in a description, or a name that is registered
// twice, is reported by the calls that use it.
SCN_API void scn_register(scn_component *component);
SCN_API void scn_unregister(scn_component *component);
// Walks the registry: start with NULL, and stop at NULL.
SCN_API const scn_component *scn_registered(const scn_component *previous);
// Writes a schema for `scenesync schema set` and `publish`: `base` ("hazel", "generic" or a file;
// NULL is "generic") with all that is registered in place of its own descriptions of those.
SCN_API bool scn_save_schema(const char *file, const char *base);

// Fills `object` from the entity's component or script of that name. A field that the scene lacks
// gets its default, if there are `defaults`. After a failure `object` may be partly filled.
SCN_API bool scn_level_read(scn_level *level, const char *id, const char *name, void *object);
// Changes the fields that differ by more than rounding. Adds the component, or gives the entity
// that script, if need be.
SCN_API bool scn_level_write(scn_level *level, const char *id, const char *name,
                             const void *object);
// The class name of the entity's script, registered or not.
SCN_API const char *scn_level_script(scn_level *level, const char *id);

#ifdef __cplusplus
}
#endif

// Beside a scn_component at file scope, registers it while its program or plug-in is loaded.
// clang-format off
#if defined(__cplusplus)
#define SCN_REGISTER(component) \
    static struct scn_registrar_##component { \
        scn_registrar_##component() noexcept { scn_register(&(component)); } \
        ~scn_registrar_##component() { scn_unregister(&(component)); } \
    } scn_registration_##component
#elif defined(_MSC_VER)
#include <stdlib.h>
#pragma section(".CRT$XCU", read)
#define SCN_REGISTER(component) \
    static void scn_unload_##component(void) { scn_unregister(&(component)); } \
    static void scn_load_##component(void) { \
        scn_register(&(component)); \
        atexit(scn_unload_##component); \
    } \
    __pragma(comment(linker, "/include:scn_registration_" #component)) \
    __declspec(allocate(".CRT$XCU")) void (*scn_registration_##component)(void) = \
        scn_load_##component
#else
#define SCN_REGISTER(component) \
    __attribute__((constructor)) static void scn_load_##component(void) { \
        scn_register(&(component)); \
    } \
    __attribute__((destructor)) static void scn_unload_##component(void) { \
        scn_unregister(&(component)); \
    } \
    struct scn_registration_##component
#endif
// clang-format on

#endif
