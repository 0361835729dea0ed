#include "common/check/survey.h"
#include "common/scene/children.h"
#include "common/scene/links.h"
#include "common/schema/validate.h"

typedef struct checker {
    scn_report *report;
    const scn_schema *near_hazel;
    scn_violations violations;
    scn_link_list links;
    scn_line_finder lines;
    scn_arena arena;
} checker;

static void check_fields(checker *c, const scn_survey *survey, const scn_surveyed *member,
                         const scn_node *root, scn_arena *scratch) {
    const scn_schema *schema = c->near_hazel ? c->near_hazel : scn_scene_schema(survey->scene);
    c->violations.count = 0;
    scn_validate(schema, scn_entity_id(member->entity), root, scratch, &c->violations);
    for (size_t i = 0; i < c->violations.count; i++) {
        const scn_violation *found = &c->violations.items[i];
        scn_fault fault = {.kind = c->near_hazel ? SCN_FAULT_NEAR_HAZEL : SCN_FAULT_SCHEMA,
                           .line = scn_find_line(&c->lines, found->offset),
                           .path = found->path};
        scn_report_add(c->report, survey->scene, member->entity, fault, "%.*s%s",
                       SCN_FMT(found->message),
                       c->near_hazel ? " (the public Hazel would not load this file; "
                                       "`--schema hazel` makes that an error)"
                                     : "");
    }
}

static void check_entity(void *context, const scn_survey *survey, const scn_surveyed *member,
                         const scn_node *root, scn_arena *scratch) {
    checker *c = context;
    c->lines = (scn_line_finder){.survey = survey, .member = member};
    check_fields(c, survey, member, root, scratch);
    c->links.count = 0;
    scn_links_of(survey->scene, scn_entity_id(member->entity), root, scratch, &c->links);
    for (size_t i = 0; i < c->links.count; i++) {
        const scn_link *link = &c->links.items[i];
        if (link->kind != SCN_LINK_REFERENCE || scn_table_get(&survey->holders, link->target)) {
            continue;
        }
        scn_fault fault = {.kind = SCN_FAULT_DANGLING_REFERENCE,
                           .line = scn_find_line(&c->lines, link->node->entry),
                           .path = scn_path_text(scratch, link->path)};
        scn_report_add(
            c->report, survey->scene, member->entity, fault,
            "%.*s refers to %.*s, which is not in the scene; point it at another entity, "
            "or clear it",
            SCN_FMT(fault.path), SCN_FMT(link->target));
    }
}

static scn_fault fault_at(checker *c, scn_fault_kind kind, const scn_surveyed *member,
                          const scn_statement *statement, scn_path usual) {
    return (scn_fault){.kind = kind,
                       .line = statement->present ? statement->line : member->line,
                       .path =
                           statement->path.len ? statement->path : scn_path_text(&c->arena, usual)};
}

static void check_place(checker *c, const scn_survey *survey, const scn_surveyed *member) {
    const scn_statement *parent = &member->stated->parent;
    if (member->first_holder != member) {
        scn_fault fault = {.kind = SCN_FAULT_REPEATED_ID,
                           .line = member->line,
                           .path = scn_path_text(&c->arena, scn_scene_id_path(survey->scene))};
        scn_report_add(c->report, survey->scene, member->entity, fault,
                       "the id is repeated: the entities on line %zu and line %zu both have it; "
                       "`scenesync fix` gives fresh ids",
                       member->first_holder->line, member->line);
    }
    if (!scn_surveyed_is_orphan(member) && !member->closes_cycle) {
        return;
    }
    scn_fault fault =
        fault_at(c, member->closes_cycle ? SCN_FAULT_CYCLE : SCN_FAULT_DANGLING_PARENT, member,
                 parent, survey->spelling.parent);
    scn_report_add(c->report, survey->scene, member->entity, fault,
                   "%.*s names %.*s, %s; `scenesync fix` moves the entity to the root",
                   SCN_FMT(fault.path), SCN_FMT(parent->text),
                   member->closes_cycle ? "which makes a cycle: the entity is its own ancestor"
                                        : "which is not in the scene");
}

