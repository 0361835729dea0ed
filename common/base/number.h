// Numbers and flags to and from text, with a decimal point whatever locale the host program has
// set.
#ifndef SCN_BASE_NUMBER_H
#define SCN_BASE_NUMBER_H

#include "common/base/text.h"

// Decimal digits only, with no sign, and no more than fit.
bool scn_parse_u64(scn_str text, uint64_t *number);
// Whether `text` is an optional sign and digits, of any length, with no leading zero.
bool scn_is_integer(scn_str text);
// Whether `text` is a decimal integer or float, or one of YAML's .inf and .nan. "007" is neither.
bool scn_is_number(scn_str text);
bool scn_is_float(scn_str text); // a number that 32 bits can hold
bool scn_parse_double(scn_str text, double *number);
// "true" or "false" for YAML's three spellings of each, and any other text as it is.
scn_str scn_fold_flag(scn_str text);
bool scn_is_flag(scn_str text);
bool scn_is_true(scn_str text);
// As "%.*g": 9 digits spell a float the way yaml-cpp does, and 17 a double.
void scn_buf_add_double(scn_buf *buf, double number, int digits);

#endif
