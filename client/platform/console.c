#include "client/platform/console.h"

#include "client/platform/system.h"

#include <stdlib.h>
#include <string.h>

bool scn_console_has_colour(FILE *stream) {
    char *refusal = scn_environment("NO_COLOR");
    char *kind = scn_environment("TERM");
    bool wanted = !refusal && !(kind && strcmp(kind, "dumb") == 0);
    free(refusal);
    free(kind);
    return wanted && scn_console_takes_codes(stream);
}
