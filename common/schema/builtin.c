// The schemas that are built in.
#include "common/schema/schema.h"

extern const unsigned char scn_hazel_schema[];
extern const unsigned char scn_generic_schema[];

scn_schema *scn_schema_builtin(const char *name) {
    const unsigned char *text = strcmp(name, "hazel") == 0     ? scn_hazel_schema
                                : strcmp(name, "generic") == 0 ? scn_generic_schema
                                                               : NULL;
    return text ? scn_schema_read(scn_str_of((const char *)text), name, NULL) : NULL;
}
