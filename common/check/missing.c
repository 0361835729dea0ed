#include "common/check/missing.h"

#include "common/check/survey.h"
#include "common/habits/asset_path.h"

typedef struct checker {
    scn_need_is_met *is_met;
    void *context;
    scn_report *report;
    scn_needs needs;
} checker;

static const char *remedy_for(const scn_need *need) {
    if (need->kind == SCN_NEED_SCRIPT) {
        return "no source file declares; pull or add the script, or correct the name";
    }
    return scn_asset_path_is_absolute(need->name)
               ? "is a place on one person's disk; make it relative to the asset folder"
               : "the project lacks; pull or add the file, or correct the path";
}

static void check_entity(void *context, const scn_survey *survey, const scn_surveyed *member,
                         const scn_node *root, scn_arena *scratch) {
    checker *c = context;
    scn_str id = scn_entity_id(member->entity);
    scn_line_finder lines = {survey, member, 0, 0};
    c->needs.count = 0;
    scn_needs_of(id, scn_field_root(scn_scene_schema(survey->scene), id, root), scratch, &c->needs);
    for (size_t i = 0; i < c->needs.count; i++) {
        const scn_need *need = &c->needs.items[i];
        if (c->is_met(c->context, need)) {
            continue;
        }
        scn_fault fault = {.kind = need->kind == SCN_NEED_SCRIPT ? SCN_FAULT_MISSING_SCRIPT
                                                                 : SCN_FAULT_MISSING_ASSET,
                           .line = scn_find_line(&lines, need->offset),
                           .path = scn_path_text(scratch, need->path)};
        scn_report_add(c->report, survey->scene, member->entity, fault, "%.*s names %.*s, which %s",
                       SCN_FMT(fault.path), SCN_FMT(need->name), remedy_for(need));
    }
}

void scn_check_missing(const scn_scene *scene, scn_need_is_met *is_met, void *context,
                       scn_report *report) {
    checker c = {.is_met = is_met, .context = context, .report = report};
    scn_survey survey;
    scn_survey_scene(&survey, scene, check_entity, &c);
    scn_report_sort(report);
    scn_survey_free(&survey);
    free(c.needs.items);
}
