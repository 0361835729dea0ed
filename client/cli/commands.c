#include "client/cli/commands.h"

#define FLAGS(...) ((const cli_flag[]){__VA_ARGS__, {0}})
#define SCHEMA_FLAG "schema", 0, "S", "hazel, generic or a schema's file"
#define PULL_FLAG "pull-only", 0, NULL, "receive, and keep your own work for later"
#define AFTER_FLAG "after", 0, "NUMBER", "begin after this revision, not after the latest"
#define PROJECT_FLAG "project", 0, "P", "this project, in place of this folder's"
#define BRANCH_FLAG "branch", 0, "B", "on this branch, in place of this folder's or main"
#define MESSAGE_FLAG "message", 'm', "TEXT", "what the log says of it"
#define FILTER_FLAGS                                                                               \
    {"component", 0, "NAME", "only entities with this component; may be repeated"},                \
        {"name", 0, "PATTERN", "only those whose name fits, such as 'Crate*'"},                    \
        {"parent", 0, "ENTITY", "only its children"},                                              \
        {"under", 0, "ENTITY", "only those below it, at any depth"}
#define FILTER_DETAILS "With filters in place of ENTITY, it changes all that `ls` would list. "

const cli_flag cli_common_flags[] = {
    {"json", 0, NULL, "print the result, or the error, as one JSON document"},
    {"timeout", 0, "TIME", "give up when the server is silent for this long (30s)"},
    {"help", 'h', NULL, "show help and an example"},
    {"version", 0, NULL, "show the version"},
    {0},
};

