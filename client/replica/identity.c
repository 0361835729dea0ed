#include "client/replica/identity.h"

#include "protocol/json.h"

void scn_identity_load(scn_identity *identity) {
    const scn_replica_context *context = identity->context;
    scn_rows *row = scn_db_query(context->db,
                                 "SELECT name, uid, origin, address, fingerprint, archived"
                                 " FROM replicas WHERE replica = ?",
                                 SCN_VALUES(SCN_KEY(context)));
    if (scn_replica_row(context, row)) {
        scn_replace_text(&identity->name, scn_column_str(row, 0));
        scn_replace_text(&identity->uid, scn_column_str(row, 1));
        scn_replace_text(&identity->origin, scn_column_str(row, 2));
        scn_replace_text(&identity->address, scn_column_str(row, 3));
        scn_replace_text(&identity->fingerprint, scn_column_str(row, 4));
        identity->archived = scn_column_int(row, 5);
        scn_db_stop(row);
    }
}

void scn_identity_free(scn_identity *identity) {
    free(identity->name);
    free(identity->uid);
    free(identity->origin);
    free(identity->address);
    free(identity->fingerprint);
}

static void save(const scn_identity *identity) {
    scn_db_run(identity->context->db,
               "UPDATE replicas SET name = ?, uid = ?, origin = ?, address = ?, fingerprint = ?,"
               " archived = ? WHERE replica = ?",
               SCN_VALUES(SCN_STRING(identity->name), SCN_STRING(identity->uid),
                          SCN_STRING(identity->origin), SCN_STRING(identity->address),
                          SCN_STRING(identity->fingerprint), SCN_INT(identity->archived),
                          SCN_KEY(identity->context)));
}

static void set(scn_identity *identity, char **field, scn_str text) {
    if (scn_replace_text(field, text)) {
        save(identity);
    }
}

void scn_identity_set_name(scn_identity *identity, scn_str name, bool archived) {
    if (scn_replace_text(&identity->name, name) || identity->archived != archived) {
        identity->archived = archived;
        save(identity);
    }
}

void scn_identity_set_uid(scn_identity *identity, scn_str uid) {
    set(identity, &identity->uid, uid);
}

void scn_identity_set_origin(scn_identity *identity, scn_str origin) {
    set(identity, &identity->origin, origin);
}

void scn_identity_set_server(scn_identity *identity, scn_str address, scn_str fingerprint) {
    set(identity, &identity->address, address);
    set(identity, &identity->fingerprint, fingerprint);
}

bool scn_identity_is_server(const scn_identity *identity, scn_str address, scn_str fingerprint) {
    return scn_str_is(address, identity->address) ||
           (fingerprint.len > 0 && scn_str_is(fingerprint, identity->fingerprint));
}

json_t *scn_identity_request(const scn_identity *identity, const char *type) {
    json_t *request = json_object();
    scn_set_text(request, "type", type);
    scn_set_text(request, "scene", identity->uid[0] ? identity->uid : identity->name);
    return request;
}
