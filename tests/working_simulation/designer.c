#include "tests/working_simulation/designer.h"

#include "tests/simulation/chance.h"

enum {
    FEWEST_PROPS = 10,
    USUAL_PROPS = 16,
};

static oracle *oracle_of(const designer *d) {
    return &d->machine.office->oracle;
}

static void advance(const designer *d, edit_stage from, edit_stage to) {
    oracle_advance(oracle_of(d), d->machine.disk.name, from, to);
}

static void tell_of(const designer *d, const char *deed) {
    tell(d->machine.office, "%s %s", d->machine.disk.name, deed);
}

// Nobody works in the editor in the middle of a rebase, or between a stash and its pop.
static bool is_busy_with_git(const designer *d) {
    const scn_git *git = d->machine.git;
    return git && git_is_on_main(git) && !git_is_at_rest(git);
}

// Only an order can show that an editor has had a colleague's entity, and then deleted it.
static scn_change_kind choose_edit(const designer *d) {
    if (one_in(6) && d->held.count < USUAL_PROPS) {
        return SCN_CREATE;
    }
    return one_in(6) && d->held.count > FEWEST_PROPS && d->order == REVERSED ? SCN_DELETE : SCN_SET;
}

void designer_edit_and_save(designer *d) {
    machine *m = &d->machine;
    oracle *o = oracle_of(d);
    if (is_busy_with_git(d)) {
        return;
    }
    for (size_t edits = below(3); edits; edits--) {
        oracle_edit(o, m->disk.name, choose_edit(d), &d->held, IN_EDITOR);
        const edit *made = &o->edits.items[o->edits.count - 1];
        tell(m->office, "%s makes edit %zu: %s Prop%u.%s from %zu", m->disk.name, o->edits.count,
             scn_change_kind_name(made->kind), (unsigned)(made->id % 1000),
             field_names[made->field], made->from);
    }
    tell_of(d, "saves");
    level_write(d->held, d->order, &m->file);
    d->saves++;
    advance(d, IN_EDITOR, IN_FILE);
    advance(d, OVERWRITTEN, IN_FILE);
    if (m->git) {
        git_notice_write(m->git);
    }
    if (!m->git || git_is_on_main(m->git)) {
        oracle_offer(o, m->disk.name, IN_FILE);
    }
}

void designer_reopen(designer *d) {
    if (!is_busy_with_git(d)) {
        tell_of(d, "reopens");
        d->held = level_read(scn_buf_str(&d->machine.file));
        advance(d, OVERWRITTEN, GIVEN_UP);
    }
}

static void save_meanwhile(void *context) {
    designer_edit_and_save(context);
}

void designer_arrive(designer *d, office *o, const char *name, const char *token, bool uses_git) {
    machine *m = &d->machine;
    *m = (machine){.office = o, .token = token, .meanwhile = save_meanwhile, .context = d};
    disk_attach(&m->disk, name);
    machine_run(m, SCN_DECIDE_NOTHING, NULL);
    if (uses_git) {
        m->git = git_init(&m->file, &o->now);
        machine_run(m, SCN_DECIDE_NOTHING, NULL);
    }
    designer_reopen(d);
}

void designer_leave(designer *d) {
    machine_stop(&d->machine);
    disk_detach(&d->machine.disk);
    scn_git_close(d->machine.git);
    scn_buf_free(&d->machine.file);
}