// The first thing that is wrong with a list that should hold `right`.
static scn_str list_fault(checker *c, const scn_survey *survey, const scn_surveyed *member,
                          const scn_strs *right) {
    const scn_statements *stated = member->stated;
    size_t at = 0;
    while (at < stated->listed_count && at < right->count &&
           scn_str_equal(stated->listed[at], right->items[at])) {
        at++;
    }
    if (at == stated->listed_count) {
        return scn_str_format(&c->arena, "lacks %.*s, which names this entity as its parent",
                              SCN_FMT(right->items[at]));
    }
    const scn_surveyed *child = scn_table_get(&survey->holders, stated->listed[at]);
    bool disowned = child && survey->spelling.parent.count && child->parent != member;
    return scn_str_format(&c->arena, "lists %.*s%s", SCN_FMT(stated->listed[at]),
                          !child     ? ", which is not in the scene"
                          : disowned ? ", which does not name this entity as its parent"
                          : child->listed_below_itself && child->above == member
                              ? ", which makes a cycle"
                              : " twice");
}

static void check_children(checker *c, const scn_survey *survey, const scn_surveyed *member,
                           scn_strs *right) {
    const scn_statements *stated = member->stated;
    const scn_hierarchy *spelling = &survey->spelling;
    right->count = 0;
    scn_survey_children(survey, member, right);
    if (spelling->form && !scn_surveyed_lists(member, right)) {
        scn_fault fault =
            fault_at(c, SCN_FAULT_CHILDREN, member, &stated->list, spelling->children);
        scn_report_add(c->report, survey->scene, member->entity, fault,
                       "%.*s %.*s; `scenesync fix` mends the list", SCN_FMT(fault.path),
                       SCN_FMT(list_fault(c, survey, member, right)));
    } else if (!scn_surveyed_counts(member, right->count)) {
        scn_fault fault = fault_at(c, SCN_FAULT_CHILDREN, member, &stated->count, spelling->count);
        scn_report_add(c->report, survey->scene, member->entity, fault,
                       "%.*s says %.*s, but the entity has %zu; `scenesync fix` mends the count",
                       SCN_FMT(fault.path), SCN_FMT(stated->count.text), right->count);
    }
}

static void check_chains(checker *c, const scn_survey *survey) {
    scn_scene *linked = scn_scene_copy(survey->scene);
    for (size_t i = 0; i <= survey->count; i++) {
        const scn_surveyed *member = i ? &survey->members[i - 1] : &survey->settings;
        if (member->shares_id || scn_children_agree(linked, scn_entity_id(member->entity))) {
            continue;
        }
        scn_fault fault = fault_at(c, SCN_FAULT_CHILDREN, member, &member->stated->list,
                                   survey->spelling.children);
        scn_report_add(c->report, survey->scene, member->entity, fault,
                       "the sibling links of %s disagree with their parents; `scenesync fix` mends "
                       "them",
                       i ? "its children" : "the roots");
    }
    scn_scene_free(linked);
}

void scn_check(const scn_scene *scene, const char *file, scn_report *report) {
    scn_scene *own = scn_scene_copy(scene);
    scn_scene_assume_hierarchy(own);
    scn_schema *near_hazel = scn_near_hazel(scene, file);
    checker c = {.report = report, .near_hazel = near_hazel};
    scn_survey survey;
    scn_survey_scene(&survey, own, check_entity, &c);
    bool chained = survey.spelling.form == SCN_CHILDREN_LINKED;
    scn_strs right = {0};
    for (size_t i = 0; i < survey.count; i++) {
        scn_arena_reset(&c.arena);
        check_place(&c, &survey, &survey.members[i]);
        if (!chained && !survey.members[i].shares_id) {
            check_children(&c, &survey, &survey.members[i], &right);
        }
    }
    if (chained) {
        check_chains(&c, &survey);
    }
    scn_report_sort(report);
    free(right.items);
    free(c.violations.items);
    free(c.links.items);
    scn_arena_free(&c.arena);
    scn_survey_free(&survey);
    scn_schema_release(near_hazel);
    scn_scene_free(own);
}
