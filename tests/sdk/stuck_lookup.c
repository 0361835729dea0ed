// test-stuck-lookup STORE: closes a level, and exits, while the resolver hangs for good. Its own
// getaddrinfo stands in for the system's, so nothing is looked up and nothing is connected to.
#include <scenesync/scenesync.h>

#include <netdb.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static sem_t entered;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int getaddrinfo(const char *host, const char *service,
                                                       const struct addrinfo *hints,
                                                       struct addrinfo **found) {
    (void)host;
    (void)service;
    (void)hints;
    (void)found;
    sem_post(&entered);
    for (;;) {
        pause();
    }
}

int main(int argc, char **argv) {
    sem_init(&entered, 0, 0);
    scn_level *level = scn_level_open(&(scn_level_desc){
        .invite = "scenesync://localhost:1/#token=0123456789abcdef0123456789abcdef",
        .name = "level",
        .store = argc == 2 ? argv[1] : NULL});
    if (!level || sem_wait(&entered) != 0 || !scn_level_close(level)) {
        fprintf(stderr, "%s\n", scn_last_error());
        return 1;
    }
    return 0;
}
