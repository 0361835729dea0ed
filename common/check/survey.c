#include "common/check/survey.h"

#include "common/base/number.h"
#include "common/scene/lines.h"

static const scn_statements no_statements;

size_t scn_find_line(scn_line_finder *finder, size_t offset) {
    scn_str text = scn_entity_text(finder->member->entity);
    for (; finder->offset < offset; finder->offset++) {
        finder->breaks += text.ptr[finder->offset] == '\n';
    }
    for (; finder->offset > offset; finder->offset--) {
        finder->breaks -= text.ptr[finder->offset - 1] == '\n';
    }
    const scn_survey *survey = finder->survey;
    bool after_list = finder->member == &survey->settings && offset >= survey->list_offset;
    return finder->member->top + finder->breaks + (after_list ? survey->list_lines : 0);
}

static size_t line_of(const scn_survey *survey, const scn_surveyed *member, size_t offset) {
    return scn_find_line(&(scn_line_finder){.survey = survey, .member = member}, offset);
}

static scn_statement statement_of(scn_survey *survey, const scn_surveyed *member,
                                  const scn_relations *relations, scn_relation relation,
                                  scn_path usual) {
    const scn_node *node = relations->nodes[relation];
    if (!node) {
        return (scn_statement){.line = member->line};
    }
    scn_statement statement = {true,
                               line_of(survey, member, node->entry),
                               scn_str_copy(&survey->arena, scn_node_text(node)),
                               {0}};
    if (!scn_path_equal(relations->paths[relation], usual)) {
        statement.path = scn_path_text(&survey->arena, relations->paths[relation]);
    }
    return statement;
}

static void note_statements(scn_survey *survey, scn_surveyed *member, const scn_node *root,
                            scn_arena *scratch) {
    const scn_schema *schema = scn_scene_schema(survey->scene);
    scn_relations relations = scn_relations_of(schema, root, scratch);
    const scn_node *const *nodes = relations.nodes;
    if (!nodes[SCN_RELATION_PARENT] && !nodes[SCN_RELATION_CHILDREN] &&
        !nodes[SCN_RELATION_COUNT]) {
        return;
    }
    const scn_hierarchy *usual = &survey->spelling;
    scn_statements stated = {
        .parent = statement_of(survey, member, &relations, SCN_RELATION_PARENT, usual->parent),
        .list = statement_of(survey, member, &relations, SCN_RELATION_CHILDREN, usual->children),
        .count = statement_of(survey, member, &relations, SCN_RELATION_COUNT, usual->count)};
    if (scn_names_nobody(survey->scene, nodes[SCN_RELATION_PARENT])) {
        stated.parent.text = (scn_str){0};
    }
    scn_strs listed = {0};
    scn_children_listed(nodes[SCN_RELATION_CHILDREN], &listed);
    for (size_t i = 0; i < listed.count; i++) {
        listed.items[i] = scn_str_copy(&survey->arena, listed.items[i]);
    }
    stated.listed = scn_arena_copy(&survey->arena, listed.items, listed.count * sizeof(scn_str));
    stated.listed_count = listed.count;
    member->stated = scn_arena_copy(&survey->arena, &stated, sizeof stated);
    free(listed.items);
}

static void list_members(scn_survey *survey) {
    scn_line_walk walk = scn_line_walk_start(survey->scene);
    survey->settings =
        (scn_surveyed){.entity = scn_scene_find(survey->scene, SCN_STR(SCN_SETTINGS_ID)),
                       .top = 1,
                       .line = 1,
                       .stated = &no_statements};
    survey->count = scn_scene_count(survey->scene);
    survey->members = scn_alloc(survey->count * sizeof(scn_surveyed));
    for (scn_surveyed *member = survey->members; scn_line_walk_next(&walk); member++) {
        *member = (scn_surveyed){.entity = walk.entity, .top = walk.line, .stated = &no_statements};
        scn_str id = scn_entity_written_id(walk.entity);
        member->first_holder = scn_table_get(&survey->holders, id);
        if (member->first_holder) {
            member->shares_id = member->first_holder->shares_id = true;
        } else {
            scn_table_put(&survey->holders, id, member->first_holder = member);
        }
    }
    survey->list_offset = walk.list_offset;
    survey->list_lines = walk.list_lines;
}

