#include "common/check/fix.h"

#include "common/base/limits.h"
#include "common/check/survey.h"
#include "common/merge/apply.h"
#include "common/scene/children.h"
#include "common/scene/links.h"
#include "common/schema/validate.h"

typedef struct fixer {
    scn_scene *scene;
    const scn_schema *schema; // whose defaults fill the gaps
    const scn_survey *lines;  // of the scene before its text was mended
    scn_report *mended;
    scn_error *error;
    bool failed;
    scn_arena arena; // lasts one entity
    scn_arena nodes; // lasts one repair
} fixer;

static scn_field field_at(fixer *f, scn_str id, scn_path path) {
    scn_arena_reset(&f->nodes);
    const scn_node *root = scn_entity_parse(scn_scene_find(f->scene, id), &f->nodes);
    return scn_field_find(scn_field_root(f->schema, id, root), path);
}

// Sets a field, making the maps on the way to it. False where there is no place for it.
static bool set(fixer *f, scn_str id, scn_path path, scn_node value) {
    scn_field field = field_at(f, id, path);
    while (!field.node && path.count > 1 &&
           (!field.container || scn_node_is_null(field.container))) {
        value.key = path.keys[--path.count];
        value = scn_node_collection(SCN_MAP, scn_arena_copy(&f->arena, &value, sizeof value), 1);
        field = field_at(f, id, path);
    }
    scn_splice splice;
    if (f->failed || path.count == 0 || !scn_field_splice(field, &value, &f->arena, &splice)) {
        return false;
    }
    scn_change change = {.kind = SCN_SET, .entity = id, .path = path, .to = &value};
    scn_diff diff = {.changes = {&change, 1, 1}};
    f->failed = !scn_replay(f->scene, &diff, NULL, f->error);
    return !f->failed;
}

static scn_path path_of(fixer *f, scn_str id, scn_relation relation, scn_path usual) {
    const scn_node *root = scn_entity_parse(scn_scene_find(f->scene, id), &f->arena);
    scn_relations relations = scn_relations_of(scn_scene_schema(f->scene), root, &f->arena);
    return relations.nodes[relation] ? scn_path_copy(&f->arena, relations.paths[relation]) : usual;
}

static scn_fault repair(fixer *f, scn_fault_kind kind, size_t line, scn_path path) {
    return (scn_fault){.kind = kind, .line = line, .path = scn_path_text(&f->arena, path)};
}

static void add_missing_fields(fixer *f, const scn_surveyed *member) {
    scn_str id = scn_entity_id(member->entity);
    scn_violations found = {0};
    const scn_node *root = scn_entity_parse(member->entity, &f->arena);
    scn_validate(f->schema, id, root, &f->arena, &found);
    scn_line_finder lines = {.survey = f->lines, .member = member};
    // Each repair rereads the entity. What is past the limit is left for another run.
    size_t most = SCN_MAX_ENTITY_WORK / scn_entity_text(member->entity).len;
    for (size_t i = 0; i < found.count && i < most; i++) {
        scn_path path;
        if (!scn_path_parse(&f->arena, found.items[i].path, &path, NULL)) {
            continue;
        }
        scn_field field = scn_field_find(scn_field_root(f->schema, id, root), path);
        if (field.node || !field.container || !field.type ||
            (field.container->kind != SCN_MAP && !scn_node_is_null(field.container))) {
            continue;
        }
        const scn_node *value = scn_type_default(field.type, &f->arena);
        if (!set(f, id, path, *value)) {
            continue;
        }
        scn_buf text = {0};
        scn_write_inline(&text, value);
        size_t line = scn_find_line(&lines, found.items[i].offset);
        scn_report_add(f->mended, f->scene, member->entity, repair(f, SCN_FAULT_SCHEMA, line, path),
                       "%.*s was missing; added it as %s", SCN_FMT(found.items[i].path), text.ptr);
        scn_buf_free(&text);
    }
    free(found.items);
}

static void move_to_root(fixer *f, const scn_surveyed *member) {
    const scn_statement *parent = &member->stated->parent;
    scn_str id = scn_entity_id(member->entity);
    scn_path path = path_of(f, id, SCN_RELATION_PARENT, f->lines->spelling.parent);
    scn_link link = {.kind = SCN_LINK_PARENT, .target = parent->text};
    scn_node none = scn_id_node(scn_str_copy(&f->arena, scn_link_none(f->scene, &link)));
    if (!set(f, id, path, none)) {
        return;
    }
    scn_fault_kind kind = member->closes_cycle ? SCN_FAULT_CYCLE : SCN_FAULT_DANGLING_PARENT;
    scn_report_add(f->mended, f->scene, member->entity, repair(f, kind, parent->line, path),
                   "its parent %.*s %s; moved it to the root", SCN_FMT(parent->text),
                   member->closes_cycle ? "made a cycle" : "is not in the scene");
}

