#include "tests/simulation/designer.h"

#include "common/merge/edit.h"
#include "tests/simulation/chance.h"

#include <stdio.h>

static const char schema_text[] =
    "Schema: simulated\nName: Tag.Name\nNewEntity: [Tag, Place]\n"
    "Hierarchy: {Parent: Parent, Children: Children, Form: handles}\n"
    "Components:\n  Tag: {Name: string}\n  Place: {At: vec2, Turn: int}\n"
    "  Joint: {Target: entity, Slack: int}\n"
    "  Script:\n    Class: string\n    Fields:\n      Required: false\n      Key: Name\n"
    "      Items: {Fields: {Name: string, Type: string, Data: {TypedBy: Type}}}\n"
    "ScriptTypes: {Int: int, Entity: entity}\n";

static const char script_text[] = "    Script:\n      Class: Prop\n      Fields:\n"
                                  "        - Name: Speed\n          Type: Int\n          Data: 0\n";

static const char misleading_text[] =
    "    ChildCount: 7\n    SpawnParams:\n      ChildCount: 0\n      NextSibling: 0\n"
    "    DialogueNode:\n      Children: [greet]\n    BoneNode:\n      Parent: hips\n"
    "    Loot:\n      ID: 101\n      Name: Coin\n      Count: 2\n";

static bool is_declared(void) {
    return chance_seed() % 4 < 2;
}

scn_scene *designer_level(void) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: Simulated\nEntities:\n");
    for (int i = 1; i <= 4; i++) {
        scn_buf_format(&text,
                       "  - Entity: %d\n    Parent: 0\n    Children:\n      []\n    Tag:\n"
                       "      Name: Prop %d\n    Place:\n      At: [0, 0]\n      Turn: 0\n%s%s",
                       100 + i, i, is_declared() ? "" : misleading_text, i % 2 ? script_text : "");
    }
    scn_schema *schema =
        is_declared() ? scn_schema_read(scn_str_of(schema_text), NULL, NULL) : NULL;
    scn_read_options options = {.file = "level", .schema = schema};
    scn_scene *scene = scn_scene_read(scn_buf_str(&text), &options, NULL);
    scn_schema_release(schema);
    scn_buf_free(&text);
    return scene;
}

scn_str designer_pick(const scn_scene *scene, scn_arena *arena) {
    size_t cursor = 0;
    size_t count = scn_scene_count(scene);
    const scn_entity *entity = NULL;
    for (size_t skip = count ? below(count) + 1 : 0; skip; skip--) {
        entity = scn_scene_next(scene, &cursor);
    }
    return entity ? scn_str_copy(arena, scn_entity_id(entity)) : (scn_str){0};
}

static scn_path path_of(scn_diff *diff, const char *dotted) {
    scn_path path;
    if (!scn_path_parse(&diff->arena, scn_str_of(dotted), &path, NULL)) {
        broken("%s is no path", dotted);
    }
    return path;
}

static void set(scn_diff *diff, scn_scene *view, scn_str id, const char *dotted, scn_str yaml) {
    scn_error error;
    const scn_node *node = scn_yaml_parse(&diff->arena, yaml, dotted, &error);
    if (!node || !scn_edit_set(diff, view, id, path_of(diff, dotted), node, &error)) {
        broken("cannot set %s: %s", dotted, error.message);
    }
}

