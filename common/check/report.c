#include "common/check/survey.h"

static const char *const kind_names[] = {
    [SCN_FAULT_SCHEMA] = "schema",
    [SCN_FAULT_REPEATED_ID] = "repeated_id",
    [SCN_FAULT_DANGLING_PARENT] = "dangling_parent",
    [SCN_FAULT_DANGLING_REFERENCE] = "dangling_reference",
    [SCN_FAULT_CYCLE] = "cycle",
    [SCN_FAULT_CHILDREN] = "children",
    [SCN_FAULT_NEAR_HAZEL] = "near_hazel",
    [SCN_FAULT_MISSING_ASSET] = "missing_asset",
    [SCN_FAULT_MISSING_SCRIPT] = "missing_script",
};

const char *scn_fault_kind_name(scn_fault_kind kind) {
    return kind_names[kind];
}

static bool is_warning(scn_fault_kind kind) {
    return kind != SCN_FAULT_SCHEMA && kind != SCN_FAULT_REPEATED_ID && kind != SCN_FAULT_CYCLE;
}

void scn_report_add(scn_report *report, const scn_scene *scene, const scn_entity *entity,
                    scn_fault fault, const char *format, ...) {
    if (!report) {
        return;
    }
    scn_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&message, format, arguments);
    va_end(arguments);
    // One entity may have many faults, and finding its name means parsing it.
    const scn_fault *last =
        report->faults.count ? &report->faults.items[report->faults.count - 1] : NULL;
    if (last && report->last_entity == entity) {
        fault.entity = last->entity;
        fault.name = last->name;
    } else {
        scn_arena scratch = {0};
        fault.entity = scn_str_copy(&report->arena, scn_entity_written_id(entity));
        fault.name = scn_str_copy(&report->arena, scn_scene_name_of(scene, entity, &scratch));
        scn_arena_free(&scratch);
        scn_entity_release(report->last_entity);
        report->last_entity = scn_entity_retain(entity);
    }
    fault.warning = is_warning(fault.kind);
    fault.path = scn_str_copy(&report->arena, fault.path);
    fault.message = scn_buf_move(&message, &report->arena);
    report->errors += !fault.warning;
    SCN_PUSH(report->faults, fault);
}

static int by_line(const void *a, const void *b) {
    const scn_fault *left = a;
    const scn_fault *right = b;
    if (left->line != right->line) {
        return left->line < right->line ? -1 : 1;
    }
    return scn_str_compare(left->message, right->message);
}

void scn_report_sort(scn_report *report) {
    if (report && report->faults.count) {
        qsort(report->faults.items, report->faults.count, sizeof(scn_fault), by_line);
    }
}

void scn_report_free(scn_report *report) {
    free(report->faults.items);
    scn_entity_release(report->last_entity);
    scn_arena_free(&report->arena);
    *report = (scn_report){0};
}

void scn_fault_write(scn_buf *out, const char *file, const scn_fault *fault) {
    scn_buf line = {0};
    scn_buf_format(&line, "%s:%zu: %s: ", file, fault->line, fault->warning ? "warning" : "error");
    if (!scn_str_is(fault->entity, SCN_SETTINGS_ID)) {
        scn_buf_format(&line, "entity %.*s", SCN_FMT(fault->entity));
        if (fault->name.len) {
            scn_buf_add_text(&line, " (");
            scn_buf_add(&line, fault->name);
            scn_buf_add_char(&line, ')');
        }
        scn_buf_add_text(&line, ": ");
    }
    scn_buf_add(&line, fault->message);
    scn_buf_add_printable(out, scn_buf_str(&line));
    scn_buf_free(&line);
}
