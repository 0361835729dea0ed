// Splitting by lines against the whole parse; random changes, each read back, then diffed and
// undone; and check, fix and schema inference.
#include "common/check/fix.h"
#include "common/check/infer.h"
#include "common/scene/digest.h"
#include "common/scene/hierarchy.h"
#include "common/scene/links.h"
#include "common/scene/reader.h"
#include "common/schema/schema.h"
#include "tests/fuzz/fuzz.h"

enum {
    CHANGES = 6
};

static void require_same_pieces(const scn_scene *a, const scn_scene *b) {
    REQUIRE(scn_scene_count(a) == scn_scene_count(b));
    REQUIRE_SAME(scn_entity_text(a->envelope.settings), scn_entity_text(b->envelope.settings));
    size_t cursors[2] = {0};
    for (const scn_entity *entity; (entity = scn_scene_next(a, &cursors[0])) != NULL;) {
        const scn_entity *other = scn_scene_next(b, &cursors[1]);
        REQUIRE_SAME(scn_entity_written_id(entity), scn_entity_written_id(other));
        REQUIRE_SAME(scn_entity_text(entity), scn_entity_text(other));
    }
}

static const scn_entity *random_entity(dice *d, const scn_scene *scene) {
    const scn_entity *entity = scene->envelope.settings;
    size_t cursor = 0;
    for (size_t skip = roll(d, scn_scene_count(scene) + 1); skip; skip--) {
        entity = scn_scene_next(scene, &cursor);
    }
    return entity;
}

static scn_entity *random_newcomer(dice *d, const scn_scene *scene, scn_arena *arena) {
    const scn_node *values = awkward_values();
    scn_str id = scn_str_format(arena, "%zu00000000000", 1 + roll(d, 1000));
    scn_path path = scn_scene_count(scene) ? scene->id_path : (scn_path){&SCN_STR("Entity"), 1};
    scn_node node = scn_node_plain(id);
    for (size_t depth = path.count; depth--;) {
        scn_node entries[] = {node, values->items[roll(d, values->count)]};
        entries[0].key = path.keys[depth];
        entries[1].key = SCN_STR("Extra");
        node = scn_node_collection(SCN_MAP, scn_arena_copy(arena, entries, sizeof entries), 2);
    }
    return scn_entity_make(scene, id, &node, arena, NULL, NULL);
}

static scn_step random_step(dice d, scn_scene *scene, scn_arena *arena) {
    const scn_entity *entity = random_entity(&d, scene);
    bool is_settings = entity == scene->envelope.settings;
    scn_entity *made;
    size_t choice = roll(&d, 6);
    if (choice == 0 && !is_settings) {
        return scn_scene_remove(scene, scn_entity_id(entity));
    }
    if (choice == 1) {
        made = random_newcomer(&d, scene, arena);
    } else {
        const scn_node *root = scn_entity_parse(entity, arena);
        const scn_node *parsed;
        scn_splice splice = random_splice(&d, root, awkward_values());
        made = scn_entity_splice(scene, entity, &splice, arena, &parsed, NULL);
        // The settings get their list back if the change took it away.
        if (made && !is_settings) {
            require_spliced(root, &splice, parsed);
        }
    }
    if (!made) {
        return (scn_step){0};
    }
    scn_step step = scn_scene_put(scene, made);
    REQUIRE_SAME(scn_entity_text(made), scn_entity_text(step.after));
    scn_entity_release(made);
    return step;
}

// The step is empty if the change is one that apply would refuse.
static scn_step random_change(dice d, scn_scene *scene, scn_arena *arena) {
    scn_step step = random_step(d, scene, arena);
    if (scn_scene_round_trips(scene, NULL)) {
        return step;
    }
    scn_scene_undo(scene, &step);
    scn_step_release(&step);
    return (scn_step){0};
}

// A file with no list may differ in a line ending or the place of a comment, once its first key has
// been removed.
static bool is_spelled_alike(const scn_scene *scene, const scn_scene *again) {
    return !(scene->envelope.omitted.key && scene->style.crlf != again->style.crlf) &&
           !(scene->envelope.omitted.dash &&
             scn_str_contains(scn_entity_text(scn_scene_first(scene)), SCN_STR("- #")));
}

static bool has_fault(const scn_scene *scene, unsigned kinds, scn_arena *arena) {
    scn_report report = {0};
    scn_check(scene, NULL, &report);
    bool found = false;
    for (size_t i = 0; i < report.faults.count; i++) {
        if (kinds >> report.faults.items[i].kind & 1) {
            fuzz_note(scn_str_copy(arena, report.faults.items[i].message));
            found = true;
        }
    }
    scn_report_free(&report);
    return found;
}

static bool holds_a_cycle(const scn_outcome *outcome) {
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        if (outcome->conflicts.items[i].kind == SCN_CONFLICT_CYCLE) {
            return true;
        }
    }
    return false;
}

static scn_children_form children_form(scn_scene *scene) {
    return scn_links_hierarchy(scn_scene_links(scene))->form;
}

// Apply holds a cycle, and may mend the rest. `check` cannot judge the sibling links of an entity
// that names no parent.
static bool has_doubtful_hierarchy(scn_scene *scene, scn_arena *arena) {
    unsigned broken =
        1U << SCN_FAULT_CYCLE | 1U << SCN_FAULT_CHILDREN | 1U << SCN_FAULT_DANGLING_PARENT;
    size_t cursor = 0;
    bool chained = children_form(scene) == SCN_CHILDREN_LINKED;
    for (const scn_entity *entity; chained && (entity = scn_scene_next(scene, &cursor));) {
        if (!scn_relations_of(scene->schema, scn_entity_parse(entity, arena), arena)
                 .nodes[SCN_RELATION_PARENT]) {
            return true;
        }
    }
    return has_fault(scene, broken, arena);
}

