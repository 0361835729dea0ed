// Adds to a report the assets and script classes that a scene names and its project lacks.
#ifndef SCN_CHECK_MISSING_H
#define SCN_CHECK_MISSING_H

#include "common/check/check.h"
#include "common/habits/needs.h"

typedef bool scn_need_is_met(void *context, const scn_need *need);

// The report may hold faults already, and stays in the order of lines.
void scn_check_missing(const scn_scene *scene, scn_need_is_met *is_met, void *context,
                       scn_report *report);

#endif
