/* How a tool call is put to a reader, in the window and in exports alike. */
#pragma once

#include "model/dw-tool-call.h"

G_BEGIN_DECLS

typedef struct
{
  DwToolKind kind;
  char *label;         /* "Plan", an MCP server with its tool, or else the tool's name. */
  char *summary;       /* For the call's one line, or NULL. */
  gboolean is_worded;  /* The summary is words, not an argument. */
  const char *outcome; /* "Failed", "Declined", "Approved" and so on, or NULL. */
  gboolean is_declined;

  char *body;            /* Markdown that stands for the arguments, or NULL. */
  char *reason;          /* Markdown of what the person typed when they declined, or NULL. */
  gboolean tells_result; /* The result adds nothing to all this. */

  char *unnamed_todo; /* The id of an item whose text neither the call nor the list has, or NULL. */
} DwCallView;

/* @call is a tool or a command, made readable. @todos is the todo list before it, or NULL. */
DwCallView *dw_call_view_new (const DwEvent *call, const GPtrArray *todos);
void dw_call_view_free (DwCallView *self);

/* The fields that the view of @call reads besides its name and text, as bits (1 << field). It needs
 * only the call's name and flags. */
guint dw_call_view_get_fields (const DwEvent *call);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCallView, dw_call_view_free)

G_END_DECLS
