/* Standard output, for programs and for people. */
#pragma once

#include "driftwood.h"

G_BEGIN_DECLS

typedef enum
{
  DW_STYLE_PLAIN,
  DW_STYLE_BOLD,
  DW_STYLE_DIM,
  DW_STYLE_GOOD,
  DW_STYLE_WARNING,
  DW_STYLE_BAD,
  DW_STYLE_ACCENT,
} DwStyle;

void dw_output_object (JsonObject *object);
void dw_output_take_object (JsonObject *object);
void dw_output_array (JsonArray *array);

/* For an array that may be too large to hold. Takes each element. */
void dw_output_element (JsonObject *element, guint position);
void dw_output_end_elements (guint count);

/* For such an array as one more member of @object, which must have others. */
void dw_output_begin_member (JsonObject *object, const char *key);
void dw_output_end_member (guint count);

/* Control characters in the result are dropped. The style shows on a terminal, unless NO_COLOR is
 * set. */
void dw_output (DwStyle style, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Aligned columns. On a terminal the last is cut to fit. */
typedef struct DwTable DwTable;

/* @alignments has "l" or "r" for each column. */
DwTable *dw_table_new (const char *alignments);
void dw_table_free (DwTable *self);

/* Adds the next cell; rows wrap by themselves. */
void dw_table_add (DwTable *self, DwStyle style, const char *format, ...) G_GNUC_PRINTF (3, 4);
void dw_table_print (DwTable *self);

/* Rewrites one line on standard error if that is a terminal. NULL clears it. */
void dw_output_progress (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTable, dw_table_free)

/* "agent:" and a prefix of the id, or all of it if that prefix is ambiguous. */
char *dw_session_dup_short_name (const DwSession *self, GHashTable *prefixes);

/* How many of these DwSession have each prefix, for dw_session_dup_short_name(). */
GHashTable *dw_session_count_prefixes (GPtrArray *sessions);

/* In local time; "-" if unknown. */
char *dw_time_dup_label (gint64 time);
char *dw_session_dup_project_label (const DwSession *self);
const char *dw_session_get_title_label (const DwSession *self);

G_END_DECLS