// Adds, edits or removes an item of a keyed list. As in Hazel, a list may go with its last item.
static void edit_script(scn_diff *diff, scn_scene *view, scn_str id, scn_str other, scn_str mark) {
    static const char *const names[] = {"Speed", "Lives", "Owner"};
    scn_arena *arena = &diff->arena;
    const char *name = names[below(SCN_COUNT(names))];
    bool refers = !strcmp(name, "Owner");
    scn_str value = refers ? other : mark;
    const char *item = scn_str_format(arena, "Script.Fields.%s", name).ptr;
    scn_path list = path_of(diff, "Script.Fields");
    if (!scn_edit_get(view, id, path_of(diff, item), arena, NULL)) {
        scn_str field = scn_str_format(arena, "{Name: %s, Type: %s, Data: %s}", name,
                                       refers ? "Entity" : "Int", value.ptr);
        // Only a schema knows that a list which is not there yet is one.
        if (is_declared() || scn_edit_get(view, id, list, arena, NULL)) {
            set(diff, view, id, item, field);
        } else {
            set(diff, view, id, "Script.Fields", scn_str_format(arena, "[%s]", field.ptr));
        }
    } else if (one_in(2)) {
        set(diff, view, id, scn_str_format(arena, "%s.Data", item).ptr, value);
    } else {
        bool whole = scn_edit_get(view, id, list, arena, NULL)->count == 1 && one_in(2);
        scn_edit_unset(diff, view, id, whole ? list : path_of(diff, item), NULL);
    }
}

static void edit_misleading_field(scn_diff *diff, scn_scene *view, scn_str id, scn_str mark) {
    static const char *const fields[] = {"ChildCount",
                                         "SpawnParams.ChildCount",
                                         "SpawnParams.NextSibling",
                                         "BoneNode.Parent",
                                         "DialogueNode.Children",
                                         "Loot.ID",
                                         "Loot.Name",
                                         "Loot.Count"};
    const char *field = fields[below(SCN_COUNT(fields))];
    bool is_list = strstr(field, ".Children");
    set(diff, view, id, field, is_list ? scn_str_format(&diff->arena, "[%s]", mark.ptr) : mark);
}

static void create(scn_diff *diff, scn_scene *view, scn_str id, scn_str other) {
    scn_create_request request = {.id = id};
    if (one_in(2)) {
        request.parent = other;
    } else if (one_in(2) && scn_scene_count(view) < 12) {
        request.copy = other;
    }
    scn_error error;
    if (!scn_edit_create(diff, view, &request, &id, &error)) {
        broken("cannot create: %s", error.message);
    }
}

// A change that may find nothing to do comes with a note, so that it still makes a revision.
void designer_edit(work *made, scn_scene *view, size_t index) {
    scn_diff *diff = &made->changes;
    static const char *const fields[] = {"Place.Turn", "Place.At.0", "Joint.Slack", "Tag.Name"};
    (void)snprintf(made->mark, sizeof made->mark, "7%03zu7", index);
    scn_str mark = scn_str_of(made->mark);
    scn_str id = designer_pick(view, &diff->arena);
    scn_str other = designer_pick(view, &diff->arena);
    size_t choice = scn_scene_count(view) < 3 ? 0 : below(12);
    if (choice < 2) {
        create(diff, view, mark, other);
        return;
    }
    if (choice == 2) {
        scn_edit_delete(diff, view, id, NULL);
    } else if (choice == 3) {
        set(diff, view, id, "Parent", one_in(4) ? SCN_STR("0") : other);
    } else if (!is_declared() && (choice == 4 || choice == 9)) {
        edit_misleading_field(diff, view, id, mark);
        return;
    } else if (choice == 4) {
        set(diff, view, id, "Joint.Target", other);
    } else if (choice == 5) {
        scn_edit_unset(diff, view, id, path_of(diff, one_in(3) ? "Script" : "Joint"), NULL);
    } else if (choice < 9) {
        edit_script(diff, view, id, other, mark);
    } else {
        // Two at once of a deleted entity make one conflict, which a later pair must not erase.
        for (size_t i = below(SCN_COUNT(fields)), end = i + 1 + below(2); i < end; i++) {
            set(diff, view, id, fields[i % SCN_COUNT(fields)], mark);
        }
        if (one_in(4)) {
            diff->changes.items[0].from = NULL;
        }
        return;
    }
    set(diff, view, SCN_STR(SCN_SETTINGS_ID), scn_str_format(&diff->arena, "Note%zu", index).ptr,
        mark);
}
