#include "tests/simulation/designer.h"

#include "common/merge/edit.h"
#include "tests/simulation/chance.h"

#include <stdio.h>

static const char schema_text[] =
    "Schema: simulated\nName: Tag.Name\nNewEntity: [Tag, Place]\n"
    "Hierarchy: {Parent: Parent, Children: Children, Form: handles}\n"
    "Components:\n  Tag: {Name: string}\n  Place: {At: vec2, Turn: int}\n"
    "  Joint: {Target: entity, Slack: int}\n";

scn_scene *designer_level(void) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: Simulated\nEntities:\n");
    for (int i = 1; i <= 4; i++)
        scn_buf_format(&text,
                       "  - Entity: %d\n    Parent: 0\n    Children:\n      []\n    Tag:\n"
                       "      Name: Prop %d\n    Place:\n      At: [0, 0]\n      Turn: 0\n",
                       100 + i, i);
    scn_schema *schema = scn_schema_read(scn_str_of(schema_text), NULL, NULL);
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
    for (size_t skip = count ? below(count) + 1 : 0; skip; skip--)
        entity = scn_scene_next(scene, &cursor);
    return entity ? scn_str_copy(arena, scn_entity_id(entity)) : (scn_str){0};
}

static void set(scn_diff *diff, scn_scene *view, scn_str id, const char *dotted, scn_str value) {
    scn_path path;
    scn_error error;
    scn_node node = scn_node_plain(value);
    if (!scn_path_parse(&diff->arena, scn_str_of(dotted), &path, &error) ||
        !scn_edit_set(diff, view, id, path, &node, &error))
        broken("cannot set %s: %s", dotted, error.message);
}

static void create(scn_diff *diff, scn_scene *view, scn_str id, scn_str other) {
    scn_create_request request = {.id = id};
    if (one_in(2))
        request.parent = other;
    else if (one_in(2) && scn_scene_count(view) < 12)
        request.copy = other;
    scn_error error;
    if (!scn_edit_create(diff, view, &request, &id, &error))
        broken("cannot create: %s", error.message);
}

// Changes of structure may be made twice to no effect, so each comes with a change that cannot.
void designer_edit(scn_diff *diff, scn_scene *view, size_t index, work *made) {
    static const char *const fields[] = {"Place.Turn", "Place.At.0", "Joint.Slack", "Tag.Name"};
    (void)snprintf(made->mark, sizeof made->mark, "7%03zu7", index);
    scn_str mark = scn_str_of(made->mark);
    scn_str id = designer_pick(view, &diff->arena);
    scn_str other = designer_pick(view, &diff->arena);
    scn_str joint = SCN_STR("Joint");
    size_t choice = scn_scene_count(view) < 3 ? 0 : below(9);
    if (choice < 2) {
        create(diff, view, mark, other);
        return;
    }
    if (choice == 2) {
        scn_edit_delete(diff, view, id, NULL);
    } else if (choice == 3) {
        set(diff, view, id, "Parent", one_in(4) ? SCN_STR("0") : other);
    } else if (choice == 4) {
        set(diff, view, id, "Joint.Target", other);
    } else if (choice == 5) {
        scn_edit_unset(diff, view, id, (scn_path){&joint, 1}, NULL);
    } else {
        set(diff, view, id, fields[below(SCN_COUNT(fields))], mark);
        if (one_in(4))
            diff->changes.items[0].from = NULL;
        return;
    }
    set(diff, view, SCN_STR(SCN_SETTINGS_ID), scn_str_format(&diff->arena, "Note%zu", index).ptr,
        mark);
}