// A programmer has committed either what the server has, or an edit of their own. They do not
// commit over a save that only git has.
static void pull(designer *d) {
    machine *m = &d->machine;
    level theirs = oracle_of(d)->server;
    if (one_in(2) || oracle_has(oracle_of(d), m->disk.name, IN_FILE, d->edits_at_commit)) {
        theirs = level_read(git_head_text(m->git));
        oracle_edit(oracle_of(d), m->disk.name, SCN_SET, &theirs, IN_COMMIT);
        tell(m->office, "%s pulls edit %zu", m->disk.name, oracle_of(d)->edits.count);
    } else {
        advance(d, IN_COMMIT, GIVEN_UP);
        tell_of(d, "pulls what the server has");
    }
    scn_buf text = {0};
    level_write(theirs, KEPT, &text);
    if (scn_str_equal(git_head_text(m->git), scn_buf_str(&m->file))) {
        advance(d, IN_FILE, OVERWRITTEN);
    }
    git_pull(m->git, scn_buf_str(&text));
    scn_buf_free(&text);
}

void designer_come_back(designer *d) {
    scn_git *git = d->machine.git;
    if (git && !git_is_at_rest(git)) {
        tell_of(d, "comes back to main");
        if (!git_is_on_main(git)) {
            advance(d, IN_FILE, OVERWRITTEN);
        }
        git_come_back(git);
    } else if (d->paused) {
        tell_of(d, "resumes");
        machine_run(&d->machine, SCN_DECIDE_RESUME, NULL);
        d->paused = false;
    }
}

void designer_use_git(designer *d) {
    scn_git *git = d->machine.git;
    size_t choice = below(8);
    if (!git_is_at_rest(git) || (d->paused && one_in(2))) {
        designer_come_back(d);
    } else if (choice < 2 && git_commit(git)) {
        tell_of(d, "commits");
        advance(d, IN_COMMIT, GIVEN_UP); // the file may lack what was pulled and not confirmed
        d->edits_at_commit = oracle_of(d)->edits.count;
    } else if (choice == 2) {
        tell_of(d, "resets");
        git_reset_hard(git);
        advance(d, IN_FILE, OVERWRITTEN);
    } else if (choice == 3 && git_force_checkout_of_older_branch(git)) {
        tell_of(d, "checks out an older branch");
        advance(d, IN_FILE, OVERWRITTEN);
    } else if (choice == 4 && git_stash(git)) {
        tell_of(d, "stashes");
    } else if (choice == 5) {
        tell_of(d, "begins a rebase");
        git_begin_rebase(git);
    } else if (choice == 6) {
        pull(d);
    } else if (choice == 7 && !d->paused) {
        tell_of(d, "pauses");
        machine_run(&d->machine, SCN_DECIDE_PAUSE, NULL);
        d->paused = true;
    }
}

// What confirming takes back without having said so, the oracle hears as an edit that nobody made.
bool designer_settle_hold(designer *d) {
    machine *m = &d->machine;
    scn_buf explanation = {0};
    scn_working_status status = machine_run(m, SCN_DECIDE_NOTHING, &explanation);
    bool confirms = !scn_str_contains(scn_buf_str(&explanation), SCN_STR("takes back")) &&
                    !scn_hold_replaces_scene(status.hold) && (!m->git || git_is_on_main(m->git)) &&
                    !one_in(4);
    if (status.hold) {
        tell(m->office, "%s %s, having read: %s", m->disk.name, confirms ? "confirms" : "discards",
             explanation.ptr);
    }
    scn_buf_free(&explanation);
    if (!status.hold) {
        return false;
    }
    if (!m->git) {
        broken("a save of %s's is held, and is no accident", m->disk.name);
    }
    d->holds++;
    edit_stage waiting = status.hold == SCN_HOLD_FROM_GIT ? IN_COMMIT : IN_FILE;
    if (confirms) {
        oracle_offer(oracle_of(d), m->disk.name, waiting);
    }
    advance(d, waiting, confirms ? TAKEN : GIVEN_UP);
    if (status.hold == SCN_HOLD_FROM_GIT && !confirms) {
        advance(d, IN_FILE, GIVEN_UP); // a save that was committed unsent came with the pull
    }
    machine_run(m, confirms ? SCN_DECIDE_CONFIRM : SCN_DECIDE_DISCARD, NULL);
    if (!confirms) {
        designer_reopen(d);
    }
    return true;
}
