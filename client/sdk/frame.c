// The per-frame call. The level's scene is the worker's view with the newest own edits on top, and
// is rebased here in place. Entity events come from comparing it with the last frame.
#include "client/sdk/level.h"
#include "common/scene/links.h"
#include "common/schema/items.h"

#define ANNOUNCED_PER_FRAME 1024
#define ARRIVALS_PER_FRAME 256
// However many entities arrive at once, they are all in after this many frames.
#define MOST_FRAMES 120

void scn_earlier_remember(scn_table *table, const scn_entity *before, const scn_entity *after) {
    const scn_entity *named = before ? before : after;
    if (named && !scn_table_get(table, scn_entity_id(named))) {
        scn_earlier *earlier = scn_alloc(sizeof *earlier);
        *earlier = (scn_earlier){scn_entity_retain(named), .existed = before != NULL};
        scn_table_put(table, scn_entity_id(named), earlier);
    }
}

void scn_earlier_free(scn_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        scn_earlier *earlier = table->items[i].value;
        scn_entity_release(earlier->entity);
        free(earlier);
    }
    scn_table_free(table);
    *table = (scn_table){0};
}

void scn_level_touch(scn_level *level, const scn_outcome *outcome, bool rolling_back) {
    for (size_t i = 0; i < outcome->steps.count; i++) {
        if (rolling_back) {
            const scn_step *step = &outcome->steps.items[outcome->steps.count - 1 - i];
            scn_earlier_remember(&level->last_frame, step->after, step->before);
            continue;
        }
        const scn_step *step = &outcome->steps.items[i];
        scn_earlier_remember(&level->last_frame, step->before, step->after);
        if (level->played) {
            scn_earlier_remember(&level->before_play, step->before, step->after);
        }
    }
}

static void lift_own_edits(scn_level *level) {
    for (size_t i = level->own.count; i-- > 0;) {
        scn_outcome *outcome = &level->own.items[i].outcome;
        scn_level_touch(level, outcome, true);
        scn_outcome_roll_back(outcome, level->scene);
        scn_outcome_free(outcome);
        *outcome = (scn_outcome){0};
    }
}

static void lay_own_edits(scn_level *level, uint64_t included) {
    size_t kept = 0;
    for (size_t i = 0; i < level->own.count; i++) {
        scn_own_edit edit = level->own.items[i];
        if (edit.number <= included) {
            scn_diff_free(&edit.diff);
            continue;
        }
        scn_error ignored; // the worker has it, and the server will judge it
        scn_apply(level->scene, &edit.diff, NULL, &edit.outcome, &ignored);
        scn_level_touch(level, &edit.outcome, false);
        level->own.items[kept++] = edit;
    }
    level->own.count = kept;
}

static void put_arrivals(scn_level *level, size_t most) {
    scn_table *arrivals = &level->arrivals.by_id;
    for (; most > 0 && level->arrived < arrivals->count; most--) {
        scn_table_entry *entry = &arrivals->items[level->arrived++];
        scn_arrival *arrival = entry->value;
        scn_step step = scn_arrival_put(arrival, level->scene);
        scn_earlier_remember(&level->last_frame, step.before, step.after);
        scn_step_release(&step);
        scn_entity_release(arrival->entity);
        free(arrival);
        entry->value = NULL;
    }
}

static void fetch_arrivals(scn_level *level) {
    scn_arrivals *arrivals = &level->arrivals;
    scn_arrivals_free(arrivals);
    level->arrived = 0;
    scn_mailbox_take_arrivals(level->mailbox, arrivals);
    if (arrivals->scene) {
        level->scene = arrivals->scene;
        level->unannounced = arrivals->roster;
        level->announcing = true;
        arrivals->scene = NULL;
        arrivals->roster = (scn_table){0};
    }
}

// It has the same entities, so there are no events. Freeing a large scene is left to the worker.
static void take_successor(scn_level *level) {
    scn_mailbox_discard(level->mailbox, level->scene);
    scn_mailbox_discard(level->mailbox, level->workbench);
    level->scene = level->arrivals.successor;
    level->workbench = NULL;
    level->arrivals.successor = NULL;
}

// Any question makes the index read the changed entities, which it would otherwise do by thousands.
static void refresh_links(scn_level *level) {
    scn_strs none = {0};
    scn_links_sources(scn_scene_links(level->scene), SCN_STR(""), &level->scratch, &none);
    free(none.items);
}