const cli_command cli_commands[] = {
    {"init", cli_init, "[DIR]", 0, 1, .heading = "Getting started",
     .summary = "make a project of the scenes below a folder", .example = "init --name game",
     .flags = FLAGS({"name", 0, "P", "the project's name (the folder's)"}),
     .details =
         "It writes scenesync.yaml, and publishes and tracks each scene. One that is tracked "
         "already keeps its history. Run it again to take up a new kind of scene."},
    {"join", cli_join, "INVITE [DIR]", 1, 2, .summary = "log in, and get every scene of a project",
     .example = "join 'scenesync://HOST:7420/#token=TOKEN&fingerprint=HEX' game",
     .flags = FLAGS({"project", 0, "P", "which one, if the invite covers several"}),
     .details = "DIR is this folder by default, and may be a git clone of the game. Files that are "
                "there are adopted, and none is published."},
    {"start", cli_start, "", 0, 0, .summary = "ask for an invite and a folder once, and then watch",
     .example = "start", .details = "On Windows, a double click on the program does this."},
    {"login", cli_login, "INVITE", 1, 1, .summary = "check an invite, and remember it",
     .example = "login 'scenesync://HOST:7420/#token=TOKEN&fingerprint=HEX'\n"
                "login - < invite.txt",
     .details = "INVITE is the URL, a file that holds it, or - for standard input. A script can "
                "set SCENESYNC_URL and never log in."},
    {"logout", cli_logout, "", 0, 0, .summary = "forget the remembered invite",
     .example = "logout"},
    {"whoami", cli_whoami, "", 0, 0, .summary = "show the server, and who you are there",
     .example = "whoami"},
    {"projects", cli_projects, "", 0, 0, .summary = "list the projects", .example = "projects"},
    {"open", cli_open, "[SCENE]", 0, 1, .summary = "open the web page, signed in",
     .example = "open", .flags = FLAGS({PROJECT_FLAG}, {BRANCH_FLAG}),
     .details = "BROWSER names the program, in place of your usual browser."},

    {"publish", cli_publish, "FILE", 1, 1, .heading = "Working files",
     .summary = "make a scene from a file, and track the file",
     .example = "publish Harbour.hazel --as harbour",
     .flags = FLAGS({"as", 0, "NAME", "the scene's name (the file's, without its extension)"},
                    {SCHEMA_FLAG}, {BRANCH_FLAG})},
    {"clone", cli_clone, "NAME FILE", 2, 2, .summary = "write a scene to a file, and track it",
     .example = "clone harbour Harbour.hazel",
     .details = "A file that is already there is adopted: one that is a past revision is brought "
                "up to date, and any other is held.",
     .flags = FLAGS({BRANCH_FLAG})},
    {"sync", cli_sync, "[FILE...]", 0, CLI_MANY, .summary = "send and receive once",
     .example = "sync -m 'Widen the quay'\n"
                "sync Harbour.hazel --discard",
     .flags = FLAGS({"message", 'm', "TEXT", "what to call this work in the history"},
                    {"fresh", 0, NULL, "a script or text editor changed the file as it stood"},
                    {"base", 0, "BASE", "the file was made from the scene in BASE; infer nothing"},
                    {PULL_FLAG}, {"confirm", 0, NULL, "send a held save"},
                    {"discard", 0, NULL, "set a held or refused save aside, keeping a copy"},
                    {"revert", 0, NULL, "take back what the last save lacked"}),
     .details =
         "With no FILE, it syncs every tracked file below this folder. A save from an editor "
         "that was not reopened erases nobody's work. A save that looks like an accident is "
         "held until you confirm or discard it."},
    {"watch", cli_watch, "[FILE...]", 0, CLI_MANY, .summary = "keep syncing until interrupted",
     .example = "watch", .flags = FLAGS({PULL_FLAG}),
     .details = "It works on while the server is away, and the other commands work beside it. "
                "With --json it prints a line of JSON for each thing that happens."},
    {"status", cli_status, "[FILE...]", 0, CLI_MANY,
     .summary = "show unsent, held and conflicting work", .example = "status",
     .details = "It needs no server and changes nothing. The exit code is 1 when a save is held or "
                "refused, or a conflict is open."},
    {"pause", cli_pause, "[FILE...]", 0, CLI_MANY, .summary = "give the tracked files back to git",
     .example = "pause",
     .details = "It takes any save, keeps unsent work for later, and puts HEAD's version in each "
                "file, so that any git command works. Nothing is sent or written until `resume`."},
    {"resume", cli_resume, "[FILE...]", 0, CLI_MANY, .summary = "take the tracked files up again",
     .example = "resume",
     .details = "For a file that is not paused, it says that this git branch follows the team, and "
                "that no stash is to be waited for."},
    {"untrack", cli_untrack, "FILE", 1, 1, .summary = "stop tracking a file, and keep it",
     .example = "untrack Harbour.hazel"},

    {"new", cli_new, "FILE", 1, 1, .heading = "Editing a file, with no server needed",
     .summary = "make an empty scene", .example = "new Harbour.hazel",
     .flags = FLAGS({"name", 0, "TEXT", "the name inside the scene (Untitled)"})},
    {"ls", cli_ls, "FILE", 1, 1, .summary = "list a scene's entities",
     .example = "ls Harbour.hazel\n"
                "ls harbour@12 --component CameraComponent",
     .flags = FLAGS(FILTER_FLAGS, {SCHEMA_FLAG}, {BRANCH_FLAG}),
     .details = "With a server, FILE may also be NAME or NAME@REV."},
    {"get", cli_get, "FILE ENTITY [PATH]", 2, 3, .summary = "print an entity, or one of its fields",
     .example = "get Harbour.hazel Door TransformComponent.Translation",
     .flags = FLAGS({SCHEMA_FLAG}, {BRANCH_FLAG}),
     .details = "ENTITY is an id, a name that only one entity has, or `scene` for the keys outside "
                "the entity list. With a server, FILE may also be NAME or NAME@REV."},
    {"create", cli_create, "FILE", 1, 1, .summary = "add an entity, and print its id",
     .example = "create Harbour.hazel --name Lamp\n"
                "create Harbour.hazel --copy Crane --name 'Second crane'",
     .flags = FLAGS({"name", 0, "TEXT", "its name"}, {"parent", 0, "ENTITY", "its parent"},
                    {"copy", 0, "ENTITY", "copy this entity and all below it, with fresh ids"},
                    {SCHEMA_FLAG})},
    {"set", cli_set, "FILE ENTITY PATH VALUE", 3, 4, .summary = "set a field, or add a component",
     .example = "set Harbour.hazel Door TransformComponent.Translation '[1, 2, 0]'\n"
                "set Harbour.hazel --name 'Crate*' BoxCollider2DComponent.Friction 0.2",
     .flags = FLAGS({"add", 0, NULL, "add the field even if its name looks mistyped"}, FILTER_FLAGS,
                    {SCHEMA_FLAG}),
     .details = FILTER_DETAILS
     "VALUE is YAML. A component that the entity lacks is added with its defaults. On a "
     "tracked file the edit waits for the next sync."},
    {"unset", cli_unset, "FILE ENTITY PATH", 2, 3, .summary = "remove a field or a component",
     .example = "unset Harbour.hazel Door BoxCollider2DComponent",
     .flags = FLAGS(FILTER_FLAGS, {SCHEMA_FLAG}),
     .details = FILTER_DETAILS "Those that lack PATH are passed over."},
    {"delete", cli_delete, "FILE ENTITY", 1, 2, .summary = "delete an entity and all below it",
     .example = "delete Harbour.hazel Barrel", .flags = FLAGS(FILTER_FLAGS, {SCHEMA_FLAG}),
     .details = FILTER_DETAILS "References to what is deleted are cleared."},

    {"diff", cli_diff, "A B", 2, 2, .heading = "Comparing, merging and checking",
     .summary = "print the changes from one scene to another",
     .example = "diff Old.hazel New.hazel > changes.yaml\n"
                "diff harbour@beta Harbour.hazel",
     .flags = FLAGS({SCHEMA_FLAG}, {BRANCH_FLAG}),
     .details = "Each side is a file or, with a server, NAME or NAME@REV. Order and the spelling "
                "of numbers are no change. Exits with 1 when the scenes differ."},
    {"apply", cli_apply, "FILE DIFF", 2, 2, .summary = "apply a diff to a file",
     .example = "apply Harbour.hazel changes.yaml",
     .flags = FLAGS({"output", 'o', "OUT", "write the result here, or - for standard output"},
                    {"take", 0, NULL, "let the diff win its conflicts"}, {SCHEMA_FLAG}),
     .details = "A DIFF of - is standard input. Where a change conflicts, the file's own value "
                "stands, the other changes are applied, and the exit code is 1."},
    {"merge", cli_merge, "BASE OURS THEIRS", 3, 3,
     .summary = "merge two versions of a scene, field by field",
     .example = "merge Base.hazel Mine.hazel Theirs.hazel -o Merged.hazel",
     .flags = FLAGS(
         {"output", 'o', "OUT", "write here in place of OURS, or - for standard output"},
         {"git-path", 0, "FILE", "for git: the real name of these temporary files"},
         {"git-ancestors", 0, NULL, "for git: merge two ancestors into the base of a later merge"},
         {SCHEMA_FLAG}, {BRANCH_FLAG}),
     .details = "With a server, each may also be NAME or NAME@REV. The result always loads. On a "
                "conflict ours stands, theirs is saved beside the "
                "result as a diff for `apply --take`, and the exit code is 1."},
    {"check", cli_check, "[FILE...]", 0, CLI_MANY,
     .summary = "find faults in files, or in scenes on the server",
     .example = "check Harbour.hazel Caves.hazel\n"
                "check harbour --strict",
     .flags = FLAGS({SCHEMA_FLAG}, {"strict", 0, NULL, "fail on warnings too"}, {PROJECT_FLAG},
                    {BRANCH_FLAG}),
     .details = "Prints file:line: messages, and exits with 1 on an error. A NAME on the server "
                "also fails while it has open conflicts. With neither, it checks the whole project "
                "or, with --branch, what merging that would give."},
    {"fix", cli_fix, "FILE", 1, 1, .summary = "mend repeated ids, broken links and missing fields",
     .example = "fix Harbour.hazel", .flags = FLAGS({SCHEMA_FLAG}),
     .details = "No entity is dropped, and the old file is kept beside the new one."},
    {"schema infer", cli_schema_infer, "FILE...", 1, CLI_MANY,
     .summary = "print a schema that fits these scenes",
     .example = "schema infer Harbour.hazel Caves.hazel > engine.yaml",
     .flags = FLAGS({"name", 0, "TEXT", "the schema's name (inferred)"},
                    {"schema", 0, "S", "a schema that says where the list and the ids are"})},
    {"git-setup", cli_git_setup, "[PATTERN...]", 0, CLI_MANY,
     .summary = "install the merge and diff drivers in this repository",
     .example = "git-setup\n"
                "git-setup '*.level'",
     .flags = FLAGS({"local", 0, NULL, "leave .gitattributes alone"}),
     .details = "Without a PATTERN it covers the usual extensions, and those of the scenes that it "
                "finds in the repository. Run it once in each clone."},
    {"git-text", cli_git_text, "FILE", 1, 1,
     .summary = "for git: print a scene with its entities sorted",
     .example = "git-text Harbour.hazel", .flags = FLAGS({SCHEMA_FLAG})},

    {"scenes", cli_scenes, "", 0, 0, .heading = "Scenes on the server",
     .summary = "list the scenes", .example = "scenes",
     .flags = FLAGS({"archived", 0, NULL, "include archived scenes"},
                    {"names", 0, NULL, "print only their names, one a line"},
                    {"project", 0, "P", "only this project's"}, {BRANCH_FLAG})},
    {"export", cli_export, "[NAME]", 0, 1,
     .summary = "write a scene, or a whole project, without tracking it",
     .example = "export harbour --at beta -o Harbour.hazel\n"
                "export --project game --at beta -o build",
     .flags = FLAGS(
         {"at", 0, "REV",
          "a revision's number or a checkpoint's name; for a project, a checkpoint or a date"},
         {"output", 'o', "FILE", "write here, not to standard output; for a project, a folder"},
         {PROJECT_FLAG},
         {"prune", 0, NULL, "remove the files at paths that the project's scenes have left"},
         {BRANCH_FLAG}),
     .details = "One revision of one history always gives the same bytes."},
    {"submit", cli_submit, "NAME DIFF", 2, 2, .summary = "send a diff without a working file",
     .example = "submit harbour lights.yaml -m 'Rebake the lights' --atomic",
     .flags =
         FLAGS({MESSAGE_FLAG}, {"atomic", 0, NULL, "change nothing if any of it conflicts"},
               {"dry-run", 0, NULL, "print what it would do, and store nothing"}, {BRANCH_FLAG}),
     .details = "A DIFF of - is standard input. After a lost connection the diff is sent again, "
                "and still takes effect once."},
    {"conflicts", cli_conflicts, "[SCENE]", 0, 1,
     .summary = "list the changes that wait for a decision", .example = "conflicts Harbour.hazel",
     .flags = FLAGS({PROJECT_FLAG}, {BRANCH_FLAG})},
    {"resolve", cli_resolve, "SCENE (ID... | --all) (--keep | --take)", 1, CLI_MANY,
     .summary = "decide conflicts",
     .example = "resolve Harbour.hazel 7 --take\n"
                "resolve harbour --all --keep",
     .flags = FLAGS({"all", 0, NULL, "every open conflict"},
                    {"keep", 0, NULL, "leave the scene as it is"},
                    {"take", 0, NULL, "apply the waiting change"}, {BRANCH_FLAG})},
    {"rename", cli_rename, "NAME NEW", 2, 2, .summary = "rename a scene; tracked files follow it",
     .example = "rename harbour old-harbour", .flags = FLAGS({BRANCH_FLAG})},
    {"archive", cli_archive, "NAME", 1, 1, .summary = "hide a scene, destroying nothing",
     .example = "archive old-harbour",
     .flags = FLAGS({"undo", 0, NULL, "bring it back"}, {BRANCH_FLAG})},
    {"schema get", cli_schema_get, "NAME", 1, 1, .summary = "print a scene's schema",
     .example = "schema get harbour > engine.yaml", .flags = FLAGS({BRANCH_FLAG})},
    {"schema set", cli_schema_set, "NAME S", 2, 2,
     .summary = "give a scene a schema: hazel, generic or a file",
     .example = "schema set harbour engine.yaml", .flags = FLAGS({BRANCH_FLAG})},

    {"log", cli_log, "[SCENE [ENTITY]]", 0, 2, .heading = "History",
     .summary = "list revisions, newest first",
     .example = "log harbour Door\n"
                "log harbour --author ada --since 2d",
     .flags = FLAGS({"author", 0, "USER", "only this user's"},
                    {"since", 0, "WHEN", "from a date such as 2026-03-14, or an age such as 2h"},
                    {"until", 0, "WHEN", "up to then"},
                    {"before", 0, "NUMBER", "only those older than this revision"},
                    {"limit", 'n', "NUMBER", "at most so many (50 on a terminal, otherwise all)"},
                    {PROJECT_FLAG}, {BRANCH_FLAG})},
    {"show", cli_show, "SCENE REV", 2, 2, .summary = "print one revision's diff",
     .example = "show harbour 12", .flags = FLAGS({BRANCH_FLAG})},
    {"blame", cli_blame, "SCENE ENTITY", 2, 2, .summary = "show who last set each field",
     .example = "blame harbour Door", .flags = FLAGS({BRANCH_FLAG})},
    {"undo", cli_undo, "SCENE [REV]", 1, 2, .summary = "take back your last revision, or REV",
     .example = "undo harbour",
     .flags = FLAGS({"further", 0, NULL, "go on back past your last undo, rather than redo"},
                    {BRANCH_FLAG}),
     .details = "It makes a new revision, so undoing that one redoes. What others have changed "
                "since is left alone and listed, and the exit code is then 1."},
    {"checkpoint", cli_checkpoint, "[SCENE] LABEL", 1, 2,
     .summary = "name a revision, or one moment of a whole project",
     .example = "checkpoint harbour beta\n"
                "checkpoint beta --project game",
     .flags =
         FLAGS({"at", 0, "REV", "this revision, not the latest"}, {PROJECT_FLAG}, {BRANCH_FLAG})},
    {"checkpoints", cli_checkpoints, "[SCENE]", 0, 1, .summary = "list the named revisions",
     .example = "checkpoints harbour", .flags = FLAGS({PROJECT_FLAG}, {BRANCH_FLAG})},
    {"restore", cli_restore, "SCENE REV", 2, 2, .summary = "return to a revision, as a new one",
     .example = "restore harbour beta", .flags = FLAGS({BRANCH_FLAG})},
    {"follow", cli_follow, "SCENE", 1, 1, .summary = "print each new revision as a line of JSON",
     .example = "follow harbour --after 12",
     .flags = FLAGS({AFTER_FLAG}, {"count", 'n', "NUMBER", "stop after so many"}, {BRANCH_FLAG})},
    {"wait", cli_wait, "SCENE", 1, 1, .summary = "wait for the next revision",
     .example = "wait harbour --after 12 --timeout 10m",
     .flags = FLAGS({AFTER_FLAG}, {BRANCH_FLAG}),
     .details = "With --timeout it exits with 1 when none has come by then."},

    {"branch create", cli_branch_create, "B", 1, 1, .heading = "Branches",
     .summary = "make a branch of main, to try something in private",
     .example = "branch create night --project game",
     .flags =
         FLAGS({"at", 0, "LABEL", "start from this checkpoint of the project"}, {PROJECT_FLAG})},
    {"branch list", cli_branch_list, "", 0, 0,
     .summary = "list the branches, and mark this folder's",
     .example = "branch list --project game",
     .flags = FLAGS({"deleted", 0, NULL, "include deleted branches"}, {PROJECT_FLAG})},
    {"branch switch", cli_branch_switch, "B", 1, 1,
     .summary = "make this folder's files follow a branch", .example = "branch switch night",
     .flags = FLAGS({"carry", 0, NULL, "take along the edits that a protected main has refused"}),
     .details = "Saves and unsent work go to the branch that they were made on. Reopen your scenes "
                "afterwards: a save from an editor that still shows the other branch is held."},
    {"branch diff", cli_branch_diff, "[B]", 0, 1,
     .summary = "show what merging a branch would change",
     .example = "branch diff night --project game",
     .flags = FLAGS({"update", 0, NULL, "what updating it would change"}, {PROJECT_FLAG}),
     .details =
         "B is this folder's branch by default. Exits with 1 when there are conflicts to come."},
    {"branch update", cli_branch_update, "[B]", 0, 1,
     .summary = "bring main's newer work into a branch",
     .example = "branch update night --project game",
     .flags =
         FLAGS({MESSAGE_FLAG}, {"dry-run", 0, NULL, "print what it would do, and store nothing"},
               {"atomic", 0, NULL, "change nothing if any of it conflicts"},
               {"undo", 0, NULL, "take back the last update"}, {PROJECT_FLAG}),
     .details = "Conflicts are opened on the branch, so settling them there keeps them from main."},
    {"branch merge", cli_branch_merge, "[B]", 0, 1, .summary = "merge a branch into main",
     .example = "branch merge night --project game -m 'Night falls'",
     .flags =
         FLAGS({MESSAGE_FLAG}, {"dry-run", 0, NULL, "print what it would do, and store nothing"},
               {"atomic", 0, NULL, "change nothing if any of it conflicts"},
               {"reviewed", 0, "VERSION", "only if the branch is still as `check --branch` saw it"},
               {"undo", 0, NULL, "take back the last merge, in every scene"},
               {"again", 0, NULL, "merge, although the last merge was undone"}, {PROJECT_FLAG}),
     .details = "It merges what the server has, so sync first. All scenes change together or none "
                "does. The branch lives on, and can be merged again."},
    {"branch delete", cli_branch_delete, "B", 1, 1, .summary = "close a branch, destroying nothing",
     .example = "branch delete night --project game",
     .flags = FLAGS({"undo", 0, NULL, "bring it back"}, {PROJECT_FLAG})},
    {"branch protect", cli_branch_protect, "", 0, 0, .summary = "let only admins change main",
     .example = "branch protect --project game",
     .flags = FLAGS({"undo", 0, NULL, "let every editor change it again"}, {PROJECT_FLAG})},

    {"lock", cli_lock, "SCENE [ENTITY...]", 1, CLI_MANY, .heading = "People",
     .summary = "keep others from changing entities, or a whole scene, for a while",
     .example = "lock harbour Door Crate --for 2h",
     .flags = FLAGS({"for", 0, "TIME", "how long the lock lasts (1h)"}, {BRANCH_FLAG}),
     .details = "Another's edit of a locked entity is kept as a conflict."},
    {"unlock", cli_unlock, "SCENE [ENTITY...]", 1, CLI_MANY,
     .summary = "release locks; an admin may break anyone's", .example = "unlock harbour Door",
     .flags = FLAGS({BRANCH_FLAG})},
    {"who", cli_who, "[SCENE]", 0, 1, .summary = "show who has a scene open, and its locks",
     .example = "who harbour", .flags = FLAGS({PROJECT_FLAG}, {BRANCH_FLAG})},
    {"invite", cli_invite, "USER", 1, 1, .summary = "print an invite for someone",
     .example = "invite ada --project game\n"
                "invite build-bot --role viewer --scene harbour --expires 90d",
     .flags = FLAGS(
         {"role", 0, "ROLE", "viewer, editor (the default) or admin"},
         {"project", 0, "P", "only this project's scenes, present and future; may be repeated"},
         {"scene", 0, "NAME", "only this scene; may be repeated"},
         {"expires", 0, "TIME", "stop working after this long, such as 30d"})},
    {"revoke", cli_revoke, "USER", 1, 1, .summary = "end someone's access, at once",
     .example = "revoke ada"},
    {"users", cli_users, "", 0, 0, .summary = "list users, roles and expiries", .example = "users"},
    {"backup", cli_backup, "FILE", 1, 1, .summary = "save a consistent copy of the running server",
     .example = "backup nightly.backup",
     .details = "`scenesyncd --data DIR --restore FILE` unpacks it."},

    {"help", cli_help, "[COMMAND]", 0, 2, .heading = "Help",
     .summary = "list the commands, or explain one", .example = "help merge"},
    {"completion", cli_completion, "SHELL", 1, 1,
     .summary = "print the completion script for bash or zsh",
     .example = "completion bash > ~/.local/share/bash-completion/completions/scenesync"},
    {"manual", cli_manual, "", 0, 0, .summary = "print the man page",
     .example = "manual | man -l -"},
    {0},
};