// Applying the diff between two scenes gives the second, with no conflict, unless it is refused.
static void require_diff_leads_there(scn_scene *from, scn_scene *to, scn_arena *arena) {
    if (has_doubtful_hierarchy(from, arena) || has_doubtful_hierarchy(to, arena)) {
        return;
    }
    // Nor can it tell that the last list of children is missing, which apply would bring back.
    if (children_form(from) && !children_form(to)) {
        return;
    }
    scn_diff diff = {0};
    scn_diff_scenes(&diff, from, to, SCN_DIFF_EXACT);
    scn_diff sent = through_text(&diff, arena);
    scn_scene *result = scn_scene_copy(from);
    scn_outcome outcome = {0};
    if (scn_apply(result, &sent, NULL, &outcome, NULL) && !holds_a_cycle(&outcome)) {
        scn_diff left = {0};
        scn_diff_scenes(&left, result, to, SCN_DIFF_BARE);
        REQUIRE(outcome.conflicts.count == 0);
        REQUIRE_SAME(text_of(&left, arena), text_of(&(scn_diff){0}, arena));
        scn_diff_free(&left);
        scn_scene_free(read_back(result, result->schema));
    }
    scn_outcome_free(&outcome);
    scn_scene_free(result);
    scn_diff_free(&sent);
    scn_diff_free(&diff);
}

static void change_and_undo(scn_scene *scene, scn_str input, scn_arena *arena) {
    dice d = dice_from(input);
    scn_step steps[CHANGES];
    scn_digest digest = scn_scene_digest(scene);
    scn_scene *original = scn_scene_copy(scene);
    scn_scene *again = scn_scene_copy(scene);
    REQUIRE(scn_scene_round_trips(scene, NULL));
    for (size_t i = 0; i < CHANGES; i++) {
        fuzz_note(bytes_of(scene, arena));
        d.state += roll(&d, 1000);
        bool comparable = is_spelled_alike(scene, again);
        steps[i] = random_change(d, scene, arena);
        scn_step twin = random_change(d, again, arena);
        scn_step_release(&twin);
        if (comparable) {
            REQUIRE_SAME(bytes_of(scene, arena), bytes_of(again, arena));
        }
        scn_digest_update(&digest, scene, steps[i].before, steps[i].after);
        scn_scene_free(again);
        again = read_back(scene, scene->schema);
    }
    require_diff_leads_there(original, again, arena);
    scn_scene_free(original);
    scn_scene_free(again);
    REQUIRE(scene->list_path.count > 1 || scn_digest_equal(digest, scn_scene_digest(scene)));
    for (size_t i = CHANGES; i--;) {
        scn_scene_undo(scene, &steps[i]);
        scn_step_release(&steps[i]);
    }
    REQUIRE_SAME(bytes_of(scene, arena), input);
}

static void fix_and_infer(scn_scene *scene, const char *file, scn_arena *arena) {
    scn_scene *fixed = scn_fix(scene, file, NULL, NULL);
    if (fixed) {
        REQUIRE(scn_scene_count(fixed) == scn_scene_count(scene));
        REQUIRE(!has_fault(fixed, 1U << SCN_FAULT_REPEATED_ID | 1U << SCN_FAULT_CYCLE, arena));
        scn_scene_free(read_back(fixed, scene->schema));
        scn_scene_free(fixed);
    }
    scn_buf text = {0};
    scn_schema_infer(&text, SCN_STR("fuzz"), &scene, 1);
    scn_str inferred = scn_buf_move(&text, arena);
    fuzz_note(inferred);
    scn_schema *schema = scn_schema_read(inferred, "inferred", NULL);
    REQUIRE(schema != NULL);
    scn_scene *typed = read_back(scene, schema);
    REQUIRE(!has_fault(typed, 1U << SCN_FAULT_SCHEMA, arena));
    scn_scene_free(typed);
    scn_schema_release(schema);
}

void fuzz(scn_str input) {
    scn_arena arena = {0};
    scn_error error = {0};
    scn_read_options options = {.file = "input", .allow_repeated_ids = true};
    scn_scene *quick = scn_scene_read_by(SCN_READ_BY_LINES, input, &options, NULL);
    scn_scene *whole = scn_scene_read_by(SCN_READ_BY_NODES, input, &options, &error);
    fuzz_note(scn_str_of(error.message));
    REQUIRE(whole || (!quick && scn_str_starts(scn_str_of(error.message), "input:")));
    if (quick) {
        require_same_pieces(quick, whole);
        REQUIRE_SAME(bytes_of(quick, &arena), input);
    }
    if (whole) {
        REQUIRE_SAME(bytes_of(whole, &arena), input);
        options.like = whole;
        scn_scene *shared = scn_scene_read(input, &options, NULL);
        REQUIRE(shared != NULL);
        require_same_pieces(shared, whole);
        scn_scene_free(shared);
        fix_and_infer(whole, input.len % 8 ? "input" : "input.hazel", &arena);
    }
    // A stray byte has no spelling in UTF-16.
    if (whole && scn_scene_repeated_ids(whole) == 0 && !whole->encoding.utf16) {
        change_and_undo(whole, input, &arena);
    }
    scn_scene_free(quick);
    scn_scene_free(whole);
    scn_arena_free(&arena);
}