static bool differs(const scn_earlier *earlier, const scn_entity *now) {
    if (!earlier->existed || !now) {
        return earlier->existed || now;
    }
    return earlier->entity != now &&
           !scn_str_equal(scn_entity_text(earlier->entity), scn_entity_text(now));
}

// Adds what one rebase has touched to the frame. The echo of an own edit changes nothing, so an
// entity that the rebase did change was changed by someone else.
static void remember_rebased(scn_level *level, scn_table *rebased) {
    for (size_t i = 0; i < rebased->count; i++) {
        const scn_earlier *before = rebased->items[i].value;
        scn_str id = rebased->items[i].key;
        if (differs(before, scn_scene_find(level->scene, id))) {
            scn_earlier_remember(&level->last_frame, before->existed ? before->entity : NULL,
                                 before->entity);
            ((scn_earlier *)scn_table_get(&level->last_frame, id))->by_colleague = true;
        }
    }
    scn_earlier_free(rebased);
}

static void rebase(scn_level *level, bool everything) {
    const scn_arrivals *arrivals = &level->arrivals;
    size_t count = arrivals->by_id.count;
    if (level->arrived == count && !arrivals->successor &&
        (level->own.count == 0 || level->own.items[0].number > arrivals->included)) {
        return;
    }
    scn_table frame = level->last_frame;
    level->last_frame = (scn_table){0};
    lift_own_edits(level);
    put_arrivals(level, everything ? count : ARRIVALS_PER_FRAME + count / MOST_FRAMES);
    if (level->arrived == count && arrivals->successor) {
        take_successor(level);
    }
    // Own edits stay on top until all that includes them is in, so that none flickers.
    lay_own_edits(level, level->arrived == count ? arrivals->included : 0);
    scn_table rebased = level->last_frame;
    level->last_frame = frame;
    remember_rebased(level, &rebased);
    refresh_links(level);
}

void scn_level_take_in(scn_level *level, bool everything) {
    if (!level->worker || level->savepoints.count > 0) {
        return;
    }
    if (everything) {
        rebase(level, true);
    }
    if (level->arrived == level->arrivals.by_id.count) {
        fetch_arrivals(level);
    }
    rebase(level, everything);
}

typedef struct event_list {
    scn_level *level;
    const scn_event *first;
    const scn_event **end;
} event_list;

static scn_event *add_event(event_list *list, scn_event_kind kind) {
    static const char *const none[] = {NULL};
    static const scn_event blank = {.entity = "",
                                    .user = "",
                                    .text = "",
                                    .code = "",
                                    .path = "",
                                    .base = "",
                                    .current = "",
                                    .incoming = "",
                                    .body = "",
                                    .components = none};
    scn_event *event = scn_arena_copy(&list->level->given, &blank, sizeof blank);
    event->kind = kind;
    *list->end = event;
    list->end = &event->next;
    return event;
}

typedef SCN_VECTOR(const char *) names;

// The way from the entity to its components is not itself a component.
static void list_changed(scn_level *level, scn_field before, const scn_node *after,
                         names *changed) {
    scn_path way = before.schema->components_path;
    scn_field_pairs pairs = {0};
    if (!scn_field_pair_up(before, after, &level->scratch, &pairs) && before.depth > 0) {
        SCN_PUSH(*changed, scn_level_give(level, before.key));
    }
    for (size_t i = 0; i < pairs.count; i++) {
        scn_field was = pairs.items[i].before;
        scn_field is = pairs.items[i].after;
        scn_str key = was.node ? was.key : is.key;
        bool leads_on = way.count
                            ? before.depth < way.count && scn_str_equal(key, way.keys[before.depth])
                            : before.depth == 0 && scn_is_components(was);
        if (scn_field_compare(was, was.node, is.node) == SCN_SAME) {
            continue;
        }
        if (leads_on && was.node && is.node) {
            list_changed(level, was, is.node, changed);
        } else {
            SCN_PUSH(*changed, scn_level_give(level, key));
        }
    }
    free(pairs.items);
}

static void name_components(scn_level *level, scn_event *event, const scn_entity *before,
                            const scn_entity *after) {
    scn_arena_reset(&level->scratch);
    names changed = {0};
    list_changed(level,
                 scn_field_root(scn_scene_schema(level->scene), scn_entity_id(after),
                                scn_entity_parse(before, &level->scratch)),
                 scn_entity_parse(after, &level->scratch), &changed);
    event->component_count = changed.count;
    SCN_PUSH(changed, NULL);
    event->components =
        scn_arena_copy(&level->given, changed.items, changed.count * sizeof *changed.items);
    free(changed.items);
}