// Each walk upwards leaves its own mark, and has gone round when it meets that mark again.
static void find_cycles(scn_survey *survey) {
    for (size_t i = 0; i < survey->count; i++) {
        scn_surveyed *at = &survey->members[i];
        for (; at && !at->mark; at = at->above) {
            at->mark = i + 1;
        }
        if (at && at->mark == i + 1 && !at->shares_id) {
            *(at->parent ? &at->closes_cycle : &at->listed_below_itself) = true;
        }
    }
}

static void connect_members(scn_survey *survey) {
    for (size_t i = survey->count; i--;) {
        scn_surveyed *member = &survey->members[i];
        if (member->stated->parent.text.len) {
            member->parent = scn_table_get(&survey->holders, member->stated->parent.text);
        }
        if (member->parent) {
            member->next_sibling = member->parent->first_child;
            member->parent->first_child = member;
            member->above = member->parent;
        }
        for (size_t j = 0; !survey->spelling.parent.count && j < member->stated->listed_count;
             j++) {
            scn_surveyed *child = scn_table_get(&survey->holders, member->stated->listed[j]);
            if (child) {
                child->above = member;
            }
        }
    }
    find_cycles(survey);
}

void scn_survey_scene(scn_survey *survey, const scn_scene *scene, scn_visit *visit, void *context) {
    *survey = (scn_survey){.scene = scene, .spelling = scn_scene_schema(scene)->hierarchy};
    list_members(survey);
    scn_arena scratch = {0};
    for (size_t i = 0; i <= survey->count; i++) {
        scn_surveyed *member = i ? &survey->members[i - 1] : &survey->settings;
        scn_arena_reset(&scratch);
        const scn_node *root = scn_entity_parse(member->entity, &scratch);
        if (i) {
            member->line = line_of(survey, member, root->start);
            note_statements(survey, member, root, &scratch);
        }
        if (visit) {
            visit(context, survey, member, root, &scratch);
        }
    }
    scn_arena_free(&scratch);
    connect_members(survey);
}

void scn_survey_free(scn_survey *survey) {
    free(survey->members);
    scn_table_free(&survey->holders);
    scn_arena_free(&survey->arena);
}

void scn_survey_children(const scn_survey *survey, const scn_surveyed *member, scn_strs *ids) {
    // Marks above the count are free, now that cycles have been found; this one is this list's.
    size_t placed = survey->count + 1 + (size_t)(member - survey->members);
    bool has_parents = survey->spelling.parent.count > 0;
    for (size_t i = 0; i < member->stated->listed_count; i++) {
        scn_surveyed *child = scn_table_get(&survey->holders, member->stated->listed[i]);
        if (!child || child->mark == placed || (has_parents && child->parent != member) ||
            (child->listed_below_itself && child->above == member)) {
            continue;
        }
        child->mark = placed;
        SCN_PUSH(*ids, member->stated->listed[i]);
    }
    for (const scn_surveyed *child = member->first_child; child; child = child->next_sibling) {
        if (child->mark != placed && child->first_holder == child) {
            SCN_PUSH(*ids, scn_entity_written_id(child->entity));
        }
    }
}

bool scn_surveyed_lists(const scn_surveyed *member, const scn_strs *ids) {
    for (size_t i = 0; ids->count == member->stated->listed_count && i < ids->count; i++) {
        if (!scn_str_equal(ids->items[i], member->stated->listed[i])) {
            return false;
        }
    }
    return ids->count == member->stated->listed_count;
}

bool scn_surveyed_counts(const scn_surveyed *member, size_t count) {
    uint64_t stated;
    return !member->stated->count.present ||
           (scn_parse_u64(member->stated->count.text, &stated) && stated == count);
}