static void mend_count(fixer *f, const scn_surveyed *member, const scn_surveyed *was,
                       size_t count) {
    scn_str id = scn_entity_id(member->entity);
    if (scn_surveyed_counts(member, count)) {
        return;
    }
    scn_path path = path_of(f, id, SCN_RELATION_COUNT, f->lines->spelling.count);
    if (set(f, id, path, scn_node_plain(scn_str_format(&f->arena, "%zu", count)))) {
        scn_report_add(f->mended, f->scene, member->entity,
                       repair(f, SCN_FAULT_CHILDREN, was->stated->count.line, path),
                       "its count of children was wrong; set it to %zu", count);
    }
}

static void mend_list(fixer *f, const scn_surveyed *member, const scn_surveyed *was,
                      const scn_strs *children) {
    const scn_hierarchy *spelling = &f->lines->spelling;
    scn_str id = scn_entity_id(member->entity);
    if (!spelling->form || scn_surveyed_lists(member, children)) {
        return;
    }
    scn_path path = path_of(f, id, SCN_RELATION_CHILDREN, spelling->children);
    size_t line = was->stated->list.present ? was->stated->list.line : was->line;
    if (set(f, id, path, scn_children_node(spelling, children, &f->arena))) {
        scn_report_add(
            f->mended, f->scene, member->entity, repair(f, SCN_FAULT_CHILDREN, line, path),
            "its list of children disagreed with their parents; it now lists %zu", children->count);
    }
}

static void link_to(fixer *f, scn_str id, scn_path path, const scn_strs *chain, size_t at) {
    const scn_hierarchy *declared = &scn_scene_schema(f->scene)->hierarchy;
    scn_str none = declared->no_sibling;
    if (path.count) {
        set(f, id, path, scn_id_node(at < chain->count ? chain->items[at] : none));
    }
}

static void mend_chain(fixer *f, const scn_surveyed *was, scn_strs *chain) {
    const scn_hierarchy *spelling = &f->lines->spelling;
    scn_str id = scn_entity_id(was->entity);
    if (scn_children_chained(f->scene, id, &f->arena, chain)) {
        return;
    }
    if (was != &f->lines->settings) {
        link_to(f, id, spelling->children, chain, 0);
    }
    for (size_t i = 0; i < chain->count; i++) {
        link_to(f, chain->items[i], spelling->next, chain, i + 1);
        link_to(f, chain->items[i], spelling->previous, chain, i - 1);
    }
    scn_report_add(f->mended, f->scene, was->entity,
                   repair(f, SCN_FAULT_CHILDREN, was->line, spelling->children),
                   "sibling links disagreed with the parents; linked %zu in order", chain->count);
}

// The parents are right by now, and the rest follows from them.
static void mend_children(fixer *f) {
    scn_scene *parented = scn_scene_copy(f->scene);
    scn_survey survey;
    scn_survey_scene(&survey, parented, NULL, NULL);
    bool chained = f->lines->spelling.form == SCN_CHILDREN_LINKED;
    scn_strs children = {0};
    if (chained) {
        mend_chain(f, &f->lines->settings, &children);
    }
    for (size_t i = 0; i < survey.count; i++) {
        const scn_surveyed *was = &f->lines->members[i];
        scn_arena_reset(&f->arena);
        children.count = 0;
        if (chained) {
            mend_chain(f, was, &children);
        } else {
            scn_survey_children(&survey, &survey.members[i], &children);
            mend_list(f, &survey.members[i], was, &children);
        }
        mend_count(f, &survey.members[i], was, children.count);
    }
    free(children.items);
    scn_survey_free(&survey);
    scn_scene_free(parented);
}

scn_scene *scn_fix(const scn_scene *scene, const char *file, scn_report *mended, scn_error *error) {
    scn_scene *own = scn_scene_copy(scene);
    scn_scene_assume_hierarchy(own);
    scn_scene *distinct = scn_fix_ids(own, mended, error);
    scn_scene_free(own);
    if (!distinct) {
        return NULL;
    }
    scn_schema *near_hazel = scn_near_hazel(distinct, file);
    scn_survey survey;
    scn_survey_scene(&survey, distinct, NULL, NULL);
    fixer f = {.scene = scn_scene_copy(distinct),
               .schema = near_hazel ? near_hazel : scn_scene_schema(distinct),
               .lines = &survey,
               .mended = mended,
               .error = error};
    for (size_t i = 0; i <= survey.count; i++) {
        const scn_surveyed *member = i ? &survey.members[i - 1] : &survey.settings;
        scn_arena_reset(&f.arena);
        add_missing_fields(&f, member);
        if (scn_surveyed_is_orphan(member) || member->closes_cycle) {
            move_to_root(&f, member);
        }
    }
    mend_children(&f);
    scn_report_sort(mended);
    scn_arena_free(&f.arena);
    scn_arena_free(&f.nodes);
    scn_survey_free(&survey);
    scn_schema_release(near_hazel);
    scn_scene_free(distinct);
    if (!f.failed) {
        return f.scene;
    }
    scn_scene_free(f.scene);
    return NULL;
}
