/* One function for each of the layouts that Kiro has had. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

void dw_kiro_read_cli (DwPass *pass, const DwFile *file);
void dw_kiro_read_classic (DwPass *pass, const DwFile *file);
void dw_kiro_read_ide (DwPass *pass, const DwFile *file);
void dw_kiro_read_workspace (DwPass *pass, const DwFile *file);
void dw_kiro_read_chat (DwPass *pass, const DwFile *file);

/* Adds text that has the user's role as @kind, unless Kiro wrote it. What was typed during a turn
 * is a prompt wherever it lies. */
void dw_kiro_add_input (DwPass *pass, DwEventKind kind, const char *text);

/* Adds a reply, without the marks by which the model confirms that it was steered. */
void dw_kiro_add_reply (DwPass *pass, const char *text);

/* @image has a "format", and a "source" that lists its bytes as numbers. */
void dw_kiro_add_image (DwPass *pass, const DwJson *image);

/* Answers a call. Each of @parts has its text or JSON under "data", "Text" or "Json". */
void dw_kiro_add_result (DwPass *pass, const char *call_id, const char *status,
                         const DwJson *parts);

/* The sum of the number under @key in those of @entries that are in credits. */
double dw_kiro_sum_credits (const DwJson *entries, const char *key);

/* Ends the session with a notice of what it used. Kiro bills credits, not tokens or dollars. */
void dw_kiro_add_credits (DwPass *pass, double credits);

G_END_DECLS
