// A doubly linked list whose links lie inside its members. Joining and leaving cost nothing.
#ifndef SCN_DAEMON_LIST_H
#define SCN_DAEMON_LIST_H

#include <stddef.h>

// Zero is an empty list, and a link that is in none.
typedef struct scn_list {
    struct scn_list_link *first;
    struct scn_list_link *last;
    size_t count;
} scn_list;

typedef struct scn_list_link {
    void *owner;
    scn_list *list;
    struct scn_list_link *previous;
    struct scn_list_link *next;
} scn_list_link;

static inline void scn_list_leave(scn_list_link *link) {
    if (!link->list) {
        return;
    }
    *(link->previous ? &link->previous->next : &link->list->first) = link->next;
    *(link->next ? &link->next->previous : &link->list->last) = link->previous;
    link->list->count--;
    *link = (scn_list_link){.owner = link->owner};
}

// Goes to the end of `list`, leaving any other. A link that is there already keeps its place.
static inline void scn_list_join(scn_list *list, scn_list_link *link) {
    if (link->list == list) {
        return;
    }
    scn_list_leave(link);
    link->list = list;
    link->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

#endif
