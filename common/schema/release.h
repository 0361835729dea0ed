// A schema as the first release can read it. That release refuses any key that it does not know.
#ifndef SCN_SCHEMA_RELEASE_H
#define SCN_SCHEMA_RELEASE_H

#include "common/schema/schema.h"

// Appends the schema without the later keys. When it has none, that is its text byte for byte.
void scn_schema_write_for_release(const scn_schema *schema, scn_buf *out);

#endif
