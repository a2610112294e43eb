/* A check's report as text. */
#pragma once

#include "agents/dw-context.h"
#include "json/dw-json-builder.h"

G_BEGIN_DECLS

/* The report's path, then a line of codes for each agent. A daily report prints nothing unless
 * something is due. Scripts read these lines, so they are not translated. */
void dw_summary_print_codes (JsonObject *report);

/* The same in plain words, with what to do about each agent that needs it. */
void dw_summary_print_words (JsonObject *report, const DwContext *context);

/* Up to @limit indented lines, each with the place where the finding first occurs. */
void dw_summary_print_findings (JsonArray *findings, guint limit);

/* Translated sentences on the probes, version sources and store layout that failed for an agent. */
GStrv dw_summary_list_failures (JsonObject *result);

G_END_DECLS
