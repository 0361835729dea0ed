#include "client/replica/router.h"

#include <assert.h>

typedef struct expected {
    int64_t id;
    void *receiver;
} expected;

static scn_str key_of(const int64_t *id) {
    return (scn_str){(const char *)id, sizeof *id};
}

void scn_router_free(scn_router *router) {
    scn_router_forget_requests(router, NULL);
    scn_table_free(&router->requests);
    scn_table_free(&router->scenes);
}

void scn_router_expect(scn_router *router, int64_t id, void *receiver) {
    expected *entry = scn_alloc(sizeof *entry);
    *entry = (expected){id, receiver};
    scn_table_put(&router->requests, key_of(&entry->id), entry);
}

void *scn_router_take_reply(scn_router *router, int64_t id) {
    expected *entry = scn_table_remove(&router->requests, key_of(&id));
    void *receiver = entry ? entry->receiver : NULL;
    free(entry);
    return receiver;
}

void scn_router_forget_requests(scn_router *router, const void *receiver) {
    for (size_t i = router->requests.count; i-- > 0;) {
        const expected *entry = router->requests.items[i].value;
        if (!receiver || entry->receiver == receiver) {
            scn_router_take_reply(router, entry->id);
        }
    }
}

void scn_router_join(scn_router *router, scn_str uid, void *receiver) {
    assert(uid.len > 0 && !scn_router_find(router, uid));
    scn_table_put(&router->scenes, uid, receiver);
}

void scn_router_leave(scn_router *router, scn_str uid) {
    scn_table_remove(&router->scenes, uid);
}

void *scn_router_find(const scn_router *router, scn_str uid) {
    return scn_table_get(&router->scenes, uid);
}
