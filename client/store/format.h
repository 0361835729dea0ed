// The tables of a client's store, as the steps that lead to them. docs/replica.md describes them.
#ifndef SCN_STORE_FORMAT_H
#define SCN_STORE_FORMAT_H

#include "common/system/migrate.h"

extern const scn_db_format scn_local_format;

#endif
