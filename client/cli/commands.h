// The one table of commands. Parsing, help, the man page and completion all come from it.
#ifndef SCN_CLI_COMMANDS_H
#define SCN_CLI_COMMANDS_H

#include "client/cli/call.h"

// Both end with a row that has no name.
extern const cli_command cli_commands[];
extern const cli_flag cli_common_flags[];

// In the table's order. Each source file opens with the commands that it holds.
bool cli_init(cli_call *call);
bool cli_join(cli_call *call);
bool cli_start(cli_call *call);
bool cli_login(cli_call *call);
bool cli_logout(cli_call *call);
bool cli_whoami(cli_call *call);
bool cli_projects(cli_call *call);
bool cli_open(cli_call *call);

bool cli_publish(cli_call *call);
bool cli_clone(cli_call *call);
bool cli_sync(cli_call *call);
bool cli_watch(cli_call *call);
bool cli_status(cli_call *call);
bool cli_pause(cli_call *call);
bool cli_resume(cli_call *call);
bool cli_untrack(cli_call *call);

bool cli_new(cli_call *call);
bool cli_ls(cli_call *call);
bool cli_get(cli_call *call);
bool cli_create(cli_call *call);
bool cli_set(cli_call *call);
bool cli_unset(cli_call *call);
bool cli_delete(cli_call *call);

bool cli_diff(cli_call *call);
bool cli_apply(cli_call *call);
bool cli_merge(cli_call *call);
bool cli_check(cli_call *call);
bool cli_fix(cli_call *call);
bool cli_schema_infer(cli_call *call);
bool cli_git_setup(cli_call *call);
bool cli_git_text(cli_call *call);

bool cli_scenes(cli_call *call);
bool cli_export(cli_call *call);
bool cli_submit(cli_call *call);
bool cli_conflicts(cli_call *call);
bool cli_resolve(cli_call *call);
bool cli_rename(cli_call *call);
bool cli_archive(cli_call *call);
bool cli_schema_get(cli_call *call);
bool cli_schema_set(cli_call *call);

bool cli_log(cli_call *call);
bool cli_show(cli_call *call);
bool cli_blame(cli_call *call);
bool cli_undo(cli_call *call);
bool cli_checkpoint(cli_call *call);
bool cli_checkpoints(cli_call *call);
bool cli_restore(cli_call *call);
bool cli_follow(cli_call *call);
bool cli_wait(cli_call *call);

bool cli_branch_create(cli_call *call);
bool cli_branch_list(cli_call *call);
bool cli_branch_switch(cli_call *call);
bool cli_branch_diff(cli_call *call);
bool cli_branch_update(cli_call *call);
bool cli_branch_merge(cli_call *call);
bool cli_branch_delete(cli_call *call);
bool cli_branch_protect(cli_call *call);

bool cli_lock(cli_call *call);
bool cli_unlock(cli_call *call);
bool cli_who(cli_call *call);
bool cli_invite(cli_call *call);
bool cli_revoke(cli_call *call);
bool cli_users(cli_call *call);
bool cli_backup(cli_call *call);

bool cli_help(cli_call *call);
bool cli_completion(cli_call *call);
bool cli_manual(cli_call *call);

#endif
