/* Aider's history is Markdown in which nothing is escaped: only a line's start and its two trailing
 * spaces tell who wrote it. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  char started[sizeof "2024-08-21 16:07:18"]; /* Local time. Empty for text before any header. */
  const char *text;                           /* What follows the header, inside the history. */
  gsize length;
  gsize header_length; /* Of what lies directly before the text. */
} DwAiderRun;

typedef enum
{
  DW_AIDER_INPUT,  /* What was typed. */
  DW_AIDER_OUTPUT, /* One message of Aider's own. */
  DW_AIDER_REPLY,  /* The model's text. */
} DwAiderKind;

typedef struct
{
  DwAiderKind kind;
  char *text; /* Without the marks. */
} DwAiderBlock;

/* An array of DwAiderRun. @history is any bytes. */
GArray *dw_aider_split_runs (const char *history, gsize length);

/* An array of DwAiderBlock. @run has newlines for line ends. */
GArray *dw_aider_split_blocks (const char *run);

/* What a block of Aider's history means, as JSON text for readers and fingerprints. */

/* The messages that open a run, of which this keeps the version and the models. One of them
 * is the command line, which can have keys in it. NULL for a start that broke off before the model
 * and the repository were named. */
char *dw_aider_describe_banner (const DwAiderBlock *blocks, guint length);

/* The "type" is prompt, question, command, follow_up, reply, usage, model, edit, shell, error or
 * output.
 */
char *dw_aider_describe (const DwAiderBlock *block);

G_END_DECLS
