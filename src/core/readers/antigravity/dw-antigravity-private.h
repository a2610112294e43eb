/* An Antigravity conversation has a transcript, a database, or both, with the same steps. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* How far the reading has come. */
typedef struct
{
  DwPass *pass;
  gint64 next_step;
  guint n_checkpoints;
  char *first_prompt;
  gint64 first_prompt_at;
} DwAntigravity;

/* Either file may be NULL. The database adds usage, and the steps that the transcript lacks. */
void dw_antigravity_read_transcript (DwAntigravity *conversation, const DwFile *file);
void dw_antigravity_read_database (DwAntigravity *self, const DwFile *file);

void dw_antigravity_add_prompt (DwAntigravity *self, const char *text, gint64 time);

G_END_DECLS
