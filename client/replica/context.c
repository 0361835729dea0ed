#include "client/replica/context.h"

#include <assert.h>

void scn_replica_emit(const scn_replica_context *context, scn_replica_event event) {
    assert(scn_db_in_transaction(context->db));
    if (context->options.on_event && !scn_db_failed(context->db)) {
        context->options.on_event(context->options.context, &event);
    }
}

bool scn_replica_row(const scn_replica_context *context, scn_rows *rows) {
    return scn_db_next(context->db, rows) ||
           scn_db_damaged(context->db, "it does not say which scene it holds");
}

json_t *scn_stored_json(const scn_replica_context *context, scn_str text) {
    json_t *value = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL);
    if (!value) {
        scn_db_damaged(context->db, "a stored message is not JSON");
        return json_object();
    }
    return value;
}

bool scn_replace_text(char **field, scn_str text) {
    if (*field && scn_str_is(text, *field)) {
        return false;
    }
    char *copy = scn_str_dup(text);
    free(*field);
    *field = copy;
    return true;
}