static void add_entity_events(event_list *list) {
    scn_level *level = list->level;
    for (size_t i = 0; i < level->last_frame.count; i++) {
        scn_str id = level->last_frame.items[i].key;
        scn_earlier *earlier = level->last_frame.items[i].value;
        scn_entity *unannounced = scn_table_remove(&level->unannounced, id);
        earlier->existed &= !unannounced;
        const scn_entity *now = scn_scene_find(level->scene, id);
        if (differs(earlier, now)) {
            scn_event *event = add_event(list, !now               ? SCN_EVENT_DELETED
                                               : earlier->existed ? SCN_EVENT_CHANGED
                                                                  : SCN_EVENT_CREATED);
            event->entity = scn_level_give(level, id);
            event->own = !earlier->by_colleague && !unannounced;
            if (event->kind == SCN_EVENT_CHANGED) {
                name_components(level, event, earlier->entity, now);
            }
        }
        scn_entity_release(unannounced);
    }
    scn_earlier_free(&level->last_frame);
}

static void announce(event_list *list) {
    scn_level *level = list->level;
    scn_table *roster = &level->unannounced;
    for (int i = 0; i < ANNOUNCED_PER_FRAME && roster->count > 0; i++) {
        scn_str id = roster->items[roster->count - 1].key;
        add_event(list, SCN_EVENT_CREATED)->entity = scn_level_give(level, id);
        scn_entity_release(scn_table_remove(roster, id));
    }
    if (level->announcing && roster->count == 0) {
        level->announcing = false;
        scn_roster_free(roster);
        add_event(list, SCN_EVENT_READY);
    }
}

static const char *text_of(const json_t *item, const char *key) {
    const char *text = json_string_value(json_object_get(item, key));
    return text ? text : "";
}

static void add_described(event_list *list, const json_t *item) {
    scn_event *event = add_event(list, (scn_event_kind)scn_get_int(item, "kind", 0));
    event->id = scn_get_int(item, "id", 0);
    event->revision = scn_get_int(item, "revision", 0);
    event->time = scn_get_int(item, "time", 0);
    event->entity = text_of(item, "entity");
    event->user = text_of(item, "user");
    event->text = text_of(item, "text");
    event->code = text_of(item, "code");
    event->path = text_of(item, "path");
    event->base = text_of(item, "base");
    event->current = text_of(item, "current");
    event->incoming = text_of(item, "incoming");
    event->body = text_of(item, "body");
    const json_t *selection = json_object_get(item, "selection");
    const char **ids =
        scn_arena_alloc(&list->level->given, (json_array_size(selection) + 1) * sizeof *ids);
    for (size_t i = 0; i < json_array_size(selection); i++) {
        ids[event->selection_count] = json_string_value(json_array_get(selection, i));
        event->selection_count += ids[event->selection_count] != NULL;
    }
    event->selection = ids;
}

void scn_level_notice(scn_level *level, const scn_error *notice) {
    json_t *event = json_object();
    scn_set_int(event, "kind", SCN_EVENT_NOTICE);
    scn_set_text(event, "code", scn_status_name(notice->status));
    scn_set_text(event, "text", notice->message);
    level->notices = level->notices ? level->notices : json_object();
    json_object_set_new_nocheck(level->notices, notice->message, event);
}

static void fetch_events(scn_level *level) {
    json_decref(level->events);
    level->events = level->worker ? scn_mailbox_take_events(level->mailbox) : NULL;
    if (level->notices) {
        level->events = level->events ? level->events : json_object();
        json_object_update(level->events, level->notices);
        json_decref(level->notices);
        level->notices = NULL;
    }
}

const scn_event *scn_level_update(scn_level *level) {
    if (!level) {
        return NULL;
    }
    scn_arena_reset(&level->given);
    // The worker's events first, so that the scene is never older than what they speak of.
    fetch_events(level);
    scn_level_take_in(level, false);
    event_list list = {level, NULL, NULL};
    list.end = &list.first;
    add_entity_events(&list);
    announce(&list);
    for (void *at = json_object_iter(level->events); at;
         at = json_object_iter_next(level->events, at)) {
        add_described(&list, json_object_iter_value(at));
    }
    return list.first;
}
